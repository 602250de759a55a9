import { may, rpc } from "../api.js";
import { badge, button, card, h, header, link, put, select, word } from "../dom.js";
import { reply } from "../reply.js";
import { decision } from "../steps.js";
import { teaching } from "../teaching.js";
import { nameIn } from "../teaching/skills.js";
import { language, t } from "../words.js";

// They outlast a visit to another page.
let turns = [];
const speaker = { caller: "", roles: "", mode: "decide" };
let answering = Promise.resolve();
let answered = () => {};

// "execute" alone would read as done.
function badges(command) {
  const { outcome } = command.execution ?? {};
  return ["OUTCOME_NEEDS_APPROVAL", "OUTCOME_RUNNING"].includes(outcome) ? badge(word(outcome, "OUTCOME")) : decision(command);
}

// A sentence waits for the reply before it, whose conversation it goes on with.
function enqueue(text) {
  const roles = speaker.roles.split(/[\s,，]+/).filter(Boolean);
  const turn = { request: { text, caller: speaker.caller, roles, routeOnly: speaker.mode === "decide" } };
  turns.push(turn);
  answering = answering.then(async () => {
    if (!turns.includes(turn)) return; // A new dialogue has begun.
    turn.request.conversation = turns.findLast((each) => each.response)?.response.conversation;
    try {
      turn.response = await rpc("Handle", turn.request);
    } catch (error) {
      turn.error = error.message;
    }
    if (turns.includes(turn)) answered(turn);
  });
}

function explained({ request, response }) {
  const id = response.traceId;
  return [teaching({ id, request, response }, [request.caller]), may("editor") && link(`traces/${id}`, t("trace"), " ", id.slice(0, 12))];
}

export function playground() {
  const [log, detail] = [h(".log"), h("div")];
  const input = h("input.grow", { placeholder: t("say"), "aria-label": t("say"), autofocus: true, name: "say", autocomplete: "off" });
  const kept = (name) => ({ value: speaker[name], oninput: (event) => (speaker[name] = event.target.value), placeholder: t(name), "aria-label": t(name), size: 10 });
  const mode = select([["decide", t("mode.decide")], ["run", t("mode.run")]], speaker.mode, () => (speaker.mode = mode.value));
  mode.name = "mode";
  let [chosen, skills] = [null, new Map()];

  function say(text) {
    if (!text.trim()) return;
    enqueue(text);
    drawLog();
    log.scrollTop = log.scrollHeight;
    input.focus();
  }

  function answers({ pending }) {
    const [yes, cancel] = [button(t("yes"), () => say(t("yes")), "primary"), button(t("cancel"), () => say(t("cancel")))];
    const offer = (id, at) => button(`${at + 1}. ${nameIn(skills, id)}`, () => say(`${at + 1}`));
    if (pending?.question === "QUESTION_CHOICE") return [pending.command.offers.map(offer), cancel];
    return ["QUESTION_CONFIRMATION", "QUESTION_SUGGESTION"].includes(pending?.question) && [yes, cancel];
  }

  function bubbles(turn) {
    const { request, response, error } = turn;
    const onclick = (event) => event.target.closest("button") || choose(turn);
    const answer = error ?? (response && [reply(response, [request.caller]), h(".row", response.commands.map(badges))]);
    return h(
      `.turn${turn === chosen ? ".chosen" : ""}`,
      h(".said", request.text),
      answer ? h(`.reply${error ? ".bad" : ""}`, { onclick }, answer) : h("small.busy", t("awaitingReply")),
      turn === turns.at(-1) && response && h(".row", request.routeOnly ? h("small", t("decidedOnly")) : answers(response.conversation)),
    );
  }

  function starters() {
    const reads = [...skills.values()].filter((skill) => skill.effect === "EFFECT_READ" && skill.card.examples.length);
    const some = reads.filter((_, at) => at % Math.ceil(reads.length / 4) === 0);
    const example = ({ card }) => card.examples.find((text) => /^[ -~]+$/.test(text) === (language === "en")) ?? card.examples[0];
    return some.length > 0 && [h("p.muted", t("try")), h(".chips", some.map(example).map((text) => button(text, () => say(text))))];
  }

  const drawLog = () => put(log, turns.length ? turns.map(bubbles) : starters());

  function choose(turn) {
    chosen = turn;
    drawLog();
    put(detail, turn?.response ? explained(turn) : h("p.muted", t("stepsHere")));
  }

  answered = (turn) => {
    choose(turn);
    log.scrollTop = log.scrollHeight;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    say(input.value);
    input.value = "";
  };
  const clear = button(t("newDialogue"), () => {
    turns = [];
    choose(null);
  });
  const named = (page) => {
    skills = new Map(page.skills.map((skill) => [skill.id, skill]));
    drawLog();
  };
  // Without them, skills go by their ids.
  rpc("ListSkills", { pageSize: 500 }).then(named, () => {});
  choose(turns.findLast((turn) => turn.response));
  return [
    header("playground", h("input", kept("caller")), h("input", kept("roles")), mode, clear),
    h(".columns.talk", card(null, log, h("form.row", { onsubmit }, input, h("button.primary", t("send")))), card(t("howItWasRead"), detail)),
  ];
}
