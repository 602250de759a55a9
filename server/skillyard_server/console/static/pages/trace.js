import { rpc } from "../api.js";
import { skillName } from "../catalogue.js";
import { button, card, h, link, loading, milliseconds, put, select, when } from "../dom.js";
import { reply } from "../reply.js";
import { everyCommand, execution } from "../steps.js";
import { teaching } from "../teaching.js";
import { t, told } from "../words.js";

// The owner names a caller in full, and a token names only those for whom it speaks.
const namesOf = (caller) => [caller, caller.replace(/^[^/]*\/?/, "")];

export function trace(id) {
  return loading(async () => {
    const [{ trace, others }, releases] = await Promise.all([rpc("GetTrace", { id }), rpc("ListReleases")]);
    const calls = [trace, ...others].filter((each) => each.direct).map(directCall);
    if (trace.direct) return [h("header", heading(trace)), calls];
    const before = trace.request.conversation?.traceId;
    const happened = card(t("asItHappened"), trace.error && h("p.notice.bad", told(trace.error)), replied(trace, trace.response), teaching(trace, namesOf(trace.request.caller)));
    return [
      h("header", heading(trace), h(".row", before && link(`traces/${before}`, t("turnBefore")))),
      trace.request.routeOnly && h("p.notice.plain", t("trace.onlyDecided")),
      h(".columns", happened, replay(trace, releases)),
      calls,
    ];
  });
}

function heading({ id, request, startTime, duration, release, reported, direct }) {
  const facts = [
    when(startTime),
    milliseconds(duration),
    request.caller,
    request.roles.join(", "),
    release && `${t("release")} ${release}`,
    reported && t("reported"),
    h("code", id),
  ];
  return h("div", h("h1", direct ? t("directCall") : request.text), h(".row.muted", facts.filter(Boolean).map((fact) => h("span", fact))));
}

const replied = ({ request }, turn) => turn.reply && h(".reply", reply(turn, namesOf(request.caller)));

function replay(trace, { releases, stable }) {
  const again = h("div", h("p.muted", t(trace.redacted ? "redacted" : "replayHelp")));
  const release = select(releases.map(({ number }) => [number, `${t("release")} ${number}`]), stable);
  const decide = async () => {
    const answer = await rpc("ReplayTrace", { id: trace.id, release: Number(release.value) });
    put(again, replied(trace, answer.replay), everyCommand(trace.request, answer.replay, namesOf(trace.request.caller)));
  };
  return h("section.card", h(".row.spread", h("h2", t("replay")), !trace.redacted && h(".row", release, button(t("replay"), decide))), again);
}

function directCall({ startTime, request, response, error }) {
  const [call] = response.commands;
  const body = call.execution
    ? execution(call.skill, call.execution, call.arguments, namesOf(request.caller))
    : h("p.notice.bad", `${skillName(call.skill)}: ${told(error)}`);
  return card(t("atTheExecutor"), h(".row.muted", when(startTime), h("span", request.caller)), body);
}
