"""Real API descriptions: how many operations mount, and how long until a server would answer."""

import asyncio
import json
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from loadtest.reporting import parser_for, report
from skillyard import AsyncClient, SkillyardError
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, ExecuteRequest, PrepareRequest
from skillyard_protos.values import to_struct
from skillyard_server.agents.mounting import mount
from skillyard_server.app.engine import start_engine
from skillyard_server.routing.engine import Engine
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack

_TIMEOUT = 60.0
_SAMPLES = {"integer": 1, "number": 1, "boolean": True, "object": {}}
_FORMATS = {"date": "2026-03-18", "date-time": "2026-03-18T10:00:00Z"}


class _System(BaseHTTPRequestHandler):
    def serve(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"method": self.command}).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = serve

    def log_message(self, *_: Any) -> None:
        pass


def _sample(schema: dict[str, Any]) -> Any:
    if "properties" in schema:
        return {name: _sample(schema["properties"][name]) for name in schema["required"]}
    if schema.get("type") == "array":
        return [_sample(schema.get("items", {}))]
    if schema.get("enum"):
        return schema["enum"][0]
    plain = _SAMPLES.get(str(schema.get("type")), "1")
    return _FORMATS.get(schema.get("format", ""), schema.get("minimum", plain))


async def _runs(engine: Engine, tool: dict[str, Any]) -> bool:
    call: dict[str, Any] = dict(
        skill=tool["name"], arguments=to_struct(_sample(tool["inputSchema"]))
    )
    try:
        token = (await engine.prepare(PrepareRequest(**call), _TIMEOUT)).confirmation_token
        answer = await engine.execute(ExecuteRequest(**call, confirmation_token=token), _TIMEOUT)
    except SkillyardError as error:
        print(f"{tool['name']}: {error}", file=sys.stderr)
        return False
    return answer.outcome == OUTCOME_DONE


async def _measured(description: Path, url: str, scratch: Path) -> dict[str, float]:
    settings = Settings(skills=scratch / f"{description.stem}.json", data_dir=scratch)
    start = time.monotonic()
    mounted = await mount(settings.skills, {"api": {"openapi": str(description), "url": url}})
    written = time.monotonic()
    print(*mounted.left_out, sep="\n", file=sys.stderr)
    async with start_engine(load_pack(settings.skills), settings, executing=True) as engine:
        await AsyncClient(engine).route(mounted.tools[0]["title"])
        loaded = time.monotonic()
        return {
            "Mounted": len(mounted.tools),
            "Left out": len(mounted.left_out),
            "Run": sum([await _runs(engine, tool) for tool in mounted.tools]),
            "Mounting, s": written - start,
            "Loading, s": loaded - written,
        }


async def main() -> None:
    parser = parser_for("openapi", __doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute(), help="their folder")
    options, rows = parser.parse_args(), {}
    with (
        tempfile.TemporaryDirectory(prefix="skillyard-") as scratch,
        ThreadingHTTPServer(("127.0.0.1", 0), _System) as system,
    ):
        threading.Thread(target=system.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{system.server_port}"
        for path in sorted(options.data.iterdir()):
            if path.suffix in (".json", ".yaml", ".yml"):
                rows[path.name] = await _measured(path, url, Path(scratch))
        system.shutdown()
    report(options, rows)


if __name__ == "__main__":
    asyncio.run(main())
