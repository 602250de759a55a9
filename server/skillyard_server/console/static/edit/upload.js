// Choosing a spreadsheet, and how it is to be taken.
import { button, h, put, select } from "../dom.js";
import { t } from "../words.js";

export async function base64(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

// `read(file, replaces)` gives what to show in `result`. `help` says which columns the file needs.
export function uploader(help, maxBytes, read) {
  const input = h("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", hidden: true });
  const mode = select([["patch", t("uploadPatch")], ["replace", t("uploadReplace")]], "patch", () => put(result));
  const result = h("div");
  mode.name = "mode";
  mode.setAttribute("aria-label", t("uploadMode"));

  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    put(result, h("p.muted.busy", t("readingFile")));
    controls.disabled = true;
    try {
      if (file.size > maxBytes) throw new Error(t("fileTooLarge", { megabytes: maxBytes / 2 ** 20 }));
      put(result, await read(file, mode.value === "replace"));
    } catch (error) {
      put(result, h("p.notice.bad", t("badFile", { name: file.name }), " ", error.message));
    }
    controls.disabled = false;
    input.value = "";
  });

  const controls = h("fieldset.row", mode, input, button(t("chooseFile"), () => input.click()));
  const element = h("details.section.upload", h("summary", t("upload")), h("p.muted", help), controls, result);
  return { element, result };
}
