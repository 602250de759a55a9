// The skills as they were last listed, so that any page can call a skill or an argument by its name.
import { may, rpc } from "./api.js";
import { h, link } from "./dom.js";
import { language, t } from "./words.js";

const known = new Map();

export async function allCards() {
  const cards = [];
  let pageToken = "";
  do {
    const page = await rpc("ListCards", { pageSize: 1000, pageToken });
    cards.push(...page.cards);
    pageToken = page.nextPageToken;
  } while (pageToken);
  for (const { skill } of cards) known.set(skill.id, skill);
  return cards;
}

// If they cannot be had, skills go by their ids.
export async function learnNames() {
  try {
    if (may("editor")) await allCards();
    else for (const skill of (await rpc("ListSkills", { pageSize: 500 })).skills) known.set(skill.id, skill);
  } catch {}
}

export const nameOf = (skill) => skill.replies[language]?.name || skill.card.name;
export const skillName = (id) => (id ? (known.has(id) ? nameOf(known.get(id)) : id) : t("noSkill"));

export function skillLink(id) {
  if (!id) return h("span.muted", t("noSkill"));
  return may("editor") ? link(`skills/${encodeURIComponent(id)}`, { title: id }, skillName(id)) : h("span", skillName(id));
}

export const labelOf = (parameter) => parameter.rules?.label[language] ?? parameter.name;
export const parameterOf = (id, name) => known.get(id)?.inputs.find((each) => each.name === name) ?? { name };

export function choicesOf({ type, rules }) {
  if (type === "VALUE_TYPE_BOOLEAN") return [["true", t("switchedOn")], ["false", t("switchedOff")]];
  const inOwnLanguage = (alias) => /\p{Script=Han}/u.test(alias) === (language === "zh");
  const named = ({ value, aliases }) => [String(value), aliases.find(inOwnLanguage) ?? aliases[0] ?? String(value)];
  return (rules?.choices ?? []).map(named);
}

// Any value of a card, for someone who reads no JSON.
export function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join(t("listComma"));
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.entries(value).map(([key, own]) => `${key}: ${inWords(own)}`).join(" · ");
}

// On the site's own clock, as the server wrote it.
const timeInWords = (time) => String(time).replace(/T(\d\d:\d\d)[^/]*/g, " $1").replace("/", " – ");

// `names` are those of a table's ids.
export function valueInWords(parameter, value, names = {}) {
  const isTime = ["date-time", "interval"].includes(parameter.rules?.format);
  const named = new Map([...choicesOf(parameter), ...Object.entries(names)]);
  return inWords([value].flat().map((each) => named.get(String(each)) ?? (isTime ? timeInWords(each) : each)));
}

export function argumentsInWords(id, values) {
  const one = ([name, value]) => `${labelOf(parameterOf(id, name))} ${valueInWords(parameterOf(id, name), value)}`;
  return Object.entries(values ?? {}).map(one).join(" · ");
}

// A server's text with skills' names for their ids. An id may be an English word, so only Chinese is changed,
// and there nothing in quotes.
export function withNames(text) {
  if (language !== "zh" || !/\p{Script=Han}/u.test(text)) return text;
  return text.replace(/“[^”]*”|"[^"]*"|`[^`]*`| ?([\w./-]+) ?/g, (whole, id) => (known.has(id) ? `“${skillName(id)}”` : whole));
}
