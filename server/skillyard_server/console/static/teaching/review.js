// The rows under review, one at a time beside their list. A review is sent while the next row is shown.
import { rpc } from "../api.js";
import { badge, button, h, link, percent, put, toast, when } from "../dom.js";
import { asRouted, teach } from "../teaching.js";
import { t, told } from "../words.js";
import { isPlain, isTyping, labelling } from "./labelling.js";
import { nameIn } from "./skills.js";

const AHEAD = 3; // Rows that are read before their turn.
let listening = null; // The keys are the latest list's.

// `moved(from, to)` is told of each row's change of state.
export function review(skills, moved) {
  const [rows, undoable] = [[], []];
  const [card, list] = [h(".current"), h("ol.queue")];
  let current = null;
  let sending = Promise.resolve();

  // It is kept, so that a label which was set stays while other rows are reviewed.
  function labelOf(row) {
    const { text, now, skill, arguments: stated, kind } = row.feedback;
    const propose = (reading) => (kind === "doubt" ? asRouted(reading) : undefined);
    return (row.label ??= labelling({ text, now, skill, arguments: stated }, skills, { propose, onchange: () => drawItem(row) }));
  }

  function drawItem(row) {
    const skill = row.label ? row.label.skill : row.feedback.skill;
    const facts = { type: "button", "aria-current": row === current && "true", onclick: () => show(row) };
    const named = h("small", skill === undefined ? "?" : nameIn(skills, skill));
    put(row.item, h("button", facts, h("span", row.feedback.text), row.reviewed && badge(row.state), named));
  }

  function facts({ feedback, count, reasons = [] }) {
    const { kind, predicted, confidence, traceId, note, unused } = feedback;
    const why = [...reasons.map((reason) => t(`worth.${reason}`)), count > 1 && t("worth.said", { count })];
    const went = traceId && t(kind === "value" ? "valueChanged" : "wentToSkill", { skill: nameIn(skills, predicted), share: percent(confidence) });
    return [
      h(".row.facts", badge(kind), h("span", went), when(feedback.createTime), traceId && link(`traces/${traceId}`, t("trace")), why.filter(Boolean).map((text) => h("mark", text))),
      note && h("p.muted", kind === "failure" ? told(note) : note),
      unused && h("p.notice.warn", t(`unused.${unused}`)),
    ];
  }

  function show(row) {
    const before = current;
    current = row;
    for (const each of [before, row]) if (each) drawItem(each);
    put(card, row ? [facts(row), labelOf(row).box] : h("p.muted", t(rows.length ? "allReviewed" : "nothing")));
    for (const [key, act] of Object.entries(buttons)) act.disabled = key === "U" ? !undoable.length : !row;
    if (!row) return;
    rows.slice(rows.indexOf(row) + 1).filter((each) => !each.reviewed).slice(0, AHEAD).forEach(labelOf);
    list.scrollTop = row.item.offsetTop - list.clientHeight / 3;
    row.label.focus();
  }

  function setState(row, state, reviewed) {
    moved(row.state, state);
    Object.assign(row, { state, reviewed });
    drawItem(row);
  }

  // The page goes on at once, and takes the change back if the server refuses it.
  function send(row, state, reviewed, request) {
    const was = [row.state, row.reviewed];
    setState(row, state, reviewed);
    const refused = (error) => {
      setState(row, ...was);
      toast(`${row.feedback.text}: ${error.message}`, "bad");
      if (!current) show(row);
    };
    sending = sending.then(async () => rpc("ReviewFeedback", { ids: [row.feedback.id], ...(await request) })).catch(refused);
  }

  function decide(row, state, request) {
    undoable.push(row);
    send(row, state, true, request);
    const at = rows.indexOf(row);
    show([...rows.slice(at), ...rows.slice(0, at)].find((each) => !each.reviewed) ?? null);
  }

  const accepting = ({ skill, arguments: stated }) => ({ accept: true, skill, arguments: stated, forgetArguments: !stated });

  function accept() {
    if (!current.label.reading) return;
    if (current.label.skill === undefined) toast(t("labelFirst"), "bad");
    else decide(current, "accepted", current.label.row().then(accepting));
  }

  function undo() {
    const row = undoable.pop();
    const { state, skill, arguments: stated } = row.feedback;
    send(row, state, false, { accept: state === "accepted", reopen: state === "pending", skill, arguments: stated, forgetArguments: !stated });
    show(row);
  }

  async function teachCurrent() {
    const row = current;
    if (row.label.reading) await teach(await row.label.row(), (taught) => row.reviewed || decide(row, "accepted", accepting(taught)));
  }

  const step = (by) => () => show(rows[rows.indexOf(current) + by] ?? current);
  const acts = {
    "↵": ["accept", accept],
    X: ["reject", () => decide(current, "rejected", {})],
    "↑": ["previousRow", step(-1)],
    "↓": ["nextRow", step(1)],
    U: ["undo", undo],
    T: ["teach", () => teachCurrent().catch((error) => toast(error.message, "bad"))],
  };
  const keyed = ([key, [name, onclick]]) => [key, h(key === "↵" ? "button.primary" : "button", { type: "button", onclick }, h("kbd", key), t(name))];
  const buttons = Object.fromEntries(Object.entries(acts).map(keyed));
  const more = h("div");
  const box = h(".review", h("div", h(".row.acts", Object.values(buttons)), card), h("div", list, more));

  function onkeydown(event) {
    if (!box.isConnected) return;
    const pressesAButton = event.key === "Enter" && event.target.matches("button, a, summary");
    if (!isPlain(event) || pressesAButton || event.target.closest("dialog")) return;
    const key = { Enter: "↵", ArrowUp: "↑", ArrowDown: "↓" }[event.key] ?? event.key.toUpperCase();
    if (current?.label.key(event)) return event.preventDefault();
    if (isTyping(event) || !Object.hasOwn(buttons, key)) return;
    event.preventDefault();
    // A key that is held down would review rows that nobody has seen.
    if (!event.repeat || "↑↓".includes(key)) buttons[key].click();
  }
  removeEventListener("keydown", listening);
  addEventListener("keydown", (listening = onkeydown));

  // `next()` fetches further rows, if there are any.
  function add(queued, next) {
    const known = new Set(rows.map((row) => row.feedback.id));
    const added = queued.filter((each) => !known.has(each.feedback.id)).map((each) => ({ ...each, state: each.feedback.state, item: h("li") }));
    rows.push(...added);
    added.forEach(drawItem);
    list.append(...added.map((row) => row.item));
    put(more, next && button(t("more"), () => sending.then(next)));
    show(current ?? added[0] ?? null);
  }

  // The speakers' choices that are still as they were made.
  const choices = () => rows.filter(({ feedback, state, label }) => feedback.kind === "choice" && state === "pending" && (!label || label.skill === feedback.skill));

  async function acceptChoices() {
    const own = choices();
    await sending;
    if (own.length) await rpc("ReviewFeedback", { ids: own.map((row) => row.feedback.id), accept: true });
    for (const row of own) setState(row, "accepted", true);
    undoable.push(...own);
    show(current && !current.reviewed ? current : (rows.find((row) => !row.reviewed) ?? null));
  }

  const waiting = () => rows.filter((row) => !row.reviewed).length;
  return { box, add, choices, acceptChoices, waiting, sent: () => sending };
}
