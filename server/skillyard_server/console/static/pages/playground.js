import { rpc } from "../api.js";
import { badge, button, card, h, header, link, put, select, toast, word } from "../dom.js";
import { reply } from "../reply.js";
import { steps } from "../steps.js";
import { language, t } from "../words.js";

// They outlast a visit to another page.
const turns = [];
const speaker = { caller: "", roles: "", mode: "decide" };

// "execute" alone would read as done.
function badges({ decision, execution }) {
  const goesOn = ["OUTCOME_NEEDS_APPROVAL", "OUTCOME_RUNNING"].includes(execution?.outcome);
  return badge(goesOn ? word(execution.outcome, "OUTCOME") : word(decision, "DECISION"));
}

export function playground() {
  const [log, detail] = [h(".log"), h("div")];
  const input = h("input.grow", { placeholder: t("say"), "aria-label": t("say"), autofocus: true, name: "say", autocomplete: "off" });
  const kept = (name) => ({ value: speaker[name], oninput: (event) => (speaker[name] = event.target.value), placeholder: t(name), "aria-label": t(name), size: 10 });
  const mode = select([["decide", t("mode.decide")], ["run", t("mode.run")]], speaker.mode, () => (speaker.mode = mode.value));
  mode.name = "mode";
  let busy = false;

  async function say(text) {
    if (busy || !text.trim()) return;
    busy = true;
    const routeOnly = speaker.mode === "decide";
    const conversation = turns.findLast((turn) => turn.response)?.response.conversation;
    const request = { text, caller: speaker.caller, roles: speaker.roles.split(/[\s,，]+/).filter(Boolean), routeOnly, conversation };
    const turn = { request };
    try {
      turn.response = await rpc("Handle", request);
      input.value = "";
    } catch (error) {
      turn.error = error.message;
    }
    busy = false;
    turns.push(turn);
    draw(turn);
    log.scrollTop = log.scrollHeight;
    input.focus();
  }

  function answers({ pending }) {
    if (pending?.question === "QUESTION_CHOICE") return [...pending.command.offers.map((id, at) => button(`${at + 1}. ${id}`, () => say(`${at + 1}`))), button(t("cancel"), () => say(t("cancel")))];
    const yesOrNo = ["QUESTION_CONFIRMATION", "QUESTION_SUGGESTION"].includes(pending?.question);
    return yesOrNo && [button(t("yes"), () => say(t("yes")), "primary"), button(t("cancel"), () => say(t("cancel")))];
  }

  function bubbles(turn, chosen) {
    const { request, response, error } = turn;
    const last = turn === turns.at(-1);
    return h(
      `.turn${turn === chosen ? ".chosen" : ""}`,
      h(".said", request.text),
      h(`.reply${error ? ".bad" : ""}`, { onclick: (event) => event.target.closest("button") || draw(turn) }, error ?? [reply(response, [request.caller]), h(".row.tight", response.commands.map(badges))]),
      last && response && h(".row", request.routeOnly ? h("small", t("decidedOnly")) : answers(response.conversation)),
    );
  }

  function explained({ request, response }) {
    const rating = (right) => async () => {
      await rpc("Rate", { traceId: response.traceId, right, caller: request.caller });
      toast(t("rated"));
    };
    const before = request.conversation?.pending?.command ?? request.conversation?.subject;
    return [
      response.commands.map((command) => steps(command, before, [request.caller])),
      h(".row.spread", link(`traces/${response.traceId}`, t("trace"), " ", response.traceId.slice(0, 12)), h(".row", button(t("right"), rating(true)), button(t("wrong"), rating(false)))),
    ];
  }

  async function starters() {
    const { skills } = await rpc("ListSkills");
    const reads = skills.filter((skill) => skill.effect === "EFFECT_READ" && skill.card.examples.length);
    const some = reads.filter((_, at) => at % Math.ceil(reads.length / 4) === 0);
    const example = ({ card }) => card.examples.find((text) => /^[ -~]+$/.test(text) === (language === "en")) ?? card.examples[0];
    if (!turns.length) put(log, h("p.muted", t("try")), h(".chips", some.map(example).map((text) => button(text, () => say(text)))));
  }

  function draw(chosen) {
    put(log, turns.map((turn) => bubbles(turn, chosen)));
    put(detail, chosen?.response ? explained(chosen) : h("p.muted", t("stepsHere")));
    if (!turns.length) starters().catch(() => {});
  }

  const onsubmit = (event) => {
    event.preventDefault();
    say(input.value);
  };
  const clear = button(t("newDialogue"), () => {
    turns.length = 0;
    draw();
  });
  draw(turns.at(-1));
  return [
    header("playground", h("input", kept("caller")), h("input", kept("roles")), mode, clear),
    h(".columns.talk", card(null, log, h("form.row", { onsubmit }, input, h("button.primary", t("send")))), card(t("fiveSteps"), detail)),
  ];
}
