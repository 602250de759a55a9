// The synonyms, the shifts or an inline list. They belong to a release, so a change waits to be published.
import { rpc } from "../api.js";
import { inWords } from "../catalogue.js";
import { badge, button, card, h, put, table } from "../dom.js";
import { t } from "../words.js";
import { choiceInput, clocksIn, field, hoursInput, isBlank, linesBox, textInput } from "./controls.js";
import { pagerOf } from "./pager.js";
import { rowForm } from "./row_form.js";
import { base64, uploader } from "./upload.js";

const TERMS = 50;
const FILE_BYTES = 2 ** 19;
const VALUE_INPUTS = { synonyms: textInput, shifts: hoursInput, entities: linesBox };

export function termList(path, changes) {
  const [kind] = path;
  const [form, year] = [rowForm(), h("div")];
  const search = h("input.grow", { type: "search", placeholder: t("search"), "aria-label": t("search") });
  const heads = [t(`keyOf.${kind}`), t(`valueOf.${kind}`)];

  function edit(oldKey = "", oldValue = null) {
    let [key, value] = [oldKey, oldValue];
    // What is shown is what is saved, however a file had worded it.
    if (kind === "shifts" && value) value = clocksIn(value).join("-");
    function save() {
      if (!key || isBlank(value)) throw new Error(t("fillBoth"));
      const renamed = key !== oldKey;
      if (renamed && changes.value([...path, key]) !== null) throw new Error(t("termExists", { key }));
      changes.set([...(renamed && oldKey ? [[[...path, oldKey], null]] : []), [[...path, key], value]]);
    }
    const inputs = [textInput(key, (own) => (key = own)), VALUE_INPUTS[kind](value, (own) => (value = own))];
    form.open(inputs.map((input, at) => field(heads[at], input)), save);
  }

  function row([key, value]) {
    const remove = () => changes.set([[[...path, key], null]]);
    const actions = h(".row.tight", button(t("changeRow"), () => edit(key, value), "quiet"), button(t("removeItem"), remove, "quiet"));
    return [[key, " ", changes.isChanged([...path, key]) && badge("unpublished")], inWords(value), actions];
  }

  function found() {
    const words = search.value.trim().toLowerCase();
    return changes.terms(path).filter((term) => term.flat().join("\n").toLowerCase().includes(words));
  }

  async function read(file, replaces) {
    const { terms } = await rpc("ReadTerms", { path, content: await base64(file) });
    const gone = replaces ? changes.terms(path).map(([key]) => [[...path, key], null]) : [];
    changes.set([...gone, ...terms.map(({ key, value }) => [[...path, key], value])]);
    return h("p.notice.good", t("termsRead", { count: terms.length }));
  }

  const rows = pagerOf(found, TERMS, (page) => [
    h("p.muted", t("countRows", { count: found().length })),
    table([...heads, ""], page.map(row)),
  ]);
  const drawYear = () => kind === "shifts" && put(year, fiscalYear(changes));
  search.addEventListener("input", rows.restart);
  drawYear();
  const upload = uploader(t(`columnsOf.${kind}`), FILE_BYTES, read);
  const tools = h(".row", search, button(`＋ ${t("addItem")}`, () => edit()));
  return {
    element: h("div", card(null, h("p.muted", t(`helpOf.${kind}`)), upload.element, tools, form.box, h(".terms.listed", rows)), year),
    redraw() {
      rows.load();
      drawYear();
    },
  };
}

function fiscalYear(changes) {
  const stated = changes.value(["fiscal_year"]) ?? {};
  const change = (key) => (value) => {
    const kept = Object.fromEntries(Object.entries({ ...stated, [key]: value }).filter(([, each]) => each));
    changes.set([[["fiscal_year"], kept.first_month ? kept : null]]);
  };
  const months = Array.from({ length: 12 }, (_, at) => [at + 1, t("beginsInMonth", { month: at + 1 })]);
  const names = [["", t("is.unspecified")], ["start", t("namedFor.start")], ["end", t("namedFor.end")]];
  return card(
    t("fiscalYear"),
    h(
      ".fields",
      field(t("firstMonth"), choiceInput([["", t("noFiscalYear")], ...months], stated.first_month, change("first_month"))),
      stated.first_month && field(t("namedFor"), choiceInput(names, stated.named_for, change("named_for"))),
    ),
  );
}
