"""A write is sent once, ends in time, and is reported as it went, over every kind of binding."""

import asyncio
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

from skillyard import UnavailableError
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_server.agents import mcp_listing, mounting
from skillyard_skills.executor.control import ReleaseFiles, ReleaseSet
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.workers import THREADS
from skillyard_skills.pack import load_pack
from skillyard_skills.pack.bindings import McpServer
from tests.processes import eventually
from tests.skills import pack_files
from tests.skills.bindings import moody_mcp
from tests.skills.bindings.peers import Relay, drip, tcp_server
from tests.skills.depot import PROTO, web_server
from tests.skills.process import ExecutorProcess

DONE, FAILED, UNKNOWN = pb.OUTCOME_DONE, pb.OUTCOME_FAILED, pb.OUTCOME_UNKNOWN
LONG = 2**53 + 1
RECEIPT = """
enum State { STATE_UNSPECIFIED = 0; STATE_SENT = 1; }
message Line { int32 count = 1; }
message Receipt {
  int64 serial_number = 1; double weight = 2; repeated Line lines = 3; State state = 4;
  string item = 5; optional string note = 6;
  int32 boxes = 7 [(skillyard.v1.field) = {default_value: {number_value: 1}}];
}
"""
BLANK = {"boxes": 1}
UNSET = {"state": "STATE_UNSPECIFIED", "item": ""} | BLANK
ZEROS = {"serial_number": 0, "weight": 0, "lines": []} | UNSET
FINE = json.dumps({"result": {"content": []}})


def write(folder, binding, policy):
    """`find` is a read, `ship` a write with the default retries, and `flow` has it as its step."""
    proto = PROTO[: PROTO.index("message Line")] + RECEIPT
    proto = proto.replace("tags = 5;", "tags = 5; optional double weight = 6;")
    rest = f"{policy}\nbreaker: {{failures: 9999}}" if "breaker" not in policy else policy
    step = "steps: [{skill: ship, arguments: {item: item}}]\nresult: {serial_number: "
    step += "ship.serial_number, weight: ship.weight, lines: ship.lines, boxes: ship.boxes}"
    files = {
        "pack.yaml": json.dumps({"name": "depot", "bindings": {"find": binding, "ship": binding}}),
        "depot.proto": proto.replace("rpc Ship", "rpc Flow(Order) returns (Receipt); rpc Ship"),
        "cards/find.yaml": pack_files.card("find", f"effect: read\n{rest}"),
        "cards/ship.yaml": pack_files.card("ship", f"effect: write\n{rest}"),
        "cards/flow.yaml": pack_files.card("flow", step),
    }
    return pack_files.write(folder / "pack", files)


@pytest.fixture
async def bound(tmp_path):
    executors = []

    def build(binding, policy="timeout: 60"):
        executors.append(Executor(load_pack(write(tmp_path, binding, policy)), tmp_path))
        return lambda skill="ship", **arguments: executors[-1].execute(
            skill, {"item": "bolt"} | arguments, "li"
        )

    yield build
    for each in executors:
        await each.close()


@pytest.fixture
def site():
    site = SimpleNamespace(requests=0, status=200, body=b"", headers="")

    def serve(connection):
        connection.recv(65536)
        site.requests += 1
        body = site.body if isinstance(site.body, bytes) else json.dumps(site.body).encode()
        head = f"HTTP/1.1 {site.status} X\r\nLocation: /next\r\nContent-Length: {len(body)}\r\n"
        connection.sendall(f"{head}{site.headers}\r\n".encode() + body)
        connection.recv(1)

    with tcp_server(serve) as address:
        site.binding = http(address)
        yield site


def http(address, scheme="http"):
    return {"http": {"method": "delete", "url": f"{scheme}://{address}/"}}


async def until_done(call):
    """A slow machine may need more than one try to connect within a short timeout."""
    async with asyncio.timeout(60):
        while True:
            if (answer := await call()).outcome == DONE:
                return answer
            await asyncio.sleep(0.05)


async def test_a_write_is_sent_again_only_after_a_status_that_rules_out_a_change(site, bound):
    call = bound(site.binding)
    for statuses, outcome, requests in [
        ([301, 302, 303, 307, 308, 406, 408, 424, 499, 500, 502, 503, 504], UNKNOWN, 1),
        ([400, 401, 403, 404, 409, 422], FAILED, 1),
        ([429], FAILED, 3),
    ]:
        for site.status in statuses:
            site.requests = 0
            assert ((await call()).outcome, site.requests) == (outcome, requests), site.status


async def test_an_overdue_fallback_holds_back_the_skill_that_it_stood_in_for(line):
    pumps = line(set="retries: 0\nfallback: force", force="timeout: 1")
    pumps.script(set=["away"], force=["hang"])
    assert (await pumps.call("set", speed=1)).outcome == UNKNOWN
    held = await pumps.call("set", speed=2)
    assert (held.outcome, held.attempts, pumps.runs.count("set")) == (FAILED, 0, 1)
    assert (await pumps.call("set", pump="P-2", speed=3)).outcome == DONE


async def test_a_fallback_that_has_become_irreversible_is_not_used_unconfirmed(line):
    pumps, card = line(set="retries: 0\nfallback: force"), "cards/force.yaml"
    pumps.script(set=["away"])
    old = dict(pumps.pack.files)
    new = old | {card: old[card].replace("write", "irreversible")}
    new["cards/set.yaml"] = old["cards/set.yaml"].replace("fallback: force", "")
    releases = {"old": ReleaseFiles(code=0, files=old), "new": ReleaseFiles(code=0, files=new)}
    for release in releases:
        pumps.executor.releases.load(ReleaseSet(releases=releases, in_force=[release]))
    answer = await pumps.executor.execute("set", {"pump": "P-1", "speed": 1}, "li", release="old")
    assert (answer.outcome, pumps.runs) == (FAILED, ["set"])


async def test_an_absent_value_is_zero_only_in_an_answer_that_shows_proto3s_form(site, bound):
    call, seven = bound(site.binding), {"serial_number": 7}
    lines = {"lines": [{"count": 0}, {"count": 2}], "weight": 1.5}
    for site.body, result, is_read in [
        ({"serialNumber": "7"}, ZEROS | seven, True),
        ({"serial_number": str(LONG)}, BLANK | {"serial_number": str(LONG)}, False),
        ({"serialNumber": "7", "state": 1}, ZEROS | seven | {"state": "STATE_SENT"}, True),
        ({"lines": [{}, {"count": "2"}], "weight": "1.5"}, ZEROS | lines, True),
        (ZEROS | {"item": LONG, "state": 0}, ZEROS | {"item": str(LONG)}, True),
        (b"\xef\xbb\xbf" + json.dumps(ZEROS).encode(), ZEROS, True),
        ({"serialNumber": "7", "weight": "NaN"}, UNSET | seven | {"lines": []}, False),
        ({"serialNumber": "7", "kilograms": 3}, BLANK | seven, False),
        ({"serialNumber": "7", "weight": None}, BLANK | seven, False),
        ({"serialNumber": 7, "lines": [{}]}, BLANK | seven | {"lines": [{}]}, False),
        ({"item": "bolt"}, BLANK | {"item": "bolt"}, False),
        ({}, BLANK, False),
    ]:
        answer = await call()
        assert (answer.outcome, from_struct(answer.result)) == (DONE, result), site.body
        assert (await call("find")).outcome == (DONE if is_read else FAILED), site.body
    site.body = {"serialNumber": "7"}
    assert from_struct((await call(weight=2)).result) == BLANK | seven
    site.status, site.body = 204, b""
    for skill, result in [("ship", BLANK), ("flow", UNSET)]:
        answer = await call(skill)
        assert (answer.outcome, from_struct(answer.result)) == (DONE, result)


async def test_another_message_is_no_proof_of_a_write(site, bound):
    call = bound(site.binding)
    for site.body in [
        {"error": "locked"},
        {"item": "bolt", "error": "locked"},
        {"note": "locked", "code": 500},
        {"serialNumber": "0", "error": "locked"},
        {"serialNumber": "seven"},
        {"serialNumber": "7.5"},
        {"serialNumber": "7", "state": 9},
        False,
        [],
    ]:
        assert (await call()).outcome == UNKNOWN, site.body


async def test_an_answer_is_read_in_the_charset_that_it_declares(site, bound):
    call, site.headers = bound(site.binding), "Content-Type: application/json; charset=GBK\r\n"
    site.body = '{"serialNumber": "7", "item": "螺栓"}'.encode("gbk")
    assert (await call()).result["item"] == "螺栓"
    site.status, site.body = 409, "已锁定".encode("gbk")
    assert (await call()).failure == "HTTP 409: 已锁定"


async def test_no_result_is_read_from_an_answer_in_an_undeclared_charset(site, bound):
    call, answer = bound(site.binding), '{"serialNumber": "7", "item": "螺栓"}'
    site.body = answer.encode("utf-8-sig")
    assert (await call()).result["item"] == "螺栓"
    site.body = answer.encode("gbk")
    garbled = await call()
    assert garbled.outcome == UNKNOWN and "not JSON" in garbled.failure


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: a", b"HTTP/1.1 200 OK\r\n\r\n"])
async def test_an_answer_that_drips_frees_its_thread(bound, start):
    mended = threading.Event()

    def serve(connection):
        connection.recv(65536)
        if not mended.is_set():
            drip(connection, start)
        connection.sendall(b"HTTP/1.1 204 OK\r\n\r\n")

    with tcp_server(serve) as address:
        call = bound(http(address), "timeout: 0.6")
        answers = await asyncio.gather(*(call() for _ in range(THREADS)))
        assert (UNKNOWN, pb.FAULT_TIMEOUT) in {(each.outcome, each.fault) for each in answers}
        mended.set()
        await until_done(call)


async def test_a_tls_handshake_that_drips_has_sent_nothing(bound):
    with tcp_server(lambda connection: drip(connection, b"\x16\x03\x03\x10\x00")) as address:
        answer = await bound(http(address, "https"), "timeout: 0.4\nretries: 0")()
    assert (answer.outcome, answer.fault) == (FAILED, pb.FAULT_UNREACHABLE)


async def test_grpc_sends_a_write_once_and_replaces_a_silent_connection(bound):
    site = SimpleNamespace(requests=0, reply=b"\x11" + b"\xff" * 8)  # The weight is NaN.

    def answer(_, context):
        site.requests += 1
        return site.reply if isinstance(site.reply, bytes) else context.abort(site.reply, "")

    methods = {"Ship": grpc.unary_unary_rpc_method_handler(answer)}
    with ThreadPoolExecutor(1) as threads:
        server = grpc.server(
            threads, [grpc.method_handlers_generic_handler("depot.v1.Depot", methods)]
        )
        relay = Relay(server.add_insecure_port("127.0.0.1:0"))
        server.start()
        with tcp_server(relay.serve) as address:
            call = bound({"grpc": {"target": address}}, "timeout: 1")
            assert "weight" not in (await until_done(call)).result
            relay.muted = list(relay.connections)
            assert (await call()).outcome == UNKNOWN
            await until_done(call)
            call = bound({"grpc": {"target": address}})
            for name in ("UNKNOWN", "INTERNAL", "ABORTED", "RESOURCE_EXHAUSTED", "UNAVAILABLE"):
                site.requests, site.reply = 0, grpc.StatusCode[name]
                assert ((await call()).outcome, site.requests) == (UNKNOWN, 1)
        server.stop(0).wait()


def moody(folder, tool="act"):
    server = {"command": sys.executable, "args": ["-S", moody_mcp.__file__, str(folder)]}
    return {"mcp": {"server": server, "tool": tool}}


def noted(path):
    return path.read_text().split() if path.exists() else []


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def have_ended(pids):
    return pids and eventually(lambda: not any(map(is_running, pids)))


def error(code):
    return {"error": {"code": code, "message": "jammed"}}


async def test_an_mcp_write_that_errs_may_have_run(bound, tmp_path):
    call = bound(moody(tmp_path), "timeout: 60\nbreaker: {failures: 4}")
    raised = {"result": {"content": [{"type": "text", "text": "jammed"}], "isError": True}}
    rejected = {"result": {"content": "jammed"}}
    replies = [raised, *map(error, (-32600, -32601, -32602)), raised, error(-32603), rejected]
    for number, reply in enumerate(replies, 1):
        answer = await call(note=json.dumps(reply))
        assert (answer.outcome, len(noted(tmp_path / "calls"))) == (UNKNOWN, number)
        assert "jammed" in answer.failure and answer.fault != pb.FAULT_REPORTED
    read = await call("find", note=json.dumps(raised))
    assert (read.outcome, read.fault, read.failure) == (FAILED, pb.FAULT_REPORTED, "jammed")
    reply = {"result": {"content": [], "structuredContent": {"serialNumber": "7"}}}
    assert (await call(note=json.dumps(reply))).result["serial_number"] == 7
    answer = await bound(moody(tmp_path, "gone"))(note=json.dumps(error(-32602)))
    assert (answer.outcome, answer.failure) == (FAILED, "jammed")


async def test_an_mcp_write_is_not_redirected_though_its_handshake_is(bound):
    calls = []

    def answer(request):
        message = json.loads(request.body or "{}")
        if is_call := message.get("method") == "tools/call":
            calls.append(request.path)
        if request.path == "/" or is_call:
            return 307, b""
        if "id" not in message:
            return 202, b""
        request.send_response(200)
        request.send_header("Content-Type", "application/json")
        request.end_headers()
        request.wfile.write(json.dumps(moody_mcp.answer(message)).encode())
        return None

    with web_server(answer) as origin:
        outcome = (await bound({"mcp": {"server": {"url": origin}, "tool": "act"}})()).outcome
    assert (outcome, calls) == (UNKNOWN, ["/elsewhere"])


@pytest.mark.full
async def test_an_mcp_server_that_hangs_is_ended_and_started_again(bound, tmp_path):
    call = bound(moody(tmp_path), "timeout: 1\nretries: 0")
    for _ in ("in its handshake", "later"):
        (tmp_path / "hang").touch()
        answer = await call(note=FINE)
        assert (answer.outcome, answer.fault) == (FAILED, pb.FAULT_UNREACHABLE)
        (tmp_path / "hang").unlink()
        await until_done(lambda: call(note=FINE))
    assert have_ended(noted(tmp_path / "pids")[:-1])


@pytest.mark.full
def test_a_hung_mcp_server_does_not_outlive_the_executor(tmp_path):
    (tmp_path / "hang").touch()
    pack = write(tmp_path, moody(tmp_path), "timeout: 60")
    with ThreadPoolExecutor(1) as threads, ExecutorProcess(pack, tmp_path) as executor:
        threads.submit(executor.execute, "ship", item="bolt")
        assert eventually(lambda: noted(tmp_path / "pids"))
        executor.process.kill()
    assert have_ended(noted(tmp_path / "pids"))


async def test_mount_gives_up_on_a_server_and_on_its_farewell(tmp_path, monkeypatch):
    def serve(connection):
        with connection.makefile("rb") as stream:
            head = b"".join(iter(stream.readline, b"\r\n")).decode().lower()
            if not head.startswith("post"):
                drip(connection, b"HTTP/1.1 200 OK\r\nX-Slow: a")
            message = json.loads(stream.read(int(head.split("content-length:")[1].split()[0])))
        body = json.dumps(moody_mcp.answer(message)) if "id" in message else ""
        headers = "Content-Type: application/json\r\nMcp-Session-Id: 1\r\nConnection: close"
        connection.sendall(f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}".encode())

    with tcp_server(serve) as address:
        server = McpServer(url=f"http://{address}")
        assert len((await mounting.mount(tmp_path / "a.json", {"a": server})).tools) == 1
    monkeypatch.setattr(mcp_listing, "_TIMEOUT", 0.2)
    with (
        tcp_server(lambda connection: drip(connection, b"HTTP/1.1 200 OK\r\nX: a")) as address,
        pytest.raises(UnavailableError, match="did not list its tools within"),
    ):
        await mounting.mount(tmp_path / "b.json", {"b": McpServer(url=f"http://{address}")})
