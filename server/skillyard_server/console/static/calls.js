// What the pages for approvals, jobs and the audit share: a call in the server's words, and who is asking.
import { me, rpc } from "./api.js";
import { badge, h, link, word } from "./dom.js";
import { reply } from "./reply.js";
import { language, t, told } from "./words.js";

export const viewCalls = (asked) => rpc("ViewCalls", { language, ...asked });

export function values(view) {
  const pair = (each) => [h("dt", each.label), h("dd", each.hidden ? h("span.muted", t("hiddenValue")) : each.text)];
  return view.values.length > 0 && h("dl.values", view.values.map(pair));
}

export const causeName = (fault) => t(`cause.${fault || "unstated"}`, {}, fault);

export function outcome({ outcome: ending, fault, failure }) {
  const cause = word(fault, "FAULT");
  if (cause === "cancelled" && ending === "OUTCOME_FAILED") return badge("cancelled");
  const why = [cause !== "unspecified" && causeName(cause), told(failure)].filter(Boolean).join(" · ");
  return [badge(word(ending, "OUTCOME")), why && [" ", h("span.muted", why)]];
}

export const result = (view) => view.reply && h(".reply.result", reply({ ...view, commands: [] }, [acting().caller]));

export function tabs(page, names, current) {
  const tab = (name) => link(`${page}?tab=${name}`, { "aria-current": name === current && "page" }, t(`${page}.${name}`));
  return h(".tabs", names.map(tab));
}

// A token says who its holder is. The owner's does not, so the owner states it, once for each tab.
export const acting = () => ({ caller: "", roles: [], ...(me().owner && JSON.parse(sessionStorage.acting ?? "{}")) });

export function actingForm(changed, { withRoles }) {
  if (!me().owner) return null;
  const caller = h("input", { name: "caller", value: acting().caller });
  const roles = h("input", { name: "roles", value: acting().roles.join(", ") });
  const onsubmit = (event) => {
    event.preventDefault();
    const stated = { caller: caller.value.trim(), roles: roles.value.split(/[\s,，、]+/).filter(Boolean) };
    sessionStorage.acting = JSON.stringify(stated);
    changed();
  };
  return h(
    "form.search.card",
    { onsubmit },
    h("p.muted", t(withRoles ? "acting.toDecide" : "acting.forJobs")),
    h("label", h("small", t("acting.name")), caller),
    withRoles && h("label", h("small", t("roles")), roles),
    h("button", t("acting.apply")),
  );
}
