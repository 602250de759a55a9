// One sentence's reading, which a person corrects: its skill, and the words and the value of each argument.
import { rpc } from "../api.js";
import { h, put, toast } from "../dom.js";
import { language, t } from "../words.js";
import { wordPicker } from "./selection.js";
import { marked, wordsAt } from "./sentence.js";
import { skillPicker } from "./skills.js";
import { valueRows } from "./values.js";

const overlap = (a, b) => a.start < b.end && b.start < a.end;
const isSaid = (value) => value.value !== undefined && value.origin !== "ORIGIN_DEFAULT";

// Unexplained words may be the value of an argument that has none.
const looksWhole = ({ values, unexplained }) => values.every((value) => !value.problem && (isSaid(value) || !unexplained.length));

export const isTyping = ({ target }) => target.matches("input:not([type=checkbox]), select, textarea");
export const isPlain = (event) => !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);

// `said` has `text`, and may have `now` or `sayTime`, a `skill` and its `arguments`.
// With no skill, `propose(reading)` may give one. A `careful` person is taken to have checked values that look whole.
export function labelling(said, skills, { propose, careful = false, onchange }) {
  const { text } = said;
  const own = { skill: said.skill, reading: null, vouched: Boolean(said.arguments) };
  const words = wordPicker(drawSelection);
  const picker = skillPicker(skills, chooseSkill);
  const [values, hint] = [h(".values"), h("p.muted.hint")];
  const vouch = h("input", { type: "checkbox", name: "vouched", onchange: () => setVouched(vouch.checked) });
  const valuesHeading = h(".row.spread.heading", h("h3", t("trueArguments")), h("label.row.tight", h("kbd", "V"), vouch, t("argumentsKnown")));
  const form = h("div", { hidden: true }, hint, picker.box, valuesHeading, values);
  const notice = h("div", h("p.muted.busy", t("loading")));
  const box = h(".labelling", words.box, notice, form);
  let work = Promise.resolve();

  // In the order of the keys that asked for them, however fast those came.
  const later = (step) => (work = work.then(step).then(draw, (error) => toast(error.message, "bad")));

  async function read(request) {
    own.reading = await rpc("GetReading", { text, now: own.reading?.now ?? said.now, sayTime: said.sayTime, language, ...request });
    own.vouched = Boolean(request.arguments) || (careful && looksWhole(own.reading));
  }

  async function load() {
    if (said.skill && !skills.has(said.skill)) own.skill = undefined;
    await read(own.skill === undefined ? {} : { skill: own.skill, arguments: said.arguments });
    own.skill ??= propose(own.reading);
    if (own.skill === "" && own.reading.skill) await read({ skill: "" });
  }

  function chooseSkill(skill) {
    words.box.focus();
    if (skill === own.skill) return draw();
    Object.assign(own, { skill, vouched: false });
    own.reading = { ...own.reading, values: [], unexplained: [] };
    draw();
    later(() => read({ skill }));
  }

  async function setValue({ field, label }, given, stretches) {
    const request = { skill: own.skill, field, words: given, now: own.reading.now, language };
    const value = given ? (await rpc("GetValue", request)).value : { field, label, shown: "" };
    const without = (other) => ({ ...other, stretches: other.stretches.filter((each) => !stretches.some((taken) => overlap(each, taken))) });
    own.reading.values = own.reading.values.map((other) => (other.field === field ? { ...value, stretches } : without(other)));
    own.vouched = !own.reading.values.some((each) => each.problem);
  }

  function give(value) {
    const stretch = words.selected();
    words.clear();
    words.box.focus();
    if (stretch) later(() => setValue(value, wordsAt(text, stretch).trim(), [stretch]));
  }

  // The marked words stay, since what is typed says what they mean.
  const type = (value, typed) => later(() => setValue(value, typed, typed ? value.stretches : []));

  function setVouched(vouched) {
    own.vouched = vouch.checked = vouched;
    onchange();
  }

  const hasValues = () => Boolean(own.skill) && own.reading.skill === own.skill && own.reading.values.length > 0;

  function drawSelection() {
    if (!own.reading) return;
    const giving = Boolean(words.selected()) && hasValues();
    box.classList.toggle("giving", giving);
    for (const button of values.querySelectorAll(".give")) button.disabled = !giving;
    put(hint, words.selected() ? t("selectedWords", { words: own.selected() }) : t("selectHelp"));
  }

  function draw() {
    const { reading } = own;
    // Drawing takes away the field that is being typed in.
    const focused = values.contains(document.activeElement) && document.activeElement.name;
    words.show(marked(text, reading));
    put(notice, reading.secret && h("p.notice.warn", t("secretSentence")));
    put(values, hasValues() && valueRows(skills.get(own.skill), reading.values, { give, type }));
    [form.hidden, valuesHeading.hidden, vouch.checked] = [false, !hasValues(), own.vouched];
    [...values.querySelectorAll("input")].find((input) => input.name === focused)?.focus();
    picker.show(reading.routed.candidates.map((each) => each.skill), own.skill);
    drawSelection();
    onchange();
  }

  // Whether it took the key.
  own.key = (event) => {
    if (form.hidden) return false;
    if (isTyping(event)) {
      const leaves = box.contains(event.target) && ["Escape", "Enter"].includes(event.key);
      if (leaves) words.box.focus();
      return leaves;
    }
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    if (digit && words.selected() && hasValues()) {
      if (own.reading.values[digit - 1]) give(own.reading.values[digit - 1]);
    } else if (event.key.toLowerCase() === "v" && hasValues()) setVouched(!own.vouched);
    else return words.key(event) || picker.key(event);
    return true;
  };

  own.selected = () => (words.selected() ? wordsAt(text, words.selected()).trim() : "");

  // As a labelled row, once all that was asked for has been read. It states only vouched arguments.
  own.row = async () => {
    await work;
    const stated = Object.fromEntries(own.reading.values.filter(isSaid).map((value) => [value.field, value.value]));
    const known = own.vouched && hasValues() && !own.reading.values.some((value) => value.problem);
    return { text, now: own.reading.now, skill: own.skill, arguments: known ? stated : undefined };
  };

  words.show(marked(text, { values: [], unexplained: [] }));
  work = load().then(draw, (error) => put(notice, h("p.notice.bad", error.message)));
  return Object.assign(own, { box, text, focus: () => words.box.focus({ preventScroll: true }) });
}
