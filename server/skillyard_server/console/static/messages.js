// Puts the server's English messages into Chinese, clause by clause.
//
// An entry of languages/messages/ is a clause with {} for each value. Its Chinese has {1} for the first value
// as it is, and {#1} for it translated in turn. null marks a text that is no message by itself.
// source.json has the clauses of our own source; others.json those of libraries, and those put together in code.
const MAX_LENGTH = 20_000;
const MAX_DEPTH = 8;
// Nothing in quotes or brackets ends a clause: a user's own words stand there.
const ENCLOSED = /"[^"]*"|\B'[^']*'|`[^`]*`|\((?:[^()]|\([^()]*\))*\)/g;
const BREAK = new RegExp(`${ENCLOSED.source}|([:;.] |\\.$|\\n)`, "g");
const STOPS = { ": ": "：", "; ": "；", ". ": "。", ".": "。" };
const HAN = /\p{Script=Han}/u;

const isEnglish = (text) => /\b[a-z]{2,} [a-z]{2}/i.test(text.replace(ENCLOSED, "_"));

// The most specific comes first. One of a few plain words, such as "{} or {}", would fit many a sentence.
function compiled(entries) {
  const entry = ([english, chinese]) => {
    const parts = english.split("{}");
    return { parts, chinese, length: parts.join("").length, loose: /^[a-z ,]{0,12}$/.test(parts.join("")) };
  };
  return Object.entries(entries).filter(([, chinese]) => chinese).map(entry).sort((a, b) => b.length - a.length);
}

// Never steps back, so it is quick on any text.
function valuesIn(clause, parts) {
  if (parts.length === 1) return clause === parts[0] ? [] : null;
  if (!clause.startsWith(parts[0]) || !clause.endsWith(parts.at(-1))) return null;
  const values = [];
  const end = clause.length - parts.at(-1).length;
  let at = parts[0].length;
  for (const part of parts.slice(1, -1)) {
    const found = clause.indexOf(part, at);
    if (found < 0) return null;
    values.push(clause.slice(at, found));
    at = found + part.length;
  }
  return at <= end ? [...values, clause.slice(at, end)] : null;
}

function* clausesOf(text) {
  let start = 0;
  for (const { 1: stop, index } of text.matchAll(BREAK)) {
    if (!stop) continue;
    yield [text.slice(start, index), stop];
    start = index + stop.length;
  }
  if (start < text.length) yield [text.slice(start), ""];
}

const gap = (left = "", right = "") => (HAN.test(left + right) && /[\w'"`]/.test(left + right) ? " " : "");

// `terms` are translated only as another clause's value, since alone they may be a field's name.
export function translator(source, { clauses, terms, reasons }) {
  const outer = compiled({ ...source, ...clauses });
  const inner = compiled({ ...source, ...clauses, ...terms });

  function clause(text, depth) {
    for (const { parts, chinese, loose } of depth ? inner : outer) {
      const values = valuesIn(text, parts);
      if (!values) continue;
      const filled = chinese.replace(/\{(#?)(\d)\}/g, (hole, nested, number, at) => {
        if (!nested) return values[number - 1];
        const value = message(values[number - 1], depth + 1).text;
        return gap(chinese[at - 1], value[0]) + value + gap(value.at(-1), chinese[at + hole.length]);
      });
      return loose && isEnglish(filled) ? null : filled;
    }
    return null;
  }

  function message(text, depth) {
    if (depth > MAX_DEPTH || text.length > MAX_LENGTH) return { text, whole: false };
    const found = Array.from(clausesOf(text), ([english, stop]) => ({ english, stop, chinese: clause(english, depth) }));
    const written = ({ english, stop, chinese }, at) =>
      (chinese ?? english) + (chinese || found[at + 1]?.chinese ? (STOPS[stop] ?? stop) : stop);
    return { text: found.map(written).join(""), whole: found.every((each) => each.chinese || !isEnglish(each.english)) };
  }

  // If some of an error stays English, its `reason` says in Chinese what kind of error it is.
  return (english, reason) => {
    const { text, whole } = message(english, 0);
    return whole || !Object.hasOwn(reasons, reason) ? text : `${reasons[reason]}\n${text}`;
  };
}
