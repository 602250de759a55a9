import re
from collections import Counter
from dataclasses import replace

import pytest

from loadtest.simulation import network
from loadtest.simulation.dialogues import simulate
from loadtest.simulation.history import Act
from skillyard import pipeline
from skillyard.errors import SkillyardError
from skillyard.steps import execution, withdrawal
from skillyard_protos.v1.executor_pb2 import RevokeResponse
from skillyard_skills.journal.commands import Commands

SEARCHED = range(1500)  # A search stops at its first find, which is far sooner.


def finds(violation, where=lambda history: True):
    return any(
        where(verdict.history) and any(re.match(violation, each) for each in verdict.violations)
        for verdict in simulate(SEARCHED)
    )


def test_no_dialogue_breaks_the_promise():
    faults, writes = Counter(), 0
    for verdict in simulate(range(200)):
        if verdict.violations:
            pytest.fail(str(verdict), pytrace=False)
        faults += verdict.history.faults
        writes += len(verdict.history.writes)
    assert writes > 100
    assert len(faults) == 15


def test_a_dialogue_depends_on_its_seed_alone():
    forwards, backwards = (list(map(str, simulate(seeds))) for seeds in ([1, 2, 3], [3, 2, 1]))
    assert forwards == backwards[::-1]


@pytest.fixture
def revoke_is_ignored(monkeypatch):
    revoke = withdrawal._revoke

    async def unheeded(*arguments, **options):
        await revoke(*arguments, **options)
        return RevokeResponse()

    monkeypatch.setattr(withdrawal, "_revoke", unheeded)


def test_finds_a_call_that_an_aside_puts_up_again(revoke_is_ignored, monkeypatch):
    start = Commands.start
    monkeypatch.setattr(
        Commands, "start", lambda self, claim: start(self, replace(claim, command_id=""))
    )

    def after_an_aside(history):
        causes = {}
        for entry in history.writes:
            message = entry.cause.message
            again = causes.setdefault(entry.command, message) is not message
            if again and message.base and message.base.message.act == Act.ASIDE:
                return True
        return False

    assert finds("ran twice", after_an_aside)


def test_finds_a_call_that_ran_and_is_said_to_be_set_aside(revoke_is_ignored):
    assert finds(r"falsely not run: #\d+ (已放下|Set aside)")


@pytest.mark.full
def test_finds_a_cancellation_that_hides_a_failed_revoke(monkeypatch):
    revoke = withdrawal._revoke

    async def hushed(*arguments, **options):
        try:
            return await revoke(*arguments, **options)
        except SkillyardError:
            return RevokeResponse()

    monkeypatch.setattr(withdrawal, "_revoke", hushed)
    monkeypatch.setitem(network.PRONENESS, "Revoke", (6,))  # Only to find it sooner.
    assert finds(r"ran after its end: #\d+ (已取消|Cancelled)")


def test_finds_a_resent_yes_that_misreports_the_later_commands(monkeypatch):
    run = execution.run

    async def stops_at_a_replay(turn, commands, tokens=(), *, late=False):
        return await run(turn, commands, tokens, late=True)

    async def asks_nobody(*arguments):
        return True

    monkeypatch.setattr(execution, "run", stops_at_a_replay)
    monkeypatch.setattr(execution, "withdraw", asks_nobody)
    assert finds(r"falsely not run: #\d+ (未执行：|Not run:|.*：未执行。$|.*: not run.$)")


def test_finds_a_request_id_that_is_ignored(monkeypatch):
    monkeypatch.setattr(pipeline, "handle_once", lambda turn, take: take(turn))
    assert finds("another answer")


def test_finds_a_line_that_it_cannot_read(monkeypatch):
    monkeypatch.setattr(pipeline.responses, "reply_to", lambda *arguments: ["都办好了"])
    assert finds("unreadable")
