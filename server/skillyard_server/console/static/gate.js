// What the regression gate found, and what became of the draft.
import { badge, h, percent, skillLink, table, word } from "./dom.js";
import { t } from "./words.js";

// Each figure, and whether more of it is better.
const FIGURES = {
  hitRate: [(f) => f.hits / f.tasks, 1],
  completeness: [(f) => f.argumentsFound / f.arguments, 1],
  success: [(f) => f.successes / f.tasks, 1],
  turns: [(f) => f.turns, -1],
  falseTriggers: [(f) => f.falseTriggers / f.negatives, -1],
  wrongWrites: [(f) => f.wrongWrites, -1],
};
const CALLS = {
  exactCalls: [(f) => f.exactCalls / f.calls, 1],
  doneCalls: [(f) => f.doneCalls / f.calls, 1],
  wrongCalls: [(f) => (f.actedCalls - f.doneCalls) / f.actedCalls, -1],
};

export function figures({ before, after }) {
  const one = ([name, [of, better]]) => {
    const text = (value) => (Number.isNaN(value) ? "–" : name === "turns" ? value.toFixed(2) : name === "wrongWrites" ? value : percent(value, 1));
    const [old, now] = [of(before), of(after)];
    const same = text(old) === text(now);
    return h(".tile", h("span.muted", t(name)), h(`strong${same ? "" : (now - old) * better > 0 ? ".up" : ".down"}`, text(now)), h("small", same ? t("unchanged") : t("was", { value: text(old) })));
  };
  return h(".tiles.small", Object.entries({ ...(after.calls > 0 && CALLS), ...FIGURES }).map(one));
}

export const regressions = (comparison) =>
  h("ul", comparison.regressions.map((each) => h("li", each.skill ? skillLink(each.skill) : t("allSkills"), " ", t(`regression.${word(each.kind, "REGRESSION_KIND")}`, each))));

export function diff(text) {
  const kind = (line) => (/^(\+\+\+|---|@@)/.test(line) ? ".muted" : line[0] === "+" ? ".added" : line[0] === "-" ? ".removed" : "");
  return h("pre.diff", text.trimEnd().split("\n").map((line) => h(`div${kind(line)}`, line || " ")));
}

export const pairs = (heads, found, second = skillLink) =>
  table([...heads, t("times"), t("example")], found.map((pair) => [skillLink(pair.first), second(pair.second), pair.count, pair.sentences[0]]));

export function publication({ state, comparison, findings, release }) {
  const name = word(state, "PUBLICATION_STATE");
  const notice = h(`.notice.${name === "blocked" ? "bad" : "good"}`, h("strong", t(`gate.${name}`, { number: release?.number })), comparison?.regressions.length > 0 && regressions(comparison));
  if (!comparison) return notice;
  const answer = (own, other) => [
    h(".row.tight", badge(word(own.decision, "DECISION")), percent(own.confidence), own.callConfidence > 0 && h("small", t("callConfidence"), " ", percent(own.callConfidence))),
    skillLink(own.skill),
    own.instead && [" → ", skillLink(own.instead)],
    own.skill === other.skill && JSON.stringify(own.arguments) !== JSON.stringify(other.arguments) && h("div", h("code", JSON.stringify(own.arguments ?? {}))),
  ];
  const wanted = (change) => h("small", change.negative ? t("mustNot") : t("asksFor"), " ", change.row.skill || t("noSkill"), change.row.arguments && [" ", h("code", JSON.stringify(change.row.arguments))]);
  const change = (each) => [badge(each.verdict), [h("div", each.row.text), wanted(each)], answer(each.before, each.after), answer(each.after, each.before)];
  return [
    notice,
    comparison.before.tasks + comparison.before.negatives + comparison.before.calls ? figures(comparison) : h("p.notice.warn", t("noTests")),
    comparison.moves.length > 0 && [h("h3", t("moves")), pairs([t("takenFrom"), t("takenBy")], comparison.moves)],
    comparison.changed > 0 && [h("h3", t("changedSentences", { count: comparison.changed })), table(["", t("sentence"), t("before"), t("after")], comparison.changes.map(change))],
    findings.length > 0 && [h("h3", t("lint")), table(["", t("problem"), t("remedy")], findings.map((each) => [badge(each.severity), each.problem, each.fix]))],
  ];
}

// Whom to publish to, and why. `terms()` reads them; `show()` offers an override if one is needed.
export function termsForm() {
  const note = h("input.grow", { placeholder: t("note"), "aria-label": t("note"), name: "note" });
  const shares = [0, 5, 10, 25, 50].map((share) => h("option", { value: share }, share ? t("toShare", { share }) : t("toEveryone")));
  const share = h("select", { "aria-label": t("share"), name: "share" }, shares);
  const override = h("input.wide", { placeholder: t("overrideReason"), "aria-label": t("overrideReason"), name: "override", hidden: true });
  return {
    fields: [override, note, share],
    terms: () => ({ note: note.value, canaryPercent: Number(share.value), overrideReason: override.value.trim() }),
    show({ state }) {
      override.hidden = state !== "PUBLICATION_STATE_BLOCKED";
      override.value = "";
    },
  };
}
