import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillyard import AccessError, ConflictError, InvalidRequestError, NotFoundError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.values import to_struct
from skillyard_skills.pack import load_pack, read_files
from tests.kiln import THEFT, edit

ASKED = "1号烘箱目标温度是多少"


@pytest.mark.full
def test_a_week_of_edits_under_load_fails_no_request_and_mixes_no_releases(kiln):
    """Each release has a reply and a trigger weight of its own, so each step shows its release."""
    seen, stop = [], threading.Event()

    def load(number):
        with kiln.client(caller=f"caller {number}") as client:
            while not stop.is_set():
                began = time.monotonic()
                if number % 2:
                    response = client.ask(ASKED).response
                else:
                    response = kiln.call(HandleRequest(text=ASKED, caller=f"caller {number}"))
                (command,) = response.commands
                assert command.execution.result["value"] == 120
                weight = round(2 * command.candidates[0].signals["trigger"], 1)
                seen.append((number, response.release, response.reply, weight, began))

    def heard_from_everyone():
        start = time.monotonic()
        while len(latest := {row[0]: row[2] for row in seen[:] if row[-1] > start}) < 12:
            assert not any(each.done() for each in callers), [
                each.exception(0) for each in callers if each.done()
            ]
            time.sleep(0.05)
        return latest

    def marked(name, weight):
        card = kiln.call(pb.GetCardRequest(skill="query_target"))
        first = kiln.call(pb.GetCardRequest(skill="query_target", version=1)).text
        text = (
            first.replace("'目标温度", f"'{name}")
            + f"triggers: [{{any: [目标温度], weight: {weight}}}]\n"
        )
        return pb.FileChange(path=card.path, text=text, base_digest=card.digest)

    with ThreadPoolExecutor(12) as threads:
        callers = [threads.submit(load, number) for number in range(12)]
        try:
            assert set(heard_from_everyone().values()) == {"目标温度 120"}
            good = kiln.publish(marked("甲", 0.1))
            assert good.state == pb.PUBLICATION_STATE_PUBLISHED
            bad = kiln.publish(kiln.change("query_power", *THEFT))
            assert bad.state == pb.PUBLICATION_STATE_BLOCKED
            assert set(heard_from_everyone().values()) == {"甲 120"}

            kiln.publish(marked("乙", 0.2), canary_percent=50)
            first = heard_from_everyone()
            assert set(first.values()) == {"甲 120", "乙 120"}
            kiln.call(pb.UpdateCanaryRequest(percent=100))
            assert set(heard_from_everyone().values()) == {"乙 120"}
            kiln.call(pb.RollbackRequest())
            assert set(heard_from_everyone().values()) == {"甲 120"}
        finally:
            stop.set()
    assert [each.exception() for each in callers] == [None] * 12
    views = defaultdict(set)
    for _, release, reply, weight, _ in seen:
        views[release].add((reply, weight))
    assert sorted(map(sorted, views.values())) == [
        [("乙 120", 0.2)],
        [("甲 120", 0.1)],
        [("目标温度 120", 0)],
    ]
    actions = [event.action for event in kiln.events()[:6]]
    assert actions == ["rollback", "promote", "canary", "publish", "blocked", "publish"]


def test_the_gate_names_the_thief_and_an_override_is_recorded(kiln):
    theft, writes = kiln.change("query_power", *THEFT), kiln.writes
    blocked = kiln.publish(theft).comparison
    assert (blocked.moves[0].first, blocked.moves[0].second) == ("query_humidity", "query_power")
    assert blocked.regressions[0].skill == "query_humidity"
    assert blocked.after.hits < blocked.before.hits
    assert kiln.writes == writes
    forced = kiln.publish(theft, override_reason="they belong there")
    assert forced.release.override_reason == kiln.events()[0].detail == "they belong there"
    assert list(forced.release.skills) == ["query_power"]


def test_two_editors_merge_on_different_cards_and_conflict_on_one(kiln):
    first = kiln.change("query_power", "今天", "本日")
    second = kiln.change("query_power", "查看", "读取")
    other = kiln.change("open_door", "一台", "某台")
    kiln.publish(first)
    with pytest.raises(ConflictError, match=r"cards/query_power\.yaml"):
        kiln.publish(second)
    kiln.publish(other)
    files = kiln.call(pb.GetPackRequest()).files
    assert (files[first.path], files[other.path]) == (first.text, other.text)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("examples:", "examples: [", "line"),
        ("rpc: QueryPower", "rpc: Nothing", "no RPCs"),
        ("effect:", "binding: {python: 'os:system'}\neffect:", "binding"),
        ("name: 查询耗电", "name: !!python/object/apply:os.getpid []", "name"),
    ],
)
def test_a_faulty_card_changes_nothing(kiln, old, new, cause):
    before = kiln.releases()
    with pytest.raises(InvalidRequestError, match=cause):
        kiln.publish(kiln.change("query_power", old, new))
    assert kiln.releases() == before


def test_a_template_that_runs_away_is_not_published(kiln):
    before, runaway = kiln.releases(), "replies: {zh: {done: '{{ 9 ** (9 ** 9) }}'}}\neffect:"
    blocked = kiln.publish(kiln.change("query_power", "effect:", runaway))
    assert blocked.state == pb.PUBLICATION_STATE_BLOCKED
    (regression,) = blocked.comparison.regressions
    assert regression.detail == "replies.zh.done: a number has more than 1024 bits"
    assert kiln.releases() == before


def test_a_draft_cannot_bring_code_or_a_binding(kiln):
    for path in ("handlers.py", "cards/../handlers.py", "/cards/a.yaml", "calibration.json"):
        with pytest.raises(InvalidRequestError, match="cannot be published"):
            kiln.publish(pb.FileChange(path=path, text="x"))
    pack = kiln.call(pb.GetPackRequest())
    text = pack.files["pack.yaml"].replace("handlers:query_power", "handlers:open_door")
    with pytest.raises(InvalidRequestError, match="bindings come from the server's own folder"):
        kiln.publish(
            pb.FileChange(path="pack.yaml", text=text, base_digest=pack.digests["pack.yaml"])
        )


@pytest.mark.full
def test_a_disabled_skill_stops_at_once_even_under_the_release_before(kiln):
    with kiln.client() as client:
        earlier = client.ask("1号烘箱用了多少电").release
        assert "query_power is disabled" in kiln.cli("skills", "disable", "query_power")
        assert "query_power" not in [c.skill for c in client.route("1号烘箱用了多少电").candidates]
    call = ExecuteRequest(
        skill="query_power", arguments=to_struct({"oven": "O-1"}), release=earlier
    )
    with pytest.raises(AccessError, match="disabled"):
        kiln.call(call)
    kiln.call(pb.SetSkillStatusRequest(skill="query_power", status=pb.SKILL_STATUS_ENABLED))
    assert kiln.call(pb.GetCardRequest(skill="query_power")).version == 1
    assert kiln.call(call).result["value"] == 7


@pytest.mark.full
def test_a_canary_keeps_its_callers_and_reports_what_it_takes(kiln):
    def trying():
        callers = (f"operator {number}" for number in range(60))
        routed = {c: kiln.call(HandleRequest(text="看看1号烘箱湿度", caller=c)) for c in callers}
        return {c for c, response in routed.items() if response.commands[0].skill == "query_power"}

    number = kiln.publish(
        kiln.change("query_power", *THEFT), canary_percent=20, override_reason="a trial"
    ).release.number
    few = trying()
    assert 3 <= len(few) <= 24
    assert trying() == few
    with pytest.raises(ConflictError, match="is a canary"):
        kiln.publish(kiln.change("open_door", "一台", "某台"))
    statuses = Counter(card.status for card in kiln.call(pb.ListCardsRequest()).cards)
    assert statuses == {pb.SKILL_STATUS_CANARY: 1, pb.SKILL_STATUS_ENABLED: 6}
    with kiln.client(caller=min(few)) as client:
        client.rate(client.ask("看看1号烘箱湿度"), False, skill="query_humidity")
    report = kiln.call(pb.GetCanaryRequest())
    assert [(p.first, p.second, p.count) for p in report.taken] == [
        ("query_humidity", "query_power", 2 * len(few) + 1)
    ]
    assert [(p.first, p.second) for p in report.misuse] == [("query_power", "rating")]
    assert report.callers == len(few)

    kiln.cli("canary", "share", "60")
    assert trying() > few
    kiln.cli("canary", "withdraw")
    assert not trying()
    kiln.publish(kiln.change("open_door", "一台", "某台"))
    with pytest.raises(InvalidRequestError, match="only ever a canary"):
        kiln.call(pb.RollbackRequest(release=number))


@pytest.mark.full
def test_a_pack_goes_out_to_files_and_comes_back(kiln, tmp_path):
    mine = tmp_path / "mine"
    kiln.cli("export", mine)
    assert load_pack(mine).files == read_files(kiln.pack)
    card = mine / "cards" / "query_power.yaml"
    card.write_bytes(b"\xef\xbb\xbf" + card.read_bytes().replace(b"\n", b"\r\n"))
    assert "served already" in kiln.cli("publish", mine)

    kiln.publish(kiln.change("open_door", "一台", "某台"))
    edit(card, "今天", "今天一共")  # A text that was never published, so export would lose it.
    assert "would overwrite cards/query_power.yaml" in kiln.cli("export", mine, status=1)
    assert "is now served" in kiln.cli("publish", mine, "--note", "wording")
    assert "+description: 查看一台烘箱今天一共" in kiln.cli("diff")
    assert "某台" in kiln.call(pb.GetCardRequest(skill="open_door")).text
    edit(mine / "cards" / "open_door.yaml", "一台", "那台")
    assert "release has changed cards/open_door.yaml" in kiln.cli("publish", mine, status=1)
    edit(mine / "kiln.proto", "celsius", "kelvin")
    assert "kiln.proto is not what the server has loaded" in kiln.cli("publish", mine, status=1)


def test_unknown_things_are_named(kiln):
    for request in (pb.RollbackRequest(release=999), pb.GetCardRequest(skill="nothing")):
        with pytest.raises(NotFoundError, match="there is no"):
            kiln.call(request)
    with pytest.raises(InvalidRequestError, match="there is no canary"):
        kiln.call(pb.UpdateCanaryRequest(percent=100))
    with pytest.raises(InvalidRequestError, match="percent is needed"):
        kiln.call(pb.UpdateCanaryRequest())


@pytest.mark.full
def test_a_rollback_undoes_the_edit_and_not_the_switch(kiln):
    kiln.publish(kiln.change("open_door", "一台", "某台"))
    kiln.call(pb.SetSkillStatusRequest(skill="set_target", status=pb.SKILL_STATUS_DISABLED))
    assert "set_target stays disabled" in kiln.cli("rollback")
    served = "".join(kiln.call(pb.GetPackRequest()).files.values())
    assert ("某台" in served, "status: disabled" in served) == (False, True)
    with pytest.raises(InvalidRequestError, match="name an earlier release"):
        kiln.call(pb.RollbackRequest())
    kiln.call(pb.SetSkillStatusRequest(skill="set_target", status=pb.SKILL_STATUS_ENABLED))


def test_a_question_about_a_skill_that_has_gone_lapses(kiln):
    with kiln.client(roles=["engineer"]) as client:
        asked = client.ask("给1号烘箱通风")
        card = kiln.call(pb.GetCardRequest(skill="air"))
        kiln.publish(pb.FileChange(path=card.path, base_digest=card.digest), override_reason="gone")
        assert client.answer(asked, "1号烘箱湿度多少").outcome == "done"
        assert (client.confirm(asked).reason, asked.question) == ("lapsed", "confirmation")
