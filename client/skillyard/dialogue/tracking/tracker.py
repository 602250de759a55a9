"""The turns that lean on the last reply about a call: a yes, a no, a correction or an ordinal."""

import contextlib
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from skillyard.dialogue.edits import edit_in
from skillyard.dialogue.paging import page_in
from skillyard.dialogue.policy import Dialogue
from skillyard.dialogue.tracking import calls
from skillyard.dialogue.tracking.answers import Answers, Told
from skillyard.dialogue.tracking.calls import Call
from skillyard.dialogue.tracking.changes import obstacle_to, verb_of
from skillyard.dialogue.tracking.requests import (
    CANCEL,
    STATUS,
    Request,
    request_of,
)
from skillyard.dialogue.tracking.sentences import Sentences
from skillyard.dialogue.tracking.subjects import Meant
from skillyard.errors import SkillyardError
from skillyard.replies.outcomes import OPEN, tracking_id
from skillyard.replies.wording import Wording
from skillyard.steps.gate import SETTLED
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import catch_up, withdraw
from skillyard.text.answers import is_only_an_answer, place_in
from skillyard.text.language import language_of, matches
from skillyard.text.sentence import corrected
from skillyard_protos.v1 import router_pb2 as pb


class Tracker:
    def __init__(self, turn: Turn, dialogue: Dialogue) -> None:
        self._turn, self._dialogue, self._catalog = turn, dialogue, turn.catalog
        self._text = turn.catalog.normalize(turn.request.text)
        self._tracked, self._asked = dialogue.own.tracked, dialogue.waiting.tracking
        answers = is_only_an_answer(self._text) or page_in(self._text, 1)
        earlier = turn.request.conversation.language if answers else ""
        self._words = Wording(earlier or language_of(turn.request.text))
        self._answers = Answers(turn, self._words)
        self.sentences = Sentences(turn, dialogue, self._answers, self._words)
        self._unconfirmed: Call | None = None

    @property
    def language(self) -> str:
        return self._words.language

    async def answer(self) -> Told | None:
        """If the text answers its own question, or needs the last reply to mean anything."""
        tracked, waiting = self._tracked, self._dialogue.waiting
        if waiting.pending.question not in (pb.QUESTION_UNSPECIFIED, pb.QUESTION_SUGGESTION):
            return None
        if not (self._asked.question or tracked.told or tracked.listed or tracked.latest):
            return self._table()
        request = request_of(self._turn.request.text, self._catalog.normalize)
        if self._asked.question and (told := await self._reply(request)):
            return told
        if self._asked.question == pb.QUESTION_CONFIRMATION and not self._turn.request.route_only:
            await self._close_question()
            with contextlib.suppress(SkillyardError):
                for id in self._asked.command.tracking.ids[:1]:
                    self._unconfirmed = await calls.fetched(self._turn, id)
        bare_stop = bool(request and request.kind == CANCEL and request.is_bare and request.plain)
        takes_back = (bare_stop or matches("cancellation", self._text)) and not waiting.unwithdrawn
        if takes_back and (told := await self._taking_back()):
            return told
        if tracked.page and (page := page_in(self._text, tracked.page)):
            return self.sentences.undecided(STATUS) or await self._answers.status_of(
                tracked.told[:1], page
            )
        if set(tracked.listed) & set(tracked.told) and place_in(self._text, 1) is not None:
            return await self.sentences.by_place(Request(STATUS, place=self._text))
        return self._table()

    def _table(self) -> Told | None:
        """For 导出成excel after a table, whose file is there already."""
        result = self._dialogue.result
        if not (result and any(each.row_count for each in result.attachments)):
            return None
        wanted = matches("as_a_sheet", self._text) and not self._turn.request.route_only
        return self._answers.file_of(result) if wanted and not self._turn.request.skill else None

    async def _taking_back(self) -> Told | None:
        """Only the turn right after the calls takes them back unasked."""
        tracked, dialogue = self._tracked, self._dialogue
        elsewhere = dialogue.waiting.commands or (dialogue.last_write and not tracked.started)
        if not tracked.just_started and (elsewhere or set(tracked.told) - set(tracked.latest)):
            return None
        if not tracked.latest or self._turn.request.route_only:
            return self.sentences.undecided(CANCEL) if tracked.started else None
        if tracked.just_started and tracked.latest[1:]:
            return await self._answers.changed(pb.Tracking(kind=CANCEL, ids=tracked.latest))
        found = [call for id in tracked.latest if (call := await calls.fetched(self._turn, id))]
        if not (tracked.started or any(call.is_open for call in found)):
            return None
        return await self._answers.to(Meant(Request(CANCEL, plain=tracked.just_started), found))

    async def corrected(self, commands: Sequence[pb.Command]) -> list[str]:
        """What to say of the calls that the last command started, if these are to replace it."""
        started, subject = self._tracked.started, self._dialogue.subject
        wrong = corrected(self._text) != self._text
        if self._turn.request.route_only or not (started and subject):
            return []
        if not (wrong or edit_in(self._text)):
            return []
        same = any(c.skill == subject.skill and c.decision in SETTLED for c in commands)
        lines = list[str]()
        for id in started:
            try:
                lines += await self._replaced(id, withdraws=wrong and same and id.startswith("A"))
            except SkillyardError:
                lines.append(self._words.say("tracking.unchecked", id=id))
        return lines

    async def _replaced(self, id: str, *, withdraws: bool) -> list[str]:
        if withdraws:
            return (await self._answers.changed(pb.Tracking(kind=CANCEL, ids=[id]))).lines
        told = await self._answers.status_of([id], page=0)
        stands = any(call.is_open for call in told.calls)
        return [self._words.say("tracking.not_undone")] * stands + told.lines

    async def taken_back(self, ended: Sequence[pb.Command]) -> list[str]:
        """A no can follow a yes whose answer was lost. What that yes started is then stopped."""
        lines = list[str]()
        no = matches("cancellation", self._text) or matches("negative", self._text)
        for command in (c for c in ended if no and c.execution.outcome in OPEN):
            asked = pb.Tracking(kind=CANCEL, ids=[tracking_id(command.execution)])
            with contextlib.suppress(SkillyardError):  # Its own line then says that it stands.
                told = await self._answers.changed(asked)
                lines += told.lines
                command.tracking.CopyFrom(asked)
                for call in told.calls:
                    command.execution.CopyFrom(call.step.response)
        return lines

    def unconfirmed(self, told_of: Sequence[str] = ()) -> list[str]:
        """After words that were no answer to its question, and that may have sounded like a yes."""
        call, kind = self._unconfirmed, self._asked.command.tracking.kind
        if not call or call.id in told_of or obstacle_to(kind, call):
            return []
        verb = verb_of(kind, call, self._words)
        return [self._words.say("tracking.unconfirmed", verb=verb, id=call.id)]

    async def _close_question(self) -> None:
        """So that a yes which comes late, with the old conversation, does nothing."""
        if self._asked.question == pb.QUESTION_CONFIRMATION:
            await withdraw(self._turn, [deepcopy(self._asked.command)])

    async def _reply(self, request: Request | None) -> Told | None:
        asked, text = self._asked.command.tracking, self._text
        if matches("negative", text) or matches("cancellation", text):
            return self.sentences.undecided(STATUS) or await self._unchanged("tracking.left")
        if self._asked.question == pb.QUESTION_CHOICE:
            chosen = Request(asked.kind, reason=asked.reason, plain=asked.kind == CANCEL)
            if place_in(text, 1) is not None:
                return await self.sentences.by_place(replace(chosen, place=text))
            if request and request.ids and not request.word_class:
                return await self.sentences.by_ids(replace(chosen, ids=request.ids))
            return None
        again = request and request.kind == asked.kind and request.is_bare and not request.reason
        if not (again or matches("affirmative", text)):
            return None
        if told := self.sentences.undecided(asked.kind):
            return told
        if self._dialogue.lapsed or await catch_up(self._turn, deepcopy(self._asked.command)):
            return await self._unchanged("tracking.lapsed")
        if self._turn.request.conversation.shadow:  # Its speaker was told that nothing is written.
            return await self._unchanged("tracking.shadowed")
        return await self._answers.changed(asked, confirmed=True)

    async def _unchanged(self, phrase: str) -> Told:
        """An earlier yes may have got through, so this too asks where the call stands."""
        asked = self._asked.command.tracking
        await self._close_question()
        shown = asked.ids[:1] if self._asked.question == pb.QUESTION_CONFIRMATION else []
        told = await self._answers.status_of(shown)
        told.lines.insert(0, self._words.say(phrase, verb=verb_of(asked.kind, None, self._words)))
        told.declined = True
        return told
