"""Checks, tokens and outcomes, on one running executor."""

import time

import grpc
import pytest
from google.rpc.error_details_pb2 import BadRequest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_status import rpc_status

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.executor_pb2 import (
    BREAKER_STATE_CLOSED,
    FAULT_TIMEOUT,
    OUTCOME_DONE,
    OUTCOME_FAILED,
    OUTCOME_UNKNOWN,
    GetBreakersRequest,
    RevokeRequest,
)
from skillyard_protos.values import from_struct, from_value

both_kinds = pytest.mark.parametrize("kind", ["execute", "typed"])


def error_of(call, *args, **arguments):
    with pytest.raises(grpc.RpcError) as raised:
        call(*args, **arguments)
    return raised.value


def refusal_of(call, *args, **arguments):
    return Refusal.from_error(error_of(call, *args, **arguments))


def test_reflection_and_health(bench):
    assert {"bench.v1.Bench", "skillyard.v1.ExecutorService", "grpc.health.v1.Health"} <= set(
        bench.reflection.get_services()
    )
    for service in ("", "bench.v1.Bench"):
        request = health_pb2.HealthCheckRequest(service=service)
        answer = health_pb2_grpc.HealthStub(bench.channel).Check(request)
        assert answer.status == answer.SERVING


def test_a_default_fills_an_absent_value_and_not_a_zero(bench):
    assert bench.typed("write", act="ok") == {"level": 5}
    assert bench.typed("write", act="ok", level=0) == {}
    assert from_struct(bench.execute("write", act="ok", level=0).result) == {"level": 0, "rows": []}


@both_kinds
@pytest.mark.parametrize(
    ("arguments", "field", "code"),
    [
        ({}, "act", pb.PROBLEM_CODE_MISSING),
        ({"act": "ok", "level": 11}, "level", pb.PROBLEM_CODE_OUT_OF_RANGE),
        ({"act": "ok", "level": -1}, "level", pb.PROBLEM_CODE_OUT_OF_RANGE),
        ({"act": "ok", "valve": "V-9"}, "valve", pb.PROBLEM_CODE_UNKNOWN_CHOICE),
    ],
)
def test_the_contract_is_checked(bench, kind, arguments, field, code):
    error = error_of(getattr(bench, kind), "write", **arguments)
    assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert [(p.field, p.code) for p in Refusal.from_error(error).problems] == [(field, code)]
    (problem,) = Refusal.from_error(error).problems
    assert problem.expected and problem.hint
    assert from_value(problem.actual) == arguments.get(field)
    assert rpc_status.from_call(error).details[1].Unpack(bad := BadRequest())
    assert ([v.field for v in bad.field_violations], bench.runs) == ([field], [])


@pytest.mark.parametrize("call", ["prepare", "execute"])
@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        *(({"level": odd}, pb.PROBLEM_CODE_WRONG_TYPE) for odd in ("3", 2.5, True, [3], 1e400)),
        ({"levle": 3}, pb.PROBLEM_CODE_UNKNOWN_FIELD),
        ({"valve": "V-1", "pump": "P-1"}, pb.PROBLEM_CODE_AMBIGUOUS),
    ],
)
def test_loose_values_are_never_coerced_or_dropped(bench, call, arguments, code):
    refusal = refusal_of(getattr(bench, call), "write", act="ok", **arguments)
    assert ([problem.code for problem in refusal.problems], bench.runs) == ([code], [])


def test_unknown_and_unbound_skills(bench):
    assert refusal_of(bench.execute, "fly").cause == Cause.UNKNOWN_SKILL
    assert refusal_of(bench.typed, "unbound", act="ok").cause == Cause.SKILL_NOT_BOUND


@both_kinds
@pytest.mark.parametrize("skill", ["irreversible", "unstated"])
def test_a_token_is_required_and_works_once(bench, kind, skill):
    call = getattr(bench, kind)
    assert refusal_of(call, skill, act="ok").cause == Cause.CONFIRMATION_REQUIRED
    token = bench.prepare(skill, act="ok")
    assert bench.runs == []
    call(skill, token, act="ok", level=5.0 if kind == "execute" else 5)
    again = bench.execute(skill, token, act="ok")
    assert (again.replayed, again.outcome, bench.runs) == (True, OUTCOME_DONE, ["ok"])


@both_kinds
@pytest.mark.parametrize(
    "change",
    [{"caller": "wang"}, {"skill": "unstated"}, {"skill": "write"}, {"level": 4}, {"token": "x"}],
    ids=str,
)
def test_a_token_is_for_one_call_only(bench, kind, change):
    call = {"skill": "irreversible", "act": "ok", "level": 3}
    call["token"] = bench.prepare(**call)
    assert refusal_of(getattr(bench, kind), **call | change).cause == Cause.CONFIRMATION_INVALID
    assert bench.runs == []
    assert not bench.execute(**call).replayed


def test_a_revoked_token_runs_nothing_and_a_spent_one_keeps_its_outcome(bench):
    unused, used = (bench.prepare("irreversible", act="ok") for _ in range(2))
    bench.execute("irreversible", used, act="ok")
    requests = [RevokeRequest(confirmation_token=token) for token in (unused, used, "x")]
    assert [bench.stub.Revoke(request).spent for request in requests] == [False, True, False]
    refusal = refusal_of(bench.execute, "irreversible", unused, act="ok")
    assert refusal.cause == Cause.CONFIRMATION_INVALID
    assert (bench.execute("irreversible", used, act="ok").replayed, bench.runs) == (True, ["ok"])


def test_every_bound_skill_has_a_breaker(bench):
    bound = ["read", "write", "irreversible", "unstated", "hasty"]
    states = bench.stub.GetBreakers(GetBreakersRequest()).states
    assert dict(states) == dict.fromkeys(bound, BREAKER_STATE_CLOSED)


def test_concurrent_uses_run_once_though_the_first_caller_hangs_up(bench):
    token = bench.prepare("irreversible", act="wait")
    first = bench.start("irreversible", token, act="wait")
    while not bench.runs:
        time.sleep(0.01)
    others = [bench.start("irreversible", token, act="wait") for _ in range(8)]
    first.cancel()
    (bench.pack_dir / "go").touch()
    assert {(o.result().outcome, o.result().replayed) for o in others} == {(OUTCOME_DONE, True)}
    assert bench.runs == ["wait"]


def test_a_failure_is_replayed_as_a_failure(bench):
    token = bench.prepare("irreversible", act="fail")
    for _ in range(2):
        answer = bench.execute("irreversible", token, act="fail")
        assert (answer.outcome, answer.failure) == (OUTCOME_FAILED, "jammed")
    assert bench.runs == ["fail"]


@pytest.mark.parametrize(
    ("skill", "outcome"), [("read", OUTCOME_FAILED), ("write", OUTCOME_UNKNOWN)]
)
@pytest.mark.parametrize(
    ("act", "failure"),
    [
        ("crash", "OSError: bus error"),
        ("exit", "SystemExit"),
        ("nothing", "no value for level, rows"),
        ("no number", "no value for level"),
        ("no list", "no value for rows"),
        ("no nested number", "no value for rows.reading"),
        ("out of range", "level: expected a whole number, <= 10, got 11"),
        ("nan", "extra: expected a number"),
        ("decimal", "level: expected a whole number"),
        ("stranger", "colour"),
        ("a list", "expected a dict, got list"),
    ],
)
def test_a_call_that_breaks_off_has_no_result(bench, skill, outcome, act, failure):
    answer = bench.execute(skill, act=act)
    assert (answer.outcome, answer.HasField("result")) == (outcome, False)
    assert failure in answer.failure


@pytest.mark.parametrize(
    ("act", "cause"), [("fail", Cause.SKILL_FAILED), ("no number", Cause.OUTCOME_UNKNOWN)]
)
def test_a_typed_rpc_reports_a_bad_outcome_as_an_error(bench, act, cause):
    assert refusal_of(bench.typed, "write", act=act).cause == cause


def test_a_hung_skill_times_out_and_holds_up_no_other(bench):
    answers = [hung.result() for hung in [bench.start("hasty", act="hang") for _ in range(20)]]
    assert {(a.outcome, a.attempts) for a in answers} == {(OUTCOME_UNKNOWN, 1), (OUTCOME_FAILED, 0)}
    assert {answer.fault for answer in answers} == {FAULT_TIMEOUT}
    assert bench.execute("read", act="ok").outcome == OUTCOME_DONE
