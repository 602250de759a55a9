"""An MCP server without the SDK. It notes its pid and each call in the folder named.

It never answers, and ignores its input's end and SIGTERM, while the folder holds `hang`.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "moody", "version": "1"},
}
TOOLS = {"tools": [{"name": "act", "inputSchema": {"type": "object"}}]}


def answer(request):
    """A call's argument `note` is the answer that it gets."""
    if request["method"] == "tools/call":
        body = json.loads(request["params"]["arguments"]["note"])
    elif result := {"initialize": HANDSHAKE, "tools/list": TOOLS}.get(request["method"]):
        body = {"result": result}
    else:
        body = {"error": {"code": -32601, "message": "no such method"}}
    return {"jsonrpc": "2.0", "id": request["id"], **body}


def main(folder):
    def note(name, value):
        with (folder / name).open("a") as log:
            print(value, file=log)

    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    note("pids", os.getpid())
    for request in map(json.loads, sys.stdin):
        if (folder / "hang").exists():
            time.sleep(120)
        if request["method"] == "tools/call":
            note("calls", request["params"]["name"])
        if "id" in request:
            print(json.dumps(answer(request)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
