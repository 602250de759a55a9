// A card for a contract that the server has. The address may give its `name` and each `example`.
import { may, rpc } from "../api.js";
import { labelOf } from "../catalogue.js";
import { card, h, link, table, toast } from "../dom.js";
import { cardEditor } from "../edit/card_editor.js";
import { pagerOf } from "../edit/pager.js";
import { t } from "../words.js";

const CONTRACTS = 20;

const labels = (parameters) => parameters.map(labelOf).join(t("listComma")) || "–";
const methodOf = (skill) => skill.method.split("/").at(-1);

export async function newCard(query) {
  const { contracts, toolsFile } = await rpc("ListUnusedContracts");
  const chosen = contracts.find((each) => each.skill.id === query.get("contract"));
  const head = h("header", h("div", h("h1", t("newCard")), h("p.muted", t("newCard.about"))));
  if (chosen) return [head, editing(chosen, query)];
  const words = [query.get("name"), ...query.getAll("example")].filter(Boolean);
  const none = [h("p.notice.warn", t("noContract")), h("p", t(toolsFile ? "askForTool" : "askForContract"))];
  return [
    head,
    words.length > 0 && card(t("beginsWith"), h(".chips", words.map((text) => h("span", text)))),
    card(t("chooseContract"), contracts.length ? choices(contracts, query) : none),
  ];
}

function choices(contracts, query) {
  function row({ skill }) {
    const address = new URLSearchParams(query);
    address.set("contract", skill.id);
    const bound = h(`span.badge.${skill.bound ? "good" : "plain"}`, t(skill.bound ? "bound" : "unbound"));
    const name = [h("div", skill.card?.name), h("code", methodOf(skill))];
    return [name, labels(skill.inputs), labels(skill.outputs), bound, link(`skills/new?${address}`, t("writeCard"))];
  }
  const heads = [t("contract"), t("takes"), t("gives"), "", ""];
  return [pagerOf(() => contracts, CONTRACTS, (page) => table(heads, page.map(row))), h("p.muted", t("unboundHelp"))];
}

function editing({ skill, path, text }, query) {
  const name = query.get("name");
  const edits = query.getAll("example").filter(Boolean).map((append) => ({ path: ["examples"], append }));
  if (name) edits.push({ path: [path.endsWith(".json") ? "title" : "name"], set: name });
  // They are in the draft from now on, so a reload must not bring back one that was removed.
  history.replaceState(null, "", `#/skills/new?${new URLSearchParams({ contract: skill.id })}`);

  // Once it is published, it has a page of its own, which takes over any further draft.
  async function reread() {
    const { files, digests } = await rpc("GetPack");
    if (path in files && element.isConnected) {
      const { fields } = await rpc("DraftCard", { path, text: files[path] });
      toast(t("cardExists"));
      location.replace(`#/skills/${encodeURIComponent(fields.id ?? fields.name)}`);
    }
    return { text: files[path] ?? "", digest: digests[path] ?? "" };
  }

  const { element } = cardEditor({ path, skill, served: { text: "", digest: "" }, first: { text, edits }, reread });
  const warning = skill.bound ? !may("admin") && t("boundNeedsAdmin") : t("unboundHelp");
  const facts = h("p", t("cardFor", { contract: methodOf(skill), takes: labels(skill.inputs), gives: labels(skill.outputs) }), " ", t("chooseEffect"));
  return [facts, warning && h("p.notice.warn", warning), element];
}
