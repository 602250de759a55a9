"""Composites, plans, chains and meta skills, as they run."""

import pytest

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1 import skill_pb2
from skillyard_protos.values import from_struct
from skillyard_skills.access.refusal import RefusedError

FLOW = """
steps:
  - {skill: look, id: before, arguments: {pump: pump}}
  - {skill: set, arguments: {pump: before.pump, speed: before.speed + goal}}
  - {skill: report, arguments: {pump: pump}}
result: {number: report.number + set.items | length}
"""
LOOK, SET = (
    "{skill: look, arguments: {pump: pump}}",
    "{skill: set, arguments: {pump: pump, speed: %s}}",
)


def calls(listed):
    return [(each.skill, from_struct(each.arguments)) for each in listed]


async def refusal(call):
    with pytest.raises(RefusedError) as raised:
        await call
    return raised.value.refusal


async def test_steps_feed_one_another_under_one_confirmation(line):
    pumps, call = line(flow=FLOW), ("flow", {"pump": "P-2", "goal": 5}, "li")
    skill = pumps.pack.entries["flow"].skill
    assert (skill.kind, skill.effect) == (skill_pb2.KIND_COMPOSITE, skill_pb2.EFFECT_IRREVERSIBLE)
    assert (await refusal(pumps.executor.execute(*call))).cause == Cause.CONFIRMATION_REQUIRED
    token = (await pumps.executor.prepare(*call)).confirmation_token
    for replayed in (False, True):
        answer = await pumps.executor.execute(*call, token)
        assert (from_struct(answer.result), answer.replayed) == ({"number": 7}, replayed)
        assert calls(answer.steps)[1] == ("set", {"pump": "P-2", "speed": 45})
    assert pumps.runs == list(skill.steps) == ["look", "set", "report"]


async def test_a_confirmation_does_not_outlast_a_change_to_what_the_steps_are_given(line):
    call = ("flow", {"pump": "P-2", "goal": 5}, "li")
    token = (await line(flow=FLOW).executor.prepare(*call)).confirmation_token
    changed = line(flow=FLOW.replace("+ goal", "+ 10 * goal"))
    assert "have changed" in (await refusal(changed.executor.execute(*call, token))).message
    assert changed.runs == []


@pytest.mark.parametrize(
    ("script", "outcome", "fault", "ran"),
    [
        ({"look": ["garble"]}, pb.OUTCOME_FAILED, pb.FAULT_CONTRACT, 1),
        ({"set": ["refuse"]}, pb.OUTCOME_FAILED, pb.FAULT_REPORTED, 2),
        ({"set": ["late"]}, pb.OUTCOME_UNKNOWN, pb.FAULT_TIMEOUT, 2),
        ({"report": ["refuse"]}, pb.OUTCOME_PARTIAL, pb.FAULT_REPORTED, 3),
        ({"report": ["crash"]}, pb.OUTCOME_UNKNOWN, pb.FAULT_CRASH, 3),
    ],
)
async def test_a_flow_stops_at_a_failure_and_says_what_changed(line, script, outcome, fault, ran):
    pumps = line(flow=FLOW, look="fallback: recall")
    pumps.script(**script)
    answer = await pumps.call("flow")
    assert (answer.outcome, answer.fault, answer.HasField("result")) == (outcome, fault, False)
    assert [step.skill for step in answer.steps] == pumps.runs == ["look", "set", "report"][:ran]


async def test_a_nested_flow_passes_on_its_effect_and_its_partial_outcome(line):
    pumps = line(flow=FLOW, outer="steps: [{skill: flow, arguments: {pump: pump}}]")
    assert pumps.pack.entries["outer"].skill.effect == skill_pb2.EFFECT_IRREVERSIBLE
    pumps.script(report=["refuse"])
    answer = await pumps.call("outer")
    assert (answer.outcome, len(answer.steps[0].response.steps)) == (pb.OUTCOME_PARTIAL, 3)


@pytest.mark.parametrize(
    "value", ["look.speed * 3", "look.peak", "look.items | first", "1 // 0 * look.speed"]
)
async def test_a_step_never_runs_on_a_value_that_is_wrong_or_absent(line, value):
    pumps = line(outer=f"steps: [{LOOK}, {SET % value}]")
    answer = await pumps.call("outer")
    assert (answer.outcome, answer.fault) == (pb.OUTCOME_FAILED, pb.FAULT_CONTRACT)
    assert pumps.runs == ["look"]


async def test_a_faulty_result_does_not_hide_the_writes(line):
    pumps = line(flow=f"steps: [{SET % 'goal'}]\nresult: {{number: set.peak}}")
    answer = await pumps.call("flow")
    assert (answer.outcome, answer.fault) == (pb.OUTCOME_PARTIAL, pb.FAULT_CONTRACT)
    assert answer.steps[0].response.outcome == pb.OUTCOME_DONE


@pytest.mark.parametrize("skill", ["outer", "third", "plan"])
async def test_every_step_is_checked_before_the_first_runs(line, skill):
    steps, nested = (
        f"[{LOOK}, {SET % 'goal'}]",
        "{skill: outer, arguments: {pump: pump, goal: goal}}",
    )
    pumps = line(
        set="roles: [fitter]",
        outer=f"steps: {steps}",
        third=f"steps: [{LOOK}, {nested}]",
        plan=f"plan: {steps}",
    )
    assert (await refusal(pumps.call(skill))).cause == Cause.NOT_ALLOWED
    (problem,) = (await refusal(pumps.call(skill, ["fitter"], goal=101))).problems
    assert (problem.field, problem.code) == ("goal", skill_pb2.PROBLEM_CODE_OUT_OF_RANGE)
    assert pumps.runs == []
    assert (await pumps.call(skill, ["fitter"], goal=100)).outcome == pb.OUTCOME_DONE


async def test_a_plan_lists_its_calls_and_runs_none(line):
    pumps = line(plan=f"plan: [{LOOK}, {SET % 'goal'}]")
    answer = await pumps.executor.execute("plan", {"pump": "P-2"}, "li")
    planned = [("look", {"pump": "P-2"}), ("set", {"pump": "P-2", "speed": 10})]
    assert (answer.outcome, calls(answer.suggestions), pumps.runs) == (pb.OUTCOME_DONE, planned, [])


async def test_a_chain_suggests_the_first_call_that_holds_and_is_allowed(line):
    rules = """
suggests:
  - {when: peak > 1, skill: look, arguments: {pump: pump}}
  - {when: speed > 90, skill: report, arguments: {pump: pump}}
  - {when: speed > 50, skill: force, arguments: {pump: pump, speed: speed + 10}}
"""
    pumps = line(set=rules, report="roles: [fitter]")
    for speed, roles, suggested in [
        (50, [], []),
        (60, [], [("force", {"pump": "P-1", "speed": 70})]),
        (95, ["fitter"], [("report", {"pump": "P-1"})]),
        (95, [], []),
    ]:
        answer = await pumps.call("set", roles, speed=speed)
        assert (answer.outcome, calls(answer.suggestions)) == (pb.OUTCOME_DONE, suggested)
    assert pumps.runs == ["set"] * 4


async def test_a_meta_card_is_a_read_that_the_executor_does_not_answer(line):
    pumps = line(help="meta: capabilities", why="meta: explanation")
    skills = [pumps.pack.entries[name].skill for name in ("help", "why")]
    assert [(skill.kind, skill.effect, skill.method) for skill in skills] == [
        (skill_pb2.KIND_CAPABILITIES, skill_pb2.EFFECT_READ, ""),
        (skill_pb2.KIND_EXPLANATION, skill_pb2.EFFECT_READ, ""),
    ]
    assert (await refusal(pumps.executor.execute("why", {}, "li"))).cause == Cause.INVALID_REQUEST
