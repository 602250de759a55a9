"""Starting, restarting and ending the executor."""

import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import grpc
import pytest

from skillyard_protos.status import Cause
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, OUTCOME_UNKNOWN
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import load_pack
from tests.skills.process import COMMAND, ExecutorProcess


@pytest.mark.full
def test_tokens_outlast_a_kill_in_the_middle_of_a_call(bench_pack, tmp_path):
    with ExecutorProcess(bench_pack, tmp_path) as first:
        tokens = {act: first.prepare("irreversible", act=act) for act in ("done", "die", "later")}
        first.execute("irreversible", tokens["done"], act="done")
        with pytest.raises(grpc.RpcError):
            first.execute("irreversible", tokens["die"], act="die")
    with ExecutorProcess(bench_pack, tmp_path) as second:
        answers = [second.execute("irreversible", token, act=act) for act, token in tokens.items()]
        assert [(answer.outcome, answer.replayed) for answer in answers] == [
            (OUTCOME_DONE, True),
            (OUTCOME_UNKNOWN, True),
            (OUTCOME_DONE, False),
        ]
        assert second.runs == ["done", "die", "later"]
    assert tokens["done"].encode() not in (tmp_path / "journal.db").read_bytes()


async def test_an_unused_token_lapses_and_a_used_one_still_answers(bench_pack, tmp_path):
    now, call = 1e9, ("irreversible", {"act": "ok"}, "li")
    executor = Executor(load_pack(bench_pack), tmp_path, 60, clock=lambda: now)
    used, unused = [(await executor.prepare(*call)).confirmation_token for _ in range(2)]
    now += 59
    assert (await executor.execute(*call, used)).outcome == OUTCOME_DONE
    now += 1
    with pytest.raises(RefusedError) as raised:
        await executor.execute(*call, unused)
    assert raised.value.refusal.cause == Cause.CONFIRMATION_INVALID
    await executor.prepare(*call)
    assert (await executor.execute(*call, used)).replayed
    await executor.close()


def test_it_ends_when_its_parent_is_killed(bench_pack, tmp_path):
    script = "import subprocess as s, sys; c = s.Popen(sys.argv[1:], stdin=s.PIPE); c.wait()"
    command = [sys.executable, "-c", script, *COMMAND, bench_pack, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline().startswith(b"listening 127.0.0.1:")
        parent.kill()
        # The executor holds this pipe open for as long as it lives.
        assert parent.communicate(timeout=120)[0] == b""


@pytest.mark.full
def test_a_hung_handler_does_not_keep_it_alive(bench_pack, tmp_path):
    with ExecutorProcess(bench_pack, tmp_path) as executor:
        call = executor.start("write", act="hang")
        while not executor.runs:
            time.sleep(0.01)
        call.cancel()
        assert executor.process.communicate(timeout=120)[0] == b""
        assert executor.process.returncode == 0


def test_started_by_hand_it_admits_only_its_owner(bench):
    with grpc.insecure_channel(bench.address) as channel:
        for path in ("/bench.v1.Bench/Read", "/skillyard.v1.ExecutorService/Execute"):
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                channel.unary_unary(path)(b"")


def failed_start(*arguments):
    run = subprocess.run([*COMMAND, *arguments], input="", capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (1, "")
    return run.stdout


def test_a_taken_port(bench_pack, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = failed_start(bench_pack, tmp_path, f"--port={port}")
    assert said == f"error cannot listen on port {port}: address already in use\n"


def test_a_newer_journal(bench_pack, tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal.db")) as db:
        db.execute("PRAGMA user_version = 4")
    assert "journal.db was written by a newer Skillyard" in failed_start(bench_pack, tmp_path)
