// The console's own words, in the language that the user picked or the browser asks for.
import { translator } from "./messages.js";

export const language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");

const read = async (part) => (await fetch(`languages/${language === "zh" ? "zh" : "en"}/${part}.json`)).json();
const words = Object.assign(...(await Promise.all(["common", "teach", "edit", "run"].map(read))));

export function t(key, facts = {}, otherwise = key) {
  return Object.hasOwn(words, key) ? words[key].replace(/\{(\w+)\}/g, (_, name) => facts[name]) : otherwise;
}

// A message of the server, which writes English, in the console's language.
const catalogue = async (name) => (await fetch(`languages/messages/${name}.json`)).json();
const translate = language === "zh" && translator(...(await Promise.all(["source", "others"].map(catalogue))));
export const told = (text, reason) => (translate && text ? translate(text, reason) : text);
