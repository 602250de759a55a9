// A search form whose conditions are kept in the address, so that a search can be linked to.
import { allCards, nameOf } from "./catalogue.js";
import { h, select } from "./dom.js";
import { t } from "./words.js";

const HOURS = ["1", "24", "168", "720"];

// By id. It is empty if they cannot be had, and ids are shown instead.
export async function skillNames() {
  const cards = await allCards().catch(() => []);
  return new Map(cards.map(({ skill }) => [skill.id, nameOf(skill)]));
}

export function searchForm(page, again, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    const given = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
    const hash = `#/${page}?${new URLSearchParams(given.filter(([, value]) => value))}`;
    if (hash === location.hash) again();
    location.hash = hash;
  };
  const form = h("form.search", { onsubmit }, fields, h("button.primary", t("search")));
  return form;
}

const labelled = (label, field) => h("label", h("small", t(label)), field);

export const textField = (query, name, label, more) =>
  labelled(label, h("input", { type: "search", name, value: query.get(name) ?? "" }, more));

export function choiceField(query, name, label, options) {
  const field = select([["", t("any")], ...options], query.get(name) ?? "", () => field.form.requestSubmit());
  return labelled(label, Object.assign(field, { name }));
}

export function periodFields(query) {
  const moment = (name) => {
    const input = h("input", { type: "datetime-local", name, max: "9999-12-31T23:59", value: query.get(name) ?? "" });
    return labelled(`period.${name}`, input);
  };
  const options = [...HOURS.map((hours) => [hours, t(`hours.${hours}`)]), ["between", t("period.between")]];
  const between = query.get("hours") === "between" && h(".between", ["from", "until"].map(moment));
  return [choiceField(query, "hours", "time", options), between];
}

// The fields of a request: those `named`, as they are, and the period.
export function conditions(query, named) {
  const request = Object.fromEntries([...query].filter(([name]) => named.includes(name)));
  const moment = (name) => new Date(query.get(name) ?? NaN).toJSON();
  if (query.get("hours") === "between") return { ...request, startTime: moment("from"), endTime: moment("until") };
  const hours = Number(query.get("hours"));
  return { ...request, startTime: hours > 0 ? new Date(Date.now() - 3_600_000 * hours).toJSON() : null };
}
