import { rpc } from "../api.js";
import { button, card, h, header, link, loading, percent, put, select, table } from "../dom.js";
import { publication, termsForm } from "../gate.js";
import { review } from "../teaching/review.js";
import { routedSkills } from "../teaching/skills.js";
import { t } from "../words.js";

const STATES = ["pending", "accepted", "rejected"];
const PAGE = 100;

export function feedback(query) {
  const state = STATES.includes(query.get("state")) ? query.get("state") : "pending";
  const order = state === "pending" && query.get("order") !== "newest" ? "useful" : "newest";
  const tabs = h(".row.spread");
  let [counts, rows] = [{}, null];

  function drawTabs() {
    const tab = (name) => link(`feedback?state=${name}`, { "aria-current": name === state && "page" }, `${t(`is.${name}`)} ${counts[name]}`);
    const orders = ["useful", "newest"].map((name) => [name, t(`order.${name}`)]);
    const ordering = select(orders, order, (event) => (location.hash = `#/feedback?order=${event.target.value}`));
    ordering.ariaLabel = t("order");
    const count = rows.choices().length;
    const bulk = count > 1 && button(t("acceptChoices", { count }), rows.acceptChoices);
    put(tabs, h(".tabs", STATES.map(tab)), state === "pending" && h(".row", bulk, ordering));
  }

  function moved(from, to) {
    counts[from] -= 1;
    counts[to] += 1;
    queueMicrotask(drawTabs);
  }

  async function newest(pageToken) {
    const page = await rpc("ListFeedback", { state, pageSize: PAGE, pageToken });
    rows.add(page.feedback.map((each) => ({ feedback: each })), page.nextPageToken && (() => newest(page.nextPageToken)));
    counts = page.counts;
    drawTabs();
  }

  // Rows that were skipped are offered again, so it asks for as many more.
  async function useful() {
    const pageSize = PAGE + rows.waiting();
    const page = await rpc("QueueFeedback", { pageSize });
    rows.add(page.queue, page.queue.length === pageSize && useful);
    counts = page.counts;
    drawTabs();
  }

  const queue = loading(async () => {
    rows = review(await routedSkills(), moved);
    await (order === "useful" ? useful() : newest(""));
    return [tabs, rows.box];
  });
  return [header("feedback"), card(null, queue), h(".columns", learning(() => rows?.sent()), missingSkills())];
}

function learning(reviewsSent) {
  const [form, outcome] = [termsForm(), h("div")];
  const learn = (validateOnly) => async () => {
    await reviewsSent();
    try {
      const found = await rpc("Learn", { terms: { ...form.terms(), validateOnly } });
      form.show(found.publication);
      const share = percent(found.heldOutHits / found.heldOutRows, 1);
      put(outcome, found.heldOutRows > 0 && h("p.muted", t("heldOut", { rows: found.rows, share })), publication(found.publication));
    } catch (error) {
      put(outcome, h("p.notice.bad", error.message));
    }
  };
  const actions = h(".row", form.fields, button(t("check"), learn(true)), button(t("learn"), learn(false), "primary"));
  return card(t("learn"), h("p.muted", t("learnHelp")), actions, outcome);
}

function missingSkills() {
  const row = ({ count, sentences }) => {
    const examples = new URLSearchParams(sentences.map((text) => ["example", text]));
    return [count, h(".chips", sentences.map((text) => h("span", text))), link(`skills/new?${examples}`, { class: "nowrap" }, t("writeSkill"))];
  };
  const groups = loading(async () => table([t("times"), t("sentence"), ""], (await rpc("SuggestSkills")).suggestions.map(row)));
  return card(t("missingSkills"), h("p.muted", t("missingHelp")), groups);
}
