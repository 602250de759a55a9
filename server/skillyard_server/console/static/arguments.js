// A row's true arguments, with a field for each. The server types the text by the contract.
import { h, put } from "./dom.js";
import { language, t } from "./words.js";

const asText = (value) => (value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value));

// `show()` draws it for a skill; `edits()` gives what a review must send, if anything was changed.
export function argumentsForm() {
  const box = h(".arguments");
  let edits = () => ({});

  function show(skill, stated) {
    edits = () => ({});
    if (!skill) return put(box);
    const inputs = skill.inputs.filter((each) => !each.rules?.sensitive);
    const labels = new Map(inputs.map((each) => [each.name, each.rules?.label[language] ?? each.name]));
    const given = new Map(Object.entries(stated ?? {}));
    const names = [...new Set([...labels.keys(), ...given.keys()])];
    const fields = names.map((name) => h("input", { name, size: 14, value: asText(given.get(name)), placeholder: t("notSaid") }));
    const list = h("div", { hidden: !stated }, fields.map((field) => h("label.row.tight.spread", h("small", labels.get(field.name) ?? field.name), field)));
    const known = h("input", { type: "checkbox", checked: Boolean(stated), onchange: () => (list.hidden = !known.checked) });
    const isEdited = (field) => field.value !== asText(given.get(field.name));
    edits = () => {
      if (!known.checked) return stated ? { forgetArguments: true } : {};
      if (stated && !fields.some(isEdited)) return {};
      const filled = fields.filter((field) => field.value.trim());
      return { arguments: Object.fromEntries(filled.map((field) => [field.name, isEdited(field) ? field.value : given.get(field.name)])) };
    };
    return put(box, h("label.row.tight", known, h("small", t("argumentsKnown"))), list);
  }

  return { box, show, edits: () => edits() };
}
