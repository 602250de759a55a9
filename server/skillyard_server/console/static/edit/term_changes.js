// Unpublished changes to synonyms, shifts and inline lists. Each is a FieldEdit, with the value that it began from.
import { rpc } from "../api.js";
import { inWords } from "../catalogue.js";
import { badge, button, card, h, put, table } from "../dom.js";
import { t } from "../words.js";
import { storedDraft } from "./drafts.js";
import { pagerOf } from "./pager.js";
import { publishing } from "./publishing.js";

const CHANGES = 20;

const keyOf = (path) => JSON.stringify(path);
const sorted = (_, value) => (value?.constructor === Object ? Object.entries(value).sort() : value);
const same = (one, other) => JSON.stringify(one, sorted) === JSON.stringify(other, sorted);

// `nameOf(path)` says what a change is to. `redraw()` is called after each change.
export function termChanges(vocabulary, nameOf, redraw) {
  const stored = storedDraft("vocabulary");
  const edits = new Map((stored.read() ?? []).map((edit) => [keyOf(edit.path), edit]));
  let values;

  const published = (path) => values.get(keyOf(path)) ?? null;
  const isOvertaken = (edit) => !same(edit.base, published(edit.path));

  function take(served) {
    vocabulary = served;
    const terms = served.lists.flatMap((list) => list.terms.map(({ key, value }) => [keyOf([...list.path, key]), value]));
    values = new Map([...terms, [keyOf(["fiscal_year"]), served.fiscalYear]]);
    for (const [key, edit] of edits) if (same(edit.set, published(edit.path))) edits.delete(key);
  }

  function changed() {
    // A page that has been left must not write over what a later one has kept.
    if (element.isConnected) stored.write(edits.size ? [...edits.values()] : null);
    show();
    redraw();
  }

  function show() {
    const discard = () => confirm(t("askDiscard")) && set([...edits.values()].map(({ path }) => [path, published(path)]));
    put(publisher.status, edits.size > 0 && [t("countUnpublished", { count: edits.size }), button(t("discard"), discard, "quiet")]);
    publisher.bar.hidden = !edits.size;
    list.load();
  }

  // Each pair is a path and its new value, which is null to remove it.
  function set(pairs) {
    for (const [path, value] of pairs) {
      const { base } = edits.get(keyOf(path)) ?? { base: published(path) };
      if (same(value, published(path))) edits.delete(keyOf(path));
      else edits.set(keyOf(path), { path, set: value, base });
    }
    publisher.outdate();
    changed();
  }

  function row(edit) {
    const { path, set: value } = edit;
    const [before, overtaken] = [published(path), isOvertaken(edit)];
    const insist = () => {
      edit.base = before;
      set([]);
    };
    const words = (own) => (own === null ? "–" : path[0] === "fiscal_year" ? fiscalYearInWords(own) : inWords(own));
    const undo = button(t(overtaken ? "takeTheirs" : "undoChange"), () => set([[path, before]]), "quiet");
    return [
      badge(overtaken ? "conflict" : value === null ? "removed" : before === null ? "added" : "changed"),
      nameOf(path),
      words(before),
      words(value),
      h(".row", overtaken && button(t("keepMine"), insist, "quiet"), undo),
    ];
  }

  const publisher = publishing({
    request: () => ({ edits: structuredClone([...edits.values()]) }),
    async published(sent) {
      // What was changed again while that was on its way now begins from it.
      for (const { path, set: value, base } of sent.edits) {
        edits.set(keyOf(path), { path, set: base, ...edits.get(keyOf(path)), base: value });
      }
      take(await rpc("GetVocabulary"));
      changed();
    },
    async overtaken() {
      take(await rpc("GetVocabulary"));
      changed();
      return [...edits.values()].some(isOvertaken) ? h("p.notice.warn", t("termsOvertaken")) : null;
    },
  });

  take(vocabulary);
  const conflictsFirst = () => [...edits.values()].sort((one, other) => isOvertaken(other) - isOvertaken(one));
  const heads = ["", t("what"), t("before"), t("after"), ""];
  const list = pagerOf(conflictsFirst, CHANGES, (page) => table(heads, page.map(row), t("noChanges")));
  const element = h("div", card(t("pendingChanges"), h(".terms.pending", list)), card(t("preview"), publisher.outcome));
  show();

  return {
    element,
    bar: publisher.bar,
    set,
    value: (path) => (edits.has(keyOf(path)) ? edits.get(keyOf(path)).set : published(path)),
    isChanged: (path) => edits.has(keyOf(path)),
    // A list's [key, value] pairs as they would be published, with the new ones first.
    terms(path) {
      const served = vocabulary.lists.find((each) => same(each.path, path))?.terms.map((term) => term.key) ?? [];
      const added = [...edits.values()].filter((edit) => same(edit.path.slice(0, -1), path) && published(edit.path) === null);
      const keys = new Set([...added.map((edit) => edit.path.at(-1)).reverse(), ...served]);
      return [...keys].map((key) => [key, this.value([...path, key])]).filter(([, value]) => value !== null);
    },
  };
}

function fiscalYearInWords({ first_month: month, named_for: namedFor }) {
  return [t("beginsInMonth", { month }), namedFor && t(`namedFor.${namedFor}`)].filter(Boolean).join(t("listComma"));
}
