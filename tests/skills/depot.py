"""A pack whose skills are bound to another system, and an HTTP server to stand for that system."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import load_pack
from tests.skills import pack_files

PROTO = """
syntax = "proto3";
package depot.v1;
import "skillyard_protos/v1/options.proto";

service Depot {
  rpc Find(Order) returns (Receipt);
  rpc Ship(Order) returns (Receipt);
}
message Order {
  string item = 1 [(skillyard.v1.field) = {required: true}];
  optional double amount = 2 [(skillyard.v1.field) = {default_value: {number_value: 1}}];
  string note = 3 [(skillyard.v1.field) = {default_value: {string_value: "none"}}];
  optional bool urgent = 4;
  repeated string tags = 5;
}
message Line { string item = 1; }
message Receipt {
  int32 serial_number = 1;
  repeated Line lines = 2;
  string dock = 3 [(skillyard.v1.field) = {entity: "dock"}];
}
"""
# As its owners wrote it: no options, no `optional`, and numbers of its own.
LEGACY = """
syntax = "proto3";
package legacy;

service Store { rpc Send(Parcel) returns (Slip); }
message Parcel {
  repeated string tags = 1; string note = 2; float amount = 3; string item = 4;
  optional bool urgent = 5;
}
message Row { string shelf = 1; string item = 2; }
message Slip { string clerk = 1; string dock = 2; repeated Row lines = 3; int64 serial_number = 4; }
"""


def write(folder, binding, policy="timeout: 60", legacy=LEGACY):
    """`find` is a read and `ship` is irreversible."""
    manifest = {
        "name": "depot",
        "entities": {"dock": {"D-1": []}},
        "bindings": {"find": binding, "ship": binding},
    }
    rest = f"{policy}\nretries: 0\nbreaker: {{failures: 9999}}\n"
    rest += "replies: {en: {failures: {404: no such item, NOT_FOUND: no such item}}}"
    files = {"pack.yaml": json.dumps(manifest), "depot.proto": PROTO, "legacy.proto": legacy}
    for skill, effect in (("find", "read"), ("ship", "irreversible")):
        files[f"cards/{skill}.yaml"] = pack_files.card(skill, f"effect: {effect}\n{rest}")
    return pack_files.write(folder, files)


class Depot:
    def __init__(self, folder, binding, **options):
        self.pack = load_pack(write(folder / "pack", binding, **options))
        self.executor = Executor(self.pack, folder)

    async def call(self, skill="ship", **arguments):
        call = (skill, {"item": "bolt"} | arguments, "李")
        return await self.executor.execute(
            *call, (await self.executor.prepare(*call)).confirmation_token
        )


@contextlib.contextmanager
def closed_port():
    """An address that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@contextlib.contextmanager
def web_server(answer, tls=None):
    """Yields its origin. `answer(request)` gives status, body and headers, or None to hang up."""

    class Request(BaseHTTPRequestHandler):
        def serve(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := answer(self):
                status, body, *headers = reply
                with contextlib.suppress(OSError):
                    self.send_response(status)
                    self.send_header("Location", "/elsewhere")
                    self.send_header("Set-Cookie", "session=1")
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64
        daemon_threads = False  # Closing then waits for the last request.

    with Server(("127.0.0.1", 0), Request) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
