"""Takes the turns that are about approvals and jobs, and leaves the others to the pack."""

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
    APPROVE,
    CANCEL,
    INBOX,
    REFUSE,
    STATUS,
    Request,
    request_of,
)
from skillyard.dialogue.tracking.subjects import (
    Meant,
    implied_by,
    is_named_in,
    is_tracked,
    meant_by,
)
from skillyard.errors import SkillyardError
from skillyard.replies.outcomes import OPEN, tracking_id
from skillyard.replies.wording import Wording
from skillyard.steps.gate import SETTLED, stop
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import catch_up, withdraw
from skillyard.text.answers import is_only_an_answer, place_in
from skillyard.text.language import language_of, matches
from skillyard.text.sentence import corrected
from skillyard_protos.v1 import router_pb2 as pb

_MAX_IDS = 20


class Tracker:
    def __init__(self, turn: Turn, dialogue: Dialogue) -> None:
        self._turn, self._dialogue, self._catalog = turn, dialogue, turn.catalog
        self._text = turn.catalog.normalize(turn.request.text)
        self._tracked, self._asked = dialogue.own.tracked, dialogue.waiting.tracking
        answers = is_only_an_answer(self._text) or page_in(self._text, 1)
        earlier = turn.request.conversation.language if answers else ""
        self._words = Wording(earlier or language_of(turn.request.text))
        self._answers = Answers(turn, self._words)
        self._unconfirmed: Call | None = None

    @property
    def language(self) -> str:
        return self._words.language

    async def answer(self) -> Told | None:
        """If the text answers its own question, or needs the last reply to mean anything."""
        tracked, waiting = self._tracked, self._dialogue.waiting
        if not (self._asked.question or tracked.told or tracked.listed):
            return None
        if waiting.pending.question not in (pb.QUESTION_UNSPECIFIED, pb.QUESTION_SUGGESTION):
            return None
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
        if takes_back and tracked.told and set(tracked.told) <= set(tracked.started):
            asked = pb.Tracking(kind=CANCEL, ids=tracked.told)
            return self._undecided(CANCEL) or await self._answers.changed(asked)
        if tracked.page and (page := page_in(self._text, tracked.page)):
            return self._undecided(STATUS) or await self._answers.status_of(tracked.told[:1], page)
        if set(tracked.listed) & set(tracked.told) and place_in(self._text, 1) is not None:
            return await self._by_place(Request(STATUS, place=self._text))
        return None

    async def instead_of(self, routed: Sequence[pb.Command]) -> Told | None:
        """`routed` is what the pack made of the sentence."""
        turn, first = self._turn, routed[0]
        # The pack's skills that need approval may all be hidden from their approver.
        hidden = self._catalog.about.authenticated and self._catalog.about.roles
        if turn.request.skill or not (hidden or self._catalog.where(is_tracked)):
            return None
        request = request_of(turn.request.text, self._catalog.normalize)
        if sum(command.decision in SETTLED for command in routed) > 1 or (
            routed[1:] and not (request and request.kind in (APPROVE, REFUSE))
        ):
            return None
        if request and not await self._is_active(request):
            return None
        if request and (told := await self._requested(request, first)):
            return told
        if not (implied := implied_by(turn, first)) or (request and request.kind != STATUS):
            return None
        if request and request.word_class in ("stopping", "approving", "refusing"):
            return None  # 别取消 is a no, and none to the call.
        request, skill = implied
        own = [call for call in await self._pool(request) if call.skill.id == skill.id]
        named = is_named_in(turn, self._text, skill)
        if any(call.is_open for call in own) or (
            request.kind == STATUS and named and (own or skill.job)
        ):
            return await self._to(Meant(request, own, skill))
        return None

    def hold_back(self, routed: Sequence[pb.Command]) -> None:
        """Among other commands, 报表好了吗 is not answered. It must not start a report either."""
        for command in (c for c in routed if c.decision in SETTLED):
            if self._turn.request.skill or not self._catalog.described(command.skill).job:
                continue
            request = request_of(command.said or command.text, self._catalog.normalize)
            if request and request.word_class in ("progress", "stopping", "giving_up"):
                stop(command, pb.Obstacle(kind=pb.OBSTACLE_KIND_NO_REQUEST))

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
            if wrong and same and id.startswith("A"):
                told = await self._answers.changed(pb.Tracking(kind=CANCEL, ids=[id]))
            else:
                told = await self._answers.status_of([id], page=0)
                lines += (self._words.say("tracking.not_undone") for c in told.calls if c.is_open)
            lines += told.lines
        return lines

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
            return self._undecided(STATUS) or await self._unchanged("tracking.left")
        if self._asked.question == pb.QUESTION_CHOICE:
            chosen = Request(asked.kind, reason=asked.reason)
            if place_in(text, 1) is not None:
                return await self._by_place(replace(chosen, place=text))
            if request and request.ids and not request.word_class:
                return await self._by_ids(replace(chosen, ids=request.ids))
            return None
        again = request and request.kind == asked.kind and request.is_bare and not request.reason
        if not (again or matches("affirmative", text)):
            return None
        if told := self._undecided(asked.kind):
            return told
        if self._dialogue.lapsed or await catch_up(self._turn, deepcopy(self._asked.command)):
            return await self._unchanged("tracking.lapsed")
        if self._turn.request.conversation.shadow:  # Its speaker was told that nothing is written.
            return await self._unchanged("tracking.shadowed")
        return await self._answers.changed(asked)

    async def _unchanged(self, phrase: str) -> Told:
        """An earlier yes may have got through, so this too asks where the call stands."""
        asked = self._asked.command.tracking
        await self._close_question()
        shown = asked.ids[:1] if self._asked.question == pb.QUESTION_CONFIRMATION else []
        told = await self._answers.status_of(shown)
        told.lines.insert(0, self._words.say(phrase, verb=verb_of(asked.kind, None, self._words)))
        told.declined = True
        return told

    async def _requested(self, request: Request, routed: pb.Command) -> Told | None:
        if request.ids and (told := await self._by_ids(request, routed)):
            return told
        if request.place and self._tracked.listed and not request.ids:
            meant = await meant_by(self._turn, request, routed, [], in_context=True)
            if meant or not request.subject:
                plain = request.plain and not request.subject
                return await self._by_place(replace(request, plain=plain))
        if request.ids:
            return None
        pool = await self._pool(request)
        known = [call for call in pool if call.id in self._tracked.told]
        if request.kind == CANCEL and request.is_bare and not (request.nouns or known):
            elsewhere = self._dialogue.subject or self._dialogue.waiting.commands
            if elsewhere or not any(call.is_open for call in pool):
                return None  # 取消 is about the last command, whatever that was.
        decides, (*told,) = request.kind in (APPROVE, REFUSE), self._tracked.told
        if decides and request.is_bare and len(told) == 1 and told[0].startswith("A"):
            # It means the one just shown, though another approver may have decided that since.
            return await self._by_ids(replace(request, ids=(told[0],)))
        if not (meant := await meant_by(self._turn, request, routed, pool, in_context=bool(known))):
            return None
        if decides and not known and matches("affirmative", self._text):
            return None  # A stray 同意.
        if request.kind == INBOX or request.word_class == "own_list":
            return await self._to(meant)
        shown = [call for call in meant.calls if call in known]
        if shown and not (request.latest or (request.kind == CANCEL and not shown[0].is_open)):
            meant = replace(meant, calls=shown)
        elif request.kind == REFUSE or not (request.subject or request.nouns):
            meant = replace(meant, request=replace(meant.request, plain=False))
        if request.place:  # Of a list that is no longer known.
            meant = replace(meant, request=replace(meant.request, plain=False))
        return await self._to(meant)

    async def _by_ids(self, request: Request, routed: pb.Command | None = None) -> Told | None:
        """None if they are no calls' ids, and the pack has a use for them."""
        ids, claimed = request.ids[:_MAX_IDS], routed and routed.decision in SETTLED
        if self._turn.request.route_only:
            return None if claimed else self._undecided(request.kind)
        found = [await calls.fetched(self._turn, id) for id in ids]
        own_use = routed and claimed and not self._catalog.described(routed.skill).job
        if own_use and (request.subject or not any(found)):
            return None
        if request.kind in (STATUS, INBOX) or not all(found):
            return await self._answers.status_of(ids)
        plain = request.plain and not request.subject
        return await self._answers.to(Meant(replace(request, plain=plain), [*filter(None, found)]))

    async def _by_place(self, request: Request) -> Told | None:
        listed = self._tracked.listed
        if 1 <= (place := request.place_among(len(listed))) <= len(listed):
            return await self._by_ids(replace(request, ids=(listed[place - 1],), subject=""))
        line = self._words.say("tracking.no_such_place", count=len(listed))
        return Told(pb.Tracking(kind=request.kind, ids=listed), [line], declined=True)

    async def _to(self, meant: Meant) -> Told:
        return self._undecided(meant.request.kind) or await self._answers.to(meant)

    async def _pool(self, request: Request) -> list[Call]:
        """The calls that such a request can be about."""
        if self._turn.request.route_only:
            return []
        if request.kind in (INBOX, APPROVE, REFUSE):
            return await calls.inbox(self._turn)
        own = await calls.own_calls(self._turn, only_approvals=request.is_of_approvals)
        if request.kind == STATUS and request.is_of_approvals and not matches("mine", self._text):
            # An approver may ask after other people's.
            others = await calls.approvals(self._turn, ended=True)
            shown = [call for call in others if call.id in self._tracked.told]
            return [*own, *(call for call in shown if not call.is_own)] or others
        if matches("job_noun", request.nouns) and not request.is_of_approvals:
            return [call for call in own if call.skill.job]
        return own

    async def _is_active(self, request: Request) -> bool:
        skills = self._catalog.where(is_tracked)
        if not (request.is_of_approvals or request.ids):
            return bool(skills)
        if any(map(self._catalog.needs_approval, skills)) or (skills and request.ids):
            return True
        if self._catalog.about.authenticated and not self._turn.request.route_only:
            with contextlib.suppress(SkillyardError):
                return bool(await calls.approvals(self._turn, ended=True))
        return False

    def _undecided(self, kind: pb.TrackingKind.ValueType) -> Told | None:
        if not self._turn.request.route_only:
            return None
        return Told(pb.Tracking(kind=kind), [self._words.say("tracking.undecided")], declined=True)
