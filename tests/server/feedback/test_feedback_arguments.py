"""True arguments on their way from a dialogue, a file or a reviewer to `learn` and the gate."""

import contextlib
import json
from datetime import datetime

import pytest

from skillyard import InvalidRequestError
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1 import router_pb2
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import to_struct, to_value
from skillyard_server.feedback.arguments import settled
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.labels import Label, read_labels
from skillyard_server.labels.messages import label_of, row_of
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.pack import load_pack
from tests.kiln import KILN

SENTENCE = "给3号机记一笔漏油是吧"
MACHINES = [dict(value=to_value(f"M-{n}"), aliases=[f"{n}号机"]) for n in (3, 5)]
LOG = Skill(
    inputs=[
        dict(name="machine", rules=dict(choices=MACHINES)),
        *(dict(name=name) for name in ("fault", "count", "kind", "urgent")),
    ]
)


def said(value, words, within=SENTENCE, origin="SAID"):
    start = within.index(words)
    span = dict(text=words, start=start, end=start + len(words))
    return value, dict(origin=f"ORIGIN_{origin}", spans=[span])


def answered(value, words=None):
    return said(value, words or str(value), words or str(value))


def unsaid(value, origin):
    return value, dict(origin=f"ORIGIN_{origin}")


def command(problems=(), **arguments):
    return router_pb2.Command(
        text=SENTENCE,
        skill="log",
        arguments=to_struct({name: value for name, (value, _) in arguments.items()}),
        sources={name: source for name, (_, source) in arguments.items()},
        problems=[dict(field=field, code=f"PROBLEM_CODE_{code}") for field, code in problems],
    )


M3, GUESS = said("M-3", "3号机"), said("一笔漏油", "一笔漏油", origin="MODEL")
IMPLIED, DEFAULT, CARRIED = unsaid("leak", "MODEL"), unsaid(1, "DEFAULT"), unsaid("M-5", "CONTEXT")
DIALOGUES = {
    "the answer repeats what was missed": (
        command([("fault", "MISSING")], machine=M3),
        command(machine=M3, fault=answered("漏油")),
        dict(machine="M-3", fault="漏油"),
    ),
    "the answer names it in other words": (
        command([("machine", "MISSING")]),
        command(machine=answered("M-3", "m-3")),
        dict(machine="M-3"),
    ),
    "the answer is new": (
        command([("fault", "MISSING")], machine=M3),
        command(machine=M3, fault=answered("异响")),
        dict(machine="M-3"),
    ),
    "an earlier answer may have replaced what was said": (
        command([("fault", "MISSING")], count=answered(7)),
        command(count=answered(7), fault=answered("漏油")),
        None,
    ),
    "an earlier answer is corrected": (
        command(machine=M3, count=answered(7)),
        command(machine=M3, count=answered(8)),
        None,
    ),
    "an earlier answer repeated what was missed": (
        command([("count", "MISSING")], fault=answered("漏油")),
        command(count=answered(7), fault=answered("漏油")),
        dict(fault="漏油"),
    ),
    "its digits are another argument's": (
        command([("count", "MISSING")], machine=M3),
        command(machine=M3, count=answered(3)),
        dict(machine="M-3"),
    ),
    "its yes is not the sentence's": (
        command([("urgent", "MISSING")]),
        command(urgent=answered(True, "是")),
        {},
    ),
    "a yes to guesses": (
        command(fault=GUESS, kind=IMPLIED),
        command(fault=GUESS, kind=IMPLIED),
        dict(fault="一笔漏油", kind="leak"),
    ),
    "a guess is trimmed": (
        command(fault=GUESS),
        command(fault=answered("漏油")),
        dict(fault="漏油"),
    ),
    "an implied guess is replaced": (command(kind=IMPLIED), command(kind=answered("noise")), {}),
    "defaults and context": (
        command(count=DEFAULT, machine=CARRIED),
        command(count=DEFAULT, machine=CARRIED),
        {},
    ),
    "a change of mind": (command(machine=M3), command(machine=answered("M-5", "5号机")), None),
    "what was said was not allowed": (
        command([("count", "OUT_OF_RANGE")]),
        command(count=answered(9)),
        None,
    ),
    "a question is left": (command(), command([("count", "MISSING")]), None),
    "a masked value": (command(), command(fault=answered("[redacted]")), None),
}


@pytest.mark.parametrize(("first", "last", "arguments"), DIALOGUES.values(), ids=DIALOGUES)
def test_a_row_has_what_its_own_sentence_gives(first, last, arguments):
    assert settled(first, last, LOG) == arguments


def test_the_latest_row_that_states_arguments_is_learned(tmp_path):
    then = datetime.fromisoformat("2026-03-18T10:00:00+08:00")
    stated = Label("走了几个字", "query_power", {"oven": "O-1"}, then)
    with contextlib.closing(Site(Settings(data_dir=tmp_path), "kiln")) as site:
        store, pack = FeedbackStore(Registry(site.registry_db)), load_pack(KILN)
        bare = Label(stated.text, stated.skill)
        assert [store.add("li", [row]) for row in (bare, stated, stated, bare)] == [1, 1, 0, 0]
        assert store.training_rows(pack, None) == store.history(pack.entries) == [stated]
        store.review("li", pb.ReviewFeedbackRequest(ids=[2], accept=True, skill="query_power"))
        assert store.training_rows(pack, None) == [stated]
        store.review("li", pb.ReviewFeedbackRequest(ids=[2], accept=True, skill="air"))
        assert store.training_rows(pack, None) == [Label(stated.text, "air")]


def test_a_long_integer_reaches_learn_as_the_number_that_it_was(tmp_path):
    order = dict(type="object", properties=dict(order=dict(type="integer")))
    (tools := tmp_path / "tools.json").write_text(json.dumps([dict(name="a", parameters=order)]))
    label = Label("关闭1834567890123456789", "a", {"order": 1834567890123456789})
    with contextlib.closing(Site(Settings(data_dir=tmp_path), "tools")) as site:
        FeedbackStore(Registry(site.registry_db)).add("li", [label_of(row_of(label))])
        assert FeedbackStore(Registry(site.registry_db)).training_rows(load_pack(tools), None) == [
            label
        ]


@pytest.fixture
def rows(kiln):
    def rows(state):
        return list(kiln.call(pb.ListFeedbackRequest(state=state)).feedback)

    yield rows
    if accepted := rows("accepted"):
        kiln.call(pb.ReviewFeedbackRequest(ids=[row.id for row in accepted]))


@pytest.mark.full
def test_an_answer_is_proposed_edited_and_exported(kiln, rows, tmp_path):
    text = "帮忙改一下2号烘箱的目标温度"
    with kiln.client(caller="zhao") as client:
        asked = client.ask(text, skill="set_target")
        assert client.answer(asked, "95度").arguments == {"oven": "O-2", "target": 95}
    (row,) = (row for row in rows("pending") if row.caller == "zhao")
    assert (row.kind, row.text, label_of(row).arguments) == ("answer", text, {"oven": "O-2"})

    def review(skill="set_target", ids=(row.id,), **arguments):
        stated = to_struct(arguments)
        kiln.call(pb.ReviewFeedbackRequest(ids=ids, accept=True, skill=skill, arguments=stated))

    for message, request in {
        "ovne": dict(ovne="O-1"),
        "target": dict(target="hot"),
        "pin is sensitive": dict(skill="unlock_panel", pin=1234),
        "belong to a skill": dict(skill=""),
        "one row at a time": dict(ids=[row.id, row.id + 1]),
    }.items():
        with pytest.raises(InvalidRequestError, match=message):
            review(**request)
    kiln.cli("feedback", "accept", row.id, "--arguments", '{"oven": "1号烘箱", "target": "80"}')
    kiln.cli("feedback", "export", tmp_path / "rows.xlsx")
    (label,) = read_labels(tmp_path / "rows.xlsx", ["set_target"], 99)
    assert label.arguments == {"oven": "O-1", "target": 80}
    assert label.now == datetime.fromisoformat(row.now)
    kiln.call(pb.ReviewFeedbackRequest(ids=[row.id], accept=True, forget_arguments=True))
    assert not rows("accepted")[0].HasField("arguments")


def test_a_yes_proposes_nothing_and_no_row_denies_what_was_said(kiln, rows):
    with kiln.client(caller="qian") as client:
        turn = client.ask("把2号烘箱的目标温度设为八十度左右", skill="set_target")
        turn = client.answer(client.answer(turn, "95度"), "不对，是90度")
        assert turn.decision == "confirm"
        assert client.answer(turn, "确认").arguments == {"oven": "O-2", "target": 90}
    own = [row for row in rows("pending") if row.caller == "qian"]
    assert sorted(row.kind for row in own) == ["answer", "value"]
    assert not any(row.HasField("arguments") for row in own)


@pytest.mark.full
def test_a_file_is_imported_without_its_secrets_and_the_gate_counts_its_calls(kiln, rows, tmp_path):
    (file := tmp_path / "rows.csv").write_text(
        "句子,技能,烘箱,pin\n"
        "1号烘箱湿度是多少,query_humidity,1号烘箱,\n"
        "2号烘箱湿度是多少,query_humidity,O-1,\n"
        "用864209解锁面板,unlock_panel,,864209\n"
        "面板解锁753197,unlock_panel,,\n"
        "随便说说 975310,,,\n"
    )
    assert "Left out 3 whose" in kiln.cli("feedback", "add", file)
    stored = [label_of(row).arguments for row in rows("accepted")]
    assert stored == [{"oven": "O-1"}, {"oven": "O-1"}]
    after = kiln.publish(kiln.change("query_power", "查看", "读取"), validate_only=True)
    figures = after.comparison.after
    assert (figures.calls, figures.exact_calls, figures.done_calls, figures.acted_calls) == (
        2,
        1,
        1,
        2,
    )
