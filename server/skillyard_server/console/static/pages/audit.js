import { exportAudit } from "../api.js";
import { values, viewCalls } from "../calls.js";
import { badge, button, card, h, header, link, loading, table, when, word } from "../dom.js";
import { paged } from "../paging.js";
import { save } from "../reply.js";
import { choiceField, conditions, periodFields, searchForm, skillNames, textField } from "../search.js";
import { t, told } from "../words.js";

export function audit(query) {
  const search = conditions(query, ["entity", "caller", "skill"]);
  const heads = ["time", "caller", "audit.call", "outcome", "audit.approver"].map((name) => t(name));
  const fetchPage = (pageToken) => viewCalls({ audit: { ...search, pageSize: 50, pageToken } });
  const list = paged(fetchPage, ({ calls }) => table(heads, calls.map(row), t("audit.none")));
  const form = loading(async () => {
    const names = await skillNames();
    if (search.skill && !names.has(search.skill)) names.set(search.skill, search.skill);
    const fields = [textField(query, "entity", "audit.entity"), textField(query, "caller", "caller")];
    return searchForm("audit", list.load, fields, choiceField(query, "skill", "skill", [...names]), periodFields(query));
  });
  const exporting = async () => save(await exportAudit(search, `${t("audit")}.xlsx`));
  return [header("audit", button(t("audit.export"), exporting)), card(null, form, list)];
}

function row(view) {
  const { time, caller, outcome, failure, approver, approvalReason, present, traceId } = view.record;
  const labelOf = (name) => view.values.find((each) => each.name === name)?.label ?? name;
  const before = ([name, value]) => h("div", h("small", t("audit.before", { label: labelOf(name), value })));
  return [
    [when(time), traceId && h("div", link(`traces?${new URLSearchParams({ text: traceId })}`, t("audit.trace")))],
    caller || t("owner"),
    [h("strong", view.name), values(view), Object.entries(present).map(before)],
    [badge(word(outcome, "OUTCOME")), failure && h("div", h("small", told(failure)))],
    [approver, approvalReason && h("div", h("small", approvalReason))],
  ];
}
