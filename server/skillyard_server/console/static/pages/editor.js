import { allCards, rpc } from "../api.js";
import { badge, button, card, h, link, loading, put, table, toast, when, word } from "../dom.js";
import { diff, publication, termsForm } from "../gate.js";
import { t } from "../words.js";

export function editor(id) {
  const outcome = h("div", h("p.muted", t("previewHere")));
  const page = loading(async () => {
    const [current, cards] = await Promise.all([rpc("GetCard", { skill: id }), allCards()]);
    const listed = cards.find((each) => each.skill.id === id);
    // An edit survives a reload of the page, with the digest of the text that it began from.
    const key = `draft ${id}`;
    const draft = JSON.parse(sessionStorage[key] ?? "null") ?? { text: current.text, base: current.digest };
    const text = h("textarea", { spellcheck: "false", "aria-label": current.path, value: draft.text });
    const [state, form] = [h("small"), termsForm()];

    function keep() {
      draft.text = text.value;
      const edited = draft.text !== current.text;
      if (edited) sessionStorage[key] = JSON.stringify(draft);
      else delete sessionStorage[key];
      put(state, edited && t("unpublished"));
    }

    async function overtaken(error) {
      const theirs = await rpc("GetCard", { skill: id });
      const accept = () => {
        draft.base = theirs.digest;
        keep();
        put(outcome, h("p.muted", t("previewHere")));
      };
      const shown = theirs.digest !== draft.base && [h("h3", t("theirs")), h("pre", theirs.text), button(t("seenTheirs"), accept)];
      return [h("p.notice.bad", error.message), shown];
    }

    async function offer(validateOnly) {
      put(outcome, h("p.muted.busy", t("checking")));
      const changes = [{ path: current.path, text: text.value, baseDigest: draft.base }];
      try {
        const found = (await rpc("Publish", { changes, terms: { ...form.terms(), validateOnly } })).publication;
        form.show(found);
        put(outcome, publication(found), found.diff && [h("h3", t("diff")), diff(found.diff)]);
        if (found.state !== "PUBLICATION_STATE_PUBLISHED") return;
        delete sessionStorage[key];
        await page.load();
      } catch (error) {
        put(outcome, error.reason === "CONFLICT" ? await overtaken(error) : h("p.notice.bad", error.message));
      }
    }

    const open = (version) => async () => {
      text.value = (await rpc("GetCard", { skill: id, version })).text;
      keep();
    };
    const off = listed?.skill.access?.disabled;
    const flip = async () => {
      if (!confirm(t(off ? "askEnable" : "askDisable", { id }))) return;
      const { release } = await rpc("SetSkillStatus", { skill: id, status: off ? "SKILL_STATUS_ENABLED" : "SKILL_STATUS_DISABLED" });
      toast(t("gate.published", release));
      await page.load();
    };
    const check = button(t("check"), () => offer(true));
    text.addEventListener("input", keep);
    text.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && check.click());
    keep();
    const version = (release, at) => [at + 1 === current.version ? h("strong", at + 1) : at + 1, when(release.createTime), release.author, release.note, button(t("openVersion"), open(at + 1), "quiet")];
    return [
      h(
        "header",
        h("div", h("h1", listed?.skill.card.name ?? id), h(".row", h("code", id), listed && [badge(word(listed.status, "SKILL_STATUS")), badge(word(listed.skill.effect, "EFFECT"))])),
        h(".row", link(`traces?${new URLSearchParams({ skill: id })}`, t("itsTraces")), listed && button(t(off ? "enable" : "disable"), flip)),
      ),
      h(
        ".columns",
        h(
          "div",
          card(null, h(".row.spread", h("code", current.path), state), text, h(".row", form.fields, check, button(t("publish"), () => offer(false), "primary"))),
          card(t("versions"), table([t("version"), t("time"), t("author"), t("note"), ""], current.versions.map(version).reverse())),
        ),
        card(t("preview"), outcome),
      ),
    ];
  });
  return page;
}
