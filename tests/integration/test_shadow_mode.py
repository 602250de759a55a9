"""A real server in shadow mode, through each of its doors."""

import os

import httpx2
import mcp
import pytest

from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1.doctor_pb2 import DiagnoseRequest
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.feedback_pb2 import ListFeedbackRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest
from skillyard_protos.values import to_struct
from skillyard_server.agents.mcp_server import mcp_server
from skillyard_server.feedback.history import history_of
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from tests.kiln import kiln_up
from tests.released.conftest import current, released  # noqa: F401

pytestmark = pytest.mark.full

NOTICE = "［影子模式：只查询，不做任何更改］"
WOULD = "未执行。若不是影子模式，会执行："
SET = "把1号烘箱调到131度"
OLD_SDK = """
import sys, skillyard
with skillyard.Client(sys.argv[1], token=sys.argv[2], roles=["engineer"]) as client:
    for result in client.ask("把1号烘箱调到131度"), client.confirm(client.ask("打开1号烘箱的门")):
        print(result.outcome, result.reply)
"""


@pytest.fixture(scope="module")
def shadow(tmp_path_factory):
    with kiln_up(tmp_path_factory.mktemp("shadow"), "--shadow", "--metrics-port=0") as kiln:
        yield kiln
        assert kiln.writes == []


def test_the_start_says_so(shadow):
    assert "in shadow mode" in shadow.running.ready_line


def test_each_reply_says_so_and_a_write_says_what_would_have_run(shadow):
    with shadow.client() as client:
        read, write = client.ask("1号烘箱目标温度是多少"), client.ask(SET)
        others = [client.ask("今天天气怎么样"), client.ask("改一下目标温度", skill="set_target")]
        english = client.ask("what is the weather like")
        cancelled = client.answer(write, "取消")
    assert read.reply == f"{NOTICE}\n目标温度 120"
    assert write.reply == f"{NOTICE}\n{WOULD}设定目标温度（烘箱 1号烘箱，target 131°C）。"
    assert (write.outcome, write.shadowed, read.shadowed) == ("failed", True, False)
    assert [result.decision for result in others] == ["reject", "ask_argument"]
    assert all(result.reply.startswith(NOTICE) for result in others)
    assert english.reply.startswith("[Shadow mode")
    assert "已经发出" not in cancelled.reply


def test_a_sentence_goes_on_after_a_write_as_it_would_have(shadow):
    text = f"{SET}，然后给2号烘箱通风，然后查一下1号烘箱的湿度"
    asked = shadow.call(HandleRequest(text=text, roles=["engineer"]))
    assert asked.commands[0].execution.shadowed and "确认吗" in asked.reply
    yes = HandleRequest(text="确认", roles=["engineer"], conversation=asked.conversation)
    notice, flow, read = shadow.call(yes).reply.splitlines()
    assert (notice, flow) == (NOTICE, f"{WOULD}通风排湿（烘箱 2号烘箱），依次打开箱门。")
    assert "40" in read


def test_it_is_traced_as_shadowed_and_counted_as_no_failure(shadow):
    said, arguments = "把2号烘箱门打开", to_struct({"oven": "O-2", "target": 9})
    asked = shadow.call(HandleRequest(text=said, roles=["engineer"]))
    shadow.call(HandleRequest(text="确认", roles=["engineer"], conversation=asked.conversation))
    for _ in range(6):
        assert shadow.call(ExecuteRequest(skill="set_target", arguments=arguments)).shadowed

    held = shadow.call(SearchTracesRequest(outcome="shadowed")).traces
    assert {"open_door", "set_target"} <= {trace.skill for trace in held}
    listed = shadow.cli("traces", "search", "门打开", "--outcome", "shadowed")
    assert f"{said} -> 确认 {{'oven': 'O-2'}}" in listed
    shown = shadow.cli("traces", "show", next(trace.id for trace in held if trace.direct))
    assert "set_target {'oven': 'O-2', 'target': 9}: shadowed" in shown
    assert not shadow.call(SearchTracesRequest(outcome="failed")).traces
    assert not shadow.call(ListFeedbackRequest()).feedback
    assert "set_target" not in str(shadow.call(DiagnoseRequest()).diagnoses)
    page = httpx2.get(f"http://{shadow.running.metrics}/metrics", trust_env=False).text
    calls = [line for line in page.splitlines() if line.startswith("skillyard_skill_calls_total")]
    assert any('outcome="shadowed"' in line for line in calls) and "failed" not in str(calls)

    site = Site(Settings(data_dir=shadow.folder), "kiln")
    assert (said, "open_door") in [(case.text, case.skill) for case in history_of(site).traffic()]
    site.close()


async def test_an_agent_is_told(shadow):
    backend, oven = GrpcBackend(shadow.running.target), {"oven": "O-1"}
    async with mcp.Client(mcp_server(backend, "agent", ["engineer"])) as agent:

        async def call(tool, **arguments):
            return await agent.call_tool(tool, arguments)

        write = await call("run", skill="set_target", arguments=oven | {"target": 5})
        asked = (await call("run", skill="air", arguments=oven)).structured_content
        for held in (write, await call("confirm", confirmation=asked["confirmation"])):
            assert held.is_error and f"outcome shadowed: {NOTICE}\n{WOULD}" in held.content[0].text
        read = (await call("run", skill="query_target", arguments=oven)).structured_content
        found = (await call("find", text=SET)).structured_content
        assert asked["notice"] == found["notice"] == read["reply"].splitlines()[0] == NOTICE
    await backend.close()


def test_the_released_sdk_never_says_done(shadow, released):  # noqa: F811
    told = released.python("-c", OLD_SDK, shadow.running.target, shadow.running.token).splitlines()
    assert [line.startswith("failed") and "shadow mode" in line for line in told] == [True, True]


def test_a_command_with_its_own_executor_follows_the_server_of_its_data_folder(shadow):
    assert f"{NOTICE}\n{WOULD}" in shadow.cli("ask", SET, "--skills", shadow.pack, status=1)


def test_no_question_leads_to_a_write_across_a_change_of_mode(tmp_path):
    def say(kiln, text, after=None, **more):
        earlier = after and after.conversation
        return kiln.call(HandleRequest(text=text, roles=["engineer"], conversation=earlier, **more))

    both = f"打开1号烘箱的门，然后{SET}"
    with kiln_up(tmp_path) as kiln:
        before = say(kiln, both)
    (tmp_path / "settings.yaml").write_text("shadow: true")
    configured = os.environ | {"SKILLYARD_CONFIG": str(tmp_path / "settings.yaml")}
    with kiln_up(tmp_path, env=configured) as kiln:
        assert [c.execution.shadowed for c in say(kiln, "确认", before).commands] == [True, True]
        confirming, asking = say(kiln, both), say(kiln, "2号烘箱目标温度改一下", skill="set_target")
    with kiln_up(tmp_path) as kiln:
        assert say(kiln, "确认", confirming).reply.startswith("等得太久，已过期")
        assert not say(kiln, "132度", asking).commands[0].HasField("execution")
        assert WOULD in say(kiln, "确认", before).reply
        assert kiln.writes == []
        say(kiln, SET)
        assert kiln.writes == ["O-1 131.0"]
