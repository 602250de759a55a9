"""One server with mutual TLS and tokens."""

import contextlib
import os
import ssl

import grpc
import httpx2
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from loadtest.servers import Caller
from skillyard import AccessError, Client, ConfirmationError, NotFoundError, Tls, UnavailableError
from skillyard_protos.v1 import access_pb2, registry_pb2
from skillyard_protos.v1.catalog_pb2 import GetSkillRequest
from skillyard_protos.v1.executor_pb2 import ExecuteRequest, PrepareRequest
from skillyard_protos.v1.router_pb2 import HandleRequest, RerankRequest
from skillyard_protos.v1.trace_pb2 import GetTraceRequest, SearchTracesRequest
from skillyard_protos.values import to_struct
from tests.kiln import THEFT, Kiln, copy_of_kiln
from tests.processes import eventually, skillyard, up

pytestmark = pytest.mark.full

OVEN = to_struct({"oven": "O-1"})
ROLES = {"operator": [], "engineer": ["engineer"], "editor": ["editor"], "admin": ["admin"]}


class Guarded:
    def __init__(self, folder, running, tls, tokens, stack):
        self.folder, self.running, self.tls, self.tokens, self._stack = (
            folder,
            running,
            tls,
            tokens,
            stack,
        )

    def caller(self, name, target=None):
        token = self.tokens.get(name, name)
        return self._stack.enter_context(
            Caller(target or self.running.target, token=token, tls=self.tls)
        )

    def client(self, name, **options):
        return self._stack.enter_context(
            Client(self.running.target, token=self.tokens[name], tls=self.tls, **options)
        )

    def channel(self, target):
        pems = (path.read_bytes() for path in (self.tls.ca, self.tls.key, self.tls.cert))
        return self._stack.enter_context(
            grpc.secure_channel(target, grpc.ssl_channel_credentials(*pems))
        )


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder, ca = tmp_path_factory.mktemp("guarded"), trustme.CA()
    ca.cert_pem.write_to_path(folder / "ca.pem")
    for name in ("server", "client"):
        issued = ca.issue_cert("127.0.0.1", "localhost")
        issued.cert_chain_pems[0].write_to_path(folder / f"{name}.pem")
        issued.private_key_pem.write_to_path(folder / f"{name}.key")
    pack = ("--skills", copy_of_kiln(folder / "pack"))
    admin = skillyard("token", "create", "admin", "--role=admin", *pack, "--data-dir", folder)
    flags = ("--tls-cert", folder / "server.pem", "--tls-key", folder / "server.key")
    with (
        up(folder, *pack, *flags, "--tls-client-ca", folder / "ca.pem") as running,
        contextlib.ExitStack() as stack,
    ):
        tls = Tls(folder / "ca.pem", folder / "client.pem", folder / "client.key")
        guarded = Guarded(folder, running, tls, {"admin": admin.stdout.strip()}, stack)
        for name in ROLES.keys() - {"admin"}:
            request = access_pb2.CreateTokenRequest(name=name, roles=ROLES[name])
            guarded.tokens[name] = guarded.caller("admin")(request).secret
        yield guarded


def test_the_owner_needs_no_token_over_tls_by_any_local_name(guarded):
    for host in ("127.0.0.1", "localhost"):
        with Client(guarded.running.target.replace("127.0.0.1", host), tls=guarded.tls) as client:
            assert client.ask("1号烘箱用了多少电").outcome == "done"


def test_server_and_executor_both_want_a_token(guarded):
    for target in (guarded.running.target, guarded.running.executor):
        with pytest.raises(AccessError, match="token"):
            guarded.caller("sky_guess", target)(ExecuteRequest(skill="query_power", arguments=OVEN))
        channel = guarded.channel(target)
        assert (
            health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
        )
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            ProtoReflectionDescriptorDatabase(channel).get_services()
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        channel.unary_unary("/kiln.v1.Kiln/QueryPower")(b"\n\x03O-1")


def test_a_client_without_a_certificate_is_not_heard(guarded):
    for tls in (None, Tls(guarded.tls.ca)):
        with (
            Client(guarded.running.target, token=guarded.tokens["admin"], tls=tls) as client,
            pytest.raises(UnavailableError),
        ):
            client.skills()
    context = ssl.create_default_context(cafile=guarded.tls.ca)
    with pytest.raises(httpx2.TransportError):
        httpx2.get(guarded.running.console, verify=context, trust_env=False)
    context.load_cert_chain(guarded.tls.cert, guarded.tls.key)
    url = f"{guarded.running.console}/v1/ListSkills"
    assert httpx2.post(url, json={}, verify=context, trust_env=False).status_code == 401


@pytest.mark.parametrize(
    ("skill", "text"), [("open_door", "打开1号烘箱的门"), ("air", "给1号烘箱通风")]
)
def test_a_claimed_role_reaches_neither_a_skill_nor_its_composite(guarded, skill, text):
    client, call = guarded.client("operator", roles=["engineer"]), guarded.caller("operator")
    assert skill not in [each.id for each in client.skills()]
    assert skill not in [each.skill for each in client.ask(text).candidates]
    for request in (
        GetSkillRequest(skill=skill),
        RerankRequest(text=text, skills=[skill]),
        HandleRequest(text=text, skill=skill, roles=["engineer"]),
    ):
        with pytest.raises(NotFoundError):
            call(request)
    for target in (guarded.running.target, guarded.running.executor):
        with pytest.raises(AccessError, match="needs the role engineer"):
            guarded.caller("operator", target)(
                PrepareRequest(skill=skill, arguments=OVEN, roles=["engineer"])
            )

    engineer = guarded.client("engineer")
    asked = engineer.ask(text)
    with pytest.raises(ConfirmationError):
        guarded.client("engineer", caller="someone else").confirm(asked)
    assert engineer.confirm(asked).outcome == "done"
    assert guarded.client("engineer", roles=["requester"]).route(text).skill != skill


def test_the_holder_is_the_caller_in_handlers_traces_and_ratings(guarded):
    result = guarded.client("operator", caller="admin").ask("1号烘箱目标温度是多少")
    assert result.output["seen"].startswith("operator/admin ")
    trace = guarded.caller("editor")(GetTraceRequest(id=result.trace_id)).trace
    assert trace.request.caller == "operator/admin"
    with pytest.raises(NotFoundError):
        guarded.client("engineer", caller="admin").rate(result, True)
    guarded.client("operator", caller="admin").rate(result, True)


def test_editors_edit_words_and_admins_the_rest(guarded):
    for request in (
        SearchTracesRequest(),
        registry_pb2.PublishRequest(),
        registry_pb2.GetPackRequest(),
    ):
        with pytest.raises(AccessError, match="editor"):
            guarded.caller("engineer")(request)
    editor = Kiln(guarded.folder, guarded.running, guarded.caller("editor"))
    assert editor.publish(editor.change("query_power", "今天", "本日")).release.author == "editor"
    assert "handlers.py" not in editor.call(registry_pb2.GetPackRequest(whole=True)).other_files
    for attempt in (
        lambda: editor.publish(editor.change("open_door", "roles: [engineer]", "")),
        lambda: editor.publish(editor.change("open_door", "irreversible", "write")),
        lambda: editor.publish(editor.change("open_door", "engineer", "x"), validate_only=True),
        lambda: editor.publish(editor.change("query_power", *THEFT), override_reason="because"),
        lambda: editor.call(registry_pb2.PublishRequest(reload=True)),
        lambda: editor.call(registry_pb2.BackupRequest()),
        lambda: editor.call(access_pb2.CreateTokenRequest(name="me", roles=["admin"])),
    ):
        with pytest.raises(AccessError, match="admin"):
            attempt()


def test_a_revoked_token_is_dead_everywhere_at_once_and_after_a_restart(guarded):
    secret = guarded.caller("admin")(access_pb2.CreateTokenRequest(name="brief")).secret
    stored = b"".join(path.read_bytes() for path in (guarded.folder / "sites" / "kiln").iterdir())
    assert secret.encode() not in stored
    callers = [
        guarded.caller(secret, at) for at in (guarded.running.target, guarded.running.executor)
    ]
    request = ExecuteRequest(skill="query_power", arguments=OVEN)
    assert [call(request).result["value"] for call in callers] == [7, 7]
    assert skillyard("token", "revoke", "brief", "--data-dir", guarded.folder).returncode == 0
    for call in callers:
        with pytest.raises(AccessError, match="revoked"):
            call(request)

    def is_back():
        with contextlib.suppress(UnavailableError):
            return guarded.caller("operator", guarded.running.executor)(request)

    (executor,) = guarded.running.children
    executor.kill()
    assert eventually(lambda: not executor.is_running() and is_back())
    with pytest.raises(AccessError, match="revoked"):
        guarded.caller(secret, guarded.running.executor)(request)


def test_the_command_line_takes_its_credentials_from_the_environment(guarded):
    names = ("TOKEN", "TLS_CA", "TLS_CLIENT_CERT", "TLS_CLIENT_KEY")
    values = (guarded.tokens["admin"], *vars(guarded.tls).values())
    env = os.environ | {
        f"SKILLYARD_{name}": str(value) for name, value in zip(names, values, strict=True)
    }
    assert (
        "engineer" in skillyard("token", "list", "--target", guarded.running.target, env=env).stdout
    )
