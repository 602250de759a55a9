"""A whole number too long for a double, through each door of a running server."""

import json

import httpx2
import mcp

from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_server.agents.mcp_server import mcp_server
from tests.processes import skillyard

PIN = 1902345678901234567
SAID = f"用密码{PIN}解锁面板"


def test_the_sdk_and_route_give_an_integer(kiln, tmp_path):
    with kiln.client() as client:
        result = client.ask(SAID, skill="unlock_panel")
    assert (result.arguments, result.output["ticket"]) == ({"pin": PIN}, f"ticket-{PIN}")
    (tmp_path / "rows.jsonl").write_text(json.dumps({"text": SAID}))
    routed = skillyard("route", tmp_path / "rows.jsonl", "--target", kiln.running.target)
    assert json.loads(routed.stdout)["arguments"] == {"pin": PIN}


def test_json_takes_it_as_a_number_or_a_string(kiln):
    for pin in (PIN, str(PIN)):
        call = {"skill": "unlock_panel", "arguments": {"pin": pin}}
        url = f"{kiln.running.console}/v1/Execute"
        answer = httpx2.post(url, json=call, headers=kiln.running.headers, trust_env=False)
        assert answer.json()["result"]["ticket"] == f"ticket-{PIN}"


async def test_an_agent_can_pass_on_what_it_found(kiln):
    backend = GrpcBackend(kiln.running.target)
    async with mcp.Client(mcp_server(backend, "agent", [])) as agent:
        (found,) = (await agent.call_tool("find", {"text": SAID})).structured_content["commands"]
        for arguments in (found["arguments"], {"pin": PIN}):
            ran = await agent.call_tool("run", {"skill": "unlock_panel", "arguments": arguments})
            assert ran.structured_content["result"]["ticket"] == f"ticket-{PIN}"
    await backend.close()
