import { rpc } from "../api.js";
import { withNames } from "../catalogue.js";
import { badge, button, card, h, header, link, loading } from "../dom.js";
import { language, t, told } from "../words.js";

// The commands in a remedy that the console can do itself, and where.
const PAGES = {
  learn: "feedback",
  "feedback list": "feedback",
  "feedback suggest": "feedback",
  "skills enable": "skills",
  diff: "releases",
  rollback: "releases",
  "traces search": "traces",
};

function command(line) {
  const name = Object.keys(PAGES).find((each) => `${line} `.startsWith(`skillyard ${each} `));
  if (!name) return h("code", line);
  const options = new URLSearchParams(Array.from(line.matchAll(/--(\w+) (\S+)/g), (found) => found.slice(1)));
  return link(`${PAGES[name]}?${options}`, { title: line }, t(`inConsole.${name}`, { release: line.split(" ").at(-1) }));
}

const withCode = (text) => withNames(text).split("`").map((part, at) => (at % 2 ? command(part) : part));

export function doctor() {
  const report = loading(async () => {
    const { diagnoses, passed } = await rpc("Diagnose", { language });
    const finding = (each) =>
      card([badge(each.advice ? "advice" : "fault"), " ", withNames(each.problem)], h("dl", h("dt", t("cause")), h("dd", withCode(told(each.cause).replace(/(?<=（)[a-z][^（）]*(?=）)/g, (english) => told(english)))), h("dt", t("remedy")), h("dd", withCode(each.remedy))));
    return [diagnoses.map(finding), passed.length > 0 && card(t("passed"), h("ul.passed", passed.map((check) => h("li", check))))];
  });
  return [header("doctor", button(t("again"), report.load)), report];
}
