// Unpublished work. It stays in this browser, for the person who did it, through any signing out.
import { me } from "../api.js";
import { askBeforeLeaving } from "../leaving.js";
import { t } from "../words.js";

export function storedDraft(name) {
  const key = JSON.stringify(["draft", me().pack, me().owner || me().name, name]);
  let unsaved = false;
  return {
    read: () => JSON.parse(localStorage.getItem(key)),
    // Null forgets it. If the browser has no room, the page at least asks before it is left.
    write(draft) {
      try {
        if (draft) localStorage.setItem(key, JSON.stringify(draft));
        else localStorage.removeItem(key);
        unsaved = false;
      } catch {
        unsaved = true;
        askBeforeLeaving(() => unsaved && t("askLeaveUnsaved"));
      }
    },
  };
}
