// What changed between two texts of a card, in the form's words.
import { rpc } from "../api.js";
import { inWords } from "../catalogue.js";
import { h } from "../dom.js";
import { t } from "../words.js";
import { keyName } from "./card_form.js";
import { asFields } from "./controls.js";

const hasFields = (value) => Object.keys(asFields(value)).length > 0;

function changes(before, after, path) {
  if (hasFields(before) || hasFields(after)) {
    const [old, now] = [before, after].map(asFields);
    return Object.keys({ ...old, ...now }).flatMap((key) => changes(old[key], now[key], [...path, key]));
  }
  const worded = (value) => {
    if (path[0] === "status") return [t(`is.${value ?? "enabled"}`, {}, value)];
    return [value ?? []].flat().map((each) => (path[0] === "effect" ? t(`is.${each}`, {}, each) : inWords(each?.text ?? each)));
  };
  const [old, now] = [before, after].map(worded);
  const only = (tag, own, other) => own.filter((each) => !other.includes(each)).map((each) => [" ", h(tag, each)]);
  const marks = [...only("del", old, now), ...only("ins", now, old)];
  return marks.length ? [h("li", h("strong", keyName(path)), marks)] : [];
}

// It is empty if either text cannot be read.
export async function theirChange(path, ...texts) {
  const read = await Promise.all(texts.map((text) => rpc("DraftCard", { path, text }))).catch(() => null);
  return read && h("ul.their-change", changes(read[0].fields, read[1].fields, []));
}
