import { allCards, nameOf } from "../catalogue.js";
import { badge, card, h, header, link, loading, select, table, word } from "../dom.js";
import { pagerOf } from "../edit/pager.js";
import { t } from "../words.js";

const SKILLS = 100;

export function skills() {
  const search = h("input", { type: "search", placeholder: t("search"), "aria-label": t("search") });
  const status = select([["", t("anyStatus")], ...["enabled", "canary", "disabled"].map((name) => [name, t(`is.${name}`)])], "");
  const list = loading(async () => {
    const cards = await allCards();
    const row = ({ skill, version, status }) => [
      link(`skills/${encodeURIComponent(skill.id)}`, h("div", nameOf(skill)), h("small", h("code", skill.id))),
      h("span.muted", skill.card.description),
      skill.group,
      badge(word(skill.effect, "EFFECT")),
      skill.access?.roles.join(", "),
      version,
      badge(word(status, "SKILL_STATUS")),
    ];
    const found = () => {
      const words = search.value.toLowerCase().trim();
      const holds = ({ id, group, card, replies }) => [id, group, card.name, nameOf({ card, replies }), card.description, ...card.examples].join(" ").toLowerCase().includes(words);
      return cards.filter((each) => holds(each.skill) && word(each.status, "SKILL_STATUS").includes(status.value));
    };
    const heads = ["skill", "description", "group", "effect", "roles", "version", "status"].map((name) => t(name));
    const count = () => h("p.muted", t("countOf", { count: found().length, total: cards.length }));
    const box = pagerOf(found, SKILLS, (page) => [count(), table(heads, page.map(row))]);
    search.addEventListener("input", box.restart);
    status.addEventListener("change", box.restart);
    return box;
  });
  return [header("skills", search, status, link("skills/new?name=", `＋ ${t("newCard")}`)), card(null, h(".catalogue", list))];
}
