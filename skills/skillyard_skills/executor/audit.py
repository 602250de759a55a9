"""Enters each write in the audit before it is sent, and its outcome afterwards."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.audit_pb2 import AuditRecord
from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_protos.values import entity_ids, from_struct, is_prose, to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.at_most_once import journaled
from skillyard_skills.executor.calls import CheckedCall, Run
from skillyard_skills.executor.entities import names_of
from skillyard_skills.executor.redaction import (
    REDACTED,
    redacted,
    safe_failure,
    sensitive_fields,
    texts_in,
    touches_secrets,
    without_bytes,
)
from skillyard_skills.journal.audit import Audit
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard.executor")

_MAX_RESULT_BYTES, _MAX_FAILURE = 16 << 10, 2000
_MAX_TEXT_LENGTH, _MAX_TEXTS = 64, 200


@dataclass(frozen=True)
class Audited:
    audit: Audit
    inner: Run

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        if call.only_reads:
            return await self.inner(call)
        record = _begun(call)
        self.audit.stamp(record)
        texts = _index(record, call)
        try:
            await journaled(lambda: self.audit.add((record, texts)))
        except RefusedError as error:
            return not_started(pb.FAULT_UNREACHABLE, f"{error}, so there could be no audit")
        answer = await self.inner(call)
        _end(record, call, answer)
        texts = _index(record, call)
        try:
            await journaled(lambda: self.audit.complete(record, texts))
        except RefusedError as error:  # The call has run, and its caller must hear so.
            log.error("the outcome of %s is not in the audit: %s", record.skill, error)
        return answer


def _begun(call: CheckedCall) -> AuditRecord:
    origin, skill = call.origin, call.entry.skill
    arguments = without_bytes(skill.inputs, call.arguments)
    return AuditRecord(
        caller=origin.caller,
        skill=skill.id,
        arguments=to_struct(redacted(arguments, _hidden(call, skill.inputs), ())),
        outcome=pb.OUTCOME_UNKNOWN,
        failure="its end has not been recorded",
        approver=origin.approval.approver,
        approval_id=origin.approval.id,
        approval_reason=origin.approval.reason,
        job_id=origin.job.id if origin.job else "",
        called=origin.called if origin.called != skill.id else "",
        trace_id=origin.trace_id[:_MAX_TEXT_LENGTH],
        present=call.present,
    )


def _end(record: AuditRecord, call: CheckedCall, answer: pb.ExecuteResponse) -> None:
    skill = call.entry.skill
    hidden = _hidden(call, (*skill.inputs, *skill.outputs))
    failure = safe_failure(skill, answer) if hidden else answer.failure
    record.outcome, record.failure = answer.outcome, failure[:_MAX_FAILURE]
    result = without_bytes(skill.outputs, from_struct(answer.result))
    values = (*call.arguments.items(), *result.items())
    secrets = [*texts_in([value for name, value in values if name in hidden])]
    prose = {output.name for output in skill.outputs if hidden and is_prose(output)}
    kept = to_struct(redacted(result, hidden | prose, secrets))
    if kept.ByteSize() <= _MAX_RESULT_BYTES:
        record.result.MergeFrom(kept)


def _hidden(call: CheckedCall, parameters: Sequence[Parameter]) -> set[str]:
    """A composite or a fallback may pass another skill's sensitive value on, under any name."""
    origin, own = call.origin, call.entry.skill.id
    passed_on = touches_secrets(origin, but=own)
    unsure = {p.name for p in parameters if passed_on and not p.rules.entity}
    return sensitive_fields(origin, own) | unsure


def _index(record: AuditRecord, call: CheckedCall) -> set[str]:
    """Fills in `entities`, and returns the texts that find the record. All have been redacted."""
    skill, pack = call.entry.skill, call.origin.pack
    arguments, result = from_struct(record.arguments), from_struct(record.result)
    things = [*_things(pack, skill.inputs, arguments), *_things(pack, skill.outputs, result)]
    record.entities[:] = dict.fromkeys(names[0] for names in things)
    # A contract need not mark its ids, and a new order's is only in the result.
    plain = [arguments, [value for value in result.values() if isinstance(value, str)]]
    short = (text for text in texts_in(plain) if len(text) <= _MAX_TEXT_LENGTH)
    return {name for names in things for name in names}.union(islice(short, _MAX_TEXTS))


def _things(
    pack: Pack, parameters: Sequence[Parameter], values: Mapping[str, Any]
) -> Iterator[list[str]]:
    """Each one's id, and then its names."""
    shown = [p for p in parameters if values.get(p.name) != REDACTED]
    for _, entity, id in entity_ids(shown, values):
        yield [id, *names_of(pack, shown, entity, id)]
