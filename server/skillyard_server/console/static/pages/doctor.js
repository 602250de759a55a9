import { rpc } from "../api.js";
import { badge, button, card, h, header, loading } from "../dom.js";
import { language, t, told } from "../words.js";

const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export function doctor() {
  const report = loading(async () => {
    const { diagnoses, passed } = await rpc("Diagnose", { language });
    const finding = (each) =>
      card([badge(each.advice ? "advice" : "fault"), " ", each.problem], h("dl", h("dt", t("cause")), h("dd", withCode(told(each.cause))), h("dt", t("remedy")), h("dd", withCode(each.remedy))));
    return [diagnoses.map(finding), passed.length > 0 && card(t("passed"), h("ul.passed", passed.map((check) => h("li", check))))];
  });
  return [header("doctor", button(t("again"), report.load)), report];
}
