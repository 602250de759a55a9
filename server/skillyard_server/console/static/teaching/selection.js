// Selects words of a sentence: by dragging, by tapping the first and the last, or with the arrow keys.
import { h, put } from "../dom.js";
import { t } from "../words.js";

export function wordPicker(onchange) {
  const box = h(".sentence.pickable", { tabindex: 0, role: "group", "aria-label": t("selectHelp") });
  const all = () => [...box.querySelectorAll(".word")];
  let [anchor, head] = [null, null];
  let dragging = false;

  const selected = () => anchor && { start: Math.min(anchor.start, head.start), end: Math.max(anchor.end, head.end) };

  function paint() {
    const { start, end } = selected() ?? {};
    for (const word of all()) word.classList.toggle("selected", word.stretch.start >= start && word.stretch.end <= end);
  }

  function select(first, last = first) {
    [anchor, head] = [first, last];
    paint();
    onchange();
  }

  const under = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest(".pickable .word")?.stretch;
  box.addEventListener("pointerdown", (event) => {
    const word = under(event);
    const single = anchor && anchor.start === head.start;
    dragging = true;
    if (!word || (single && word.start === anchor.start)) select(null);
    else select(single || (event.shiftKey && anchor) ? anchor : word, word);
  });
  box.addEventListener("pointermove", (event) => {
    const word = dragging && event.buttons && anchor && under(event);
    if (word && word.start !== head.start) select(anchor, word);
  });
  box.addEventListener("pointerup", () => (dragging = false));

  // Whether it took the key.
  function key({ key, shiftKey }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (key === "Escape" && anchor) select(null);
    else if (step) {
      const stretches = all().map((word) => word.stretch);
      const at = head ? stretches.findIndex((each) => each.end > head.start) : null;
      const next = at === null ? stretches.at(step > 0 ? 0 : -1) : (stretches[at + step] ?? head);
      select(shiftKey && anchor ? anchor : next, next);
    } else return false;
    return true;
  }

  function show(parts) {
    put(box, parts);
    paint();
  }

  return { box, selected, key, show, clear: () => select(null) };
}
