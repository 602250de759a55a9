// What the regression gate found, and what became of the draft.
import { may, rpc } from "./api.js";
import { argumentsInWords, inWords, skillLink, skillName, withNames } from "./catalogue.js";
import { badge, h, percent, put, table, word } from "./dom.js";
import { t, told } from "./words.js";

// Each figure, and whether more of it is better. A share is a count and its total.
const FIGURES = {
  hitRate: [(f) => [f.hits, f.tasks], 1],
  completeness: [(f) => [f.argumentsFound, f.arguments], 1],
  success: [(f) => [f.successes, f.tasks], 1],
  turns: [(f) => (f.tasks ? f.turns : NaN), -1],
  falseTriggers: [(f) => [f.falseTriggers, f.negatives], -1],
  wrongWrites: [(f) => f.wrongWrites, -1],
};
const CALLS = {
  exactCalls: [(f) => [f.exactCalls, f.calls], 1],
  doneCalls: [(f) => [f.doneCalls, f.calls], 1],
  wrongCalls: [(f) => [f.actedCalls - f.doneCalls, f.actedCalls], -1],
};

export function figures({ before, after }) {
  const one = ([name, [of, better]]) => {
    const isShare = Array.isArray(of(after));
    const [old, now] = [of(before), of(after)].map((value) => (isShare ? value[0] / value[1] : value));
    const text = (value) => (Number.isNaN(value) ? "–" : isShare ? percent(value, 1) : value.toFixed(name === "turns" ? 2 : 0));
    const same = text(old) === text(now);
    const change = same ? t("unchanged") : t("was", { value: text(old) });
    const facts = [isShare && of(after).join(" / "), change].filter(Boolean).join(" · ");
    return h(".tile", h("span.muted", t(name)), h(`strong${same ? "" : (now - old) * better > 0 ? ".up" : ".down"}`, text(now)), h("small", facts));
  };
  return h(".tiles.small", Object.entries({ ...(after.calls > 0 && CALLS), ...FIGURES }).map(one));
}

export function regressions(comparison) {
  const text = (each) => t(`regression.${word(each.kind, "REGRESSION_KIND")}`, { ...each, detail: withNames(told(each.detail)) });
  const item = (each) => h("li", each.skill ? skillLink(each.skill) : t("allSkills"), " ", text(each));
  return h("ul", comparison.regressions.map(item));
}

export function diff(text) {
  const kind = (line) => (/^(\+\+\+|---|@@)/.test(line) ? ".muted" : line[0] === "+" ? ".added" : line[0] === "-" ? ".removed" : "");
  return h("pre.diff", text.trimEnd().split("\n").map((line) => h(`div${kind(line)}`, line || " ")));
}

export const pairs = (heads, found, second = skillLink) =>
  table([...heads, t("times"), t("example")], found.map((pair) => [skillLink(pair.first), second(pair.second), pair.count, pair.sentences[0]]));

function answer(own, other) {
  const call = own.callConfidence > 0 && h("small", t("callConfidence"), " ", percent(own.callConfidence));
  const readsOtherwise = own.skill === other.skill && inWords(own.arguments) !== inWords(other.arguments);
  return [
    h(".row", badge(word(own.decision, "DECISION")), percent(own.confidence), call),
    skillLink(own.skill),
    own.instead && [" → ", skillLink(own.instead)],
    readsOtherwise && h("div", h("small", argumentsInWords(own.skill, own.arguments) || "–")),
  ];
}

function changedSentences({ changed, changes }) {
  const cells = ({ verdict, row, negative, before, after }) => [
    [
      h("div", badge(verdict), " ", row.text),
      h("small", t(negative ? "mustNot" : "asksFor"), " ", skillName(row.skill), " ", argumentsInWords(row.skill, row.arguments)),
    ],
    answer(before, after),
    answer(after, before),
  ];
  const heads = [t("sentence"), t("before"), t("after")];
  return [h("h3", t("changedSentences", { count: changed })), h(".changes", table(heads, changes.map(cells)))];
}

function lint(findings) {
  const cells = ({ severity, problem, fix }) => [badge(severity), withNames(told(problem)), withNames(told(fix))];
  return [h("h3", t("lint")), h(".findings", table(["", t("problem"), t("remedy")], findings.map(cells)))];
}

export function publication({ state, comparison, findings, release }) {
  const name = word(state, "PUBLICATION_STATE");
  const notice = h(
    `.notice.${name === "blocked" ? "bad" : "good"}`,
    h("strong", t(`gate.${name}`, { number: release?.number })),
    comparison?.regressions.length > 0 && regressions(comparison),
  );
  if (!comparison) return notice;
  const { tasks, negatives, calls } = comparison.before;
  return [
    notice,
    tasks + negatives + calls ? figures(comparison) : h("p.notice.warn", t("noTests")),
    comparison.moves.length > 0 && [h("h3", t("moves")), pairs([t("takenFrom"), t("takenBy")], comparison.moves)],
    comparison.changed > 0 && changedSentences(comparison),
    findings.length > 0 && lint(findings),
  ];
}

const SHARES = [0, 5, 10, 25, 50];

// Whom to publish to, and why. `terms()` reads them; `show()` offers an override if one is needed and allowed.
export function termsForm() {
  const labelled = (name, label) => ({ name, placeholder: label, "aria-label": label });
  const note = h("input.grow", labelled("note", t("note")));
  const override = h("input.wide", labelled("override", t("overrideReason")), { hidden: true });
  const share = h("select", { "aria-label": t("share"), name: "share" });
  const canaryNote = h("small.whole-row", { hidden: true });

  function offerShares(shares, value) {
    const option = (each) => h("option", { value: each }, each ? t("toShare", { share: each }) : t("toEveryone"));
    put(share, [...new Set(shares)].sort((one, other) => one - other).map(option), { value });
  }

  // While a canary runs, the server takes a draft only as an addition to it.
  async function followCanary() {
    const { canary = 0, canaryPercent } = await rpc("ListReleases", { pageSize: 1 }).catch(() => ({}));
    const chosen = Number(share.value);
    if (canary) offerShares([...SHARES.slice(1), canaryPercent, chosen || canaryPercent], chosen || canaryPercent);
    else offerShares([...SHARES, chosen], chosen);
    canaryNote.hidden = !canary;
    put(canaryNote, t("joinsCanary", { canary }));
  }

  offerShares(SHARES, 0);
  followCanary();
  return {
    fields: [canaryNote, override, note, share],
    followCanary,
    terms: () => ({ note: note.value, canaryPercent: Number(share.value), overrideReason: override.value.trim() }),
    show({ state }) {
      override.hidden = state !== "PUBLICATION_STATE_BLOCKED" || !may("admin");
      if (override.hidden) override.value = "";
      if (state !== "PUBLICATION_STATE_PUBLISHED") return;
      note.value = "";
      followCanary();
    },
  };
}
