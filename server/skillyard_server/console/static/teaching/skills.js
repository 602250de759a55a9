// Chooses a skill by its name: one of the likeliest, any other by a search, or none.
import { allCards, nameOf } from "../catalogue.js";
import { h, put } from "../dom.js";
import { t } from "../words.js";

const FOUND = 8;

// By id, those that a sentence can reach.
export const routedSkills = async () => new Map((await allCards()).filter(({ skill }) => !skill.internal).map(({ skill }) => [skill.id, skill]));

export const nameIn = (skills, id) => (id ? (skills.has(id) ? nameOf(skills.get(id)) : id) : t("noSkill"));

function search(skills, query) {
  const parts = query.toLowerCase().split(/\s+/);
  const having = (text) => [...skills.values()].filter((skill) => parts.every((part) => text(skill).toLowerCase().includes(part)));
  const byName = having((skill) => `${nameOf(skill)} ${skill.card.name} ${skill.id}`);
  return [...new Set([...byName, ...having((skill) => skill.card.description)])].map((skill) => skill.id);
}

export function skillPicker(skills, choose) {
  const input = h("input", { type: "search", name: "skill", placeholder: t("findSkill"), "aria-label": t("findSkill"), autocomplete: "off" });
  const list = h(".chips.choices");
  let [likely, chosen] = [[], undefined];

  function listed() {
    const query = input.value.trim();
    return query ? search(skills, query).slice(0, FOUND) : [...new Set([...likely, chosen])].filter((id) => skills.has(id));
  }

  function pick(id) {
    input.value = "";
    choose(id);
  }

  function draw() {
    const option = (id, key) => {
      const facts = { type: "button", title: skills.get(id)?.card.description, "aria-pressed": String(id === chosen), onclick: () => pick(id) };
      return h("button", facts, key && h("kbd", key), nameIn(skills, id));
    };
    const searching = input.value.trim();
    const options = listed().map((id, at) => option(id, searching ? !at && "↵" : `${at + 1}`));
    put(list, options, searching && !options.length && h("small", t("noSuchSkill")), option("", !searching && "0"));
  }

  input.addEventListener("input", draw);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (input.value.trim() && listed().length) pick(listed()[0]);
  });

  // Whether it took the key.
  function key({ key }) {
    const id = key === "0" ? "" : listed()[Number(key) - 1];
    if (key === "/") input.focus();
    else if (id !== undefined) pick(id);
    else return false;
    return true;
  }

  function show(...state) {
    [likely, chosen] = state;
    draw();
  }

  return { box: [h(".row.spread.heading", h("h3", t("label")), h("label.row.tight", h("kbd", "/"), input)), list], key, show };
}
