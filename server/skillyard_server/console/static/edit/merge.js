// Someone else has published the card that is being edited: their change, and a choice where both changed one thing.
import { rpc } from "../api.js";
import { inWords } from "../catalogue.js";
import { button, h, put } from "../dom.js";
import { diff } from "../gate.js";
import { t } from "../words.js";
import { keyName } from "./card_form.js";
import { theirChange } from "./their_change.js";

// `done(text, served)` gets the text to go on with, and the published {text, digest} that it now builds on.
export async function mergePanel(path, draft, done) {
  const [box, keepMine] = [h(".merge"), {}];

  async function merge() {
    await draft.settle();
    const { text, baseText } = draft.state;
    return rpc("MergeCard", { path, text, baseText, keepMine });
  }

  function choice({ key, path: keys, mine, theirs }) {
    const option = (label, value, own) => {
      const radio = h("input", { type: "radio", name: key, checked: keepMine[key] === own });
      radio.addEventListener("change", () => (keepMine[key] = own));
      return h("label.row.tick", radio, h("strong", label), h("span", value === null ? t("removedValue") : inWords(value)));
    };
    return h("fieldset.choice", h("legend", keyName(keys)), option(t("myValue"), mine, true), option(t("theirValue"), theirs, false));
  }

  async function draw(seen) {
    const changed = await theirChange(path, draft.state.baseText, seen.baseText);
    const served = { text: seen.baseText, digest: seen.baseDigest };
    async function keepBoth() {
      const now = await merge();
      if (now.baseDigest !== seen.baseDigest) {
        // They have published again, so the choices were between other values.
        for (const key in keepMine) delete keepMine[key];
        return draw(now);
      }
      if (now.text) return done(now.text, served);
      await draw(now);
      throw new Error(t("chooseFirst"));
    }
    const takeTheirs = () => confirm(t("askDiscard")) && done(served.text, served);
    put(
      box,
      h("p.notice.warn", t("overtaken")),
      h("h3", t("theirChange")),
      changed,
      diff(seen.theirDiff),
      seen.conflicts.length > 0 && [h("h3", t("bothChanged")), seen.conflicts.map(choice)],
      h(".row", button(t("keepBoth"), keepBoth, "primary"), served.text && button(t("discardMine"), takeTheirs)),
    );
  }

  await draw(await merge());
  return box;
}
