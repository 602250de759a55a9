// A card's form and its text, each kept in step with the other, and the way to publish them.
import { button, card, h, put } from "../dom.js";
import { t } from "../words.js";
import { cardDraft } from "./card_draft.js";
import { cardForm } from "./card_form.js";
import { storedDraft } from "./drafts.js";
import { mergePanel } from "./merge.js";
import { withPlaces } from "./places.js";
import { publishing } from "./publishing.js";

// `served` is the published {text, digest}, both empty for a new card, which begins as `first`.
// `reread()` gives `served` as it is now. `beside` is shown under the preview.
export function cardEditor({ path, skill, served, first = { text: served.text }, reread, beside }) {
  const isTool = path.endsWith(".json");
  const about = { skill, isTool, opened: new Set(served.text ? ["examples"] : ["examples", "controls"]) };
  const [form, fault] = [h("fieldset.form", { disabled: true }), h("p.notice.bad", { hidden: true })];
  const text = h("textarea.source", { name: "source", spellcheck: "false", autocapitalize: "off", "aria-label": path });

  const draft = cardDraft(path, storedDraft(path), { ...first, baseText: served.text }, {
    isShown: () => text.isConnected,
    change() {
      form.disabled = draft.isUnread();
      publisher.outdate();
      showStatus();
    },
    text() {
      if (text.value !== draft.state.text) text.value = draft.state.text;
      showStatus();
    },
    fields(answer) {
      put(form, cardForm(answer, about, draft.edit));
      form.disabled = false;
    },
    fault(error) {
      fault.hidden = !error;
      put(fault, error && [draft.isUnread() && `${t("mendTheText")} `, withPlaces(error.message)]);
    },
  });

  const publisher = publishing({
    async request() {
      await draft.settle();
      if (isBehind()) throw Object.assign(new Error(t("overtaken")), { reason: "CONFLICT" });
      return { changes: [{ path, text: draft.state.text, baseDigest: served.digest }] };
    },
    async published({ changes: [sent] }) {
      draft.published(sent.text);
      await follow();
    },
    async overtaken() {
      served = await reread();
      return isBehind() ? merging() : null;
    },
  });

  const isBehind = () => draft.state.baseText !== served.text;

  function showStatus() {
    const discard = () => confirm(t("askDiscard")) && draft.replace(served.text || first.text, served.text);
    put(publisher.status, draft.isEdited() && [t("unpublished"), button(t("discard"), discard, "quiet")]);
  }

  function merging() {
    const done = (merged, now) => {
      served = now;
      draft.replace(merged, now.text);
      publisher.show(h("p.notice.good", t("merged")));
    };
    return mergePanel(path, draft, done).catch((error) => h("p.notice.bad", t("overtaken"), " ", error.message));
  }

  async function catchUp() {
    const isServed = draft.state.text === served.text && !draft.state.edits.length;
    if (isBehind() && (isServed || !draft.isEdited())) draft.replace(served.text, served.text);
    showStatus();
    if (!isBehind()) return;
    publisher.show(await merging());
    publisher.outcome.scrollIntoView({ block: "center" });
  }

  // Takes up a change to the published card, and loses nothing that has been typed.
  async function follow() {
    served = await reread();
    await catchUp();
  }

  function tab(pane, label) {
    const choose = () => {
      panes.dataset.pane = pane;
      for (const each of tabs) each.setAttribute("aria-pressed", each.name === pane);
    };
    return h("button", { type: "button", name: pane, "aria-pressed": String(pane === "form"), onclick: choose }, label);
  }

  const tabs = [tab("form", t("formPane")), tab("text", isTool ? "JSON" : "YAML")];
  const panes = h(
    ".columns.panes",
    { "data-pane": "form" },
    h("section.card.form-pane", form),
    h("div", h("section.card.text-pane", h("code", path), text), card(t("preview"), publisher.outcome), beside),
  );
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && publisher.check();
  text.value = draft.state.text;
  text.addEventListener("input", () => draft.type(text.value));
  draft.settle().catch(() => {}).then(catchUp);
  return { element: h("div", { onkeydown }, h(".row.pane-tabs", tabs), fault, panes, publisher.bar), draft, follow };
}
