"""Takes the sentences that are about approvals and jobs, and leaves the others to the pack."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from skillyard.dialogue.policy import Dialogue
from skillyard.dialogue.tracking import calls, referents
from skillyard.dialogue.tracking.answers import Answers, Told
from skillyard.dialogue.tracking.calls import Call
from skillyard.dialogue.tracking.cards import is_named_in
from skillyard.dialogue.tracking.requests import (
    APPROVE,
    CANCEL,
    INBOX,
    REFUSE,
    STATUS,
    Request,
    request_of,
)
from skillyard.dialogue.tracking.subjects import Meant, implied_by, is_tracked, meant_by
from skillyard.errors import SkillyardError
from skillyard.replies.wording import Wording
from skillyard.steps.gate import SETTLED, stop
from skillyard.steps.turn import Turn
from skillyard.text.language import matches
from skillyard_protos.v1 import router_pb2 as pb

_MAX_IDS = 20


class Sentences:
    def __init__(self, turn: Turn, dialogue: Dialogue, answers: Answers, words: Wording) -> None:
        self._turn, self._dialogue, self._catalog = turn, dialogue, turn.catalog
        self._text, self._tracked = turn.catalog.normalize(turn.request.text), dialogue.own.tracked
        self._answers, self._words = answers, words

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
            told.lines[:0] = [self._words.say("tracking.no_notice")] * (
                request.word_class == "reminding"
            )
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

    async def _requested(self, request: Request, routed: pb.Command) -> Told | None:
        turn, told = self._turn, self._tracked.told
        if request.ids:
            return await self.by_ids(request, routed)
        placed, own_words = request.place and self._tracked.listed, request.subject
        if placed and (not own_words or await meant_by(turn, request, routed, [], in_context=True)):
            return await self.by_place(request)
        decides = request.kind in (APPROVE, REFUSE)
        if decides and request.is_bare and len(told) == 1 and told[0].startswith("A"):
            # It means the one just shown, though another approver may have decided that since.
            return await self.by_ids(replace(request, ids=(told[0],), plain=False))
        pool = await self._pool(request)
        shown = any(call.id in told for call in pool)
        if not shown and self._is_about_something_else(request, pool):
            return None
        meant = await meant_by(turn, request, routed, pool, in_context=shown)
        if not meant:
            return None
        if told_instead := self.undecided(request.kind):
            return told_instead
        if request.changes and (request.muddled or request.place):  # No list has that place.
            return self._answers.missed(meant, pool, "unclear")
        pick = referents.fitting if request.changes else referents.nearest
        if not (picked := await pick(turn, request, meant.calls)):
            return self._answers.missed(meant, pool, "no_match")
        return await self._answers.to(self._narrowed(replace(meant, calls=picked)))

    def _is_about_something_else(self, request: Request, pool: Sequence[Call]) -> bool:
        """A stray 同意 decides nothing, and a bare 取消 is about the last command, if any."""
        if request.kind == CANCEL and request.is_bare and not request.nouns:
            elsewhere = self._dialogue.subject or self._dialogue.waiting.commands
            return bool(elsewhere) or not any(call.is_open for call in pool)
        return matches("affirmative", self._text)

    def _narrowed(self, meant: Meant) -> Meant:
        """To those just shown. Only a stop that names its call can do without a yes."""
        request = meant.request
        if request.kind == INBOX or request.word_class == "own_list":
            return meant
        named = request.kind == CANCEL and (request.subject or request.nouns)
        meant = meant if named else replace(meant, request=replace(request, plain=False))
        shown = [call for call in meant.calls if call.id in self._tracked.told]
        shown = [call for call in shown if call.is_open or request.kind != CANCEL]
        return replace(meant, calls=shown) if shown and not request.latest else meant

    async def by_ids(self, request: Request, routed: pb.Command | None = None) -> Told | None:
        """None if they are no calls' ids, and the pack has a use for them."""
        ids, claimed = request.ids[:_MAX_IDS], routed and routed.decision in SETTLED
        if self._turn.request.route_only:
            return None if claimed else self.undecided(request.kind)
        found = [await calls.fetched(self._turn, id) for id in ids]
        own_use = routed and claimed and not self._catalog.described(routed.skill).job
        if own_use and (request.subject or not any(found)):
            return None
        if request.kind in (STATUS, INBOX) or not all(found):
            return await self._answers.status_of(ids)
        picked = await referents.fitting(self._turn, request, [*filter(None, found)])
        if request.muddled or not picked:
            phrase = "unclear" if request.muddled else "no_match"
            return self._answers.missed(Meant(request, []), await self._pool(request), phrase)
        plain = request.plain and not request.subject
        return await self._answers.to(Meant(replace(request, plain=plain), picked))

    async def by_place(self, request: Request) -> Told | None:
        listed = self._tracked.listed
        if 1 <= (place := request.place_among(len(listed))) <= len(listed):
            plain = request.plain and request.kind != REFUSE
            return await self.by_ids(replace(request, ids=(listed[place - 1],), plain=plain))
        line = self._words.say("tracking.no_such_place", count=len(listed))
        return Told(pb.Tracking(kind=request.kind, ids=listed), [line], declined=True)

    async def _to(self, meant: Meant) -> Told:
        return self.undecided(meant.request.kind) or await self._answers.to(meant)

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
            told = self._tracked.told
            shown = [c for c in others if c.id in told or (c.waits and request.subject)]
            return [*own, *(call for call in shown if not call.is_own)] or others
        jobs = [call for call in own if call.skill.job or call.id in self._tracked.told]
        bare_progress = request.word_class == "progress" and request.is_bare and jobs
        if (bare_progress or matches("job_noun", request.nouns)) and not request.is_of_approvals:
            return jobs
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

    def undecided(self, kind: pb.TrackingKind.ValueType) -> Told | None:
        if not self._turn.request.route_only:
            return None
        return Told(pb.Tracking(kind=kind), [self._words.say("tracking.undecided")], declined=True)
