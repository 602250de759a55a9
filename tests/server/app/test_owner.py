"""With no flags, the user who started a server gets in and nobody else does."""

import contextlib
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx2
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from loadtest.servers import Caller
from skillyard import AccessError, SkillyardError
from skillyard.transport.owner import announcing, owner_token
from skillyard_protos.v1 import access_pb2, registry_pb2
from skillyard_protos.v1.audit_pb2 import SearchAuditRequest
from skillyard_protos.v1.catalog_pb2 import GetReleaseRequest
from skillyard_protos.v1.executor_pb2 import PrepareRequest
from skillyard_protos.v1.feedback_pb2 import ListFeedbackRequest
from skillyard_protos.v1.job_pb2 import ListJobsRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest
from skillyard_protos.v1.view_pb2 import ViewCallsRequest
from skillyard_protos.values import to_struct
from skillyard_server.api.dispatch import METHODS
from skillyard_server.app.owner import Owner
from skillyard_server.feedback.history import history_of
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.pack.descriptors import method_path
from skillyard_skills.storage.owner_token import stored_owner_token
from tests.kiln import kiln_up
from tests.processes import skillyard

OPEN_DOOR = "打开1号烘箱的门"


@pytest.fixture
def stranger(tmp_path, monkeypatch):
    """From then on the SDK, and any command, has another user's home folder."""
    return lambda: monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))


@contextlib.contextmanager
def impostor(address):
    """Yields its port, and the authorization of each request that it is sent."""
    heard = []

    class Listening(grpc.GenericRpcHandler):
        def service(self, details):
            heard.append(dict(details.invocation_metadata).get("authorization"))

    with ThreadPoolExecutor(1) as threads:
        server = grpc.server(threads, [Listening()])
        port = server.add_insecure_port(address)
        server.start()
        try:
            yield port, heard
        finally:
            server.stop(0).wait()


def knock(call):
    with contextlib.suppress(SkillyardError):
        call(GetReleaseRequest(), 5)


def test_without_a_token_there_is_only_health(kiln):
    typed = ["/kiln.v1.Kiln/QueryPower", "/kiln.v1.Kiln/SetTarget"]
    by_id = [method_path(m) for m in METHODS if m.containing_service.name == "ExecutorService"]
    for target, paths in (
        (kiln.running.target, map(method_path, METHODS)),
        (kiln.running.executor, typed + by_id),
    ):
        with grpc.insecure_channel(target) as channel:
            check = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
            assert check.status == check.SERVING
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                ProtoReflectionDescriptorDatabase(channel).get_services()
            for path in paths:
                with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                    channel.unary_unary(path)(b"")
    with httpx2.Client(base_url=kiln.running.console, trust_env=False) as browser:
        assert {browser.post(f"/v1/{m.name}", json={}).status_code for m in METHODS} == {401}
        assert {browser.post("/sign-in", content=code).status_code for code in ("", "x")} == {401}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_can_read_neither_token(kiln):
    state = os.path.join(os.environ["XDG_STATE_HOME"], "skillyard")  # noqa: PTH118
    for folder in (state, kiln.folder):
        # From inside, so that the folders above it, which are the test's, do not guard it.
        command = ["grep", "--recursive", "--no-messages", "sky_", "."]
        assert subprocess.run(command, cwd=folder, capture_output=True).stdout
        assert not subprocess.run(command, cwd=folder, capture_output=True, user=65534).stdout


@pytest.mark.full
def test_the_owner_acts_for_a_caller_and_operates(kiln, stranger):
    with kiln.client(caller="li", roles=["engineer"]) as found, kiln.client() as plain:
        assert found.route(OPEN_DOOR).skill == "open_door" != plain.route(OPEN_DOOR).skill
        assert kiln.trace(found.ask("1号烘箱用了多少电")).request.caller == "li"
        stranger()
        with pytest.raises(AccessError, match="token is needed"):
            found.ask("1号烘箱用了多少电")
    with kiln.client(token=kiln.running.token, roles=["engineer"]) as gateway:
        assert gateway.route(OPEN_DOOR).skill == "open_door"
    assert skillyard("releases", "--target", kiln.running.target).returncode == 1
    kiln.cli("publish", "--reload", "--dry-run")  # It can read the data folder.


@pytest.mark.full
def test_anonymous_callers_ask_and_neither_operate_nor_claim_a_role(tmp_path, stranger):
    with kiln_up(tmp_path, "--allow-anonymous") as kiln:
        secret = kiln.call(access_pb2.CreateTokenRequest(name="li", roles=["editor"])).secret
        stranger()
        with kiln.client(caller="li", roles=["engineer", "admin"]) as anyone:
            result = anyone.ask("1号烘箱目标温度是多少")
            assert result.output["seen"].startswith("(anonymous)/li ")
            assert anyone.route(OPEN_DOOR).skill != "open_door"
        door = PrepareRequest(
            skill="open_door", arguments=to_struct({"oven": "O-1"}), roles=["engineer"]
        )
        with Caller(kiln.running.executor) as executor, pytest.raises(AccessError, match="role"):
            executor(door)
        for everyones in (
            ListJobsRequest(everyone=True),
            ViewCallsRequest(audit=SearchAuditRequest()),
        ):
            with pytest.raises(AccessError, match="needs the role"):
                kiln.call(everyones)
        asking = ("Router", "Catalog", "Executor", "Approval", "Job", "File", "View")
        for method in METHODS:
            service = method.containing_service.name.removesuffix("Service")
            if service not in asking and method.name != "RecordTrace":
                with pytest.raises(AccessError, match=r"needs (the role|a token)"):
                    kiln.call(GetMessageClass(method.input_type)())
        with Caller(kiln.running.target, token="sky_guess") as call, pytest.raises(AccessError):
            call(GetReleaseRequest())
        with Caller(kiln.running.target, token=secret) as editor:
            assert editor(SearchTracesRequest()).traces
            assert editor(registry_pb2.ListEventsRequest()).events[0].author == "(owner)"
            check_only_turns_with_a_token_count(kiln, editor, secret)


def check_only_turns_with_a_token_count(kiln, editor, secret):
    def converse(token):
        for caller in ("", "li"):
            with kiln.client(caller=caller, token=token) as client:
                client.ask("1号烘箱用了多少电")
                client.answer(client.ask("查一下1号烘箱"), "2")
        with Caller(kiln.running.target, token=token) as call:
            call(HandleRequest(text="2号烘箱用了多少电"))  # It fails, which is feedback.
        rows = editor(ListFeedbackRequest()).feedback
        with contextlib.closing(Site(Settings(data_dir=kiln.folder), "kiln")) as site:
            return bool(rows), bool(history_of(site).traffic())

    assert converse("") == (False, False)
    assert editor(SearchTracesRequest(caller="(anonymous)", text="多少电")).traces
    assert converse(secret) == (True, True)


def test_whoever_takes_a_killed_servers_port_is_sent_nothing():
    hold = "import sys, skillyard.transport.owner as o\n"
    hold += "with o.announcing(sys.argv[1], 'k'): print(); input()"
    with impostor("127.0.0.1:0") as (port, heard), Caller(f"localhost:{port}") as call:
        command = [sys.executable, "-uc", hold, f"127.0.0.1:{port}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            knock(call)
            server.send_signal(signal.SIGKILL)
        knock(call)
    assert heard == ["Bearer k", None]


def test_the_token_goes_to_the_address_that_was_announced_and_no_other():
    with (
        impostor("127.0.0.2:0") as (port, elsewhere),
        impostor(f"127.0.0.1:{port}") as (_, own),
        announcing(f"127.0.0.1:{port}", "k"),
    ):
        for host in ("127.0.0.2", "LOCALHOST"):
            with Caller(f"{host}:{port}") as call:
                knock(call)
        with Caller(f"127.0.0.1:{port}", token="given") as call:
            knock(call)
        assert not owner_token(f"[::1]:{port}")
    assert (elsewhere, own) == ([None], ["Bearer k", "Bearer given"])


def test_the_stored_token_lasts_until_it_is_damaged_or_exposed(tmp_path):
    path, seen = tmp_path / "new" / "owner.token", []
    for harm in (
        lambda: None,
        lambda: path.chmod(0o644),
        lambda: path.write_text(""),
        lambda: path.write_text(seen[-1][:20]),
        path.unlink,
    ):
        harm()
        with ThreadPoolExecutor(4) as servers:
            (token,) = set(servers.map(stored_owner_token, [path.parent] * 4))
        assert token not in seen
        assert (path.read_text(), path.stat().st_mode & 0o777) == (f"{token}\n", 0o600)
        seen.append(token)


def test_a_link_in_a_log_lapses(tmp_path):
    now = [0.0]
    owner = Owner(tmp_path, lambda: now[0])
    code = owner.link("http://console", 600).partition("=")[2]
    now[0] = 601
    with pytest.raises(AccessError, match="lapsed"):
        owner.sign_in(code)
