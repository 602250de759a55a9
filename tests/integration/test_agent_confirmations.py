"""What an agent may run unasked, and what its host is told about that."""

import json

import mcp

from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1.skill_pb2 import EFFECT_IRREVERSIBLE, EFFECT_READ, EFFECT_WRITE
from skillyard_server.agents.definitions import mcp_tool
from skillyard_server.agents.mcp_server import mcp_server
from skillyard_skills.pack import load_pack
from tests.skills import line


async def test_a_composite_of_plain_writes_waits_for_its_confirmation(kiln):
    kiln.publish(
        kiln.change("open_door", "effect: irreversible", "effect: write"), override_reason="a test"
    )
    backend, oven = GrpcBackend(kiln.running.target), {"oven": "O-1"}
    async with mcp.Client(mcp_server(backend, "agent", ["engineer"])) as agent:

        async def call(tool, **arguments):
            return (await agent.call_tool(tool, arguments)).structured_content

        tools = (await agent.list_tools()).tools
        assert [t.name for t in tools if t.annotations.destructive_hint] == ["run", "confirm"]
        assert (await call("run", skill="open_door", arguments=oven))["outcome"] == "done"
        asked = await call("run", skill="air", arguments=oven)
        assert asked["outcome"] == "needs_confirmation" and "依次" in asked["call"]
        answers = [await call("confirm", confirmation=asked["confirmation"]) for _ in range(2)]
        assert [answer["replayed"] for answer in answers] == [False, True]
    await backend.close()


async def test_a_write_that_find_was_not_sure_of_waits_for_its_confirmation(kiln):
    backend, before = GrpcBackend(kiln.running.target), len(kiln.writes)
    async with mcp.Client(mcp_server(backend, "agent", [])) as agent:

        async def outcome(text, target):
            await agent.call_tool("find", {"text": text})
            call = {"skill": "set_target", "arguments": {"oven": "O-1", "target": target}}
            return (await agent.call_tool("run", call)).structured_content["outcome"]

        for text in ("1号烘箱温度掉到80度", "不要把1号烘箱调到80度", "把1号烘箱调到120度"):
            assert await outcome(text, 80) == "needs_confirmation"
        assert len(kiln.writes) == before
        assert await outcome("把1号烘箱调到120度", 120) == "done"
    await backend.close()


def test_exported_hints_are_true_and_load_again_with_no_confirmation_lost(tmp_path):
    flow = "steps: [{skill: set, arguments: {pump: pump, speed: goal}}]"
    entries = load_pack(line.write(tmp_path / "pack", outer=flow)).entries
    tools = [mcp_tool(entries[skill].skill) for skill in ("look", "set", "report", "outer")]
    assert [[hint for hint, on in tool["annotations"].items() if on] for tool in tools] == [
        ["readOnlyHint", "idempotentHint"],
        ["idempotentHint", "destructiveHint"],
        ["destructiveHint"],
        ["destructiveHint"],
    ]
    (tmp_path / "tools.json").write_text(json.dumps({"tools": tools}))
    effects = [entry.skill.effect for entry in load_pack(tmp_path / "tools.json").entries.values()]
    assert effects == [EFFECT_READ, EFFECT_WRITE, EFFECT_IRREVERSIBLE, EFFECT_IRREVERSIBLE]
