import { rpc } from "../api.js";
import { allCards } from "../catalogue.js";
import { card, h, header, link, loading } from "../dom.js";
import { entityTable } from "../edit/entity_table.js";
import { termChanges } from "../edit/term_changes.js";
import { termList } from "../edit/term_list.js";
import { language, t } from "../words.js";

export function vocabulary(query) {
  const page = loading(async () => {
    const [served, { tables }, cards] = await Promise.all([rpc("GetVocabulary"), rpc("ListEntityTables"), allCards()]);
    const parameters = cards.flatMap(({ skill }) => [...skill.inputs, ...skill.outputs]);
    const labelled = parameters.map((each) => each.rules).filter((rules) => rules?.label[language]);
    const labelOf = (entity) => labelled.find((rules) => rules.entity === entity)?.label[language] ?? entity;
    const listName = ([kind, entity]) => (kind === "entities" ? labelOf(entity) : t(`list.${kind}`));

    const paths = [...served.lists.map((list) => list.path), ...tables.map(({ entity }) => ["entities", entity])];
    const asked = query.get("list") ?? "synonyms";
    const chosen = paths.find((path) => path.join("/") === asked) ?? paths[0];
    const address = (path) => `vocabulary?${new URLSearchParams({ list: path.join("/") })}`;
    const tab = (path) => link(address(path), { "aria-current": path === chosen && "page" }, listName(path));
    const tabs = h(".tabs.lists", paths.map(tab));

    const about = tables.find(({ entity }) => entity === chosen[1]);
    if (about) return [tabs, entityTable(about)];
    const nameOf = (path) => (path.length > 1 ? [h("small", listName(path)), " ", path.at(-1)] : t("fiscalYear"));
    const changes = termChanges(served, nameOf, () => list.redraw());
    const list = termList(chosen, changes);
    const noSynonyms = paths[0][0] !== "synonyms" && card(null, h("p.muted", t("noSynonyms")));
    return [tabs, h(".columns", h("div", list.element, noSynonyms), changes.element), changes.bar];
  });
  return [header("vocabulary"), page];
}
