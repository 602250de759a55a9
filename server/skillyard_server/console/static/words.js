// The console's own words, in the language that the user picked or the browser asks for.
export const language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");

const words = await (await fetch(`languages/${language === "zh" ? "zh" : "en"}.json`)).json();

export function t(key, facts = {}, otherwise = key) {
  return Object.hasOwn(words, key) ? words[key].replace(/\{(\w+)\}/g, (_, name) => facts[name]) : otherwise;
}
