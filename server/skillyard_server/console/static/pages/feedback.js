import { allCards, rpc } from "../api.js";
import { argumentsForm } from "../arguments.js";
import { badge, button, card, h, header, link, loading, percent, put, skillLink, table, when } from "../dom.js";
import { publication, termsForm } from "../gate.js";
import { t } from "../words.js";

const NONE = "-";

export function feedback(query) {
  const state = query.get("state") ?? "pending";
  const ids = h("datalist", { id: "ids" });
  const catalogue = allCards().then((cards) => new Map(cards.map(({ skill }) => [skill.id, skill])), () => new Map());
  catalogue.then((skills) => put(ids, h("option", { value: NONE }, t("noSkill")), [...skills.values()].map((skill) => h("option", { value: skill.id }, skill.card.name))));

  function row(each, skills) {
    const label = h("input", { list: "ids", size: 24, placeholder: t("whichSkill"), "aria-label": t("label"), value: each.skill === "" ? NONE : (each.skill ?? "") });
    const stated = argumentsForm();
    const draw = () => stated.show(skills.get(label.value.trim()), label.value.trim() === each.skill ? each.arguments : undefined);
    label.addEventListener("input", draw);
    draw();
    const review = (accept) => async () => {
      const skill = label.value.trim();
      if (accept && !skill) throw new Error(t("labelFirst"));
      await rpc("ReviewFeedback", { ids: [each.id], accept, ...(accept && { skill: skill === NONE ? "" : skill, ...stated.edits() }) });
      await queue.load();
    };
    const said = [h("div", each.traceId ? link(`traces/${each.traceId}`, each.text) : each.text), h("small", each.note)];
    const actions = h(".row.tight", button(t(state === "accepted" ? "relabel" : "accept"), review(true)), state !== "rejected" && button(t("reject"), review(false), "quiet"));
    return [when(each.createTime), badge(each.kind), said, each.traceId && [skillLink(each.predicted), " ", h("small", percent(each.confidence))], label, stated.box, actions];
  }

  const queue = loading(async () => {
    const [box, found, choices] = [h("div"), [], []];
    const more = async (pageToken) => {
      const page = await rpc("ListFeedback", { state, pageSize: 50, pageToken });
      const skills = await catalogue;
      found.push(...page.feedback.map((each) => row(each, skills)));
      choices.push(...page.feedback.filter((each) => each.kind === "choice").map((each) => each.id));
      const acceptChoices = () => rpc("ReviewFeedback", { ids: choices, accept: true }).then(queue.load);
      const bulk = state === "pending" && choices.length > 1 && button(t("acceptChoices", { count: choices.length }), acceptChoices);
      const tab = (name) => link(`feedback?state=${name}`, { "aria-current": name === state && "page" }, `${t(`is.${name}`)} ${page.counts[name]}`);
      const heads = [t("time"), t("kind"), t("sentence"), t("wentTo"), t("label"), t("trueArguments"), ""];
      put(box, h(".row.spread", h(".tabs", ["pending", "accepted", "rejected"].map(tab)), bulk), table(heads, found), page.nextPageToken && button(t("more"), () => more(page.nextPageToken)));
    };
    await more("");
    return box;
  });

  const [form, outcome] = [termsForm(), h("div")];
  const learn = (validateOnly) => async () => {
    const found = await rpc("Learn", { terms: { ...form.terms(), validateOnly } });
    form.show(found.publication);
    const heldOut = found.heldOutRows > 0 && h("p.muted", t("heldOut", { rows: found.rows, share: percent(found.heldOutHits / found.heldOutRows, 1) }));
    put(outcome, heldOut, publication(found.publication));
  };
  const missing = loading(async () => {
    const { suggestions } = await rpc("SuggestSkills");
    return table([t("times"), t("sentence")], suggestions.map((group) => [group.count, h(".chips", group.sentences.map((text) => h("span", text)))]));
  });
  return [
    header("feedback"),
    h(
      ".columns",
      card(t("learn"), h("p.muted", t("learnHelp")), h(".row", form.fields, button(t("check"), learn(true)), button(t("learn"), learn(false), "primary")), outcome),
      card(t("missingSkills"), h("p.muted", t("missingHelp")), missing),
    ),
    card(null, ids, queue),
  ];
}
