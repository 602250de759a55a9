"""Bytes and files, between the executor and a handler or another system."""

import base64
import json
import random
from email import message_from_bytes

import pytest
from google.protobuf.message_factory import GetMessageClass

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import load_pack
from tests.skills import pack_files
from tests.skills.bindings import test_grpc_binding, test_http_binding
from tests.skills.bindings.test_http_binding import http

site, grpc_site = test_http_binding.site, test_grpc_binding.site
PROTO = """
syntax = "proto3";
package post.v1;
import "skillyard_protos/v1/file.proto";

service Post {
  rpc Flip(Blob) returns (Blob);
  rpc Send(Letter) returns (Letter);
}
message Part { bytes raw_data = 1; map<string, bytes> named = 2; }
message Blob { optional bytes data = 1; repeated Part parts = 2; string text = 3; }
message Letter { skillyard.v1.File file = 1; }
"""
HANDLERS = """
from skillyard_skills import File

def flip(call, data=None, parts=(), text=""):
    parts = [dict(raw_data=p["raw_data"][::-1], named={"n": p["named"]["n"][::-1]}) for p in parts]
    return {"data": data and data[::-1], "parts": parts, "text": text.encode() or ""}

def send(call, file=None):
    return {"file": File(f"re {file.name}", file.content[::-1])}
"""
RAW = b"\xff\xfe\x00\xfb"
PDF, CSV = ("Content-Type", "application/pdf"), ("Content-Type", "text/csv; charset=gbk")


def b64(content):
    return base64.b64encode(content).decode()


LETTER = {"file": {"name": "月报.csv", "content": b64(RAW)}}


@pytest.fixture
async def post(tmp_path):
    built = []

    def build(binding=None):
        bindings = {"flip": {"python": "code:flip"}, "send": binding or {"python": "code:send"}}
        files = {
            f"cards/{s}.yaml": pack_files.card(
                s, "effect: read\nretries: 0\nbreaker: {failures: 99}"
            )
            for s in bindings
        }
        files["pack.yaml"] = json.dumps({"name": "post", "bindings": bindings})
        folder = tmp_path / str(len(built))
        pack_files.write(folder / "pack", files | {"post.proto": PROTO, "code.py": HANDLERS})
        built.append(Executor(load_pack(folder / "pack"), folder))
        return built[-1]

    yield build
    for executor in built:
        await executor.close()


async def fetched(executor, answer):
    assert answer.outcome == pb.OUTCOME_DONE, answer.failure
    file, parts, token = from_struct(answer.result)["file"], [], ""
    while token or not parts:
        part = await executor.files.get(file["id"], "li", token)
        parts, token = [*parts, part.file.content], part.next_page_token
    return file["name"], file["media_type"], b"".join(parts)


async def test_a_handler_gets_and_returns_bytes_at_any_depth(post):
    def blob(text):
        return {"data": text, "parts": [{"raw_data": text, "named": {"n": text}}], "text": ""}

    executor = post()
    for text, flipped in [(b64(RAW), b64(RAW[::-1])), ("__4A-w", b64(RAW[::-1])), ("", "")]:
        assert from_struct((await executor.execute("flip", blob(text), "li")).result) == blob(
            flipped
        )
    assert (await executor.execute("flip", {"text": "no bytes"}, "li")).fault == pb.FAULT_CONTRACT


@pytest.mark.parametrize(
    "sent", [{"data": "你好"}, {"parts": [{"rawData": "a!b@cd"}]}, {"parts": [{"named": {"n": 1}}]}]
)
async def test_what_is_not_base64_is_refused(post, sent):
    with pytest.raises(RefusedError, match="expected bytes in base64"):
        await post().execute("flip", sent, "li")


async def test_a_handler_gets_and_returns_a_file(post):
    executor = post()
    first = await executor.execute("send", LETTER, "li")
    assert await fetched(executor, first) == ("re 月报.csv", "text/csv", RAW[::-1])
    again = await executor.execute("send", {"file": {"id": first.result["file"]["id"]}}, "li")
    assert await fetched(executor, again) == ("re re 月报.csv", "text/csv", RAW)
    empty = await executor.execute("send", {"file": {"name": "a.csv", "content": ""}}, "li")
    assert await fetched(executor, empty) == ("re a.csv", "text/csv", b"")


async def test_an_answer_that_is_not_json_is_the_file(site, post):
    executor = post(http("${DEPOT}/reports/june"))
    named = "attachment; filename=\"a.csv\"; filename*=UTF-8''..%2F%E6%9C%88%E6%8A%A5.csv"
    inside = {"file": {"id": "theirs", "name": "a.pdf", "content": b64(RAW)}}
    for site.reply, name, kind in [
        ((200, RAW, PDF), "june.pdf", "application/pdf"),
        ((200, RAW, CSV, ("Content-Disposition", named)), "月报.csv", "text/csv"),
        ((200, RAW, ("Content-Disposition", "inline; filename=%E6%8A%A5.pdf")), "报.pdf", PDF[1]),
        ((200, inside), "a.pdf", "application/pdf"),
    ]:
        answer = await executor.execute("send", {}, "li")
        assert await fetched(executor, answer) == (name, kind, RAW)


async def test_a_login_page_or_an_error_is_no_file(site, post):
    executor = post(http("${DEPOT}/report", refusal="body.error"))
    attached = ("Content-Disposition", "attachment; filename=a.xlsx")
    for site.reply, cause in [
        ((200, b"<p>Log in", ("Content-Type", "text/html")), "not JSON"),
        ((200, b"<!DOCTYPE html>"), "not JSON"),
        ((200, {"error": "没有权限"}, PDF, attached), "没有权限"),
        ((202, RAW, PDF), "not known to be done"),
        ((200, bytes((20 << 20) + 1), PDF), "larger than 20 MiB"),
    ]:
        answer = await executor.execute("send", {}, "li")
        assert answer.outcome == pb.OUTCOME_FAILED and cause in answer.failure


async def test_a_file_is_sent_in_json_as_the_body_or_in_a_form(site, post):
    site.reply, form = (200, RAW, PDF), {"Content-Type": "multipart/form-data"}
    for binding in [{}, {"body": "file"}, {"body": {"up": "file", "n": 1}, "headers": form}]:
        await post(http("${DEPOT}/in", **binding)).execute("send", LETTER, "li")
    in_json, as_body, in_form = site.requests
    assert json.loads(in_json.body) == {"file": LETTER["file"] | {"media_type": "text/csv"}}
    assert (as_body.body, as_body.headers["Content-Type"]) == (RAW, "text/csv")
    assert as_body.headers.get_filename() == "月报.csv"
    head = f"Content-Type: {in_form.headers['Content-Type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + in_form.body).get_payload()
    assert [part.get_payload(decode=True) for part in parts] == [RAW, b"1"]
    assert "月报.csv".encode() in in_form.body


@pytest.mark.full
async def test_the_largest_file_goes_both_ways(site, post):
    content = random.Random(19).randbytes(20 << 20)
    executor, site.reply = post(http("${DEPOT}/in", body="file")), (200, content, PDF)
    first = await executor.execute("send", LETTER, "li")
    again = await executor.execute("send", {"file": {"id": first.result["file"]["id"]}}, "li")
    assert (await fetched(executor, again))[2] == site.requests[1].body == content


async def test_a_grpc_method_gets_and_gives_real_bytes(grpc_site, post):
    executor = post({"grpc": {"target": "${STORE}"}})
    letter = GetMessageClass(executor.pack.pool.FindMessageTypeByName("post.v1.Letter"))
    content = RAW * (5 << 18)  # More than gRPC takes by default.
    grpc_site.reply = letter(file={"name": "a.pdf", "content": content}).SerializeToString()
    answer = await executor.execute("send", LETTER, "li")
    assert await fetched(executor, answer) == ("a.pdf", "application/pdf", content)
    assert letter.FromString(grpc_site.requests[0][1]).file.content == RAW
