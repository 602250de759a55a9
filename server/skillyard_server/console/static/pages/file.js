// Where a chat's link to a file leads.
import { fetchFile } from "../api.js";
import { button, card, h, loading } from "../dom.js";
import { save } from "../reply.js";
import { t } from "../words.js";

export function file(id, query) {
  const fetching = loading(async () => {
    const found = await fetchFile(id, [query.get("caller") ?? ""]);
    save(found);
    return h(".row.spread", h("strong", found.name), button(t("download"), () => save(found), "primary"));
  });
  return h(".narrow", card(t("files"), fetching));
}
