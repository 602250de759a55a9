// A card while it is edited: its text, and the form's edits on their way into that text.
import { rpc } from "../api.js";

const PAUSE_MS = 200;

// `stored` keeps it. `first` has its `text` and `baseText` if none is kept, and `edits` to make in either case.
// The view is told of each `change()`, of a new `text()`, of the `fields(answer)` of a text that was typed or
// put in, and of a `fault(error)`.
export function cardDraft(path, stored, first, view) {
  const state = stored.read() ?? { ...first, edits: [] };
  state.edits.push(...(first.edits ?? []));
  let [unread, timer, queue] = [true, 0, Promise.resolve()];

  const isEdited = () => state.edits.length > 0 || state.text !== state.baseText;
  // A page that has been left must not write over what a later one has kept.
  const keep = () => view.isShown() && stored.write(isEdited() ? state : null);

  async function catchUp() {
    while (unread || state.edits.length) {
      const { text, edits } = state;
      const answer = await rpc("DraftCard", { path, text, edits });
      if (text !== state.text) continue;
      state.edits = state.edits.filter((edit) => !edits.includes(edit));
      state.text = answer.text;
      keep();
      view.text();
      if (unread && state.edits.length) continue;
      if (unread) view.fields(answer);
      unread = false;
    }
  }

  // Resolves once the text has every edit, and the form shows the text.
  function settle() {
    clearTimeout(timer);
    const settled = queue.then(catchUp);
    queue = settled.then(() => view.fault(null), view.fault);
    return settled;
  }

  function changed(changes) {
    Object.assign(state, changes);
    keep();
    view.change();
    clearTimeout(timer);
    timer = setTimeout(() => view.isShown() && settle().catch(() => {}), PAUSE_MS);
  }

  return {
    state,
    isEdited,
    settle,
    isUnread: () => unread,
    edit(keys, set) {
      const others = state.edits.filter((edit) => String(edit.path) !== String(keys));
      changed({ edits: [...others, { path: keys, set }] });
    },
    type(text) {
      unread = true;
      changed({ text });
    },
    replace(text, baseText = state.baseText) {
      unread = true;
      changed({ text, baseText, edits: [] });
      view.text();
    },
    // What has been typed since that text was sent stays, as a draft on top of it.
    published(text) {
      state.baseText = text;
      keep();
    },
  };
}
