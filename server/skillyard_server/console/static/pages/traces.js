import { rpc } from "../api.js";
import { badge, button, card, h, header, link, loading, milliseconds, percent, put, select, skillLink, table, toast, when } from "../dom.js";
import { reply } from "../reply.js";
import { execution, steps } from "../steps.js";
import { t } from "../words.js";

const DECISIONS = ["execute", "execute_logged", "confirm", "clarify", "ask_argument", "reject", "error"];
const OUTCOMES = ["done", "failed", "unknown", "partial", "needs_approval", "running", "shadowed"];

// The owner names a caller in full, and a token names only those for whom it speaks.
const namesOf = (caller) => [caller, caller.replace(/^[^/]*\/?/, "")];

export function traces(query) {
  const text = (name, label, size) => h("input", { type: "search", name, size, placeholder: t(label), "aria-label": t(label), value: query.get(name) ?? "" });
  const choice = (name, values) => Object.assign(select([["", t(`any.${name}`)], ...values.map((each) => [each, t(`is.${each}`)])], query.get(name) ?? "", () => form.requestSubmit()), { name });
  const onsubmit = (event) => {
    event.preventDefault();
    const given = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
    const id = given.get("text")?.trim() ?? "";
    const hash = /^[0-9a-f]{12,32}$/.test(id) ? `#/traces/${id}` : `#/traces?${given}`;
    if (hash === location.hash) list.load();
    location.hash = hash;
  };
  const form = h("form.row", { onsubmit }, text("text", "wordsOrId", 28), text("skill", "skill", 18), text("caller", "caller", 10), choice("decision", DECISIONS), choice("outcome", OUTCOMES), h("button.primary", t("search")));
  const row = (each) => [when(each.startTime), link(`traces/${each.id}`, each.direct ? t("directCall") : [each.said, each.text].filter(Boolean).join(" → ").slice(0, 80) || each.id), badge(each.decision), each.skill && skillLink(each.skill), percent(each.confidence), each.outcome && badge(each.outcome), each.caller, each.release || "", each.milliseconds.toFixed(0)];
  const list = loading(async () => {
    const [box, found] = [h("div"), []];
    const more = async (pageToken) => {
      const page = await rpc("SearchTraces", { ...Object.fromEntries(query), pageSize: 50, pageToken });
      found.push(...page.traces);
      const heads = ["time", "sentence", "decision", "skill", "confidence", "outcome", "caller", "release"].map((name) => t(name));
      put(box, table([...heads, "ms"], found.map(row)), page.nextPageToken && button(t("more"), () => more(page.nextPageToken)));
    };
    await more("");
    return box;
  });
  return [header("traces"), card(null, form, list)];
}

export function trace(id) {
  return loading(async () => {
    const [{ trace, others }, listed] = await Promise.all([rpc("GetTrace", { id }), rpc("ListReleases")]);
    const { request, response } = trace;
    const earlier = request.conversation;
    const callers = namesOf(request.caller);
    const explained = (turn) => [turn.reply && h(".reply", reply(turn, callers)), turn.commands.map((command) => steps(command, earlier?.pending?.command ?? earlier?.subject, callers))];
    const again = h("div", h("p.muted", t(trace.redacted ? "redacted" : "replayHelp")));
    const release = select(listed.releases.map(({ number }) => [number, `${t("release")} ${number}`]), listed.stable);
    const replay = async () => put(again, explained((await rpc("ReplayTrace", { id, release: Number(release.value) })).replay));
    const rating = (right) => async () => {
      await rpc("Rate", { traceId: trace.id, right });
      toast(t("rated"));
    };
    const facts = [when(trace.startTime), milliseconds(trace.duration), request.caller, request.roles.join(", "), trace.release && `${t("release")} ${trace.release}`, trace.reported && t("reported"), h("code", trace.id)];
    const heading = h("div", h("h1", trace.direct ? t("directCall") : request.text), h(".row.muted", facts.filter(Boolean).map((fact) => h("span", fact))));
    const calls = [trace, ...others].filter((each) => each.direct).map(directCall);
    if (trace.direct) return [h("header", heading), ...calls];
    return [
      h(
        "header",
        heading,
        h(".row", earlier?.traceId && link(`traces/${earlier.traceId}`, t("turnBefore")), button(t("right"), rating(true)), button(t("wrong"), rating(false))),
      ),
      h(
        ".columns",
        card(t("asItHappened"), trace.error && h("p.notice.bad", trace.error), explained(response)),
        h("section.card", h(".row.spread", h("h2", t("replay")), !trace.redacted && h(".row", release, button(t("replay"), replay))), again),
      ),
      ...calls,
    ];
  });
}

function directCall({ startTime, request, response, error }) {
  const [call] = response.commands;
  const body = call.execution ? execution(call.skill, call.execution, call.arguments, namesOf(request.caller)) : h("p.notice.bad", `${call.skill}: ${error}`);
  return card(t("atTheExecutor"), h(".row.muted", when(startTime), h("span", request.caller)), body);
}
