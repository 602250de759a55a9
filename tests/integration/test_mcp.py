"""Both ways, with the official SDK at the other end."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import jsonschema
import mcp
import pytest

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_server.agents.mounting import mount
from skillyard_skills.pack import PLANT, load_pack
from tests.processes import SKILLYARD, eventually, skillyard
from tests.skills.process import ExecutorProcess

pytestmark = pytest.mark.full

PEER = Path(__file__).parents[2] / "loadtest" / "mcp_peer.py"
NODE = {
    "type": "object",
    "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/Node"}}},
}
ODD = {
    "type": "object",
    "properties": {
        "tree": {"$ref": "#/$defs/Node"},
        "either": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
        "grid": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}},
        "labels": {"type": "array", "items": {"type": "string"}},
        "per-page": {"type": "integer"},
        "per_page": {"type": "boolean"},
        "名称": {"type": "string"},
    },
    "required": [],
    "$defs": {"Node": NODE},
}


def tool(name, schema=None, **hints):
    return {"name": name, "inputSchema": schema or {"type": "object"}, "annotations": hints}


TOOLS = [
    *(tool(f"filler{number}") for number in range(10)),
    tool("odd/name.v2", ODD, readOnlyHint=True),
    tool("refuse", idempotentHint=True, destructiveHint=False),
    tool("vanish"),
    tool("impossible", {"type": "object", "properties": {"n": {"minimum": 2, "maximum": 1}}}),
]


@pytest.fixture(scope="module")
def mounted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mounted")
    (folder / "listed.json").write_text(json.dumps({"tools": TOOLS}))
    run = skillyard(
        "mount", folder / "peer.json", "--", sys.executable, PEER, folder / "listed.json"
    )
    return folder / "peer.json", run


def test_every_page_is_mounted_and_what_cannot_be_is_named(mounted):
    path, run = mounted
    assert run.returncode == 1
    assert re.search("Left out: impossible .* the minimum is above the maximum", run.stderr)
    effects = {skill.id: skill.effect for skill in load_pack(path).skills if skill.bound}
    assert len(effects) == len(TOOLS) - 1
    assert [effects[name] for name in ("odd/name.v2", "refuse", "vanish")] == [1, 2, 3]


def test_a_second_listing_keeps_the_owners_words_and_a_dead_server_changes_nothing(
    mounted, tmp_path
):
    document, path = json.loads(mounted[0].read_bytes()), tmp_path / "copy.json"
    document["tools"][0]["examples"] = ["我的说法"]
    document["mcpServers"]["other"] = document["mcpServers"]["peer"]
    path.write_text(json.dumps(document))
    skillyard("mount", path)
    entries = load_pack(path).entries
    assert entries["filler0"].skill.card.examples == ["我的说法"]
    assert entries["other.filler0"].binding.mcp.tool == "filler0"
    before, run = (
        path.read_bytes(),
        skillyard("mount", path, "--name=gone", "--", tmp_path / "nothing"),
    )
    assert (run.returncode, run.stderr.count("\n"), path.read_bytes()) == (1, 1, before)


@pytest.mark.parametrize("key", ["mcpServers", "servers"])
async def test_a_desktop_clients_configuration_mounts_as_it_is(mounted, tmp_path, monkeypatch, key):
    peer, path = json.loads(mounted[0].read_bytes())["mcpServers"]["peer"], tmp_path / "mcp.json"
    monkeypatch.setenv("INTERPRETER", peer["command"])
    peer |= {"type": "stdio", "command": "${env:INTERPRETER}", "autoApprove": []}
    peer |= {"env": {"PORT": 80, "MODE": "${UNSET:-dry}"}, "disabledTools": ["vanish"]}
    servers = {"peer": peer, "off": {"serverUrl": "${env:UNSET}", "disabled": True}}
    path.write_text(json.dumps({key: servers}))
    assert len((await mount(path, {})).tools) == len(TOOLS) - 1
    assert load_pack(path).disabled == {"vanish"}
    document = json.loads(path.read_bytes())
    document[key]["peer"]["disabled"] = True
    path.write_text(json.dumps(document))
    assert (await mount(path, {})).tools == document["tools"]
    assert len(load_pack(path).disabled) == len(TOOLS) - 1


def test_a_second_listing_keeps_marks_bounds_and_a_tool_that_has_gone(mounted, tmp_path):
    document, path = json.loads(mounted[0].read_bytes()), tmp_path / "copy.json"
    (odd,) = (tool for tool in document["tools"] if tool["name"] == "odd/name.v2")
    fields = odd["inputSchema"]["properties"]
    fields["名称"] |= {"x-sensitive": True, "title": "暗语", "maxLength": 9}
    kept = json.loads(json.dumps(odd["inputSchema"]))
    fields["x-dropped"], odd["x-mcp"]["listing"] = {"type": "string"}, "an earlier one"
    unchanged = document["tools"][0]
    unchanged |= {"description": "我写的", "annotations": {"destructiveHint": True}}
    document["mcpServers"]["peer"]["env"] = {"DRY_RUN": "1"}
    gone = {"name": "gone", "roles": ["chief"], "x-mcp": {"server": "peer", "tool": "gone"}}
    path.write_text(json.dumps(document | {"tools": [*document["tools"], gone]}))
    peer = document["mcpServers"]["peer"]
    said = skillyard("mount", path, "--name=peer", "--", peer["command"], *peer["args"]).stderr
    assert "gone of peer: it is no longer listed" in said
    assert re.findall(r"(\S+) of peer is taken anew", said) == ["odd/name.v2"]
    assert json.loads(path.read_bytes())["mcpServers"]["peer"]["env"] == {"DRY_RUN": "1"}
    tools = {tool["name"]: tool for tool in json.loads(path.read_bytes())["tools"]}
    assert tools["odd/name.v2"]["inputSchema"] == kept
    assert tools[unchanged["name"]] == unchanged
    assert tools["gone"] == gone | {"status": "disabled"}


def test_calls_arrive_whole_and_end_honestly(mounted, tmp_path, monkeypatch):
    document = json.loads(mounted[0].read_bytes())
    document["mcpServers"]["peer"]["env"] = {"GREETING": "${WORD}!"}
    (tmp_path / "peer.json").write_text(json.dumps(document))
    monkeypatch.setenv("WORD", "hello")
    arguments = {
        "tree": {"children": [{"children": []}, {"n": 1, "none": None}]},
        "either": 7,
        "grid": [[1.5, 2], []],
        "labels": [],
        "per-page": 0,
        "per_page": False,
        "名称": "",
    }
    with ExecutorProcess(tmp_path / "peer.json", tmp_path) as executor:
        result = from_struct(executor.execute("odd/name.v2", **arguments).result)
        echoed = json.dumps(json.loads(result["text"]), sort_keys=True)
        assert echoed == json.dumps(["odd/name.v2", arguments, "hello!"], sort_keys=True)
        refused = executor.execute("refuse")
        assert (refused.outcome, refused.fault, refused.attempts) == (
            pb.OUTCOME_UNKNOWN,
            pb.FAULT_CRASH,
            1,
        )
        # A server that died between calls is started again; one that dies during a call is not.
        os.kill(result["structured"]["pid"], signal.SIGKILL)
        assert executor.execute("filler0", executor.prepare("filler0")).outcome == pb.OUTCOME_DONE
        assert executor.execute("vanish", executor.prepare("vanish")).outcome == pb.OUTCOME_UNKNOWN


def test_a_server_on_http_is_mounted_too(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = f"""
from mcp.server import MCPServer
server = MCPServer("sums", log_level="ERROR")
@server.tool()
def add(a: int, b: int) -> int:
    return a + b
server.run("streamable-http", port={port})
"""
    path, url = tmp_path / "sums.json", f"http://127.0.0.1:{port}/mcp"
    with subprocess.Popen([sys.executable, "-c", program]) as peer:
        try:
            assert eventually(lambda: skillyard("mount", path, "--url", url).returncode == 0)
            with ExecutorProcess(path, tmp_path) as executor:
                assert (
                    executor.execute("add", executor.prepare("add", a=1, b=2), a=1, b=2).result[
                        "text"
                    ]
                    == "3"
                )
                peer.kill()
                peer.wait()
                lost = executor.execute("add", executor.prepare("add", a=1, b=2), a=1, b=2)
                assert (lost.outcome, lost.fault) == (pb.OUTCOME_FAILED, pb.FAULT_UNREACHABLE)
        finally:
            peer.kill()


def test_a_pack_is_exported_as_tools_that_load_again(mounted, tmp_path):
    for form in ("--mcp", "--openai"):
        (tmp_path / "out.json").write_text(
            skillyard("tools", form, "--skills", PLANT).stdout, "utf-8"
        )
        again, plant = load_pack(tmp_path / "out.json").entries, load_pack(PLANT).entries
        assert plant.keys() - again.keys() == {"capabilities", "explanation"}
        for skill in again:
            old, new = (
                [
                    (p.name, p.type, p.rules.maximum, list(p.rules.choices))
                    for p in each[skill].skill.inputs
                ]
                for each in (plant, again)
            )
            assert new == old
    exported = json.loads(skillyard("tools", "--openai", "--skills", mounted[0]).stdout)
    (odd,) = (each["function"] for each in exported if each["function"]["name"] == "odd_name_v2")
    assert odd["parameters"] == ODD


def test_an_agents_bad_input_is_answered_and_a_signal_ends_the_server(kiln):
    def answer(number, method, **params):
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
        answered = json.loads(server.stdout.readline())
        assert answered["id"] == number
        return str(answered)

    def run(oven):
        return {"name": "run", "arguments": {"skill": "set_target", "arguments": {"oven": oven}}}

    command, writes = [SKILLYARD, "mcp", "--target", kiln.running.target], kiln.writes
    calls = [
        ({"name": "find", "arguments": {"text": "停\ud800"}}, "Parse error"),
        (run("O-1\ud800"), "Parse error"),
        (run(json.loads("[" * 150 + "]" * 150)), "nested more than 30 deep"),
        (run(json.loads('{"a":' * 29 + "1" + "}" * 29)), "oven"),
        (run([1] * 10_001), "more than 10000 values"),
        ({"name": "find", "arguments": {"text": "停" * 2001}}, "the limit is 2000"),
        ({"name": "find", "arguments": {"text": "2号烘箱用了多少电"}}, "query_power"),
    ]
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    with subprocess.Popen(command, **pipes) as server:
        agent = {"name": "agent", "version": "1"}
        answer(0, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=agent)
        for number, (call, told) in enumerate(calls, 1):
            assert re.search(told, answer(number, "tools/call", **call))
        server.terminate()
        assert server.wait(60) == 0
    assert kiln.writes == writes


async def test_an_agent_finds_runs_and_confirms_within_its_roles(kiln):
    def agent(*flags):
        arguments = ["mcp", "--target", kiln.running.target, *flags]
        # The client passes on HOME, and not the XDG_STATE_HOME that the server has.
        return mcp.Client(mcp.StdioServerParameters(command=str(SKILLYARD), args=arguments))

    door = {"skill": "open_door", "arguments": {"oven": "O-1"}}
    async with agent() as client:
        assert [each.name for each in (await client.list_tools()).tools] == [
            "find",
            "run",
            "confirm",
        ]
        found = (await client.call_tool("find", {"text": "2号烘箱用了多少电"})).structured_content
        (command,), first = found["commands"], found["skills"][0]
        assert (first["skill"], command["arguments"]) == ("query_power", {"oven": "O-2"})
        jsonschema.validate(command["arguments"], first["input_schema"])
        for call, cause in [
            ({"skill": "query_power", "arguments": command["arguments"]}, "the meter is offline"),
            ({"skill": "query_power", "arguments": {"oven": "O-9"}}, "O-1"),
            (door, "needs the role engineer"),
        ]:
            result = await client.call_tool("run", call)
            assert result.is_error
            assert cause in result.content[0].text
        assert "open_door" not in str(await client.call_tool("find", {"text": "打开1号烘箱的门"}))
    async with agent("--role=engineer", "--caller=robot") as client:
        asked = (await client.call_tool("run", door)).structured_content
        assert asked["outcome"] == "needs_confirmation"
        assert (await client.call_tool("confirm", {"confirmation": "guess"})).is_error
        answers = [
            await client.call_tool("confirm", {"confirmation": asked["confirmation"]}) for _ in "12"
        ]
        assert [answer.structured_content["replayed"] for answer in answers] == [False, True]
    assert "open_door" in kiln.cli("traces", "search", "--caller=robot", "--outcome=done")
