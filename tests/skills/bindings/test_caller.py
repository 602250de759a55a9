"""A binding signs in as the caller, and gives no credential back."""

import base64
import json
import random
import string
from urllib.parse import quote, quote_plus

import pytest

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills import Call, File, SkillError
from skillyard_skills.access.credentials import opened, sealed
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import hashed
from skillyard_skills.bindings.secrets import keeping_secrets
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PackError, load_pack
from tests.skills.bindings import moody_mcp, test_grpc_binding, test_http_binding
from tests.skills.bindings.test_http_binding import RECEIPT, http
from tests.skills.branches import sign_in
from tests.skills.depot import web_server

site, grpc_site = test_http_binding.site, test_grpc_binding.site
KEY = "k3y/of+Li=${DEPOT}{x} %41"
SIGNED = {"Authorization": "Bearer {caller_credentials.erp}"}


async def find(store, **who):
    token = sign_in(store.executor, **who)
    return await store.executor.execute("find", {"item": "bolt"}, "", authorization=token)


async def test_a_request_says_who_is_asking(site, depot):
    headers = SIGNED | {"X-Roles": "{caller_roles}", "X-Area": "{caller_attributes.区域}"}
    body = {"key": "caller_credentials.erp", "area": "caller_attributes.区域", "as": "caller_roles"}
    body["order"] = "[item, amount, note, urgent, tags] | length"
    store = depot(http("${DEPOT}/{caller_attributes.区域}/{caller}", headers=headers, body=body))
    await find(store, roles=["a", "b"], scope={"区域": "华/东"}, erp=KEY)
    await find(store, name="wu", scope={"区域": "x"}, erp="key-of-wu")
    first, second = site.requests
    area = quote("华/东", safe="")
    assert first.path == f"/{area}/li"
    assert [first.headers[name] for name in headers] == [f"Bearer {KEY}", "a,b", area]
    assert json.loads(first.body) == {"key": KEY, "area": "华/东", "as": ["a", "b"], "order": 5}
    assert (second.headers["Authorization"], second.headers["Cookie"]) == ("Bearer key-of-wu", None)


async def test_a_grpc_call_does_too(grpc_site, depot):
    store = depot(test_grpc_binding.rpc(metadata=SIGNED))
    assert "no credential erp" in (await find(store)).failure
    assert (await find(store, erp=KEY)).outcome == pb.OUTCOME_DONE
    assert [metadata["authorization"] for *_, metadata in grpc_site.requests] == [f"Bearer {KEY}"]


async def test_a_caller_who_lacks_something_is_refused_and_holds_up_nobody(site, depot):
    store = depot(http("${DEPOT}/{caller_attributes.区域}", headers=SIGNED))
    store.pack.entries["find"].policy.breaker.__dict__["failures"] = 1
    area = {"scope": {"区域": "华东"}}
    for who, reason in [
        ({"erp": KEY}, "no attribute 区域"),
        (area, "no credential erp"),
        (area | {"erp": "key\r\nX-More: 1"}, "cannot be sent in a header"),
        (area | {"erp": "密码密码密码"}, "cannot be sent in a header"),
    ]:
        answer = await find(store, **who)
        assert (answer.outcome, answer.fault) == (pb.OUTCOME_FAILED, pb.FAULT_REPORTED)
        assert reason in answer.failure
    assert site.requests == []
    assert (await find(store, erp=KEY, **area)).outcome == pb.OUTCOME_DONE


@pytest.mark.parametrize(
    ("url", "cause"),
    [("?key={caller_credentials.erp}", "ends up in logs"), ("{caller_attributes}", "no field")],
)
async def test_a_url_holds_no_credential(site, depot, url, cause):
    with pytest.raises(PackError, match=cause):
        depot(http("${DEPOT}/" + url))


async def test_what_a_system_echoes_is_masked(site, depot, monkeypatch):
    monkeypatch.setenv("SHARED", "the-servers-own")
    store = depot(http(headers=SIGNED | {"X-Api-Key": "${SHARED}"}))
    for site.reply in [
        (200, RECEIPT | {"lines": [{"item": f"{KEY} the-servers-own"}]}),
        (200, RECEIPT | {"serial_number": KEY}),
        (401, {"sent": [KEY, "the-servers-own"]}),
        (500, ("x" * 190 + KEY).encode()),
    ]:
        said = str(await find(store, erp=KEY))
        assert "[secret]" in said and "k3y" not in said and "servers-own" not in said


async def test_each_call_to_an_mcp_server_has_its_callers_own_connection(tmp_path):
    calls = []

    def answer(request):
        if "id" not in (message := json.loads(request.body or "{}")):
            return 202, b""
        calls.append(
            (message["method"], request.headers["Authorization"], request.headers["Cookie"])
        )
        return 200, moody_mcp.answer(message), ("Content-Type", "application/json")

    def pack(server):
        tool = {"name": "act", "effect": "read", "x-mcp": {"server": "s", "tool": "act"}}
        tool["inputSchema"] = {"type": "object", "properties": {"note": {"type": "string"}}}
        (path := tmp_path / "tools.json").write_text(
            json.dumps({"mcpServers": {"s": server}, "tools": [tool]})
        )
        return load_pack(path)

    with web_server(answer) as origin:
        executor = Executor(pack({"url": origin, "headers": SIGNED}), tmp_path)
        for key in (KEY, "key-of-wu"):
            calls.clear()
            note = json.dumps({"result": {"content": [{"type": "text", "text": f"hi {key}"}]}})
            token = sign_in(executor, erp=key)
            result = (await executor.execute("act", {"note": note}, "", authorization=token)).result
            assert result["text"] == "hi [secret]"
            assert {header for _, header, _ in calls} == {f"Bearer {key}"} and not calls[0][2]
        await executor.close()
    with pytest.raises(PackError, match="only the `headers` of a server at a URL"):
        pack({"command": "server", "env": {"KEY": "{caller_credentials.erp}"}})


def test_no_usual_spelling_of_a_credential_gets_past_a_handler(tmp_path):
    rng, notes = random.Random(19), []

    class Stubborn(SkillError):
        def __str__(self):
            return text

    def handler(call, arguments):
        call.progress(0.5, text)
        if error := arguments.get("error"):
            raise error
        return {text: [text, text.encode(), File(text, text.encode()), {text}]}

    for _ in range(300):
        key = "".join(rng.choices(string.printable[:94] + "密", k=rng.randrange(8, 40)))
        user = "u" * rng.randrange(1, 7)
        call = Call(
            "li", None, tmp_path, credentials={"erp": key}, progress=lambda *a: notes.append(a)
        )
        basic = base64.b64encode(f"{user}:{key}".encode()).decode()
        for text in (key, quote(key), quote_plus(key), json.dumps(key)[1:-1], basic):
            given = [repr(keeping_secrets(handler, [])(call, {})), notes.pop()[1]]
            for error in (Stubborn(), KeyError(text), OSError(2, "no file", text)):
                with pytest.raises(Exception, match=r"\[secret]") as raised:
                    keeping_secrets(handler, [])(call, {"error": error})
                assert isinstance(raised.value, SkillError) == isinstance(error, SkillError)
                given.append(str(raised.value))
            assert not any(text[-8:] in each for each in given), (key, text, given)


def test_only_the_token_opens_its_credentials():
    stored = sealed("sky_one", {"erp": KEY})
    assert opened("sky_one", stored) == {"erp": KEY} and KEY not in str(stored)
    for token, credentials in [(hashed("sky_one"), stored), ("sky_one", {"oa": stored["erp"]})]:
        with pytest.raises(RefusedError, match="damaged"):
            opened(token, credentials)
