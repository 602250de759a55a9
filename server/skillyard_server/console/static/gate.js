// What the regression gate found, and what became of the draft.
import { may, rpc } from "./api.js";
import { badge, h, percent, put, skillLink, table, word } from "./dom.js";
import { t, told } from "./words.js";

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

export function regressions(comparison) {
  const text = (each) => t(`regression.${word(each.kind, "REGRESSION_KIND")}`, { ...each, detail: told(each.detail) });
  const item = (each) => h("li", each.skill ? skillLink(each.skill) : t("allSkills"), " ", text(each));
  return h("ul", comparison.regressions.map(item));
}

// Any value of a card, for someone who reads no JSON.
export function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join(t("listComma"));
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.entries(value).map(([key, own]) => `${key}: ${inWords(own)}`).join(" · ");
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
    readsOtherwise && h("div", h("small", inWords(own.arguments) || "–")),
  ];
}

function changedSentences({ changed, changes }) {
  const cells = ({ verdict, row, negative, before, after }) => [
    [
      h("div", badge(verdict), " ", row.text),
      h("small", t(negative ? "mustNot" : "asksFor"), " ", row.skill || t("noSkill"), " ", inWords(row.arguments)),
    ],
    answer(before, after),
    answer(after, before),
  ];
  const heads = [t("sentence"), t("before"), t("after")];
  return [h("h3", t("changedSentences", { count: changed })), h(".changes", table(heads, changes.map(cells)))];
}

function lint(findings) {
  const cells = ({ severity, problem, fix }) => [badge(severity), told(problem), told(fix)];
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
