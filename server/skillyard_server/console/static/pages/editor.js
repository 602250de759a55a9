import { rpc } from "../api.js";
import { allCards } from "../catalogue.js";
import { author, badge, button, card, h, link, loading, put, table, toast, when, word } from "../dom.js";
import { askAndSend } from "../edit/canary.js";
import { cardEditor } from "../edit/card_editor.js";
import { pagerOf } from "../edit/pager.js";
import { t } from "../words.js";
import { newCard } from "./new_card.js";

const VERSIONS = 10;

export function editor(id, query) {
  return loading(async () => {
    const find = async () => (await allCards()).find((each) => each.skill.id === id);
    let listed = await find();
    if (id === "new" && (!listed || query.size)) return newCard(query);
    let current = await rpc("GetCard", { skill: id });
    if (!listed || !current.path) return removed(id, current);
    const head = h("header");

    async function reread() {
      [current, listed] = await Promise.all([rpc("GetCard", { skill: id }), find().then((found) => found ?? listed)]);
      drawHead();
      versions.load();
      return current.path ? current : { text: "", digest: "" };
    }

    const isOff = () => Boolean(listed.skill.access?.disabled);

    async function flip() {
      const question = t(isOff() ? "askEnable" : "askDisable", { id: listed.skill.card.name });
      const status = isOff() ? "SKILL_STATUS_ENABLED" : "SKILL_STATUS_DISABLED";
      const done = await askAndSend(question, "SetSkillStatus", { skill: id, status });
      if (!done) return;
      toast(t("gate.published", done.release));
      await editing.follow();
    }

    function drawHead() {
      const { skill, status } = listed;
      const marks = [h("code", id), badge(word(status, "SKILL_STATUS")), badge(word(skill.effect, "EFFECT"))];
      const traces = link(`traces?${new URLSearchParams({ skill: id })}`, t("itsTraces"));
      put(head, h("div", h("h1", skill.card.name), h(".row", marks)), h(".row", traces, button(t(isOff() ? "enable" : "disable"), flip)));
    }

    // An earlier wording does not switch the skill on or off.
    async function open(version) {
      const { path } = current;
      const earlier = await rpc("GetCard", { skill: id, version });
      const { fields } = await rpc("DraftCard", { path, text: earlier.text });
      const switches = /^disabled$/i.test(fields.status) !== isOff();
      const edits = switches ? [{ path: ["status"], set: isOff() ? "disabled" : null }] : [];
      const { text } = await rpc("DraftCard", { path, text: earlier.text, edits });
      if (editing.draft.isEdited() && !confirm(t("askOpenVersion", { version }))) return;
      editing.draft.replace(text);
      toast(t("openedVersion", { version }));
    }

    function versionRow({ version, createTime, author: name, note }) {
      const number = version === current.version ? h("strong", version) : version;
      return [number, when(createTime), author(name), note, button(t("openVersion"), () => open(version), "quiet")];
    }

    const newestFirst = () => current.versions.map((release, at) => ({ ...release, version: at + 1 })).reverse();
    const heads = [t("version"), t("time"), t("author"), t("note"), ""];
    const versions = pagerOf(newestFirst, VERSIONS, (page) => table(heads, page.map(versionRow)));
    const beside = card(t("versions"), h(".versions", versions));
    const editing = cardEditor({ path: current.path, skill: listed.skill, served: current, reread, beside });
    drawHead();
    return [head, editing.element];
  });
}

function removed(id, { text }) {
  const notice = h("p.notice.warn", t("skillRemoved"), " ", link("skills/new?name=", t("newCard")));
  return [h("header", h("h1", id)), card(null, notice, h("pre", text))];
}
