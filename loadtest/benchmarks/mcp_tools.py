"""Real MCP tools: each is mounted from a running server, routed, and called with every argument."""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from loadtest.reporting import parser_for, report
from skillyard import AsyncClient, SkillyardError
from skillyard_protos.v1.executor_pb2 import ExecuteRequest, PrepareRequest
from skillyard_protos.values import to_struct
from skillyard_server.agents.mounting import mount
from skillyard_server.app.engine import start_engine
from skillyard_server.routing.engine import Engine
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack
from skillyard_skills.pack.bindings import McpServer

_PEER = Path(__file__).parents[1] / "mcp_peer.py"
_TIMEOUT = 60.0
_SAMPLES: dict[str, object] = {"string": "值 1", "boolean": False, "null": None}
_FORMATS = {"date": "2026-03-18", "date-time": "2026-03-18T10:00:00Z"}


def _sample(schema: dict[str, Any]) -> object:
    """A value with everything that the schema has."""
    if options := schema.get("anyOf") or schema.get("oneOf"):
        schema = schema | next(each for each in reversed(options) if each.get("type") != "null")
    kind = schema.get("type", "string")
    kind = next(each for each in kind if each != "null") if isinstance(kind, list) else kind
    if "enum" in schema:
        return schema["enum"][0]
    if kind == "object":
        return {name: _sample(own) for name, own in schema.get("properties", {}).items()}
    if kind == "array":
        return [_sample(schema.get("items", {}))] * 2
    return _FORMATS.get(schema.get("format", "")) or _SAMPLES.get(kind, schema.get("minimum", 1))


async def _arrives_whole(engine: Engine, tool: dict[str, Any]) -> bool:
    arguments: Any = _sample(tool["inputSchema"])
    call: dict[str, Any] = dict(skill=tool["name"], arguments=to_struct(arguments))
    try:
        token = (await engine.prepare(PrepareRequest(**call), _TIMEOUT)).confirmation_token
        answer = await engine.execute(ExecuteRequest(**call, confirmation_token=token), _TIMEOUT)
        arrived = json.loads(answer.result.fields["text"].string_value or "[0, 0]")[1]
    except SkillyardError as error:
        arrived = str(error)
    if not (whole := json.dumps(arrived, sort_keys=True) == json.dumps(arguments, sort_keys=True)):
        print(f"{tool['name']}: sent {arguments}, got {arrived}", file=sys.stderr)
    return whole


async def main() -> None:
    parser = parser_for("mcp-tools", __doc__)
    parser.add_argument("data", type=Path, help="a folder of tools/list results")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="skillyard-") as scratch:
        settings = Settings(skills=Path(scratch, "tools.json"), data_dir=Path(scratch))
        servers = {
            path.stem: McpServer(
                command=sys.executable, args=["-P", str(_PEER), str(path.absolute())]
            )
            for path in sorted(options.data.glob("*.json"))
        }
        mounted = await mount(settings.skills, servers)
        async with start_engine(load_pack(settings.skills), settings, executing=True) as engine:
            client, tools = AsyncClient(engine), mounted.tools
            routed = [await client.route(tool["name"].replace("_", " ")) for tool in tools]
            ranks = [[c.skill for c in result.candidates] for result in routed]
            row = {
                "Mounted": len(tools),
                "Left out": len(mounted.left_out),
                "First for its own name": sum(
                    t["name"] == r[0] for t, r in zip(tools, ranks, strict=True)
                ),
                "Arguments arrive whole": sum(
                    [await _arrives_whole(engine, tool) for tool in tools]
                ),
            }
    print(*mounted.left_out, sep="\n", file=sys.stderr)
    report(options, {"Tools": row})


if __name__ == "__main__":
    asyncio.run(main())
