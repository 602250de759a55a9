import { rpc } from "../api.js";
import { causeName } from "../calls.js";
import { skillName } from "../catalogue.js";
import { badge, bar, card, h, header, link, loading, percent, rate, select, table, tile } from "../dom.js";
import { pairs } from "../gate.js";
import { confusionPlot, loadPlot, reliabilityPlot } from "../plots.js";
import { t } from "../words.js";

const ENDINGS = ["firstTry", "afterQuestion", "afterCorrection", "afterRepeat", "failed", "unfinished", "declined"];
const SHOWN_SKILLS = 6;
const SHOWN_FAILURES = 8;

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const outOf = (count, total) => [rate(count, total), `${count} / ${total}`];

export function insights() {
  const hours = select([1, 24, 168].map((each) => [each, t(`hours.${each}`)]), 24, () => traffic.load());
  const traffic = loading(async () => {
    const found = await rpc("GetTraffic", { hours: Number(hours.value) });
    const { attempts, failures } = found;
    const tries = sum(ENDINGS.map((ending) => attempts[ending]));
    return [
      h(".tiles", tile(t("ending.firstTry"), ...outOf(attempts.firstTry, tries)), tile(t("failedCalls"), sum(failures.map((each) => each.count)))),
      h(".columns", endings(attempts, tries), failedCalls(failures, hours.value)),
      h(".tiles", tile(t("sentences"), found.recent.sentences), ["confidence", "clarifications", "rejections"].map((name) => measure(found, name))),
      card(t("load"), loadPlot(found.load)),
      skillMix(found),
    ];
  });
  const accuracy = loading(async () => onLabelled(await rpc("Evaluate")));
  return [header("insights", hours), traffic, h("h2.part", t("onLabelled")), accuracy];
}

function endings(attempts, tries) {
  const share = (ending) => h(".row.tight", bar(attempts[ending] / tries, ending === "firstTry" ? "" : "faint"), rate(attempts[ending], tries));
  const rows = tries ? ENDINGS.map((ending) => [t(`ending.${ending}`), attempts[ending], share(ending)]) : [];
  return card(
    t("endings"),
    h("p.muted", t("endingsHelp")),
    table([t("outcome"), t("times"), ""], rows),
    attempts.onlyDecided > 0 && h("p.muted", t("ending.onlyDecided", { count: attempts.onlyDecided })),
  );
}

function failedCalls(failures, hours) {
  const row = ({ skill, outcome, fault, count }) => [
    link(`traces?${new URLSearchParams({ skill, outcome, fault, hours })}`, skillName(skill)),
    [badge(outcome), " ", causeName(fault)],
    count,
  ];
  const listed = (some) => table([t("skill"), t("cause"), t("times")], some.map(row), t("failedCalls.none"));
  const rest = failures.slice(SHOWN_FAILURES);
  return card(t("failedCalls"), listed(failures.slice(0, SHOWN_FAILURES)), rest.length > 0 && h("details", h("summary", t("failedCalls.rest", { count: rest.length })), listed(rest)));
}

const driftFlag = ({ drifted }, name) => drifted.includes(name) && [" ", h("span.badge.warn", t("drifted"))];

function measure(found, name) {
  const { recent, earlier } = found;
  const was = earlier.sentences > 0 && t("was", { value: percent(earlier[name], 1) });
  return tile([t(name), driftFlag(found, name)], recent.sentences ? percent(recent[name], 1) : "–", was);
}

function skillMix(found) {
  const [now, then] = [found.recent, found.earlier].map((period) => (id) => period.skills[id] ?? 0);
  const peak = (id) => Math.max(now(id), then(id));
  const ids = Object.keys({ ...found.recent.skills, ...found.earlier.skills }).sort((a, b) => peak(b) - peak(a));
  const share = (value, kind) => h(".row.tight", bar(value / peak(ids[0]), kind), percent(value, 1));
  const row = (id) => [link(`traces?${new URLSearchParams({ skill: id })}`, skillName(id)), share(now(id)), found.earlier.sentences ? share(then(id), "faint") : "–"];
  return card([t("skillMix"), driftFlag(found, "skills")], table([t("skill"), t("recent"), t("earlier")], ids.slice(0, SHOWN_SKILLS).map(row)));
}

function onLabelled({ figures, confusions, reliability, calibrationError }) {
  const { calls, exactCalls, doneCalls, actedCalls, hits, tasks, successes, falseTriggers, negatives } = figures;
  const share = (name, count, total) => tile(t(name), ...outOf(count, total));
  const confused = [confusions.length > 0 && confusionPlot(confusions, skillName), pairs([t("asksFor"), t("wentTo")], confusions.slice(0, SHOWN_SKILLS))];
  return [
    calls > 0 && h(".tiles", share("exactCalls", exactCalls, calls), share("doneCalls", doneCalls, calls), share("wrongCalls", actedCalls - doneCalls, actedCalls)),
    h(".tiles", share("hitRate", hits, tasks), share("success", successes, tasks), share("falseTriggers", falseTriggers, negatives), tile(t("calibrationError"), tasks + negatives ? calibrationError.toFixed(3) : "–")),
    h(
      ".columns",
      card(t("confusion"), h("p.muted", t("confusionHelp")), confused),
      card(t("reliability"), h("p.muted", t("reliabilityHelp")), h(".square", reliabilityPlot(reliability))),
    ),
  ];
}
