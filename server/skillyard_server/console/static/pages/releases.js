import { rpc } from "../api.js";
import { skillLink, skillName, withNames } from "../catalogue.js";
import { author, badge, button, card, h, header, loading, put, select, table, tile, toast, when } from "../dom.js";
import { askAndSend } from "../edit/canary.js";
import { diff, figures, pairs, regressions } from "../gate.js";
import { paged } from "../paging.js";
import { t, told } from "../words.js";

const PAGE_SIZE = 25;

// Most events list the ids of the skills that changed, and then any note.
function detail(event) {
  const [, state, reviewed] = /^(accepted|rejected|pending) ([\d, ]+)$/.exec(event.detail) ?? [];
  if (state) return t("reviewedRows", { state: t(`is.${state}`), ids: reviewed });
  const [, ids, rest] = /^([\w.-]+(?:, [\w.-]+)*)(, (?:\.\.\.|…).*|[:;] .*)?$/s.exec(event.detail) ?? [];
  const named = ids?.split(", ").map(skillName).join(", ");
  return named === ids || !event.release ? withNames(told(event.detail)) : named + (told(rest) ?? "");
}

export function releases() {
  const running = h("div");

  async function changed() {
    toast(t("done"));
    await Promise.all([listed.restart(), events.restart()]);
  }

  async function rollBack(number) {
    if (await askAndSend(t("askRollBack", { number }), "Rollback", { release: number })) await changed();
  }

  const pages = (method) => (pageToken) => rpc(method, { pageSize: PAGE_SIZE, pageToken });
  const listed = paged(pages("ListReleases"), (page) => {
    put(running, page.canary > 0 && canary(page, changed));
    const heads = ["#", t("time"), t("author"), t("action"), t("what"), ""];
    return table(heads, page.releases.flatMap((release) => rows(release, page, rollBack)));
  });
  const event = (each) => [when(each.time), author(each.author), badge(each.action), each.release || "", detail(each)];
  const events = paged(pages("ListEvents"), (page) => {
    return table([t("time"), t("author"), t("action"), t("release"), t("what")], page.events.map(event));
  });
  return [header("releases"), running, card(null, h(".history.releases", listed)), card(t("history"), h(".history.events", events))];
}

function rows(release, { stable, canary }, rollBack) {
  const { number, skills, comparison, note, overrideReason, faults } = release;
  const cell = h("td", { colspan: 6 });
  const more = h("tr.detail", { hidden: true }, cell);
  const toggle = async () => {
    if (more.hidden) {
      const found = await rpc("DiffReleases", { after: number });
      const refused = comparison?.regressions.length > 0 && h(".notice.bad", regressions(comparison));
      put(cell, comparison && figures(comparison), refused, found.diff ? diff(found.diff) : h("p.muted", t("unchanged")));
    }
    more.hidden = !more.hidden;
  };
  const what = h(
    ".row",
    skills.length > 3 ? t("countSkills", { count: skills.length }) : skills.map(skillLink),
    note && h("span", told(note)),
    overrideReason && [badge("override"), overrideReason],
    faults.length > 0 && h("small", t("noLongerFits"), " ", told(faults[0])),
  );
  const back = number < stable && !faults.length && button(t("rollBack"), () => rollBack(number), "quiet");
  const served = number === stable ? badge("stable") : number === canary && badge("canary");
  const actions = h(".row.tight", release.parent > 0 && button(t("diff"), toggle, "quiet"), back);
  return [[h(".row.tight", h("strong", number), served), when(release.createTime), author(release.author), badge(release.action), what, actions], more];
}

function canary({ canary: release, canaryPercent }, changed) {
  const update = (percent, question) => async () => {
    if (question && !confirm(question)) return;
    await rpc("UpdateCanary", { release, percent });
    await changed();
  };
  const shares = [...new Set([1, 5, 10, 25, 50, 75, canaryPercent])].sort((a, b) => a - b);
  const share = select(shares.map((each) => [each, t("toShare", { share: each })]), canaryPercent, () => update(Number(share.value))().catch((error) => toast(error.message, "bad")));
  const report = loading(async () => {
    const found = await rpc("GetCanary");
    return [
      h(".tiles.small", tile(t("requests"), found.requests), tile(t("callers"), found.callers), tile(t("uses"), found.uses)),
      h("h3", t("taken")),
      pairs([t("takenFrom"), t("takenBy")], found.taken),
      h("h3", t("conflicts")),
      pairs([t("skill"), t("rival")], found.conflicts),
      h("h3", t("misuse")),
      pairs([t("skill"), t("feedback")], found.misuse, badge),
    ];
  });
  const actions = h(".row", share, button(t("withdraw"), update(0, t("askWithdraw"))), button(t("promote"), update(100, t("askPromote")), "primary"));
  return h("section.card.canary", h(".row.spread", h("h2", t("canaryOf", { release })), actions), report);
}
