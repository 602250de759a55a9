// Check and Publish, for any draft, and what came of them.
import { rpc } from "../api.js";
import { button, h, put, toast } from "../dom.js";
import { diff, publication, termsForm } from "../gate.js";
import { t } from "../words.js";
import { withPlaces } from "./places.js";

// `request()` gives the draft's part of a PublishRequest. `published(request)` follows a success, and
// `overtaken()` gives what to show if someone else has changed the same thing.
export function publishing({ request, published, overtaken }) {
  const [form, status] = [termsForm(), h("small.status")];
  const outcome = h(".outcome", h("p.muted", t("previewHere")));
  let [checked, changes] = [false, 0];

  function show(...parts) {
    checked = false;
    put(outcome, parts);
  }

  // What a check said is no longer true of the draft, or of these terms.
  function outdate() {
    changes += 1;
    form.show({}); // A reason to override was for other regressions.
    if (!checked) return;
    checked = false;
    outcome.querySelector(".notice.good")?.remove();
    outcome.prepend(h("p.notice.warn", t("checkOutdated")));
  }

  async function offer(validateOnly) {
    show(h("p.muted.busy", t("checking")));
    try {
      const draft = await request();
      const changesThen = changes;
      const found = (await rpc("Publish", { ...draft, terms: { ...form.terms(), validateOnly } })).publication;
      form.show(found);
      const served = /_(PUBLISHED|UNCHANGED)$/.test(found.state);
      show(publication(found), found.diff && [h("h3", t("diff")), diff(found.diff)]);
      checked = !served;
      if (changes !== changesThen) outdate();
      if (served) await published(draft).catch((error) => toast(error.message, "bad"));
    } catch (error) {
      const refusal = h("p.notice.bad", withPlaces(error.message));
      show(error.reason === "CONFLICT" ? ((await overtaken()) ?? refusal) : refusal);
      if (error.reason === "CONFLICT") await form.followCanary();
    }
    outcome.firstElementChild?.scrollIntoView({ block: "center" });
  }

  // Neither can be pressed while the other runs.
  const buttons = h("fieldset.row.tight");
  const exclusive = (validateOnly) => async () => {
    buttons.disabled = true;
    await offer(validateOnly).finally(() => (buttons.disabled = false));
  };
  const check = button(t("check"), exclusive(true));
  buttons.append(check, button(t("publish"), exclusive(false), "primary"));
  const bar = h(".row.publishing", status, form.fields, buttons);
  bar.querySelector("[name=share]").addEventListener("change", outdate);
  return { bar, status, outcome, show, outdate, check: () => check.click() };
}
