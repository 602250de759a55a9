// Builds elements. Strings become text nodes, so nothing that a user typed is ever parsed as HTML.
import { t } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";

function fill(element, parts) {
  for (const part of parts.flat(Infinity)) {
    if (part === null || part === undefined || part === false) continue;
    if (part instanceof Node || typeof part !== "object") {
      element.append(part);
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name === "value") element.value = value;
      else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
    }
  }
  return element;
}

// h("td.number", {title: "…"}, "text", child)
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), [classes.length > 0 && { class: classes.join(" ") }, parts]);
}

export const svg = (tag, ...parts) => fill(document.createElementNS(SVG, tag), parts);

export function put(element, ...parts) {
  element.replaceChildren();
  return fill(element, parts);
}

export function toast(text, kind = "good") {
  const note = h(`.toast.${kind}`, { onclick: () => note.remove() }, text);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), kind === "good" ? 4000 : 12000);
}

// It is disabled while its work runs, and shows what goes wrong.
export function button(label, work, kind = "") {
  const element = h(`button${kind && "." + kind}`, { type: "button" }, label);
  element.addEventListener("click", async () => {
    element.disabled = true;
    element.classList.add("busy");
    try {
      await work();
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      element.disabled = false;
      element.classList.remove("busy");
    }
  });
  return element;
}

// A box that fills itself. Of several loads at once, the last one asked for is shown.
export function loading(work) {
  const box = h("div");
  let latest = 0;
  box.load = async () => {
    const turn = ++latest;
    if (!box.firstChild) put(box, h("p.muted.busy", t("loading")));
    const content = await work().catch((error) => h("p.notice.bad", error.message));
    if (turn === latest && content !== box.firstChild) put(box, content);
  };
  box.load();
  return box;
}

export function table(heads, rows, empty = t("nothing")) {
  if (!rows.length) return h("p.muted", empty);
  const row = (cells) => (cells instanceof Node ? cells : h("tr", cells.map((cell) => h("td", cell))));
  return h(".scroll", h("table", h("thead", h("tr", heads.map((head) => h("th", head)))), h("tbody", rows.map(row))));
}

export const card = (title, ...parts) => h("section.card", title && h("h2", title), parts);
export const header = (page, ...parts) => h("header", h("div", h("h1", t(page)), h("p.muted", t(`${page}.about`))), h(".row", parts));
export const tile = (label, value, more) => h(".tile", h("span.muted", label), h("strong", value), more && h("small", more));
export const link = (path, ...parts) => h("a", { href: `#/${path}` }, parts);

export function select(options, value, onchange) {
  const choices = options.map(([own, label]) => h("option", { value: own }, label));
  return h("select", choices, { value }, onchange && { onchange });
}

export function bar(share, kind = "") {
  const filled = h(`i${kind && "." + kind}`);
  filled.style.width = `${Math.round(100 * Math.min(Math.max(share, 0), 1))}%`;
  return h("span.bar", filled);
}

const TONES = {
  good: "execute execute_logged done enabled fixed accepted approved stable read",
  warn: "confirm clarify ask_argument canary unknown partial needs_approval running waiting advice slipped pending write",
  bad: "error failed refused broken disabled irreversible fault override blocked",
};

// An enum's value, such as DECISION_ASK_ARGUMENT, as people write it.
export const word = (value, prefix) => value.replace(`${prefix}_`, "").toLowerCase();

export function badge(name) {
  const tone = Object.keys(TONES).find((each) => TONES[each].split(" ").includes(name));
  return h(`span.badge.${tone ?? "plain"}`, t(`is.${name}`, {}, name));
}

export const author = (name) => (name === "(owner)" ? t("owner") : name);
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const rate = (count, of) => (of ? percent(count / of, 1) : "–");
export const milliseconds = (duration) => `${(1000 * parseFloat(duration ?? 0)).toFixed(1)} ms`;
export const when = (time) => h("time", new Date(time).toLocaleString("sv-SE").split(" ").map((part, at) => [at > 0 && " ", h("span", part)]));
