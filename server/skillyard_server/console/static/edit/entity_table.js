// An entity table. A change to it is in service at once, with no release.
import { rpc } from "../api.js";
import { badge, button, card, h, put, table, toast, when } from "../dom.js";
import { paged } from "../paging.js";
import { t, told } from "../words.js";
import { field, linesBox, textInput } from "./controls.js";
import { rowForm } from "./row_form.js";
import { base64, uploader } from "./upload.js";

const ROWS = 50;
const SEARCH_PAUSE_MS = 250;
const [PART_BYTES, FILE_BYTES] = [2 ** 19, 2 ** 25];

const blankRow = (id) => ({ id, name: "", aliases: [], attributes: {} });
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function entityTable(about) {
  const { entity } = about;
  const [form, facts] = [rowForm(), h("div", tableFacts(about))];
  const search = h("input.grow", { type: "search", placeholder: t("search"), "aria-label": t("search") });
  let [columns, found, timer] = [[], 0, 0];

  async function changed({ change }) {
    toast(t("rowsChanged", change));
    await Promise.all([rows.load(), describe()]);
  }

  async function describe() {
    const { tables } = await rpc("ListEntityTables");
    put(facts, tableFacts(tables.find((each) => each.entity === entity)));
  }

  async function rowNow(id) {
    let pageToken = "";
    do {
      const page = await rpc("ListEntities", { entity, query: id, pageSize: 1000, pageToken });
      const row = page.rows.find((each) => each.id === id);
      if (row) return row;
      pageToken = page.nextPageToken;
    } while (pageToken);
    return null;
  }

  // `seen` is the row that the edit began from, or null for a new one.
  function edit(seen, row = structuredClone(seen) ?? blankRow(""), notice) {
    async function save() {
      const base = seen ?? blankRow(row.id);
      try {
        await changed(await rpc("PatchEntities", { entity, rows: [row], baseRows: [base] }));
      } catch (error) {
        if (error.reason !== "CONFLICT") throw error;
        const now = await rowNow(row.id);
        const theirs = now ? t(seen ? "rowOvertaken" : "rowExists", { row: rowInWords(now) }) : t("rowRemoved");
        edit(now, now ? rebased(row, base, now) : row, h("p.notice.warn", theirs));
        await rows.load();
      }
    }
    const attribute = (name) => field(name, textInput(row.attributes[name], (value) => (row.attributes[name] = value)));
    const fields = [
      field(t("rowId"), textInput(row.id, (id) => (row.id = id), { disabled: Boolean(seen) })),
      field(t("rowName"), textInput(row.name, (name) => (row.name = name))),
      field(t("rowAliases"), linesBox(row.aliases, (aliases) => (row.aliases = aliases))),
      columns.map(attribute),
    ];
    form.open(fields, save, notice);
  }

  async function remove(row) {
    if (!confirm(t("askRemoveRow", row))) return;
    const removing = rpc("PatchEntities", { entity, removeIds: [row.id], baseRows: [row] });
    await changed(await removing.catch((error) => rows.load().then(() => Promise.reject(error))));
  }

  async function fetchPage(pageToken) {
    try {
      const page = await rpc("ListEntities", { entity, query: search.value, pageSize: ROWS, pageToken });
      if (!pageToken) [columns, found] = [page.columns, page.totalSize];
      return page;
    } catch (error) {
      // A page's token lapses when the table changes.
      if (error.reason === "CONFLICT") rows.restart();
      throw error;
    }
  }

  function cells(row) {
    const actions = h(".row.tight", button(t("changeRow"), () => edit(row), "quiet"), button(t("removeItem"), () => remove(row), "quiet"));
    const attributes = columns.filter((name) => row.attributes[name]).map((name) => h("span", h("small", name), " ", row.attributes[name]));
    return [h("code", row.id), row.name, row.aliases.join(t("listComma")), h(".row.attributes", attributes), actions];
  }

  const rows = paged(fetchPage, (page) => {
    const heads = [t("rowId"), t("rowName"), t("rowAliases"), columns.length ? t("rowAttributes") : "", ""];
    return [h("p.muted", t("countRows", { count: found })), table(heads, page.rows.map(cells))];
  });

  async function preview(file, replaces) {
    const fileParts = [];
    for (let at = 0; at === 0 || at < file.size; at += PART_BYTES) {
      fileParts.push((await rpc("UploadEntityFile", { content: await base64(file.slice(at, at + PART_BYTES)) })).part);
    }
    // The preview shows what goes, so it stands in for the guard against a list that was cut short.
    const [method, request] = replaces ? ["ReplaceEntities", { entity, fileParts, force: true }] : ["PatchEntities", { entity, fileParts }];

    async function shown(notice) {
      const { change } = await rpc(method, { ...request, validateOnly: true });
      if (!change.rows.length) return h("p.notice.good", t("fileChangesNothing"));
      async function apply() {
        if (change.removed && !confirm(t("askRemoveRows", change))) return;
        try {
          await changed(await rpc(method, { ...request, baseDigest: change.baseDigest }));
          put(upload.result);
        } catch (error) {
          if (error.reason !== "CONFLICT") throw error;
          put(upload.result, await shown(h("p.notice.bad", t("tableOvertaken"))));
        }
      }
      const actions = h(".row", button(t("applyFile"), apply, "primary"), button(t("cancelRow"), () => put(upload.result)));
      return [notice, h("p.notice.warn", t("fileWouldChange", change)), actions, rowChanges(change)];
    }
    return shown();
  }

  const upload = uploader(t("columnsOf.entities"), FILE_BYTES, preview);
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(rows.restart, SEARCH_PAUSE_MS);
  });
  const tools = h(".row", search, button(`＋ ${t("addItem")}`, () => edit(null)));
  return card(null, facts, upload.element, tools, form.box, h(".terms", rows));
}

// My changes, on the row as it is now.
function rebased(mine, base, now) {
  const taken = (own, old, theirs) => (same(own ?? "", old ?? "") ? theirs : own);
  const names = Object.keys({ ...now.attributes, ...mine.attributes });
  const attribute = (name) => [name, taken(...[mine, base, now].map((row) => row.attributes[name])) ?? ""];
  const dropped = base.aliases.filter((alias) => !mine.aliases.includes(alias));
  const added = mine.aliases.filter((alias) => !base.aliases.includes(alias));
  return {
    id: now.id,
    name: taken(mine.name, base.name, now.name),
    aliases: [...new Set([...now.aliases, ...added])].filter((alias) => !dropped.includes(alias)),
    attributes: Object.fromEntries(names.map(attribute)),
  };
}

function rowInWords({ name, aliases, attributes }) {
  const named = Object.entries(attributes).sort().map((pair) => pair.join(" "));
  return [name, aliases.join(t("listComma")), ...named].filter(Boolean).join(" · ");
}

function rowChanges({ rows, added, changed, removed }) {
  const cells = ({ before, after }) => [
    badge(before && after ? "changed" : after ? "added" : "removed"),
    h("code", (before ?? after).id),
    before && rowInWords(before),
    after && rowInWords(after),
  ];
  const more = added + changed + removed > rows.length && h("p.muted", t("firstChanges"));
  return [h(".terms", table(["", t("rowId"), t("before"), t("after")], rows.map(cells))), more];
}

function tableFacts({ updateTime, author, fileError, refreshError, refreshSkill, differsFrom }) {
  return [
    h("p.muted", t("tableHelp"), " ", updateTime && [t("lastChanged", { author }), " ", when(updateTime)]),
    [fileError, refreshError].filter(Boolean).map((error) => h("p.notice.bad", told(error))),
    refreshSkill && h("p.notice.warn", t("refreshedBy", { skill: refreshSkill })),
    differsFrom && h("p.notice.warn", t("differsFromFile", { file: differsFrom })),
  ];
}
