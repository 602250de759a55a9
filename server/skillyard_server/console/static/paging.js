// A long list, one page at a time.
import { button, h, loading } from "./dom.js";
import { t } from "./words.js";

// `fetchPage(pageToken)` gives an RPC's answer, and `draw(answer)` its rows.
export function paged(fetchPage, draw) {
  const tokens = [""];
  const turn = (change) => async () => {
    change();
    await box.load();
    box.scrollIntoView({ block: "nearest" });
  };
  const pager = ({ nextPageToken }) =>
    (nextPageToken || tokens.length > 1) &&
    h(
      ".row.pager",
      tokens.length > 1 && button(t("page.previous"), turn(() => tokens.pop())),
      h("span.muted", t("page.number", { number: tokens.length })),
      nextPageToken && button(t("page.next"), turn(() => tokens.push(nextPageToken))),
    );
  const box = live(() => fetchPage(tokens.at(-1)), (answer) => [draw(answer), pager(answer)]);
  box.restart = () => {
    tokens.length = 1;
    return box.load();
  };
  return box;
}

// As `loading`, with `refreshEvery(seconds)`, which lasts for as long as the box is on the page.
// An answer that is the same keeps its elements, and with them the focus.
export function live(fetchAnswer, draw) {
  let shown = {};
  const box = loading(async () => {
    const answer = await fetchAnswer();
    const text = JSON.stringify(answer);
    if (text !== shown.text) shown = { text, element: h("div", draw(answer)) };
    return shown.element;
  });
  box.refreshEvery = (seconds) => {
    setTimeout(async () => {
      if (!box.isConnected) return;
      if (!document.hidden) await box.load();
      box.refreshEvery(seconds);
    }, 1000 * seconds);
    return box;
  };
  return box;
}
