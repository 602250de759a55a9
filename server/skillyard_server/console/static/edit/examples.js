// An example or a test sentence, with an input for each of its arguments.
import { rpc } from "../api.js";
import { choicesOf, inWords, labelOf } from "../catalogue.js";
import { h, put } from "../dom.js";
import { t } from "../words.js";
import { asFields, choiceInput, field, isBlank, listInput, rangeInput, textInput } from "./controls.js";

const SUGGESTED = 20;
let datalists = 0;

// `example` is a sentence, or an object with its `text`.
export function exampleInput(example, change, inputs) {
  const own = typeof example === "string" ? { text: example } : { ...example };
  const summary = h("summary");

  function summarize() {
    const labelled = ([name, value]) => {
      const parameter = inputs.find((each) => each.name === name) ?? { name };
      return [labelOf(parameter), choicesOf(parameter).find(([id]) => id === String(value))?.[1] ?? value];
    };
    const stated = Object.entries(asFields(own.arguments)).map(labelled);
    put(summary, stated.length ? inWords(Object.fromEntries(stated)) : t("stateArguments"));
  }

  function set(key, value) {
    if (isBlank(value)) delete own[key];
    else own[key] = value;
    summarize();
    change(own.text && Object.keys(own).length > 1 ? { ...own } : (own.text ?? ""));
  }

  function argument(parameter) {
    const changed = (value) => {
      const all = Object.entries({ ...own.arguments, [parameter.name]: value });
      set("arguments", Object.fromEntries(all.filter(([name, each]) => name !== parameter.name || !isBlank(each))));
    };
    const unit = parameter.rules?.unit ? ` (${parameter.rules.unit})` : "";
    return field(labelOf(parameter) + unit, argumentInput(parameter, own.arguments?.[parameter.name], changed));
  }

  const details = h("details.stated", { hidden: !inputs.length }, summary);
  const drawArguments = () => {
    const isTimed = inputs.some((each) => /^(date|interval)/.test(each.rules?.format));
    const said = isTimed && field(t("saidAt"), momentInput(own.now, (now) => set("now", now)), t("saidAtHelp"));
    details.append(h(".fields", inputs.map(argument), said), h("small", t("argumentsHelp")));
  };
  details.addEventListener("toggle", drawArguments, { once: true });
  summarize();
  return h(".example", textInput(own.text, (text) => set("text", text), { "aria-label": t("sentence") }), details);
}

function argumentInput(parameter, value, change) {
  if (parameter.repeated) {
    const item = (own, changed) => argumentInput({ ...parameter, repeated: false }, own, changed);
    return listInput(value, change, t("addItem"), item);
  }
  const { entity, format } = parameter.rules ?? {};
  const choices = choicesOf(parameter);
  if (parameter.fields.length) return objectInput(parameter.fields, { ...asFields(value) }, change);
  if (typeof value === "object" && value) return h("span.muted", inWords(value));
  if (choices.length) return choiceInput([["", t("leftOut")], ...choices], value, change);
  if (entity) return entityInput(entity, value, change);
  if (format === "date") return textInput(value, change, { type: "date" });
  if (format === "date-time") return momentInput(value, change);
  if (format === "interval") return rangeInput([...String(value ?? "").split("/"), ""].slice(0, 2), "/", change, momentInput);
  return textInput(value, change, { placeholder: t("leftOut") });
}

function objectInput(parameters, values, change) {
  const inner = (parameter) => {
    const changed = (value) => {
      if (isBlank(value)) delete values[parameter.name];
      else values[parameter.name] = value;
      change({ ...values });
    };
    return field(labelOf(parameter), argumentInput(parameter, values[parameter.name], changed));
  };
  return h(".fields", parameters.map(inner));
}

// Typing a name offers the rows that have it. What is stored is the row's id, with its name beside it.
function entityInput(entity, value, change) {
  const [options, name] = [h("datalist", { id: `rows-${++datalists}` }), h("small")];

  async function lookUp(query) {
    const { rows } = await rpc("ListEntities", { entity, query, pageSize: SUGGESTED }).catch(() => ({ rows: [] }));
    if (query !== input.value.trim()) return;
    put(options, rows.map((row) => h("option", { value: row.id }, row.name)));
    put(name, rows.find((row) => row.id === query)?.name);
  }

  const changed = (text) => {
    change(text);
    lookUp(text);
  };
  const input = textInput(value, changed, { list: options.id, placeholder: t("typeAName"), "aria-label": entity });
  lookUp(input.value.trim());
  return h("div", input, options, name);
}

// The time keeps the offset that it was written with. A new one takes the browser's.
function momentInput(value, change, label) {
  const offset = String(value).match(/(Z|[+-]\d\d:\d\d)$/)?.[0];
  const ownOffset = (local) => new Date(local).toString().replace(/.*GMT([+-]\d\d)(\d\d).*/, "$1:$2");
  const changed = (local) => change(local && `${local}:00${offset ?? ownOffset(local)}`);
  return textInput(String(value ?? "").slice(0, 16), changed, { type: "datetime-local", "aria-label": label });
}
