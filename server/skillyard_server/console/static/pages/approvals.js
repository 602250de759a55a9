import { me, rpc } from "../api.js";
import { acting, actingForm, outcome, result, tabs, values, viewCalls } from "../calls.js";
import { badge, button, card, h, header, link, toast, when, word } from "../dom.js";
import { live, paged } from "../paging.js";
import { t } from "../words.js";

const TABS = { waiting: {}, own: { own: true, ended: true }, all: { ended: true } };
const DECISIONS = {
  approve: { method: "Approve", style: "primary" },
  refuse: { method: "Refuse", style: "danger", needsReason: true },
  withdraw: { method: "Refuse", style: "danger" },
};
const REFRESH_SECONDS = 10;

export function approvals(query) {
  const tab = Object.hasOwn(TABS, query.get("tab")) ? query.get("tab") : "waiting";
  const fetchPage = (pageToken) => viewCalls({ approvals: { ...acting(), ...TABS[tab], pageSize: 20, pageToken } });
  const draw = ({ calls }) =>
    calls.length ? h(".entries", calls.map((view) => entry(view, list.load))) : card(null, h("p.muted", t(`approvals.${tab}.none`)));
  const list = paged(fetchPage, draw).refreshEvery(REFRESH_SECONDS);
  return [header("approvals"), actingForm(list.load, { withRoles: true }), tabs("approvals", Object.keys(TABS), tab), list];
}

export function approval(id) {
  const box = live(() => viewCalls({ approval: { id, ...acting() } }), ({ calls }) => entry(calls[0], box.load));
  return [header("approvals", link("approvals?tab=own", t("backToList"))), box.refreshEvery(REFRESH_SECONDS)];
}

function entry(view, changed) {
  const { id, caller, roles, approver, reason, own, call, createTime, expireTime, decideTime } = view.approval;
  const state = word(view.approval.state, "APPROVAL_STATE");
  const fact = (label, ...parts) => [h("dt", t(`approval.${label}`)), h("dd", parts)];
  const hasResult = own && state === "approved" && !view.reply;
  return h(
    "section.card.entry",
    h(".row.spread", h("h2", view.name), h(".row", h("small", id), badge(state))),
    values(view),
    h(
      "dl.facts",
      fact("asker", caller || t("owner"), " ", when(createTime)),
      state === "waiting" && [fact("needs", roles.join(", ")), fact("lapses", when(expireTime))],
      approver && fact("decider", approver, " ", when(decideTime)),
      reason && fact("reason", reason),
      state === "approved" && fact("outcome", outcome(call.response)),
    ),
    result(view),
    h(".row.actions", state === "waiting" && actions(view, changed), hasResult && link(`approvals/${id}`, t("seeResult"))),
  );
}

function actions(view, changed) {
  const { own, mayApprove } = view.approval;
  const offer = (name, style) => button(t(`decide.${name}`), () => ask(name, view, changed), style);
  if (own) return offer("withdraw");
  if (mayApprove && (acting().caller || !me().owner)) return [offer("approve", "primary"), offer("refuse")];
  return h("small", t(me().owner ? "acting.needed" : "approval.notYours"));
}

// Shows the call once more, and decides only on a second yes.
function ask(name, view, changed) {
  const { method, style, needsReason } = DECISIONS[name];
  const reason = h("input", { name: "reason", maxlength: 500, required: Boolean(needsReason), pattern: ".*\\S.*" });
  const decide = async () => {
    if (!reason.reportValidity()) return;
    try {
      const { approval } = await rpc(method, { id: view.approval.id, ...acting(), reason: reason.value.trim() });
      report(name, approval.call.response);
    } finally {
      dialog.close();
      changed();
    }
  };
  const dialog = h(
    "dialog.decision",
    { onclose: () => dialog.remove() },
    h("h2", t(`decide.${name}.question`, { name: view.name, caller: view.approval.caller || t("owner") })),
    values(view),
    h("p.muted", t(`decide.${name}.effect`)),
    h("label", h("small", t(needsReason ? "approval.reason" : "approval.optionalReason")), reason),
    h(".row.actions", button(t(`decide.${name}.yes`), decide, style), button(t("decide.back"), () => dialog.close())),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  if (!needsReason) dialog.querySelector(".actions").lastChild.focus(); // Or a tablet's keyboard would cover the call.
}

function report(name, answer) {
  if (name !== "approve") return toast(t(`decide.${name}.done`));
  const wentWell = ["OUTCOME_DONE", "OUTCOME_RUNNING"].includes(answer.outcome);
  const ending = t(`is.${word(answer.outcome, "OUTCOME")}`);
  toast(t(answer.replayed ? "decide.approve.before" : "decide.approve.done", { ending }), wentWell ? "good" : "bad");
}
