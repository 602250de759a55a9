// A reply with its tables and files, as the playground and a trace both show it.
import { fetchFile } from "./api.js";
import { button, h } from "./dom.js";
import { t } from "./words.js";

export function save(file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// `callers` are the names under which the file may be kept.
export const download = (label, { id }, callers) => button(label, async () => save(await fetchFile(id, callers)));

export function reply({ reply: text, parts, commands }, callers) {
  const draw = (part) => (part.table ? rows(part.table) : part.file ? h(".row", h("span", part.text), download(t("download"), part.file, callers)) : h("div", part.text));
  // A trace may have kept only the text, in which spaces line a table up.
  const aligned = commands.some((command) => command.execution?.attachments.some((each) => each.rowCount));
  return parts.length ? parts.map(draw) : h(aligned ? "pre" : "div", text);
}

function rows({ columns, rows }) {
  const line = (tag, cells) => h("tr", cells.map((cell, at) => h(columns[at]?.numeric ? `${tag}.number` : tag, cell)));
  return h(".scroll", h("table", h("thead", line("th", columns.map((column) => column.heading))), h("tbody", rows.map((row) => line("td", row.cells)))));
}
