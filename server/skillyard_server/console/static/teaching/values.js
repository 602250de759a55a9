// A row for each argument. Its value comes from selected or typed words, which the server reads.
import { rpc } from "../api.js";
import { h, put } from "../dom.js";
import { t } from "../words.js";
import { colourOf } from "./sentence.js";

let lists = 0;

// The names that could be typed. A table's are searched for, since it may have very many.
function suggestions(input, { rules }) {
  const list = h("datalist", { id: `names${++lists}` });
  input.setAttribute("list", list.id);
  put(list, (rules?.choices ?? []).map((choice) => h("option", { value: choice.aliases[0] ?? choice.value })));
  const find = async () => {
    const query = input.value;
    const { rows } = await rpc("ListEntities", { entity: rules.entity, query, pageSize: 20 }).catch(() => ({ rows: [] }));
    const value = (row) => (rows.filter((other) => other.name === row.name).length > 1 ? row.id : row.name);
    if (query === input.value) put(list, rows.map((row) => h("option", { value: value(row) }, [row.name, ...Object.values(row.attributes)].join(" · "))));
  };
  if (rules?.entity && !rules.choices.length) for (const event of ["focus", "input"]) input.addEventListener(event, find);
  return list;
}

// `give(value)` takes the selected words, and `type(value, words)` typed ones; none clears it.
export function valueRows(skill, values, { give, type }) {
  const row = (value, at) => {
    const parameter = skill.inputs.find((each) => each.name === value.field);
    const byDefault = value.origin === "ORIGIN_DEFAULT";
    const placeholder = byDefault ? `${t("origin.default")} ${value.shown}` : t("notSaid");
    const input = h("input", { name: value.field, value: byDefault ? "" : value.shown, placeholder, "aria-label": value.label, autocomplete: "off" });
    input.addEventListener("change", () => type(value, input.value.trim()));
    const filled = (value.shown && !byDefault) || value.problem;
    return h(
      ".value",
      h(`b${colourOf(at)}`, value.label),
      input,
      h("button.give", { type: "button", onclick: () => give(value) }, at < 9 && h("kbd", at + 1), t("useSelected")),
      h("button.quiet", { type: "button", disabled: !filled, onclick: () => type(value, "") }, t("clearValue")),
      value.problem && h("p.problem", { role: "alert" }, value.problem),
      parameter && suggestions(input, parameter),
    );
  };
  return values.map(row);
}
