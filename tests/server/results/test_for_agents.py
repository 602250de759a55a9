import base64
import contextlib

import jsonschema
import mcp
import pytest

from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1.approval_pb2 import ApproveRequest
from skillyard_server.agents.definitions import callable_skills, input_schema
from skillyard_server.agents.mcp_server import mcp_server
from skillyard_skills.pack import load_pack
from tests.desk import DESK
from tests.desk_pack.handlers import MANUAL


@contextlib.asynccontextmanager
async def agent_of(desk, token):
    backend = GrpcBackend(desk.running.target, token=token)
    async with mcp.Client(mcp_server(backend, "", [])) as agent:
        yield agent
    await backend.close()


async def facts(agent, tool, **arguments):
    answer = await agent.call_tool(tool, arguments)
    assert not answer.is_error, answer.content
    return answer.structured_content


def test_schemas_of_files_bytes_and_restricted_arguments():
    schemas = {each.id: input_schema(each) for each in callable_skills(load_pack(DESK).skills)}
    assert "tidy" not in schemas
    jsonschema.validate({}, schemas["count_sales"])
    jsonschema.validate({"file": {"id": "x"}, "stamp": "AA=="}, schemas["send_file"])
    assert schemas["send_file"]["properties"]["stamp"]["contentEncoding"] == "base64"


@pytest.mark.full
async def test_a_table_and_a_file(desk):
    name, token = desk.person()
    async with agent_of(desk, token) as agent, agent_of(desk, desk.person()[1]) as other:
        table = await agent.call_tool("run", {"skill": "list_orders"})
        assert "| 备注 | 金额 |" in table.content[0].text and "45" in table.content[0].text
        assert len(table.structured_content["result"]["orders"]) == 45

        manual = await agent.call_tool("run", {"skill": "get_manual"})
        (whole,) = (await agent.read_resource(uri := manual.content[-1].uri)).contents
        assert base64.b64decode(whole.blob) == MANUAL
        with pytest.raises(mcp.MCPError):
            await other.read_resource(uri)
        (file,) = manual.structured_content["files"]
        await facts(agent, "run", skill="send_file", arguments={"file": {"id": file["id"]}})
    assert desk.ledger(name) == [f"sent {file['name']} {len(MANUAL)}"]


@pytest.mark.full
async def test_an_agent_follows_its_own_approval_and_decides_none(desk):
    (name, token), refund = desk.person(), {"skill": "refund", "arguments": {"amount": 5}}
    async with agent_of(desk, token) as agent, agent_of(desk, desk.person("supervisor")[1]) as boss:
        first, second = [await facts(agent, "run", **refund) for _ in range(2)]
        assert first["outcome"] == "needs_approval" and "result" not in first
        await boss.call_tool("find", {"text": f"批准{first['id']}"})
        assert (await boss.call_tool("cancel", {"id": first["id"]})).is_error
        assert (await facts(agent, "status", id=first["id"]))["outcome"] == "needs_approval"
        assert (await facts(agent, "cancel", id=second["id"]))["outcome"] == "cancelled"
        desk.call(ApproveRequest(id=first["id"], caller="li", roles=["supervisor"]))
        assert (await facts(agent, "status", id=first["id"]))["outcome"] == "done"
        assert (await agent.call_tool("status", {"id": second["id"]})).is_error
    assert desk.ledger(name) == ["refund 5"]


@pytest.mark.full
async def test_an_agent_follows_and_cancels_its_jobs(desk):
    name, token = desk.person()
    async with agent_of(desk, token) as agent:
        assert [t.name for t in (await agent.list_tools()).tools][3:] == ["status", "cancel"]
        with desk.holding_jobs(name):
            first, second = [await facts(agent, "run", skill="make_report") for _ in range(2)]
            assert first["outcome"] == "running" and "result" not in first
            assert (await facts(agent, "cancel", id=second["id"]))["outcome"] == "cancelled"
            assert (await facts(agent, "status", id=first["id"]))["progress"] == 0.5
        while (now := await facts(agent, "status", id=first["id"]))["outcome"] == "running":
            assert "files" not in now
        assert [file["name"] for file in now["files"]] == ["月报.csv"]
