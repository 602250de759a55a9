// Each command's five steps, as the playground and a trace both show them.
import { argumentsInWords, labelOf, parameterOf, skillLink, skillName, valueInWords } from "./catalogue.js";
import { badge, bar, h, milliseconds, percent, table, word } from "./dom.js";
import { download } from "./reply.js";
import { t, told } from "./words.js";

const UNPREVENTED = { REASON_TOO_LATE: "reason.too_late", REASON_NOT_WITHDRAWN: "reason.not_withdrawn" };
const recalled = (entry) => h("span", entry.replace(/^\S+/, skillName));

// What the gate decided. "Execute" would read as done of a turn that only decided.
export function decision(command) {
  const ran = command.execution || command.stages.some((stage) => stage.name === "execute");
  return badge(/EXECUTE/.test(command.decision) && !ran ? "not_run" : word(command.decision, "DECISION"));
}

// `above(command, at)` gives what goes before a command's steps.
export function everyCommand({ conversation }, { commands }, callers, above = () => null) {
  const before = conversation?.pending?.command ?? conversation?.subject;
  const heading = (at) => commands.length > 1 && h("h3", t("commandOf", { number: at + 1, count: commands.length }));
  return commands.map((command, at) => h("section.command", heading(at), above(command, at), steps(command, before, callers)));
}

// `before` is the command that this one may have corrected.
function steps(command, before, callers) {
  const bodies = {
    normalize: (stage) => h("p", stage?.outcome ?? command.text),
    recall: (stage) => stage && h(".chips", stage.outcome.split(", ").filter(Boolean).map(recalled)),
    rerank: () => candidates(command),
    gate: () => gate(command, before),
    execute: () => (command.execution ? execution(command.skill, command.execution, null, callers) : h("p.muted", t(UNPREVENTED[command.reason] ?? "nothingRan"))),
  };
  const item = ([name, body]) => {
    const stage = command.stages.findLast((each) => each.name === name);
    return h(`li${stage || name === "gate" ? "" : ".idle"}`, h(".row.spread", h("h3", t(`step.${name}`)), stage && h("small", milliseconds(stage.duration))), body(stage));
  };
  return h("ol.steps", Object.entries(bodies).map(item));
}

function candidates({ candidates }) {
  const names = [...new Set(candidates.flatMap((each) => Object.keys(each.signals)))].sort();
  const shown = names.filter((name) => !/^(rows_|no_skill|clearance)/.test(name) && candidates.some((each) => each.signals[name]));
  const signal = (name, value) => (value && ["trigger", "exclusion"].includes(name) ? h("mark", value.toFixed(2)) : value.toFixed(2));
  const row = (each) => [skillLink(each.skill), h(".row.tight", bar(each.score), each.score.toFixed(2)), ...shown.map((name) => signal(name, each.signals[name] ?? 0))];
  return table([t("skill"), t("score"), ...shown.map((name) => t(`signal.${name}`, {}, name))], candidates.map(row));
}

function gate(command, before) {
  const earlier = (command.reason === "REASON_AMENDED" && before?.arguments) || {};
  const argument = ([name, value]) => {
    const source = command.sources[name];
    const was = name in earlier && JSON.stringify(earlier[name]) !== JSON.stringify(value);
    const origin = source && [t(`origin.${word(source.origin, "ORIGIN")}`), source.spans.map((span) => ` “${span.text}”`)];
    const parameter = parameterOf(command.skill, name);
    const old = was && [h("del", valueInWords(parameter, earlier[name], before.sources[name]?.names)), " "];
    return [labelOf(parameter), [old, valueInWords(parameter, value, source?.names)], origin];
  };
  const problem = (each) => [labelOf(parameterOf(command.skill, each.field)), h("span.badge.warn", t(`problem.${word(each.code, "PROBLEM_CODE")}`)), each.code !== "PROBLEM_CODE_MISSING" && told(each.expected)];
  const rows = [...Object.entries(command.arguments ?? {}).map(argument), ...command.problems.map(problem)];
  return [
    h(".row", decision(command), skillLink(command.skill), h("span.muted", t("confidence")), bar(command.confidence), percent(command.confidence), command.callConfidence > 0 && [h("span.muted", t("callConfidence")), bar(command.callConfidence), percent(command.callConfidence)]),
    h("p.muted", t(`reason.${word(command.reason, "REASON")}`, {}, "")),
    rows.length > 0 && table([t("argument"), t("value"), t("source")], rows),
  ];
}

export function execution(skill, answer, given, callers) {
  const facts = [answer.attempts > 1 && t("attempts", { count: answer.attempts }), answer.fallback && t("fallback", { skill: skillName(answer.fallback) }), answer.replayed && t("replayed"), answer.approvalId && t("approval", { id: answer.approvalId }), answer.approverRoles.length > 0 && t("approverRoles", { roles: answer.approverRoles.join(", ") }), answer.jobId && t("job", { id: answer.jobId })];
  const fault = word(answer.fault, "FAULT");
  const failure = [t(`fault.${fault}`, {}, answer.failure && fault), told(answer.failure)].filter(Boolean).join(": ");
  return h(
    ".call",
    h(".row", badge(answer.shadowed ? "shadowed" : word(answer.outcome, "OUTCOME")), h("strong", skillName(skill)), argumentsInWords(skill, given), facts.filter(Boolean).map((fact) => h("span.muted", fact))),
    !answer.shadowed && failure && h("p.notice.bad", failure),
    answer.steps.map((step) => execution(step.skill, step.response, step.arguments, callers)),
    h(".chips", answer.attachments.map(({ file }) => download(`↓ ${file.name}`, file, callers))),
    answer.result && h("details", h("summary", t("rawResult")), h("pre", JSON.stringify(answer.result, null, 2))),
  );
}
