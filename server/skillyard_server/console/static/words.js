// The console's own words, in the language that the user picked or the browser asks for.
export const language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");

const read = async (part) => (await fetch(`languages/${language === "zh" ? "zh" : "en"}/${part}.json`)).json();
const words = Object.assign(...(await Promise.all(["common", "teach", "edit", "run"].map(read))));

export function t(key, facts = {}, otherwise = key) {
  return Object.hasOwn(words, key) ? words[key].replace(/\{(\w+)\}/g, (_, name) => facts[name]) : otherwise;
}

// A message of the server, which writes English, in the console's language.
export const told = (text) => text;
