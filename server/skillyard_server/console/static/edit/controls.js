// The inputs of a form. Each is made with its value and `change`, which it calls with each new one.
import { button, h, select } from "../dom.js";
import { t } from "../words.js";

export const asList = (value) => (Array.isArray(value) ? value : []);
export const asFields = (value) => (value && typeof value === "object" && !Array.isArray(value) ? value : {});
export const isBlank = (value) => (typeof value === "object" && value ? !Object.keys(value).length : (value ?? "") === "");

export function field(label, control, help) {
  const named = control.matches("input, select, textarea") ? "label" : "div";
  return h(".field", h(named, h("span", label), control), help && h("small", help));
}

export function textInput(value, change, attributes = {}) {
  const input = h("input", attributes, { value: value ?? "", oninput: () => change(input.value.trim()) });
  return input;
}

export function textBox(value, change, attributes = {}) {
  const box = h("textarea.prose", { rows: 2, ...attributes, value: value ?? "" });
  box.addEventListener("input", () => change(box.value.trim()));
  return box;
}

// A list of words, one on each line.
export function linesBox(values, change) {
  const words = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
  return textBox(asList(values).join("\n"), (text) => change(words(text)), { placeholder: t("onePerLine") });
}

// A value that is none of the options is offered too, so that it is seen and not lost.
export function choiceInput(options, value, change) {
  const own = String(value ?? "");
  const all = options.some(([each]) => String(each) === own) ? options : [...options, [own, own]];
  const control = select(all, own, () => change(control.value));
  return control;
}

export function checkbox(label, value, change) {
  const checked = /^(true|yes|on|1)$/i.test(value);
  const box = h("input", { type: "checkbox", checked, onchange: () => change(box.checked) });
  return h("label.row.tick", box, label);
}

// Two inputs for one text such as 08:00-20:00. `make(value, change, label)` makes each.
export function rangeInput(halves, separator, change, make) {
  const half = (label, at) => {
    const changed = (value) => {
      halves[at] = value;
      change(halves.some(Boolean) ? halves.join(separator) : "");
    };
    return make(halves[at], changed, label);
  };
  return h(".row.range", half(t("rangeFrom"), 0), "–", half(t("rangeTo"), 1));
}

// The two times in a text such as 20：00～次日8：00.
export function clocksIn(value) {
  const clocks = String(value ?? "").normalize("NFKC").match(/\d+:\d\d/g) ?? [];
  return [0, 1].map((at) => clocks[at]?.padStart(5, "0") ?? "");
}

export function hoursInput(value, change) {
  const clock = (own, changed, label) => textInput(own.replace("24:00", "00:00"), changed, { type: "time", "aria-label": label });
  return rangeInput(clocksIn(value), "-", change, clock);
}

// Rows that can be added and removed. `make(item, change)` makes one's inputs. A blank one is left out.
export function listInput(items, change, addLabel, make) {
  const [rows, values] = [h("div"), new Map()];
  const changed = () => change([...values.values()].filter((value) => !isBlank(value)));

  function add(item) {
    const row = h(".item");
    const update = (value) => {
      values.set(row, value);
      changed();
    };
    const remove = () => {
      values.delete(row);
      row.remove();
      changed();
    };
    const cross = h("button.quiet", { type: "button", "aria-label": t("removeItem"), onclick: remove }, "✕");
    row.append(make(item, update), cross);
    values.set(row, item);
    rows.append(row);
    return row;
  }

  asList(items).forEach(add);
  return h("div", rows, button(`＋ ${addLabel}`, () => add("").querySelector("input").focus(), "quiet"));
}
