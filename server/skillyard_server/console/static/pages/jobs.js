import { may, rpc } from "../api.js";
import { acting, actingForm, outcome, result, tabs, values, viewCalls } from "../calls.js";
import { bar, button, card, h, header, link, percent, table, when } from "../dom.js";
import { live, paged } from "../paging.js";
import { t } from "../words.js";

const REFRESH_SECONDS = 2;

const isRunning = (job) => job.call.response.outcome === "OUTCOME_RUNNING";

export function jobs(query) {
  const everyone = may("editor") && query.get("tab") === "everyone";
  const whose = () => (everyone ? { everyone } : { caller: acting().caller });
  const fetchPage = (pageToken) => viewCalls({ jobs: { ...whose(), pageSize: 20, pageToken } });
  const action = (view) => (isRunning(view.job) ? cancel(view, list.load) : link(`jobs/${view.job.id}`, t("seeResult")));
  const row = (view) => [
    [when(view.job.createTime), h("div", h("small", view.job.id))],
    [h("strong", view.name), values(view)],
    standing(view.job),
    everyone ? view.job.caller || t("owner") : action(view),
  ];
  const heads = [t("job.started"), t("skill"), t("job.standing"), everyone ? t("caller") : ""];
  const list = paged(fetchPage, ({ calls }) => table(heads, calls.map(row), t("jobs.none")));
  return [
    header("jobs"),
    may("editor") && tabs("jobs", ["own", "everyone"], everyone ? "everyone" : "own"),
    !everyone && actingForm(list.load, { withRoles: false }),
    card(null, list.refreshEvery(REFRESH_SECONDS)),
  ];
}

export function job(id) {
  const draw = ({ calls: [view] }) =>
    h(
      "section.card.entry",
      h(".row.spread", h("h2", view.name), h(".row", h("small", view.job.id), when(view.job.createTime))),
      values(view),
      h("div", standing(view.job)),
      isRunning(view.job) ? h(".row.actions", cancel(view, box.load)) : result(view),
    );
  const box = live(() => viewCalls({ job: { id, caller: acting().caller } }), draw);
  return [header("jobs", link("jobs", t("backToList"))), box.refreshEvery(REFRESH_SECONDS)];
}

function standing(job) {
  if (!isRunning(job)) return outcome(job.call.response);
  return [
    h(".row", outcome(job.call.response), job.progress !== undefined && h(".row.tight", bar(job.progress), percent(job.progress))),
    h("small", [job.note, job.cancelRequested && t("job.stopping")].filter(Boolean).join(" · ")),
  ];
}

function cancel(view, changed) {
  return button(t("job.cancel"), async () => {
    if (!confirm(t("job.cancel.question", { name: view.name }))) return;
    await rpc("CancelJob", { id: view.job.id, caller: acting().caller });
    await changed();
  });
}
