import { allCards } from "../api.js";
import { badge, card, h, header, loading, put, select, skillLink, table, word } from "../dom.js";
import { t } from "../words.js";

export function skills() {
  const search = h("input", { type: "search", placeholder: t("search"), "aria-label": t("search"), autofocus: true });
  const status = select([["", t("anyStatus")], ...["enabled", "canary", "disabled"].map((name) => [name, t(`is.${name}`)])], "");
  const list = loading(async () => {
    const [cards, box] = [await allCards(), h("div")];
    const row = ({ skill, version, status }) => [
      [h("div", skill.card.name), skillLink(skill.id)],
      h("span.muted", skill.card.description),
      skill.group,
      badge(word(skill.effect, "EFFECT")),
      skill.access?.roles.join(", "),
      version,
      badge(word(status, "SKILL_STATUS")),
    ];
    const draw = () => {
      const words = search.value.toLowerCase().trim();
      const holds = ({ skill }) => [skill.id, skill.group, skill.card.name, skill.card.description, ...skill.card.examples].join(" ").toLowerCase().includes(words);
      const shown = cards.filter((each) => holds(each) && word(each.status, "SKILL_STATUS").includes(status.value));
      const heads = ["skill", "description", "group", "effect", "roles", "version", "status"].map((name) => t(name));
      put(box, h("p.muted", t("countOf", { count: shown.length, total: cards.length })), table(heads, shown.slice(0, 500).map(row)));
    };
    search.addEventListener("input", draw);
    status.addEventListener("change", draw);
    draw();
    return box;
  });
  return [header("skills", search, status), card(null, list)];
}
