"""Conversations outlast their server, and go from one server to another."""

import contextlib
import os
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from loadtest.services import postgresql
from skillyard_protos.v1.router_pb2 import HandleRequest
from tests.chats import Chat, new_token, openai_client, user
from tests.kiln import kiln_up

pytestmark = pytest.mark.full

SET, SET_BOTH = "把1号烘箱调到120度", "把1号烘箱和2号烘箱调到{}度"


def say(kiln, text):
    return kiln.call(HandleRequest(text=text, caller="wang", session_id="line-3")).reply


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_across_a_kill_and_between_servers(tmp_path, database):
    with contextlib.ExitStack() as stack:
        env = dict(os.environ)
        if database == "postgres":
            url, _ = stack.enter_context(postgresql())
            env |= {"SKILLYARD_DATABASE": url, "SKILLYARD_JOURNAL_KEY": secrets.token_hex(32)}
        one = stack.enter_context(kiln_up(tmp_path, env=env))
        token = new_token(one.call)
        chat = Chat(stack.enter_context(openai_client(one.running, token)))
        chat.say(SET)
        assert "确认吗" in chat.say(SET_BOTH.format(60))
        assert "确认吗" in say(one, SET_BOTH.format(90))

        # It starts after all that, so it has only the database to go by.
        other = stack.enter_context(kiln_up(tmp_path, env=env))
        moved = Chat(stack.enter_context(openai_client(other.running, token)), chat.user)

        with ThreadPoolExecutor(4) as threads:
            replies = list(threads.map(say, [one, other] * 2, ["确认"] * 4))
            same = [[user("把2号烘箱调到80度")]] * 4
            list(threads.map(Chat.complete, [chat, moved] * 2, same))
        assert replies.count("现在没有等您回答的问题。") == 3
        assert sorted(one.writes) == ["O-1 120.0", "O-1 90.0", "O-2 80.0", "O-2 90.0"]

        assert (tmp_path / "sites/kiln/sessions.db").exists() == (database == "sqlite")

        say(one, SET_BOTH.format(70))
        one.running.process.kill()
        moved.messages = chat.messages
        assert "没有再" in moved.complete([user(SET)])
        moved.say("确认")
        say(other, "确认")
        assert [int(each[4:-2]) for each in sorted(one.writes)] == [120, 60, 70, 90, 60, 70, 80, 90]
