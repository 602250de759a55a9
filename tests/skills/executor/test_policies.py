"""Retries, the breaker and fallbacks."""

import asyncio

import pytest

from skillyard_protos.v1 import executor_pb2 as pb

DONE, FAILED, UNKNOWN = pb.OUTCOME_DONE, pb.OUTCOME_FAILED, pb.OUTCOME_UNKNOWN
BRITTLE = "retries: 0\nbreaker: {failures: 2, seconds: 30}\n"


def speed(skill):
    return {"speed": 5} if skill == "set" else {}


@pytest.mark.parametrize(
    ("skill", "acts", "outcome", "attempts"),
    [
        ("look", ["away", "late"], DONE, 3),
        ("look", ["crash"] * 3, FAILED, 3),
        ("look", ["refuse"], FAILED, 1),
        ("look", ["garble"], FAILED, 1),
        ("set", ["away", "away"], DONE, 3),
        ("set", ["away", "crash"], UNKNOWN, 2),
        ("set", ["late"], UNKNOWN, 1),
        ("set", ["crash"], UNKNOWN, 1),
        ("report", ["away"], FAILED, 1),
        ("report", ["crash"], UNKNOWN, 1),
    ],
)
async def test_only_what_is_safe_to_repeat_is_retried(line, skill, acts, outcome, attempts):
    pumps = line()
    pumps.script(**{skill: acts})
    answer = await pumps.call(skill, **speed(skill))
    assert (answer.outcome, answer.attempts, len(pumps.runs)) == (outcome, attempts, attempts)


async def test_nothing_starts_after_the_callers_deadline(line):
    pumps = line()
    answer = await pumps.call("report", timeout=0)
    assert (answer.outcome, answer.attempts, pumps.runs) == (FAILED, 0, [])


async def test_an_overdue_write_holds_back_later_writes_to_its_target_only(line):
    pumps = line(set="timeout: 1\nfallback: force")
    pumps.script(set=["hang"])
    assert (await pumps.call("set", speed=1)).outcome == UNKNOWN
    held = await pumps.call("set", speed=2)
    assert (held.outcome, held.attempts, pumps.runs) == (FAILED, 0, ["set"])
    assert (await pumps.call("set", pump="P-2", speed=3)).attempts == 1


async def test_the_breaker_opens_tries_one_call_and_closes(line):
    pumps = line(look=BRITTLE)
    pumps.script(look=["crash", "refuse", "crash", "crash", "crash"])

    async def step(seconds=0):
        pumps.now += seconds
        return (await pumps.call("look")).fault, pumps.executor.breakers().states["look"]

    closed, opened = pb.BREAKER_STATE_CLOSED, pb.BREAKER_STATE_OPEN
    assert [await step() for _ in range(4)] == [
        (pb.FAULT_CRASH, closed),
        (pb.FAULT_REPORTED, closed),
        (pb.FAULT_CRASH, closed),
        (pb.FAULT_CRASH, opened),
    ]
    assert await step(29) == (pb.FAULT_CIRCUIT_OPEN, opened)
    assert (await pumps.call("count")).outcome == DONE
    assert await step(1) == (pb.FAULT_CRASH, opened)
    pumps.now += 30
    assert pumps.executor.breakers().states["look"] == pb.BREAKER_STATE_HALF_OPEN
    calls = [pumps.executor.execute("look", {"pump": "P-1"}, "li") for _ in range(3)]
    assert [answer.attempts for answer in await asyncio.gather(*calls)] == [1, 0, 0]
    assert await step() == (pb.FAULT_UNSPECIFIED, closed)


async def test_a_fallback_is_labelled_with_the_failure_that_led_to_it(line):
    pumps = line(look=BRITTLE + "fallback: recall")
    pumps.script(look=["away", "away"])
    answers = [await pumps.call("look") for _ in range(3)]
    assert {(answer.outcome, answer.fallback) for answer in answers} == {(DONE, "recall")}
    assert [a.fault for a in answers] == [pb.FAULT_UNREACHABLE] * 2 + [pb.FAULT_CIRCUIT_OPEN]


@pytest.mark.parametrize(
    ("script", "card", "outcome", "fallback", "runs"),
    [
        ({"set": ["away"]}, "", DONE, "force", ["set", "force"]),
        ({"set": ["refuse"]}, "", FAILED, "", ["set"]),
        ({"set": ["crash"]}, "", UNKNOWN, "", ["set"]),
        ({"set": ["away"]}, "roles: [fitter]", FAILED, "", ["set"]),
        ({"set": ["away"], "force": ["refuse"]}, "", FAILED, "", ["set", "force"]),
        ({"set": ["away"], "force": ["late"]}, "", UNKNOWN, "force", ["set", "force"]),
    ],
)
async def test_a_write_falls_back_only_when_it_surely_did_nothing(
    line, script, card, outcome, fallback, runs
):
    pumps = line(set="retries: 0\nfallback: force", force=card)
    pumps.script(**script)
    answer = await pumps.call("set", speed=5)
    assert (answer.outcome, answer.fallback, pumps.runs) == (outcome, fallback, runs)
