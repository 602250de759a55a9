"""Each command of a turn is found, and followed through its dialogue."""

import contextlib
import secrets
import time

import pytest

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.catalog_pb2 import ListSkillsRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_server.traces.calls import attempts, failures
from skillyard_server.traces.store import TraceStore

TWO = "查一下1号烘箱的湿度，然后看看2号烘箱用了多少电"


def talk(kiln, *texts, **options):
    """Returns the new caller."""
    caller, earlier = f"c{secrets.token_hex(4)}", None
    for text in texts:
        request = HandleRequest(text=text, caller=caller, conversation=earlier, roles=["engineer"])
        request.MergeFrom(HandleRequest(**options))
        earlier = kiln.call(request).conversation
    return caller


def commands_of(kiln, caller):
    kiln.call(pb.SearchTracesRequest(page_size=1))  # It waits for them to be written.
    with contextlib.closing(Site(Settings(data_dir=kiln.folder), "kiln")) as site:
        rows = TraceStore(site.traces_db).commands_between(0, time.time() + 1, 1000)
    return [row for row in rows if row.caller == caller]


def test_each_command_is_listed_and_found(kiln):
    caller = talk(kiln, TWO)

    def found(**conditions):
        return kiln.call(pb.SearchTracesRequest(caller=caller, **conditions)).traces

    (turn,) = found()
    told = [(each.skill, each.outcome, each.fault) for each in turn.commands]
    assert told == [("query_humidity", "done", ""), ("query_power", "failed", "reported")]
    assert (turn.skill, turn.outcome) == ("query_humidity", "done")
    for skill in ("query_power", "查询耗电", "耗电"):
        assert found(skill=skill, outcome="failed", fault="reported") == [turn]
    assert found(text=turn.id[:6].upper()) == [turn]
    assert not found(skill="query_humidity", outcome="failed")
    assert not found(skill="箱门")
    with pytest.raises(InvalidRequestError, match="fault is one of"):
        found(fault="luck")


@pytest.mark.full
def test_the_command_line_lists_each_command(kiln):
    caller = talk(kiln, TWO, route_only=True)
    _, *lines = kiln.cli("traces", "search", "--caller", caller, "--skill", "查询耗电").splitlines()
    assert ["query_power" in line for line in lines if "not_run" in line] == [False, True]


@pytest.mark.parametrize(
    ("texts", "endings"),
    [
        (["1号烘箱湿度多少"], {"first_try": 1}),
        (["1号烘箱湿度多少"] * 2, {"first_try": 2}),
        (["1号烘箱湿度多少", "那2号烘箱呢"], {"first_try": 2}),
        (["打开1号烘箱的门", "确认"], {"first_try": 1}),
        (["打开1号烘箱的门"], {"unfinished": 1}),
        (["打开1号烘箱的门", "取消"], {"unfinished": 1}),
        (["打开烘箱的门", "1号烘箱", "确认"], {"after_question": 1}),
        (["打开1号烘箱的门", "不对，是2号烘箱", "确认"], {"after_correction": 1}),
        (["1号烘箱湿度多少", "不对，是2号烘箱"], {"after_correction": 1}),
        (["明天会下雨吗", "1号烘箱湿度多少"], {"declined": 1, "after_repeat": 1}),
        (["2号烘箱用了多少电", "1号烘箱用了多少电"], {"failed": 1, "after_repeat": 1}),
        (["打开1号烘箱的门，然后查一下1号烘箱的湿度", "确认"], {"first_try": 2}),
        (["解锁1号烘箱的面板", "1号烘箱湿度多少"], {}),  # Both turns are redacted.
        (["2号烘箱用了多少电", "1号和2号烘箱的湿度多少"], {"failed": 1, "first_try": 2}),
        (["打开1号和2号烘箱的门", "确认"], {"first_try": 2}),
        ([TWO], {"first_try": 1, "failed": 1}),
    ],
)
def test_how_a_command_ended(kiln, texts, endings):
    skills = {skill.id: skill for skill in kiln.call(ListSkillsRequest()).skills}
    assert attempts(commands_of(kiln, talk(kiln, *texts)), skills) == pb.Attempts(**endings)


def test_a_turn_that_only_decided_is_not_counted_as_run(kiln):
    rows = commands_of(kiln, talk(kiln, TWO, route_only=True))
    assert attempts(rows, {}) == pb.Attempts(only_decided=2)
    assert not list(failures(rows))


def test_failures_are_counted_by_skill_and_cause(kiln):
    rows = commands_of(kiln, talk(kiln, TWO, "1号烘箱用了多少电", TWO))
    assert list(failures(rows)) == [
        pb.Failure(skill="query_power", outcome="failed", fault="reported", count=2)
    ]


def test_a_report_of_more_commands_than_a_turn_can_have_is_refused(kiln):
    with pytest.raises(InvalidRequestError, match="at most 1000 commands"):
        kiln.call(pb.RecordTraceRequest(trace={"response": {"commands": [{}] * 1001}}))
