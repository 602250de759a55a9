"""Says where approvals and jobs stand."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from skillyard.dialogue.tracking.calls import Call
from skillyard.replies.names import in_language
from skillyard.replies.outcomes import OPEN, Describe, outcome_of, with_page_number
from skillyard.replies.pages import Page
from skillyard.replies.parts import one_line
from skillyard.replies.wording import Wording
from skillyard_protos.v1 import approval_pb2
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.job_pb2 import Job
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_protos.values import enum_name, from_struct

MAX_LISTED = 20
_BRIEF = 200  # Characters of a call in a list.


def call_text(call: Call, words: Wording) -> str:
    """Every value that the executor tells. Another person wrote them, so they stay on one line."""
    skill, arguments = deepcopy(call.skill), from_struct(call.step.arguments)
    known = {parameter.name: parameter for parameter in skill.inputs}
    skill.inputs.extend(Parameter(name=name) for name in arguments if name not in known)
    text = _with_names(call, words).call(skill, arguments)
    if hidden := call.approval.hidden if call.approval else ():
        labels = (words.label(known.get(name, Parameter(name=name))) for name in hidden)
        text += words.say("tracking.hidden", labels=words.say("or").join(labels))
    return one_line(text)


def asked_text(call: Call, words: Wording) -> str:
    """With who asked, unless the speaker did."""
    text = call_text(call, words)
    if call.approval and not call.is_own:
        return words.say("tracking.asked_by", caller=one_line(call.approval.caller), call=text)
    return text


def numbered(calls: Sequence[Call], words: Wording) -> list[str]:
    lines = []
    for number, call in enumerate(calls[:MAX_LISTED], 1):
        text = asked_text(call, words)
        text = text if len(text) <= _BRIEF else text[:_BRIEF] + "…"
        state = words.say(f"state.{_state(call)}") + _progress(call, words)
        if _state(call) == "refused" and call.approval and call.approval.reason:
            state = words.say("tracking.because", call=state, reason=one_line(call.approval.reason))
        item = words.say("tracking.item", id=call.id, call=text, state=state)
        lines.append(words.say("offer", number=number, skill=item))
    return lines + [words.say("tracking.more", count=MAX_LISTED)] * (len(calls) > MAX_LISTED)


def standing(call: Call, describe: Describe, words: Wording, page: Page | None = None) -> list[str]:
    """With the result, for its own caller."""
    approval, response, text = call.approval, call.step.response, asked_text(call, words)
    if approval and call.waits and not call.is_own:
        roles = words.say("or").join(approval.roles)
        return [words.say("tracking.waits", id=call.id, call=text, roles=roles)]
    if approval and approval.state == approval_pb2.APPROVAL_STATE_REFUSED:
        by, reason = one_line(approval.approver), one_line(approval.reason)
        line = words.say("tracking.refused", id=call.id, call=text, approver=by)
        return [words.say("with_reason", reply=line, reason=reason) if reason else line]
    lines, done = list[str](), response.outcome == pb.OUTCOME_DONE
    if approval and approval.state == approval_pb2.APPROVAL_STATE_APPROVED:
        by = one_line(approval.approver)
        lines.append(words.say("tracking.approved", id=call.id, call=text, approver=by))
        if response.running or not (call.is_own or response.outcome not in OPEN):
            return [*lines, words.say("tracking.under_way")]
        if done and not call.is_own:
            return [*lines, words.say("tracking.carried_out")]
    elif done:
        lines.append(words.say("tracking.finished", id=call.id, call=text))
    lines += _outcome(call, describe, _with_names(call, words), page or Page(0))
    if isinstance(job := call.record, Job) and call.is_open:
        if progress := _progress(call, words):
            lines.append(words.say("tracking.so_far", progress=progress.strip()))
        lines += [words.say("tracking.stopping")] * job.cancel_requested
    return lines


def _outcome(call: Call, describe: Describe, words: Wording, page: Page) -> list[str]:
    response = deepcopy(call.step.response)
    response.replayed = False

    def described(skill: str) -> Skill:
        return call.skill if skill == call.skill.id else describe(skill)

    arguments = from_struct(call.step.arguments)
    lines = outcome_of(call.skill.id, arguments, response, described, words, page)
    return with_page_number(lines, page, words) if call.is_own else [*map(one_line, lines)]


def _with_names(call: Call, words: Wording) -> Wording:
    return replace(words, names=in_language(call.step.response.names, words.language))


def _state(call: Call) -> str:
    response = call.step.response
    if call.approval and call.approval.state != approval_pb2.APPROVAL_STATE_APPROVED:
        return enum_name(approval_pb2.ApprovalState, call.approval.state)
    if response.outcome == pb.OUTCOME_FAILED and response.fault == pb.FAULT_CANCELLED:
        return "cancelled"
    return "running" if response.running else enum_name(pb.Outcome, response.outcome)


def _progress(call: Call, words: Wording) -> str:
    if not (isinstance(job := call.record, Job) and call.is_open):
        return ""
    # Rounded down, so that a job that still runs is never at 100%.
    share = f" {int(job.progress * 100 + 1e-9)}%" if job.HasField("progress") else ""
    return share + (job.note and f" {one_line(job.note)}")
