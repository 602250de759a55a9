"""Skills bound to an HTTP endpoint, against a real server."""

import json
import threading
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_skills.pack import PackError
from tests.skills.depot import closed_port, web_server

RECEIPT = {"serial_number": 7, "lines": []}


@pytest.fixture
def site(monkeypatch):
    site = SimpleNamespace(requests=[], reply=(200, RECEIPT), open=threading.Event())
    site.open.set()

    def answer(request):
        site.requests.append(request)
        site.open.wait()
        return site.reply

    with web_server(answer) as origin:
        monkeypatch.setenv("DEPOT", origin)
        yield site
        site.open.set()


def http(url="${DEPOT}/items/{item}", method="post", **rest):
    return {"http": {"method": method, "url": url, **rest}}


async def test_fields_go_where_they_are_placed_and_the_rest_in_the_body(site, depot, monkeypatch):
    monkeypatch.setenv("KEY", "s3{note}")
    headers = {"Authorization": "Bearer ${KEY}", "X-User": "{caller}"}
    site.reply = (201, {"serialNumber": 7, "clerk": "x", "lines": [{"item": "bolt", "shelf": 2}]})
    store = depot(http("${DEPOT}/items/{item}?n={amount}", headers=headers))
    for _ in range(2):
        answer = await store.call(amount=3, urgent=False)
    assert from_struct(answer.result) == RECEIPT | {"lines": [{"item": "bolt"}], "dock": ""}
    request = site.requests[1]
    assert (request.command, request.path) == ("POST", "/items/bolt?n=3")
    assert json.loads(request.body) == {"note": "none", "urgent": False}
    sent = [request.headers[name] for name in (*headers, "Cookie")]
    assert sent == ["Bearer s3{note}", "%E6%9D%8E", None]


async def test_a_body_is_made_as_the_binding_maps_it(site, depot):
    line = {"qty": "amount * 2", "rush": "urgent", "labels": "tags"}
    store = depot(http(body={"lines": [line], "memo": "note", "by": "caller", "via": "'chat'"}))
    await store.call(amount=3, note="{{ 1 }}")
    expected = {"lines": [{"qty": 6}], "memo": "{{ 1 }}", "by": "李", "via": "chat"}
    assert json.loads(site.requests[0].body) == expected
    with pytest.raises(PackError, match="body has no place for the argument note"):
        depot(http(body=line))


async def test_a_read_follows_pages_unless_its_url_names_one(site, depot):
    pages = [RECEIPT | {"lines": [{"item": item}]} for item in "ab"]
    site.reply = (200, pages[0], ("Link", '<?after=a>; rel="next"'))
    answer = await depot(http("${DEPOT}/items?limit=1", "GET")).call("find")
    assert (answer.incomplete, len(site.requests)) == (True, 1)
    answer = await depot(http("${DEPOT}/items?last=1", "GET", pages=False)).call("find")
    assert (answer.incomplete, len(site.requests)) == (False, 2)
    first = site.reply
    with web_server(lambda r: (200, pages[1]) if "after" in r.path else first) as origin:
        answer = await depot(http(f"{origin}/items", "GET")).call("find")
    lines = from_struct(answer.result)["lines"]
    assert (lines, answer.incomplete) == ([{"item": "a"}, {"item": "b"}], False)


async def test_a_users_text_stays_text(site, depot):
    url = "${DEPOT}/items/{item}/stock?note={note}"
    store = depot(http(url, "GET", headers={"X-Note": "{note}"}))
    for text in [
        "3号机 漏油",
        "a/b?c=d&e#f",
        "x\r\nX-More: 1",
        "100%2F+",
        "${DEPOT}{note}",
        "@:\\x",
    ]:
        answer = await store.call("find", item=text, note=text, tags=[text, "b"], urgent=True)
        assert answer.outcome == pb.OUTCOME_DONE
        request = site.requests.pop()
        url = urlsplit(request.path)
        assert [*map(unquote, url.path.split("/"))] == ["", "items", text, "stock"]
        query = {"note": [text], "tags": [text, "b"], "amount": ["1"], "urgent": ["true"]}
        assert parse_qs(url.query) == query
        assert (unquote(request.headers["X-Note"]), request.headers["X-More"]) == (text, None)


async def test_text_that_would_name_another_resource_is_not_sent(site, depot):
    store = depot(http())
    for text in ["..", ".", "../all", "a\\..\\b", "/", "x" * 70000]:
        answer = await store.call(item=text)
        assert (answer.outcome, answer.fault) == (pb.OUTCOME_FAILED, pb.FAULT_REPORTED)
    assert site.requests == []


async def test_only_a_refusal_is_known_to_have_changed_nothing(site, depot):
    store, failed, unknown = depot(http()), pb.OUTCOME_FAILED, pb.OUTCOME_UNKNOWN
    for site.reply, outcome, fault, failure in [
        ((404, b"gone"), failed, pb.FAULT_REPORTED, "404"),
        ((409, "已锁定".encode()), failed, pb.FAULT_REPORTED, "HTTP 409: 已锁定"),
        ((429, b""), failed, pb.FAULT_UNREACHABLE, "HTTP 429"),
        ((500, RECEIPT), unknown, pb.FAULT_CRASH, "HTTP 500"),
        ((307, RECEIPT), unknown, pb.FAULT_CRASH, "HTTP 307"),
        ((202, RECEIPT), unknown, pb.FAULT_CONTRACT, "accepted"),
        ((200, b"<html>Log in"), unknown, pb.FAULT_CONTRACT, "the answer is not JSON"),
        ((200, {"lines": []}), unknown, pb.FAULT_CONTRACT, "the response breaks"),
        ((200, b" " * (2 << 20)), unknown, pb.FAULT_CONTRACT, "the answer is larger"),
        (None, unknown, pb.FAULT_ANSWER_LOST, "the connection broke"),
    ]:
        site.requests.clear()
        answer = await store.call()
        assert (answer.outcome, answer.fault, len(site.requests)) == (outcome, fault, 1)
        assert answer.failure.startswith(failure)
        assert (await store.call("find")).outcome == failed


async def test_an_envelope_is_read_by_expressions(site, depot):
    rules = dict(done_when="body.code == 0", refusal="body.msg if body.code == 4")
    store = depot(http(**rules, result={"serial_number": "body.data.id", "lines": "[]"}))
    for body, outcome, failure in [
        ({"code": 0, "data": {"id": 7}}, pb.OUTCOME_DONE, ""),
        ({"code": 4, "msg": "库存不足"}, pb.OUTCOME_FAILED, "库存不足"),
        ({"code": 5, "data": {"id": 7}}, pb.OUTCOME_UNKNOWN, "HTTP 200"),
        ({"data": {"id": 7}}, pb.OUTCOME_UNKNOWN, "has no value"),
    ]:
        site.reply = (200, body)
        answer = await store.call()
        assert answer.outcome == outcome
        assert failure in answer.failure


async def test_silence_is_unknown_and_no_connection_is_a_failure(site, depot):
    site.open.clear()
    answer = await depot(http(), policy="timeout: 0.5").call()
    assert (answer.outcome, answer.fault) == (pb.OUTCOME_UNKNOWN, pb.FAULT_TIMEOUT)
    with closed_port() as address:
        answer = await depot(http(f"http://{address}/")).call()
    assert (answer.outcome, answer.fault) == (pb.OUTCOME_FAILED, pb.FAULT_UNREACHABLE)


@pytest.mark.parametrize(
    ("binding", "message"),
    [
        (http("http://{item}/x"), "http.url: .* a host with no"),
        (http("${DEPOT}{item}"), "http.url: .* a host with no"),
        (http("${DEPOT}/{{ item }}"), "http.url: .* in single braces"),
        (http("${DEPOT}/{itme}"), "http.url: the request has no field 'itme'"),
        (http("${DEPOT}/{urgent}"), "http.url: make urgent required"),
        (http(headers={"X-Tags": "{tags}"}), "http.headers.X-Tags: tags is a list"),
        (http(result={"serial": "body.id"}), "http.result.serial: the response has no"),
        (http(done_when="code == 0"), "http.done_when: 'code' is not one of: status, body"),
        (http("${NO_SUCH_DEPOT}/x"), "variable NO_SUCH_DEPOT is not set"),
        (http("http://127.0.0.1:x/"), "Invalid port"),
        (http() | {"python": "a:b"}, "exactly one of"),
    ],
)
async def test_a_faulty_binding_is_found_before_any_call(depot, binding, message):
    with pytest.raises(PackError, match=f"pack.yaml: bindings.find.*{message}"):
        depot(binding)
