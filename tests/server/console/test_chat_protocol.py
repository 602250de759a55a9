"""The chat endpoint's shapes, errors and doors. Its dialogues are tested with the sessions."""

import asyncio
import json
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import httpx2
import openai
import pytest

from skillyard import OverloadedError
from skillyard_protos.v1.access_pb2 import CreateTokenRequest, RevokeTokenRequest
from skillyard_protos.v1.trace_pb2 import GetTraceRequest
from skillyard_server.console.server import console
from skillyard_server.settings import Settings
from tests.chats import Chat, openai_client, user
from tests.processes import SKILLYARD

READ = [user("1号烘箱目标温度是多少")]
SITE = {"origin": "https://chat.example"}


@pytest.fixture
def client(kiln):
    with openai_client(kiln.running) as client:
        yield client


@pytest.fixture
def http(kiln):
    with httpx2.Client(base_url=f"{kiln.running.console}/v1", trust_env=False) as http:
        yield http


@pytest.mark.full
def test_the_manuals_commands(plant_server):
    page = (Path(__file__).parents[3] / "docs/chat.md").read_text("utf-8")
    script = "echo\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    env = os.environ | {"SKILLYARD_DATA_DIR": str(plant_server.log.parent), "NO_PROXY": "*"}
    env["PATH"] = f"{SKILLYARD.parent}{os.pathsep}{env['PATH']}"
    command = ["bash", "-ec", script.replace("http://127.0.0.1:51051", plant_server.console)]
    printed = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    completion, handled = map(json.loads, printed.splitlines())
    assert "3号机当前温度" in completion["choices"][0]["message"]["content"]
    assert handled["reply"].endswith("确认吗？")


def test_models(client):
    assert [model.id for model in client.models.list()] == ["skillyard"]
    assert client.models.retrieve("skillyard").object == "model"


def test_a_completion_of_any_model_ignores_what_steers_one(kiln, client):
    tool = {"type": "function", "function": {"name": "search"}}
    answer = client.chat.completions.create(
        model="gpt-4o",
        messages=[{"role": "developer", "content": "Answer in French."}, *READ],
        user="wang",
        max_tokens=1,
        temperature=2,
        tools=[tool],
        extra_body={"chat_id": 7},
    )
    type(answer).model_validate(answer.to_dict())
    (choice,) = answer.choices
    assert (answer.model, choice.finish_reason, answer.usage.total_tokens) == ("gpt-4o", "stop", 0)
    trace = kiln.call(GetTraceRequest(id=answer.id.removeprefix("chatcmpl-"))).trace
    assert trace.request.caller == "wang"
    assert choice.message.content.startswith("目标温度 120")


def test_a_stream(client):
    options = dict(model="m", messages=READ, stream_options={"include_usage": True})
    with client.chat.completions.stream(**options) as stream:
        chunks = [event.chunk for event in stream if event.type == "chunk"]
        whole = stream.get_final_completion()
    for chunk in chunks:
        type(chunk).model_validate(chunk.to_dict())
    assert (chunks[-1].choices, whole.usage.total_tokens) == ([], 0)
    assert whole.choices[0].message.content == Chat(client).complete(READ)


def test_a_reply_has_its_lines_and_no_markup(client):
    chat = Chat(client)
    assert len(chat.say("1号烘箱和2号烘箱的湿度多少").split("  \n")) == 2
    title = chat.complete([user("![x](http://a.example)"), chat.messages[-1]])
    assert "`![x](http://a.example)`" in title


def test_open_webuis_user(kiln, client):
    headers = {"X-OpenWebUI-User-Id": "u-17"}
    answer = client.chat.completions.create(model="m", messages=READ, extra_headers=headers)
    trace = kiln.call(GetTraceRequest(id=answer.id.removeprefix("chatcmpl-"))).trace
    assert trace.request.caller == "u-17"


def test_a_token_is_needed(kiln, http):
    revoked = kiln.call(CreateTokenRequest(name="left-the-plant")).secret
    kiln.call(RevokeTokenRequest(name="left-the-plant"))
    with openai_client(kiln.running, revoked) as client:
        with pytest.raises(openai.AuthenticationError, match="revoked") as refused:
            Chat(client, stream=True).complete(READ)
        with pytest.raises(openai.AuthenticationError):
            client.models.list()
    assert (refused.value.type, refused.value.code) == ("authentication_error", "unauthenticated")
    assert http.post("/chat/completions", json={"messages": READ}).status_code == 401


@pytest.mark.parametrize(
    "body, fault",
    [
        ("{", "Invalid JSON"),
        ("[" * 5000, "Invalid JSON"),
        ('{"messages": [{"role": "user", "content": "\\ud83d"}]}', "Invalid JSON"),
        ([], "the request"),
        ({}, "messages: Field required"),
        ({"messages": []}, "at least 1"),
        ({"messages": [{"role": "boss", "content": "x"}]}, "messages.0.role"),
        ({"messages": [user(7)]}, "messages.0.content"),
        ({"messages": [{"role": "system", "content": "x"}]}, "role user"),
        ({"messages": [user(" ")]}, "blank"),
        ({"messages": [user(None)]}, "blank"),
        ({"messages": [user([{"type": "image_url"}])]}, "no text"),
        ({"messages": [user("温" * 2001)]}, "limit is 2000"),
        ({"messages": [user("x" * (1 << 20))]}, "at most 1048576 bytes"),
        ({"messages": READ, "user": "x" * 257}, "limit is 256"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input(kiln, http, body, fault):
    headers = kiln.running.headers | {"content-type": "application/json"}
    text = body if isinstance(body, str) else json.dumps(body)
    answer = http.post("/chat/completions", content=text, headers=headers)
    error = answer.json()["error"]
    assert (answer.status_code, error["type"]) == (400, "invalid_request_error")
    assert fault in error["message"]


def test_another_site_needs_a_token_and_reaches_only_the_chat(kiln, http):
    asking = SITE | {"access-control-request-headers": "authorization, content-type"}
    allowed = http.options("/chat/completions", headers=asking).headers
    assert allowed["access-control-allow-headers"] == "authorization, content-type"
    invited = SITE | kiln.running.headers
    answer = http.post("/chat/completions", json={"messages": READ}, headers=invited)
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, "*")
    for refused in (
        http.post("/chat/completions", json={"messages": READ}, headers=SITE),
        http.post("/Handle", json={"text": "确认"}, headers=invited),
        http.options("/Handle", headers=asking),
    ):
        assert refused.status_code == 403
        assert "access-control-allow-origin" not in refused.headers


async def test_overload_is_a_rate_limit():
    async def call(name, *_):
        if name == "Handle":
            raise OverloadedError("the queue is full", retry_after=1.5)

    async with console(call, str, Settings(console_port=0)) as url:
        with (
            openai_client(SimpleNamespace(console=url), "token") as client,
            pytest.raises(openai.RateLimitError) as refused,
        ):
            await asyncio.to_thread(Chat(client, stream=True).complete, READ)
    assert refused.value.response.headers["retry-after"] == "2"
