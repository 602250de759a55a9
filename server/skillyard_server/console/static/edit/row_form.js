// The form in which one synonym, shift or row is added or changed.
import { button, h, put } from "../dom.js";
import { askBeforeLeaving } from "../leaving.js";
import { t } from "../words.js";

export function rowForm() {
  const box = h("div");
  let typed = false;
  const mayDrop = () => !typed || confirm(t("askLeaveUnsaved"));

  function close() {
    typed = false;
    put(box);
  }

  // `save()` may throw, which leaves the form open. `notice` is shown above the fields.
  function open(fields, save, notice) {
    if (!notice && !mayDrop()) return;
    const saving = async () => {
      await save();
      if (form.isConnected) close();
    };
    const saver = button(t("saveRow"), saving, "primary");
    const form = h(".row-form", notice, h(".fields", fields), h(".row", saver, button(t("cancelRow"), close)));
    form.addEventListener("input", () => (typed = true));
    form.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing && event.target.matches("input")) saver.click();
    });
    typed = Boolean(notice);
    askBeforeLeaving(() => typed && t("askLeaveUnsaved"));
    put(box, form);
    form.scrollIntoView({ block: "nearest" });
    form.querySelector("input:enabled").focus();
  }

  return { box, open };
}
