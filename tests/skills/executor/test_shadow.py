"""In shadow mode the executor runs reads, and no call reaches a binding that writes."""

import subprocess

import grpc
import pytest

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.control import ReleaseFiles, ReleaseSet
from skillyard_skills.executor.shadow import shadow_lock
from tests.skills.executor.test_flows import FLOW
from tests.skills.process import COMMAND, ExecutorProcess

REPORT = ("report", {"pump": "P-1"}, "li")


def is_shadowed(answer):
    return answer.shadowed and answer.outcome == pb.OUTCOME_FAILED and not answer.attempts


async def test_no_write_composite_or_fallback_runs_and_no_breaker_opens(line):
    pumps = line(shadow=True, flow=FLOW, set="fallback: force\nbreaker: {failures: 1}")
    answers = [await pumps.call("set", speed=5) for _ in range(3)]
    answers += [await pumps.call("report"), await pumps.call("flow")]
    assert all(map(is_shadowed, answers)) and pumps.runs == []
    assert set(pumps.executor.breakers().states.values()) == {pb.BREAKER_STATE_CLOSED}
    with pytest.raises(RefusedError, match="speed"):
        await pumps.call("set", speed=101)


async def test_reads_run_with_their_steps_fallbacks_suggestions_and_plans(line):
    pumps = line(
        shadow=True,
        look="fallback: recall\nretries: 0",
        count="suggests: [{when: number > 1, skill: report, arguments: {pump: pump}}]",
        outer="steps: [{skill: recall, arguments: {pump: pump}}]",
        plan="plan: [{skill: set, arguments: {pump: pump, speed: goal}}]",
    )
    pumps.script(look=["away"])
    answers = [await pumps.call(skill) for skill in ("look", "count", "outer", "plan")]
    assert {answer.outcome for answer in answers} == {pb.OUTCOME_DONE}
    assert [s.skill for answer in answers for s in answer.suggestions] == ["report", "set"]
    assert pumps.runs == ["look", "recall", "count", "recall"]


async def test_naming_a_release_in_which_the_skill_was_a_read_does_not_run_it(line):
    pumps = line(shadow=True)
    old, card = dict(pumps.pack.files), "cards/count.yaml"
    new = old | {card: old[card].replace("effect: read", "effect: write")}
    releases = {"old": ReleaseFiles(files=old), "new": ReleaseFiles(files=new)}
    for in_force in releases:
        pumps.executor.releases.load(ReleaseSet(releases=releases, in_force=[in_force]))
    assert is_shadowed(await pumps.executor.execute("count", {"pump": "P-1"}, "li", release="old"))
    assert pumps.runs == []


@pytest.mark.parametrize("issued_in_shadow", [False, True])
async def test_a_confirmation_that_crosses_a_change_of_mode_never_writes(line, issued_in_shadow):
    live, shadow = line().executor, (pumps := line(shadow=True)).executor
    issuing, running = (shadow, live) if issued_in_shadow else (live, shadow)
    token = (await issuing.prepare(*REPORT)).confirmation_token
    assert is_shadowed(await running.execute(*REPORT, token))
    assert is_shadowed(await live.execute(*REPORT, token))
    assert pumps.runs == []


async def test_a_token_of_shadow_mode_is_nothing_without_its_mark(line):
    token = (await line(shadow=True).executor.prepare(*REPORT)).confirmation_token
    with pytest.raises(RefusedError, match="confirmation"):
        await line().executor.execute(*REPORT, token.partition(".")[2])


async def test_a_write_that_ran_before_is_still_told_of_as_done(line):
    call = ("set", {"pump": "P-1", "speed": 5}, "li")
    await line().executor.execute(*call, command_id="first")
    again = await line(shadow=True).executor.execute(*call, command_id="first")
    assert (again.outcome, again.replayed, again.shadowed) == (pb.OUTCOME_DONE, True, False)


async def test_a_caller_can_ask_for_shadow_mode(line):
    pumps = line()
    call = ("set", {"pump": "P-1", "speed": 5}, "li")
    assert is_shadowed(await pumps.executor.execute(*call, shadow=True)) and pumps.runs == []


@pytest.mark.full
@pytest.mark.parametrize("by", ["flag", "variable", "server"])
def test_an_executor_that_is_started_by_hand(bench_pack, tmp_path, monkeypatch, by):
    monkeypatch.setenv("SKILLYARD_SHADOW", str(by == "variable"))
    with (
        shadow_lock(tmp_path, "bench" if by == "server" else "another"),
        ExecutorProcess(bench_pack, tmp_path, *["--shadow"] * (by == "flag")) as bench,
    ):
        assert is_shadowed(bench.execute("unstated", bench.prepare("unstated", act="a"), act="a"))
        with pytest.raises(grpc.RpcError) as raised:
            bench.typed("write", act="b")
        assert Refusal.from_error(raised.value).cause == Cause.SHADOWED
        assert bench.typed("read", act="c") == {"level": 5}
        assert bench.runs == ["c"]


def test_a_misspelt_variable_starts_no_executor(bench_pack, tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLYARD_SHADOW", "ture")
    run = subprocess.run([*COMMAND, bench_pack, tmp_path], input="", capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (2, "") and "SKILLYARD_SHADOW" in run.stderr
