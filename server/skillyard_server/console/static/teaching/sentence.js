// A sentence as it was said, with each argument's name under its words and the unexplained ones marked.
import { h } from "../dom.js";
import { t } from "../words.js";

const COLOURS = 5;
const WORD = /[A-Za-z]+|\d+(?:\.\d+)?|./gsu;

export const colourOf = (at) => `.argument${at % COLOURS}`;

// The server counts code points, where a string counts UTF-16 units.
export const wordsAt = (text, { start, end }) => [...text].slice(start, end).join("");

function words(text, stretch) {
  let start = stretch.start;
  return (wordsAt(text, stretch).match(WORD) ?? []).map((word) => {
    const own = { start, end: (start += [...word].length) };
    return Object.assign(h("span.word", word), { stretch: own });
  });
}

export function marked(text, { values, unexplained }) {
  const named = (value, at) => (inside) => h(`ruby${colourOf(at)}${value.problem ? ".faulty" : ""}`, inside, h("rt", value.label));
  const unknown = (inside) => h("ruby.unexplained", inside, h("rt", t("unexplained")));
  const marks = values.flatMap((value, at) => value.stretches.map((each) => ({ ...each, wrap: named(value, at) })));
  const taken = (place) => marks.some(({ start, end }) => start <= place && place < end);
  for (const { start, end } of unexplained) {
    // Words that have since been given to an argument are explained.
    const left = Array.from({ length: end - start }, (_, at) => (taken(start + at) ? " " : "x")).join("");
    for (const run of left.matchAll(/x+/g)) marks.push({ start: start + run.index, end: start + run.index + run[0].length, wrap: unknown });
  }
  const parts = [];
  let at = 0;
  for (const mark of marks.toSorted((a, b) => a.start - b.start)) {
    if (mark.start < at) continue;
    parts.push(words(text, { start: at, end: mark.start }), mark.wrap(words(text, mark)));
    at = mark.end;
  }
  return [parts, words(text, { start: at, end: [...text].length })];
}

// A reading that is only looked at.
export function reading(text, found) {
  const chip = (value, at) => {
    if (value.problem) return h("span.problem", value.problem);
    const origin = value.origin === "ORIGIN_DEFAULT" && h("small", " ", t("origin.default"));
    return value.shown && h(`span${colourOf(at)}`, h("b", value.label), " ", value.shown, origin);
  };
  return h(".reading", h(".sentence", marked(text, found)), h(".chips", found.values.map(chip)));
}
