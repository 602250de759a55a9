"""What a mounted operation sends."""

import base64
import json
import os
import ssl
from datetime import datetime, timedelta
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import trustme

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.pack import PackError, load_pack
from tests.processes import skillyard
from tests.server.agents.mes import NUMBER, TEXT, body, described, operation, parameter, record
from tests.skills.depot import web_server

TEXTS = {"type": "array", "items": TEXT}


async def test_a_users_text_stays_text_in_every_place(mes):
    places = ("path", "query", "header", "cookie")
    parameters = [parameter(where, where) for where in places]
    note = body(record(note=record(text=TEXT)))
    await mes.mount(described(operation("post", "/a/{path}/b", parameters=parameters, **note)))
    for text in [
        "3号机 漏油",
        "a/b?c=d&e#f",
        "x\r\nX-More: 1",
        "a; admin=1",
        "${HOME}{caller}",
        '"+"',
    ]:
        answer = await mes.call(**dict.fromkeys(places, text), note={"text": text})
        (request,) = mes.requests
        assert answer.outcome == pb.OUTCOME_DONE
        assert [*map(unquote, urlsplit(request.path).path.split("/"))] == ["", "a", text, "b"]
        assert request.query == {"query": [text]}
        assert (unquote(request.headers["header"]), request.headers["X-More"]) == (text, None)
        assert [*map(unquote, request.headers["Cookie"].split(";"))] == [f"cookie={text}"]
        assert json.loads(request.body) == {"note": {"text": text}}
    assert request.headers["User-Agent"].startswith("Skillyard/")
    assert ((await mes.call(path="..")).outcome, mes.requests) == (pb.OUTCOME_FAILED, [])


async def test_a_description_cannot_name_a_variable_or_another_host(mes, monkeypatch):
    monkeypatch.setenv("SECRET", "s3")
    await mes.mount(described(operation(path="@elsewhere/${SECRET}")))
    await mes.call(SECRET="said")
    assert mes.requests[0].path == "/@elsewhere/$said"


@pytest.mark.parametrize(
    ("stated", "value", "query"),
    [
        ({}, ["a", "b"], {"q": ["a", "b"]}),
        ({"explode": False}, ["a", "b"], {"q": ["a,b"]}),
        ({"style": "pipeDelimited"}, ["a", "b"], {"q": ["a|b"]}),
        ({"schema": record(k=TEXT), "style": "deepObject"}, {"k": "v"}, {"q[k]": ["v"]}),
        ({"schema": {"type": "object"}}, {"k": "v"}, {"k": ["v"]}),
        ({"content": {"application/json": {"schema": TEXTS}}}, ["a"], {"q": ['["a"]']}),
        ({"schema": {"type": "boolean"}}, False, {"q": ["false"]}),
        ({"schema": NUMBER}, 2**60 + 1, {"q": [str(2**60 + 1)]}),
    ],
)
async def test_a_query_is_written_in_its_style(mes, stated, value, query):
    await mes.mount(described(operation(parameters=[parameter("q", schema=TEXTS) | stated])))
    await mes.call(q=value)
    assert mes.requests[0].query == query


async def test_a_value_never_becomes_two_or_another_parameter(mes):
    listed = parameter("ids", schema=TEXTS, explode=False)
    parameters = [listed, parameter("filter", schema={"type": "object"}), parameter("site")]
    await mes.mount(described(operation("delete", parameters=parameters)))
    for arguments in ({"ids": ["a,b"]}, {"site": "mine", "filter": {"site": "theirs"}}):
        assert ((await mes.call(**arguments)).outcome, mes.requests) == (pb.OUTCOME_FAILED, [])


async def test_an_empty_list_never_leaves_a_required_filter_out(mes):
    ids = parameter("ids", schema=TEXTS, required=True)
    await mes.mount(described(operation("delete", parameters=[ids])))
    assert ((await mes.call(ids=[])).outcome, mes.requests) == (pb.OUTCOME_FAILED, [])


async def test_generators_habits_give_plain_arguments(mes):
    pageable = parameter("pageable", schema=record(page=NUMBER, sort=TEXT), required=True)
    kinds = [record(kind={"enum": [kind]}, caller=TEXT) for kind in ("cat", "dog")]
    keys = dict(parameters=[pageable], **body(record("id", id=TEXT) | {"oneOf": kinds}))
    await mes.mount(described(operation("put", "/o/{id:[0-9]{1,9}}{?page}", **keys)))
    await mes.call(id="7", sort="n", kind="dog", body_caller="王")
    assert mes.requests[0].path == "/o/7?sort=n"
    assert json.loads(mes.requests[0].body) == {"id": "7", "kind": "dog", "caller": "王"}


async def test_swagger_has_its_base_path_forms_and_collections(mes):
    form = [{"name": "tags", "in": "formData", **TEXTS}, {"name": "n", "in": "formData", **NUMBER}]
    whole = [parameter("rows", "body", {"type": "array", "items": {"$ref": "#/definitions/Row"}})]
    paths = {
        "/form": {"post": {"parameters": form}},
        "/parts": {"post": {"parameters": form, "consumes": ["multipart/form-data"]}},
        "/rows": {"put": {"parameters": whole}},
    }
    definitions = {"Row": record("n", n=NUMBER)}
    await mes.mount(
        {"swagger": "2.0", "basePath": "/v2/", "paths": paths, "definitions": definitions}
    )
    await mes.call("post_form", tags=["甲", "b&c"], n=2)
    assert mes.requests[0].path == "/v2/form"
    assert parse_qs(mes.requests[0].body.decode()) == {"tags": ["甲,b&c"], "n": ["2"]}
    await mes.call("post_parts", n=2)
    assert b'name="n"\r\n\r\n2\r\n' in mes.requests[0].body
    await mes.call("put_rows", rows=[{"n": 1}])
    assert json.loads(mes.requests[0].body) == [{"n": 1}]
    with pytest.raises(RefusedError, match=r"rows\[0\].n"):
        await mes.call("put_rows", rows=[{}])


async def test_an_update_sends_only_what_was_said(mes):
    fields = dict(
        id=TEXT,
        made=TEXT | {"readOnly": True},
        active={"type": "boolean", "default": True},
        owner=TEXT | {"nullable": True, "default": "nobody"},
        site=record("note", city=TEXT, note=TEXT | {"nullable": True}),
    )
    await mes.mount(
        described(operation("put", "/o/{id}", **body(record("made", "owner", **fields))))
    )
    await mes.call(id="1", body_id="2", owner="王")
    assert (mes.requests[0].path, json.loads(mes.requests[0].body)) == (
        "/o/1",
        {"id": "2", "owner": "王"},
    )
    with pytest.raises(RefusedError, match="owner"):
        await mes.call(id="1")
    with pytest.raises(RefusedError, match=r"site\.note"):
        await mes.call(id="1", owner="王", site={"city": "苏州"})


async def test_values_are_fixed_or_computed(mes):
    fields = dict.fromkeys(("by", "until", "day", "source", "note", "id"), TEXT)
    await mes.mount(described(operation("post", **body(record("by", match=TEXTS, **fields)))))
    values = {
        "by": "caller",
        "until": "now | plus(hours=hours)",
        "day": "now | strftime('%Y/%m')",
        "source": "'chat'",
        "note": "note or 'none'",
        "match": ["'line=' ~ line", "note"],
        "id": None,
    }
    mes.edit(values=values, properties={"hours": {"type": "number"}, "line": TEXT})
    assert [p.name for p in load_pack(mes.path).skills[0].inputs] == ["note", "hours", "line"]
    await mes.call(hours=1.5, line="{{ 1 }}")
    sent = json.loads(mes.requests[0].body)
    start = datetime.fromisoformat(sent.pop("until")) - timedelta(hours=1.5)
    assert abs(datetime.now().astimezone() - start) < timedelta(minutes=10)
    assert sent.pop("day") == start.strftime("%Y/%m")
    assert sent == {"by": "李", "source": "chat", "note": "none", "match": ["line={{ 1 }}"]}
    assert ((await mes.call(line="a")).outcome, mes.requests) == (pb.OUTCOME_FAILED, [])
    for more, fault in [
        ({"match": "[]"}, "no place for the argument line"),
        ({"source": "chat"}, "quoted twice"),
        ({"colour": "1"}, "values.colour: the operation has no such field"),
    ]:
        mes.edit(values=values | more)
        with pytest.raises(PackError, match=fault):
            load_pack(mes.path)


@pytest.mark.parametrize(
    ("scheme", "variables", "header", "sent"),
    [
        ({"type": "http", "scheme": "Bearer"}, {"MES_TOKEN": "t0k"}, "Authorization", "Bearer t0k"),
        ({"type": "oauth2"}, {"MES_TOKEN": "t0k"}, "Authorization", "Bearer t0k"),
        (
            {"type": "http", "scheme": "basic"},
            {"MES_USER": "李", "MES_PASSWORD": "p:w"},
            "Authorization",
            "Basic " + base64.b64encode("李:p:w".encode()).decode(),
        ),
        ({"type": "apiKey", "in": "header", "name": "X-Key"}, {"MES_KEY": "t0k"}, "X-Key", "t0k"),
        ({"type": "apiKey", "in": "cookie", "name": "id"}, {"MES_KEY": "t0k"}, "Cookie", "id=t0k"),
    ],
)
async def test_credentials_come_from_the_environment(
    mes, monkeypatch, scheme, variables, header, sent
):
    await mes.mount(described(operation(), components={"securitySchemes": {"way": scheme}}))
    mes.reply = (401, b"who?")
    assert next(iter(variables)) in (await mes.call()).failure
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    await mes.call()
    assert mes.requests[0].headers[header] == sent


async def test_a_key_in_the_query_is_no_argument_and_is_never_repeated(mes, monkeypatch):
    monkeypatch.setenv("MES_KEY", "t0k/en")
    schemes = {"securitySchemes": {"way": {"type": "apiKey", "in": "query", "name": "key"}}}
    await mes.mount(described(operation(parameters=[parameter("key")]), components=schemes))
    assert mes.tool()["inputSchema"]["properties"] == {}
    for status in (200, 404):
        mes.reply = lambda request, status=status: (status, {"self": request.path, "id": 1})
        assert "key=[secret]" in str(await mes.call())
        assert mes.requests[0].query == {"key": ["t0k/en"]}


async def test_a_secret_in_a_header_of_the_owners_is_never_repeated(mes, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret99")
    await mes.mount(described(operation()), headers={"Authorization": "Token ${KEY}"})
    for mes.reply in [(401, b"bad s3cret99"), (200, b"bad s3cret99"), (200, [["bad s3cret99"]])]:
        assert "bad [secret]" in str(await mes.call())


@pytest.mark.full
def test_a_private_authority_is_trusted_when_it_is_named(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    description, path = described(operation(summary="List the orders")), tmp_path / "t.json"

    def answer(request):
        return 200, description if request.path == "/api.json" else [{"name": "WO-7"}]

    with web_server(answer, context) as url:
        mount = ("mount", path, "--openapi", f"{url}/api.json", "--url", url)
        ask = ("ask", "List the orders", "--skills", path, "--data-dir", tmp_path)
        trusting = os.environ | {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        assert "CERTIFICATE_VERIFY_FAILED" in skillyard(*mount).stderr
        assert skillyard(*mount, env=trusting).returncode == 0
        assert "CERTIFICATE_VERIFY_FAILED" in skillyard(*ask).stdout
        assert "name\n----\nWO-7" in skillyard(*ask, env=trusting).stdout
