import { rpc } from "../api.js";
import { causeName } from "../calls.js";
import { badge, card, h, header, link, loading, percent, table, when } from "../dom.js";
import { paged } from "../paging.js";
import { choiceField, conditions, periodFields, searchForm, skillNames, textField } from "../search.js";
import { t } from "../words.js";

const DECISIONS = ["execute", "execute_logged", "confirm", "clarify", "ask_argument", "reject", "error"];
const OUTCOMES = ["done", "failed", "unknown", "partial", "needs_approval", "running", "shadowed", "not_run"];
const MAX_SENTENCE = 80;

// `is.not_run` words a decision and its outcome together, and here each has a column.
const worded = (name) => (name === "not_run" ? "unrun" : name);

export function traces(query) {
  const search = conditions(query, ["text", "skill", "caller", "decision", "outcome", "fault", "release"]);
  const page = loading(async () => {
    const names = await skillNames();
    const heads = ["time", "sentence", "skill", "decision", "outcome"].map((name) => t(name));
    const fetchPage = (pageToken) => rpc("SearchTraces", { ...search, pageSize: 50, pageToken });
    const list = paged(fetchPage, (found) => table(heads, found.traces.flatMap((each) => rows(each, names)), t("traces.none")));
    return [form(query, names, list.load), list];
  });
  return [header("traces"), card(null, page)];
}

function form(query, names, again) {
  const choices = (values) => values.map((each) => [each, t(`is.${worded(each)}`)]);
  const fault = query.get("fault");
  return searchForm(
    "traces",
    again,
    textField(query, "text", "wordsOrId"),
    textField(query, "skill", "traces.skill", { list: "skill-names" }),
    h("datalist", { id: "skill-names" }, [...new Set(names.values())].map((value) => h("option", value))),
    textField(query, "caller", "caller"),
    choiceField(query, "decision", "decision", choices(DECISIONS)),
    choiceField(query, "outcome", "outcome", choices(OUTCOMES)),
    fault && choiceField(query, "fault", "cause", [[fault, causeName(fault)]]),
    periodFields(query),
  );
}

// One for each command. The turn's own cells span them all.
function rows(turn, names) {
  const commands = turn.commands.length ? turn.commands : [{ decision: turn.decision }];
  const whole = turn.direct ? t("directCall") : [turn.said, turn.text].filter(Boolean).join(" → ");
  const sentence = whole.length > MAX_SENTENCE ? `${whole.slice(0, MAX_SENTENCE)}…` : whole;
  const facts = [turn.caller, turn.release && `${t("release")} ${turn.release}`, `${turn.milliseconds.toFixed(0)} ms`];
  const spanning = (...parts) => h("td", { rowspan: commands.length }, parts);
  const own = [
    spanning(when(turn.startTime)),
    spanning(link(`traces/${turn.id}`, sentence || turn.id), h("div", h("small", facts.filter(Boolean).join(" · ")))),
  ];
  const row = ({ skill, decision, confidence, outcome, fault }, at) => {
    const decided = badge(outcome === "not_run" && decision.startsWith("execute") ? "would_run" : decision);
    return h(
      "tr",
      at === 0 && own,
      h("td", skill && link(`skills/${encodeURIComponent(skill)}`, { title: skill }, names.get(skill) ?? skill)),
      h("td", h(".row", decided, confidence > 0 && h("small", percent(confidence)))),
      h("td", outcome && badge(worded(outcome)), note(turn, outcome, fault)),
    );
  };
  return commands.map(row);
}

function note(turn, outcome, fault) {
  const text = turn.routeOnly ? t("traces.onlyDecided") : fault && outcome !== "shadowed" && causeName(fault);
  return text && h("div", h("small", text));
}
