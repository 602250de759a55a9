import { rpc } from "../api.js";
import { bar, card, h, header, loading, percent, rate, select, skillLink, table, tile } from "../dom.js";
import { pairs } from "../gate.js";
import { confusionPlot, loadPlot, reliabilityPlot } from "../plots.js";
import { t } from "../words.js";

export function insights() {
  const hours = select([1, 24, 168].map((each) => [each, t(`hours.${each}`)]), 24, () => traffic.load());
  const traffic = loading(async () => {
    const { recent, earlier, drifted, load } = await rpc("GetTraffic", { hours: Number(hours.value) });
    const flag = (name) => drifted.includes(name) && [" ", h("span.badge.warn", t("drifted"))];
    const measure = (name) => tile([t(name), flag(name)], recent.sentences ? percent(recent[name], 1) : "–", earlier.sentences > 0 && t("was", { value: percent(earlier[name], 1) }));
    const [now, then] = [recent, earlier].map((period) => (id) => period.skills[id] ?? 0);
    const ids = Object.keys({ ...recent.skills, ...earlier.skills }).sort((a, b) => Math.max(now(b), then(b)) - Math.max(now(a), then(a))).slice(0, 6);
    const most = Math.max(...ids.flatMap((id) => [now(id), then(id)]));
    const share = (value, kind) => h(".row.tight", bar(value / most, kind), percent(value, 1));
    return [
      h(".tiles", tile(t("sentences"), recent.sentences), ["confidence", "clarifications", "rejections"].map(measure)),
      card(t("load"), loadPlot(load)),
      card([t("skillMix"), flag("skills")], table([t("skill"), t("recent"), t("earlier")], ids.map((id) => [skillLink(id), share(now(id)), share(then(id), "faint")]))),
    ];
  });
  const accuracy = loading(async () => {
    const { figures, confusions, reliability, calibrationError } = await rpc("Evaluate");
    const of = (count, total) => [rate(count, total), `${count} / ${total}`];
    const { calls, exactCalls, doneCalls, actedCalls } = figures;
    return [
      calls > 0 && h(".tiles", tile(t("exactCalls"), ...of(exactCalls, calls)), tile(t("doneCalls"), ...of(doneCalls, calls)), tile(t("wrongCalls"), ...of(actedCalls - doneCalls, actedCalls))),
      h(".tiles", tile(t("hitRate"), ...of(figures.hits, figures.tasks)), tile(t("success"), ...of(figures.successes, figures.tasks)), tile(t("falseTriggers"), ...of(figures.falseTriggers, figures.negatives)), tile(t("calibrationError"), calibrationError.toFixed(3))),
      h(
        ".columns",
        card(t("confusion"), h("p.muted", t("confusionHelp")), confusions.length > 0 && confusionPlot(confusions), pairs([t("asksFor"), t("wentTo")], confusions.slice(0, 6))),
        card(t("reliability"), h("p.muted", t("reliabilityHelp")), h(".square", reliabilityPlot(reliability))),
      ),
    ];
  });
  return [header("insights", hours), traffic, h("h2.part", t("onLabelled")), accuracy];
}
