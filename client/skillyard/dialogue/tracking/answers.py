"""Answers a request about approvals and jobs, once it is known which calls it may mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillyard.dialogue.tracking.calls import MAX_CALLS, Call, fetched
from skillyard.dialogue.tracking.changes import change, obstacle_to, verb_of
from skillyard.dialogue.tracking.lines import MAX_LISTED, asked_text, numbered, standing
from skillyard.dialogue.tracking.requests import APPROVE, CANCEL, INBOX, STATUS, Request
from skillyard.dialogue.tracking.subjects import Meant
from skillyard.replies.pages import Page
from skillyard.replies.parts import one_line
from skillyard.replies.tables import file_line
from skillyard.replies.wording import Wording
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import FAULT_CANCELLED, OUTCOME_DONE, ExecuteResponse, Step
from skillyard_protos.v1.job_pb2 import Job

_DAY = 86400


@dataclass
class Told:
    """The answer to a turn."""

    tracking: pb.Tracking
    lines: list[str]
    calls: Sequence[Call] = ()
    """Those that it tells of in full, as they stand."""
    listed: Sequence[str] = ()
    question: pb.Question.ValueType = pb.QUESTION_UNSPECIFIED
    page: int = 0
    declined: bool = False
    again: Step | None = None
    """An earlier call whose file it gives again."""


class Answers:
    def __init__(self, turn: Turn, words: Wording) -> None:
        self._turn, self._words = turn, words

    async def to(self, meant: Meant) -> Told:
        request, calls = meant.request, meant.calls
        if request.kind == INBOX:
            count = f"{len(calls)}{'+' * (len(calls) >= MAX_CALLS)}"
            return self._list(request, calls, "inbox", count=count) if calls else self._none(meant)
        if not calls:
            return self._none(meant)
        if request.kind == STATUS:
            return await self._status(request, calls)
        possible = [call for call in calls if not obstacle_to(request.kind, call)]
        if possible[1:] and not request.latest:
            verb = verb_of(request.kind, None, self._words)
            told = self._list(request, possible, "which", verb=verb)
            told.question = pb.QUESTION_CHOICE
            return told
        call = (possible or calls)[0]
        asked = pb.Tracking(kind=request.kind, ids=[call.id], reason=request.reason)
        if possible and (request.kind == APPROVE or not request.plain or call.is_writing):
            return self._confirmation(asked, call)
        return await self.changed(asked)

    def missed(self, meant: Meant, pool: Sequence[Call], phrase: str) -> Told:
        """Changes nothing and asks nothing, and shows the calls that such a request can be for."""
        request = replace(meant.request, reason="")
        there = [call for call in pool if call.is_open] or meant.calls
        if not there or not (request.changes or meant.calls):
            return self._none(meant)
        return replace(self._list(request, there, phrase), declined=True)

    def file_of(self, result: pb.LastResult) -> Told:
        sheets = [each for each in result.attachments if each.row_count]
        done = ExecuteResponse(outcome=OUTCOME_DONE, attachments=sheets, replayed=True)
        lines = [file_line(sheet, self._words) for sheet in sheets]
        return Told(pb.Tracking(kind=STATUS), lines, again=Step(skill=result.skill, response=done))

    async def changed(self, asked: pb.Tracking, *, confirmed: bool = False) -> Told:
        if self._turn.catalog.about.shadow and asked.kind != CANCEL:
            return Told(asked, [self._words.say("tracking.shadowed")], declined=True)
        before = [await fetched(self._turn, id) for id in asked.ids]
        calls, lines = list[Call](), list[str]()
        for id, call in zip(asked.ids, before, strict=True):
            if not call:
                lines.append(self._words.say("tracking.unknown_id", id=id))
                continue
            after, told = await change(self._turn, asked, call, self._words, confirmed=confirmed)
            calls, lines = calls + ([after] if after else []), lines + told
        return Told(asked, lines, calls)

    async def status_of(self, ids: Sequence[str], page: int = 1) -> Told:
        told = Told(pb.Tracking(kind=STATUS, ids=ids), [])
        for id in ids:
            if not (call := await fetched(self._turn, id)):
                told.lines.append(self._words.say("tracking.unknown_id", id=id))
                continue
            if call.approval and call.is_own and (job := call.step.response.job_id):
                by = one_line(call.approval.approver)
                told.lines.append(self._words.say("tracking.approved_by", id=id, approver=by))
                call = await fetched(self._turn, job) or call
            own = Page(0 if ids[1:] else page)
            told.lines += standing(call, self._turn.catalog.described, self._words, own)
            call.step.response.replayed = True
            told.calls, told.page = [*told.calls, call], own.number
        return told

    async def _status(self, request: Request, calls: Sequence[Call]) -> Told:
        """The newest, unless others may as well be meant."""
        newest, *older = calls
        others = [call for call in older if _is_current(call, newest)]
        if request.word_class == "own_list":
            others = older
        if others and not request.latest:
            return self._list(request, [newest, *others], "several")
        return await self.status_of([newest.id])

    def _confirmation(self, asked: pb.Tracking, call: Call) -> Told:
        words = self._words
        text, verb = asked_text(call, words), verb_of(asked.kind, call, words)
        if asked.reason:
            text = words.say("tracking.because", call=text, reason=one_line(asked.reason))
        phrase = "tracking.confirm_approval" if asked.kind == APPROVE else "tracking.confirm"
        call.step.response.replayed = True
        line = words.say(phrase, verb=verb, id=call.id, call=text)
        return Told(asked, [line], [call], question=pb.QUESTION_CONFIRMATION)

    def _list(self, request: Request, calls: Sequence[Call], phrase: str, **values: str) -> Told:
        ids, say = [call.id for call in calls[:MAX_LISTED]], self._words.say
        lines = [say(f"tracking.{phrase}", **values), *numbered(calls, self._words)]
        lines += [say(f"tracking.after_{phrase}")]
        asked = pb.Tracking(kind=request.kind, ids=ids, reason=request.reason)
        return Told(asked, lines, listed=ids)

    def _none(self, meant: Meant) -> Told:
        request, words = meant.request, self._words
        if request.kind not in (STATUS, CANCEL):
            line = words.say("tracking.no_such_inbox" if request.subject else "tracking.no_inbox")
        elif meant.skill:
            line = words.say("tracking.none_of", skill=words.name(meant.skill))
        else:
            line = words.say(
                "tracking.no_approvals" if request.is_of_approvals else "tracking.none"
            )
        return Told(pb.Tracking(kind=request.kind), [line])


def _is_current(call: Call, newest: Call) -> bool:
    """It is open, ran beside the newest, or went for approval within a day of that."""
    if call.is_open or call.step.response.fault == FAULT_CANCELLED:
        return call.is_open
    if isinstance(call.record, Job):
        return call.record.end_time.ToMilliseconds() / 1000 > newest.created
    return call.created > newest.created - _DAY
