"""Calls that come from no turn leave a trace, and a turn's calls leave no second one."""

import contextlib
import json
import secrets
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from loadtest.servers import Caller
from skillyard import AccessError, AnswerLostError, InvalidRequestError
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from skillyard_protos.v1.executor_pb2 import OUTCOME_FAILED, ExecuteRequest
from skillyard_protos.v1.registry_pb2 import PublishRequest
from skillyard_protos.v1.router_pb2 import Command, HandleRequest
from skillyard_protos.values import to_struct
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_server.traces.store import TraceStore
from tests.kiln import KILN, copy_of_kiln, edit, kiln_up
from tests.processes import eventually
from tests.skills.process import ExecutorProcess

SETTING = to_struct({"oven": "O-1", "target": 77})


@pytest.fixture
def caller():
    return secrets.token_hex(4)


def traces_of(kiln, caller):
    found = kiln.call(pb.SearchTracesRequest(caller=caller)).traces
    return [(each.skill, each.outcome or each.decision, each.text) for each in reversed(found)]


@pytest.mark.full
def test_every_way_in_leaves_a_trace(kiln, caller):
    running, write = kiln.running, dict(skill="set_target", arguments=SETTING, caller=caller)
    kiln.call(ExecuteRequest(**write, trace_id="cd" * 16))
    with Caller(running.executor, token=running.token) as executor:
        executor(ExecuteRequest(**write, trace_id="not in W3C's form"))
        with pytest.raises(AccessError):
            executor(ExecuteRequest(skill="open_door", caller=caller))
    with grpc.insecure_channel(running.executor) as channel:
        metadata = [*running.metadata, ("skillyard-caller", caller)]
        channel.unary_unary("/kiln.v1.Kiln/QueryPower")(b"\n\x03O-1", metadata=metadata)
    assert traces_of(kiln, caller) == [
        *[("set_target", "done", "")] * 2,
        ("open_door", "error", ""),
        ("query_power", "done", ""),
    ]
    assert "set_target {'oven': 'O-1', 'target': 77}: done" in kiln.cli("traces", "show", "cdcdcd")
    with pytest.raises(InvalidRequestError, match="no sentence"):
        kiln.call(pb.ReplayTraceRequest(id="cdcdcd"))
    kiln.call(HandleRequest(text="1号烘箱用了多少电", caller=caller))
    found = kiln.call(pb.SearchTracesRequest(caller=caller)).traces
    assert [each.direct for each in found] == [False, *[True] * 4]
    assert kiln.cli("traces", "search", f"--caller={caller}").count("(a direct call)") == 4


def test_an_executor_that_is_started_by_hand_logs_its_calls(tmp_path, capfd):
    with ExecutorProcess(KILN, tmp_path) as executor:
        executor.stub.Execute(ExecuteRequest(skill="set_target", arguments=SETTING, caller="li"))
        pin = to_struct({"pin": 86420975})
        executor.stub.Execute(ExecuteRequest(skill="unlock_panel", arguments=pin))
        with pytest.raises(grpc.RpcError):
            executor.stub.Execute(ExecuteRequest(skill="open_door"))
    log = capfd.readouterr().err
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [line["outcome"] for line in lines] == [*["started", "done"] * 2, "NOT_ALLOWED"]
    assert (lines[1]["caller"], lines[1]["arguments"]) == ("li", {"oven": "O-1", "target": 77})
    assert "86420975" not in log


@pytest.mark.parametrize("arguments", [{"pin": 86420975}, {"pin": "86420975x"}, {"p": 86420975}])
def test_a_call_is_redacted_even_when_it_is_refused(kiln, arguments):
    id = secrets.token_hex(16)
    with contextlib.suppress(InvalidRequestError):
        kiln.call(ExecuteRequest(skill="unlock_panel", arguments=to_struct(arguments), trace_id=id))
    trace = kiln.call(pb.GetTraceRequest(id=id)).trace
    assert (trace.direct, trace.response.commands[0].skill) == (True, "unlock_panel")
    assert "86420975" not in str(trace) + kiln.running.log.read_text()


def test_a_turn_leaves_one_trace(kiln, caller):
    texts = [
        "把1号烘箱调到120度，再看看1号烘箱湿度",
        "用密码864209解锁面板",
        "给1号烘箱通风",
        "确认",
    ]
    texts += ["2号烘箱用了多少电"]
    with kiln.client(caller=caller, roles=["engineer"]) as client:
        turns = [client.ask(texts[0])]
        for text in texts[1:]:
            turns.append(client.answer(turns[-1], text))
        client.confirm(turns[2])
    kiln.call(HandleRequest(text=texts[0], caller=caller, request_id="m"))
    assert [turn.outcome for turn in turns] == ["done", "done", None, "done", "failed"]
    assert [bool(text) for *_, text in traces_of(kiln, caller)] == [True] * 7


def test_a_client_that_reports_nothing_still_leaves_its_calls(kiln, caller):
    with kiln.client(caller=caller, trace=False) as client:
        client.ask("把1号烘箱调到120度")
    assert traces_of(kiln, caller) == [("set_target", "done", "")]


def test_calls_do_not_crowd_sentences_out_of_a_report(kiln, caller):
    kiln.call(HandleRequest(text="1号烘箱用了多少电", caller=caller))
    kiln.call(ExecuteRequest(skill="set_target", arguments=SETTING, caller=caller))
    assert len(traces_of(kiln, caller)) == 2
    with contextlib.closing(Site(Settings(data_dir=kiln.folder), "kiln")) as site:
        (turn,) = TraceStore(site.traces_db).whole(
            pb.SearchTracesRequest(caller=caller, page_size=1)
        )
    assert turn.request.text == "1号烘箱用了多少电"


LIES = {
    "none": lambda trace, command: None,
    "silence": lambda trace, command: trace.response.ClearField("commands"),
    "another value": lambda trace, command: command.arguments.update({"target": 1}),
    "a failure": lambda trace, command: setattr(command.execution, "outcome", OUTCOME_FAILED),
    "a repeat": lambda trace, command: setattr(command.execution, "replayed", True),
    "another command": lambda trace, command: setattr(command, "id", "other"),
    "another caller": lambda trace, command: setattr(trace.request, "caller", "other"),
}


@pytest.mark.parametrize("lie", LIES)
def test_only_a_true_report_takes_the_place_of_a_writes_trace(kiln, caller, lie):
    id, call = secrets.token_hex(16), dict(skill="set_target", arguments=SETTING)
    answer = kiln.call(ExecuteRequest(**call, caller=caller, trace_id=id, command_id=id))
    assert kiln.call(pb.GetTraceRequest(id=id)).trace.direct
    told = Command(**call, id=id, execution=answer)
    trace = pb.Trace(id=id, request={"caller": caller}, response={"commands": [told]})
    LIES[lie](trace, trace.response.commands[0])
    kiln.call(pb.RecordTraceRequest(trace=trace))
    others = kiln.call(pb.GetTraceRequest(id=id)).others
    assert [other.direct for other in others] == [True] * (lie != "none")
    # Nor does one true report cover the same write again.
    kiln.call(ExecuteRequest(**call, caller=caller, trace_id=id))
    assert len(kiln.call(pb.GetTraceRequest(id=id)).others) == len(others) + 1


SLOW_IMPORT = """
import pathlib, time
here = pathlib.Path(__file__).parents[1]
(here / "loading").touch()
while not (here / "go").exists():
    time.sleep(0.01)
"""


@pytest.mark.full
def test_revoking_during_a_release_and_a_write_that_kills_the_executor(tmp_path):
    handlers = copy_of_kiln(tmp_path / "pack") / "handlers.py"
    edit(handlers, '    return {"value": target}', '    __import__("os")._exit(1)')
    read = ExecuteRequest(skill="query_power", arguments=to_struct({"oven": "O-1"}))
    with kiln_up(tmp_path) as kiln, ThreadPoolExecutor(1) as thread, contextlib.ExitStack() as end:
        token = kiln.call(CreateTokenRequest(name="wang")).secret
        targets = (kiln.running.target, kiln.running.executor)
        doors = [end.enter_context(Caller(target, token=token)) for target in targets]
        assert all(door(read).result["value"] == 7 for door in doors)

        handlers.write_text(handlers.read_text() + SLOW_IMPORT)
        end.callback((tmp_path / "go").touch)
        publishing = thread.submit(kiln.call, PublishRequest(reload=True))
        assert eventually((tmp_path / "loading").exists)
        kiln.cli("token", "revoke", "wang")  # By way of the registry, as another server would.
        for door in doors:
            with pytest.raises(AccessError, match="revoked"):
                door(read)
        assert not publishing.done()
        (tmp_path / "go").touch()
        publishing.result()

        with pytest.raises(AnswerLostError):
            kiln.call(ExecuteRequest(skill="set_target", arguments=SETTING, caller="li"))
    with contextlib.closing(Site(Settings(data_dir=tmp_path), "kiln")) as site:
        (cut_off,) = TraceStore(site.traces_db).search(pb.SearchTracesRequest(caller="li")).traces
    assert (cut_off.skill, cut_off.outcome) == ("set_target", "unknown")
