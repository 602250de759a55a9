import { rpc } from "../api.js";
import { badge, button, card, h, header, loading, put, select, skillLink, table, tile, toast, when } from "../dom.js";
import { diff, figures, pairs, regressions } from "../gate.js";
import { t } from "../words.js";

export function releases() {
  const page = loading(async () => {
    const [listed, { events }] = await Promise.all([rpc("ListReleases"), rpc("ListEvents")]);
    const act = (question, method, request) => async () => {
      if (question && !confirm(question)) return;
      await rpc(method, request);
      toast(t("done"));
      await page.load();
    };
    const event = (each) => [when(each.time), each.author, badge(each.action), each.release || "", each.detail];
    return [
      listed.canary > 0 && canary(listed, act),
      card(null, table(["#", "", t("time"), t("author"), t("action"), t("what"), ""], listed.releases.flatMap((release) => rows(release, listed, act)))),
      card(t("history"), table([t("time"), t("author"), t("action"), t("release"), t("what")], events.map(event))),
    ];
  });
  return [header("releases"), page];
}

function rows(release, { stable, canary }, act) {
  const { number, skills, comparison } = release;
  const detail = h("td", { colspan: 7 });
  const more = h("tr.detail", { hidden: true }, detail);
  const toggle = async () => {
    if (more.hidden) {
      const found = await rpc("DiffReleases", { after: number });
      put(detail, comparison && figures(comparison), comparison?.regressions.length > 0 && h(".notice.bad", regressions(comparison)), found.diff ? diff(found.diff) : h("p.muted", t("unchanged")));
    }
    more.hidden = !more.hidden;
  };
  const what = h(".row", skills.length > 3 ? t("countSkills", { count: skills.length }) : skills.map(skillLink), release.note && h("span", release.note), release.overrideReason && [badge("override"), release.overrideReason]);
  const back = number < stable && button(t("rollBack"), act(t("askRollBack", { number }), "Rollback", { release: number }), "quiet");
  const served = number === stable ? badge("stable") : number === canary && badge("canary");
  return [[h("strong", number), served, when(release.createTime), release.author, badge(release.action), what, h(".row.tight", release.parent > 0 && button(t("diff"), toggle, "quiet"), back)], more];
}

function canary({ canary: release, canaryPercent }, act) {
  const update = (percent, question) => act(question, "UpdateCanary", { release, percent });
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
