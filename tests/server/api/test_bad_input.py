"""Half a character, or the longest text, at each door of a real server."""

import json
import subprocess

import httpx2
import pytest

from skillyard import InvalidRequestError
from skillyard_protos.v1.router_pb2 import HandleRequest
from tests.processes import SKILLYARD

HALF = "停\ud83d"
BYTE = "停\udcff"  # What Python makes of an argument that is not UTF-8.


@pytest.mark.parametrize(
    ("method", "body"),
    [
        ("Handle", {"text": HALF}),
        ("Handle", {HALF: 1}),
        ("Handle", {"text": "好", "conversation": {"pending": {"question": HALF}}}),
        ("Handle", {"text": "好", "conversation": {"last": {"sources": {HALF: {}}}}}),
        ("Execute", {"skill": "set_target", "arguments": {"oven": HALF}}),
        ("Execute", {"skill": "set_target", "arguments": {"oven": [{HALF: 1}]}}),
        ("Publish", {"changes": [{"path": "cards/air.yaml", "text": HALF}]}),
    ],
)
def test_the_console_refuses_half_a_character(kiln, method, body):
    answer = httpx2.post(
        f"{kiln.running.console}/v1/{method}",
        content=json.dumps(body),
        headers=kiln.running.headers | {"content-type": "application/json"},
        trust_env=False,
    )
    assert answer.status_code == 400
    assert "not valid Unicode" in answer.json()["message"]


@pytest.mark.parametrize(
    "arguments", [("ask", BYTE), ("traces", "search", "--caller", BYTE), ("token", "create", BYTE)]
)
def test_a_command_refuses_a_byte_that_is_no_character(kiln, arguments):
    command = [SKILLYARD, *arguments, "--target", kiln.running.target]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
    assert "not valid Unicode" in run.stderr


def test_a_rating_with_half_a_character(kiln):
    with kiln.client() as client, pytest.raises(InvalidRequestError, match="note is not valid"):
        client.rate(client.route("1号烘箱目标温度是多少"), True, note=HALF)


def test_an_edit_whose_escape_spells_half_a_character(kiln):
    change = kiln.change("query_power", "examples: [", 'examples: ["\\ud83d", ')
    with pytest.raises(InvalidRequestError, match="half a character"):
        kiln.publish(change)


def test_the_longest_text_is_read_whole_and_its_conversation_comes_back(kiln):
    text = ("1号烘箱" + "十" * 2000)[:1990] + "调到120度"
    first = kiln.call(HandleRequest(text=text, skill="set_target", route_only=True))
    assert first.commands[0].arguments["oven"] == "O-1"
    again = HandleRequest(text="1号烘箱目标温度是多少", conversation=first.conversation)
    assert kiln.call(again).commands[0].skill == "query_target"
