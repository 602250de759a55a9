"""`Handle` with a `session_id`, as a bot calls it."""

import secrets
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from skillyard import Client, FakeBackend, FakeSkill, InvalidRequestError
from skillyard_protos.v1.router_pb2 import QUESTION_CONFIRMATION, HandleRequest
from tests.chats import Chat, new_token, openai_client

SET_BOTH, BOTH = "把1号烘箱和2号烘箱调到90度", ["O-1 90.0", "O-2 90.0"]
NOT_ASKED = "现在没有等您回答的问题。"


@pytest.fixture
def say(kiln):
    own = {"caller": "wang", "session_id": secrets.token_hex(4)}
    return lambda text, **fields: kiln.call(HandleRequest(text=text, **own | fields))


def test_a_bot_passes_a_message_and_its_sender(kiln, engineer, written):
    def say(text):
        body = {"text": text, "caller": "li", "session_id": "line-3"}
        headers = {"authorization": f"Bearer {engineer}"}
        url = f"{kiln.running.console}/v1/Handle"
        return httpx2.post(url, json=body, headers=headers, trust_env=False).json()["reply"]

    assert "确认吗" in say(SET_BOTH)
    say("确认")
    assert say("确认") == NOT_ASKED
    assert written() == BOTH


def test_the_sdk(kiln, written):
    with kiln.client(caller="sdk") as client:
        assert client.ask("2号烘箱目标温度是多少", session_id="a").outcome == "done"
        asked = client.ask("把它调到70度", session_id="a")
        assert (asked.question, asked.arguments) == ("confirmation", {"oven": "O-2", "target": 70})
        assert client.ask("确认", session_id="a").output["value"] == 70
    assert written() == ["O-2 70.0"]
    fake = FakeBackend(FakeSkill("a", {"a": {}}))
    with Client(fake) as client, pytest.raises(InvalidRequestError, match="only a server"):
        client.ask("a", session_id="a")


def test_a_session_is_its_callers_own(kiln, say, written):
    say(SET_BOTH, session_id="group")
    assert say("确认", session_id="group", caller="li").reply == NOT_ASKED
    assert say("确认", session_id="another").reply == NOT_ASKED
    with kiln.client(caller="wang", token=new_token(kiln.call)) as client:
        assert client.ask("确认", session_id="group").reply == NOT_ASKED
    assert written() == []
    say("确认", session_id="group")
    assert written() == BOTH


def test_a_resent_message_neither_runs_nor_turns_the_session_back(say, written):
    first = dict(request_id=secrets.token_hex(4), trace_id=secrets.token_hex(16))
    yes = dict(request_id=secrets.token_hex(4))
    asked, done = say(SET_BOTH, **first), say("确认", **yes)
    say("把1号烘箱和2号烘箱调到60度")
    assert (say(SET_BOTH, **first), say("确认", **yes)) == (asked, done)
    assert written() == BOTH
    say("确认")
    assert written() == [*BOTH, "O-1 60.0", "O-2 60.0"]


def test_routing_alone_and_bad_input_leave_the_session_as_it_was(say, written):
    asked = say(SET_BOTH)
    assert say("取消", route_only=True).commands[0].declined_skills == ["set_target"]
    for fields, fault in [
        (dict(text="确认" * 1001), "limit is 2000"),
        (dict(text="确认", session_id="x" * 257), "session_id has 257"),
        (dict(text="确认", conversation=asked.conversation), "not both"),
    ]:
        with pytest.raises(InvalidRequestError, match=fault):
            say(**fields)
    assert written() == []
    say("确认")
    assert written() == BOTH


def test_a_yes_sent_twice_does_not_confirm_the_next_command(kiln, say, written):
    say(f"{SET_BOTH}，然后把1号烘箱和2号烘箱调到60度")
    sessions = kiln.folder / "sites" / "kiln" / "sessions.db"
    with closing(sqlite3.connect(sessions)) as db, ThreadPoolExecutor(3) as threads:
        db.execute("BEGIN IMMEDIATE")  # So that all have arrived before the first is answered.
        answers = [threads.submit(say, "确认") for _ in range(2)]
        threads.submit(say, "确认", route_only=True).result()
        say("确认", route_only=True)
        db.rollback()
    assert written() == BOTH
    assert {a.result().conversation.pending.question for a in answers} == {QUESTION_CONFIRMATION}
    say("确认")
    assert written() == [*BOTH, "O-1 60.0", "O-2 60.0"]


def test_nothing_that_was_said_is_stored_in_clear(kiln, engineer, say):
    say("用密码86420975解锁面板", session_id="night-shift")
    token = say(SET_BOTH, session_id="night-shift").conversation.pending.confirmation_token
    with openai_client(kiln.running, engineer) as client:
        assert "ticket-97531086" in Chat(client, "zhaoliu").say("用密码97531086解锁面板")
    files = list((kiln.folder / "sites" / "kiln").glob("sessions.db*"))
    stored = b"".join(path.read_bytes() for path in files)
    assert b"chat_writes" in stored and token
    for secret in ("86420975", "97531086", token, "night-shift", "zhaoliu", "烘箱"):
        assert secret.encode() not in stored
    assert {path.stat().st_mode & 0o077 for path in files} == {0}
