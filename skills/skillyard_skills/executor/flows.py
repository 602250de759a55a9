"""Runs a checked call of any kind: its steps or its fallbacks, and then what it suggests."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from skillyard_protos.status import Cause
from skillyard_protos.templates import budget
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_protos.values import from_struct, to_struct, with_integers
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.messages import UNREPORTED, left_out, to_result
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.approvers import approver_roles
from skillyard_skills.executor.calls import CheckedCall, Run
from skillyard_skills.executor.shadow import shadowed
from skillyard_skills.pack.expressions import ExpressionError, evaluate

log = logging.getLogger("skillyard.executor")

_STANDING = (pb.FAULT_REPORTED, pb.FAULT_CANCELLED, pb.FAULT_UNSPECIFIED)


@dataclass(frozen=True)
class Flows:
    atomic: Run

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        if call.entry.plan:
            with budget():
                steps = [call.origin.check_rule(rule, call.scope) for rule in call.entry.plan]
            return pb.ExecuteResponse(
                outcome=pb.OUTCOME_DONE,
                result=to_struct({}),
                attempts=1,
                suggestions=map(_suggestion, steps),
            )
        answer = await self._run_as_declared(call)
        if answer.outcome == pb.OUTCOME_DONE:
            answer.suggestions.extend(_chained(call, _returned(call, answer)))
        elif spare := self._fallback(call, answer):
            return _in_place_of(answer, spare, await self.run(spare))
        return answer

    async def _run_as_declared(self, call: CheckedCall) -> pb.ExecuteResponse:
        """With no fallback: later steps read this skill's response, and no other's."""
        # Every call, step and fallback passes here on its way to a binding.
        if call.held_back:
            return shadowed()
        if lacking := set(approver_roles(call)).difference(call.origin.approval.roles):
            return not_started(pb.FAULT_UNSPECIFIED, f"no {min(lacking)} has approved it")
        return await (self._run_steps(call) if call.entry.steps else self.atomic(call))

    async def _run_steps(self, call: CheckedCall) -> pb.ExecuteResponse:
        # Until the end, `outcome` holds what it would be if the flow stopped here.
        flow, scope = pb.ExecuteResponse(outcome=pb.OUTCOME_FAILED, attempts=1), call.scope
        for rule in call.entry.steps:
            try:
                step = call.origin.check_rule(rule, scope)
            except RefusedError as error:
                flow.fault, flow.failure = pb.FAULT_CONTRACT, f"{rule.name} was refused: {error}"
                return flow
            answer = await self._run_as_declared(step)
            flow.steps.add(skill=rule.skill, arguments=to_struct(step.arguments), response=answer)
            flow.incomplete |= answer.incomplete
            if answer.outcome != pb.OUTCOME_DONE:
                flow.fault, flow.failure = answer.fault, answer.failure
                if answer.outcome != pb.OUTCOME_FAILED:
                    flow.outcome = answer.outcome
                return flow
            if step.entry.skill.effect != EFFECT_READ:
                flow.outcome = pb.OUTCOME_PARTIAL
            scope[rule.name] = _returned(step, answer)
        try:
            flow.result.CopyFrom(to_struct(_result(call, scope)))
            flow.outcome = pb.OUTCOME_DONE
        except Exception as error:  # An expression can yield anything at all.
            flow.fault = pb.FAULT_CONTRACT
            flow.failure = f"every step ran, but the response breaks the contract: {error}"
        return flow

    def _fallback(self, call: CheckedCall, answer: pb.ExecuteResponse) -> CheckedCall | None:
        """A skill's own refusal stands: a fallback must not be a way round an interlock."""
        skill, spare = call.entry.skill.id, call.entry.policy.fallback
        if not spare or answer.outcome != pb.OUTCOME_FAILED or answer.fault in _STANDING:
            return None
        try:
            checked = call.origin.check(spare, call.arguments)
        except RefusedError as error:
            log.warning("the fallback of %s was not used: %s", skill, error.refusal.cause.name)
            return None
        # A newer release may have made the fallback irreversible.
        return None if checked.needs_confirmation and not call.needs_confirmation else checked


def _returned(call: CheckedCall, answer: pb.ExecuteResponse) -> dict[str, Any]:
    return with_integers(call.entry.skill.outputs, from_struct(answer.result))


@budget()
def _result(call: CheckedCall, scope: Mapping[str, Any]) -> dict[str, Any]:
    entry = call.entry
    values = {
        name: evaluate(text, scope, may_be_absent=True) for name, text in entry.result.items()
    }
    steps = ((call.origin.pack.entries[rule.skill], scope[rule.name]) for rule in entry.steps)
    if any(any(left_out(step.rpc.output_type, result)) for step, result in steps):
        values = {name: UNREPORTED if value is None else value for name, value in values.items()}
    return to_result(entry.rpc.output_type, entry.skill.outputs, values)


def _in_place_of(
    failed: pb.ExecuteResponse, spare: CheckedCall, answer: pb.ExecuteResponse
) -> pb.ExecuteResponse:
    if answer.outcome == pb.OUTCOME_FAILED:
        return failed
    answer.fallback = answer.fallback or spare.entry.skill.id
    if answer.outcome == pb.OUTCOME_DONE:
        answer.fault, answer.failure = failed.fault, failed.failure
    answer.attempts = failed.attempts
    return answer


@budget()
def _chained(call: CheckedCall, result: Mapping[str, Any]) -> list[pb.Suggestion]:
    outputs = dict.fromkeys(output.name for output in call.entry.skill.outputs)
    scope = {**outputs, **call.scope, **result}
    for rule in call.entry.suggests:
        try:
            if evaluate(rule.when, scope):
                return [_suggestion(call.origin.check_rule(rule, scope))]
        except (ExpressionError, RefusedError) as error:  # The result stands, whatever a rule does.
            if not (isinstance(error, RefusedError) and error.refusal.cause == Cause.NOT_ALLOWED):
                cause = type(error).__name__ if call.origin.pack.sensitive else error
                log.warning("%s could not suggest %s: %s", call.entry.skill.id, rule.skill, cause)
    return []


def _suggestion(call: CheckedCall) -> pb.Suggestion:
    return pb.Suggestion(skill=call.entry.skill.id, arguments=to_struct(call.arguments))
