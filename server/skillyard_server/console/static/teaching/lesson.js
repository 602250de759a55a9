// From a corrected reading to a published fix: what to add, what the gate says, and the new reading.
import { rpc } from "../api.js";
import { button, h, link, put, select } from "../dom.js";
import { publication, termsForm } from "../gate.js";
import { decision } from "../steps.js";
import { language, t } from "../words.js";
import { reading, wordsAt } from "./sentence.js";
import { nameIn } from "./skills.js";

// `taught(row)` is called once a fix is in service.
export function lessonForm(label, skills, taught) {
  const field = (name) => h("input", { name, size: 12, "aria-label": t(`lessonField.${name}`), placeholder: t(`lessonField.${name}`) });
  const [words, means, thing] = [field("words"), field("means"), select([])];
  const [kinds, details, outcome, terms] = [h(".chips.choices"), h("div"), h(".outcome"), termsForm()];
  let [chosen, wrongSkill] = [null, null];

  const isEntity = ({ field }) => skills.get(label.skill)?.inputs.find((each) => each.name === field)?.rules?.entity;
  const things = () => label.reading.values.filter((value) => isEntity(value) && value.value !== undefined);
  const possible = () => ({
    example: Boolean(label.skill),
    test: Boolean(label.skill),
    negativeOf: Boolean(wrongSkill) && label.skill !== undefined && wrongSkill !== label.skill,
    synonym: label.reading.takesSynonyms,
    alias: things().length > 0,
  });
  const kind = () => (possible()[chosen] ? chosen : ["example", "negativeOf"].find((each) => possible()[each]));

  function choose(name) {
    const own = name === "alias" ? things().flatMap((value) => value.stretches) : [];
    const [stretch] = [...own, ...label.reading.unexplained];
    words.value = label.selected() || (stretch ? wordsAt(label.text, stretch) : "");
    chosen = name;
    draw();
  }

  function draw() {
    const { routed } = label.reading;
    wrongSkill ??= routed.skill || routed.candidates[0]?.skill;
    const option = ([name, can]) => {
      const facts = { type: "button", disabled: !can, "aria-pressed": String(name === kind()), onclick: () => choose(name) };
      return h("button", facts, t(`lesson.${name}`));
    };
    const field = things().find((value) => value.field === thing.value)?.field;
    put(thing, things().map((value) => h("option", { value: value.field }, `${value.label} ${value.shown}`)), field && { value: field });
    const meaning = { synonym: means, alias: thing }[kind()];
    const names = { skill: nameIn(skills, label.skill), wrong: nameIn(skills, wrongSkill) };
    const newSkill = label.skill === "" && h("p", link(`skills/new?${new URLSearchParams({ example: label.text })}`, t("writeSkill")));
    const unknown = label.reading.values.find((value) => isEntity(value) && value.problem);
    put(kinds, Object.entries(possible()).map(option));
    put(details, unknown && h("p.notice.plain", t("aliasHow", unknown)), h("p.muted", t(`lessonHelp.${kind() ?? "none"}`, names)), meaning && h(".row", words, t("lessonMeans"), meaning), newSkill);
    put(outcome);
    box.hidden = label.reading.secret;
  }

  async function readAgain({ text, now }) {
    const found = await rpc("GetReading", { text, now, language });
    const { routed } = found;
    const heading = h(".row", h("h3", t("newReading")), decision(routed), h("strong", nameIn(skills, routed.skill)));
    return h(".afterwards", heading, reading(text, found));
  }

  async function patchTable({ patch, refreshSkill }, validateOnly) {
    await rpc("PatchEntities", { ...patch, validateOnly });
    const refreshed = refreshSkill && h("p.notice.warn", t("aliasRefreshed", { skill: nameIn(skills, refreshSkill) }));
    return { done: !validateOnly, shown: [h("p.notice.good", t(validateOnly ? "aliasNoGate" : "aliasAdded")), refreshed] };
  }

  async function publishEdits({ publish }, validateOnly) {
    const stated = terms.terms();
    const found = (await rpc("Publish", { ...publish, terms: { ...stated, validateOnly } })).publication;
    terms.show(found);
    return { done: /PUBLISHED|UNCHANGED/.test(found.state) && !validateOnly, shown: publication(found), share: stated.canaryPercent };
  }

  const send = (validateOnly) => async () => {
    const row = await label.row();
    if (!kind()) throw new Error(t("labelFirst"));
    if (["synonym", "alias"].includes(kind()) && !words.value.trim()) throw new Error(t("wordsFirst"));
    if (kind() === "synonym" && !means.value.trim()) throw new Error(t("meaningFirst"));
    const lessons = {
      example: true,
      test: true,
      negativeOf: wrongSkill,
      synonym: { words: words.value, means: means.value },
      alias: { words: words.value, field: thing.value },
    };
    // An alias needs its thing, even if the other values are not vouched for.
    const named = kind() === "alias" && !row.arguments && { arguments: { [thing.value]: things().find((each) => each.field === thing.value).value } };
    const draft = await rpc("DraftLesson", { row: { ...row, ...named }, [kind()]: lessons[kind()] });
    put(outcome, draft.publish && h("p.muted", t("gateRuns")));
    const { done, shown, share } = await (draft.patch ? patchTable : publishEdits)(draft, validateOnly).finally(() => put(outcome));
    put(outcome, shown);
    if (done) {
      taught(row);
      // A reading is always the stable release's.
      outcome.prepend(share ? h("p.notice.warn", t("taughtToCanary", { share })) : await readAgain(row));
    }
    outcome.firstChild?.scrollIntoView({ block: "nearest" });
  };

  const actions = h(".row", terms.fields, button(t("check"), send(true)), button(t("publish"), send(false), "primary"));
  const box = h(".lesson", { hidden: true }, h("h3", t("lessonKind")), kinds, details, actions, outcome);
  return { box, draw };
}
