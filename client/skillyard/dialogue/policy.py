"""The dialogue policy: whether a turn answers a question, follows up a call, or is new."""

from collections.abc import Sequence
from dataclasses import replace

from skillyard.dialogue.action import Action
from skillyard.dialogue.amendments import (
    amended,
    chosen,
)
from skillyard.dialogue.answering import Answers
from skillyard.dialogue.context import (
    CONTEXT_SECONDS,
    remembered,
)
from skillyard.dialogue.edits import edit_in
from skillyard.dialogue.follow_ups import stopped_follow_up
from skillyard.dialogue.further_changes import further_change
from skillyard.dialogue.further_requests import further_request, is_a_request
from skillyard.dialogue.paging import page_turns, still_paged
from skillyard.dialogue.pending import OTHER_CALLER, PendingCommands, unwithdrawn
from skillyard.dialogue.strays import as_declined, is_stray
from skillyard.errors import ConfirmationError
from skillyard.steps.gate import SETTLED, confirm_writes
from skillyard.steps.meta import is_meta
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import may_have_run, reopen
from skillyard.text.answers import (
    is_free_text,
    is_only_an_answer,
)
from skillyard.text.language import matches
from skillyard.text.sentence import MAX_COMMANDS
from skillyard_protos.v1 import router_pb2 as pb


class Dialogue:
    def __init__(self, turn: Turn, now: float) -> None:
        self._turn, self._catalog = turn, turn.catalog
        self._text = turn.catalog.normalize(turn.request.text)
        earlier = turn.request.conversation
        self._now = now
        self.lapsed = now >= earlier.expire_time.seconds
        self.waiting = PendingCommands(turn)
        self._pending = self.waiting.pending
        self._earlier = pb.Conversation() if self.lapsed else earlier
        self.own = self._earlier if earlier.caller == turn.catalog.caller else pb.Conversation()
        """What only the same caller may go on from."""
        self._answers = Answers(turn, self.waiting, self.subject)

    @property
    def subject(self) -> pb.Command | None:
        return self._earlier.subject if self._earlier.HasField("subject") else None

    @property
    def result(self) -> pb.LastResult | None:
        return self.own.result if self.own.HasField("result") else None

    @property
    def last_write(self) -> pb.Command | None:
        return self._answers.last_write

    @property
    def confirmation_lapsed(self) -> bool:
        return 0 < self._pending.expire_time.ToMilliseconds() / 1000 <= self._now

    async def answer(self) -> Action | None:
        """None when the text is a sentence of its own, and has to be routed."""
        if self.waiting.is_other_callers and (
            is_only_an_answer(self._text) or self._answers.corrects
        ):
            raise ConfirmationError(OTHER_CALLER)
        # Before a yes, since 继续 after a list must not confirm a write.
        stopped = self._pending.command.HasField("obstacle") and matches("going_on", self._text)
        if not stopped and (pages := page_turns(self._turn, self._earlier, self._text)):
            return await self._aside(pages) or await self.after_routing(pages)
        if not self._pending.question:
            if self.waiting.unwithdrawn and matches("cancellation", self._text):
                return await self.ended(pb.REASON_CANCELLED)
            change = await further_change(self._turn, self.subject, self._text)
            return Action([change]) if change else await self._answers.follow_up()
        if self.waiting.is_outdated:
            return await self.ended(pb.REASON_LAPSED) if is_only_an_answer(self._text) else None
        return await self._answers.action(lapsed=self.lapsed)

    async def request_after_yes(self) -> str:
        over = self.lapsed or self.confirmation_lapsed or self.waiting.is_outdated
        if over or self._pending.question != pb.QUESTION_CONFIRMATION:
            return ""
        return await further_request(self._turn, self._pending.command, self._text)

    def confirmed_before(self, commands: Sequence[pb.Command]) -> Action | None:
        """`commands` are those of the request after a yes. None if they ask for nothing."""
        too_many = len(self.waiting.commands) + len(commands) > MAX_COMMANDS
        if too_many or not all(is_a_request(command, self._catalog) for command in commands):
            return None
        confirm_writes(commands, self._catalog)
        return Action([*self.waiting.commands, *commands], self._answers.tokens)

    async def after_routing(self, commands: Sequence[pb.Command]) -> Action:
        """What a routed sentence means for the question that was waiting."""
        if is_stray(self._turn, commands, self.subject, asking=bool(self._pending.question)):
            commands = [as_declined(commands[0])]
        elif self._answers.may_follow_up and (
            unanswerable := await stopped_follow_up(self._turn, self.subject, commands)
        ):
            commands = [unanswerable]
        first, asked = commands[0], self._pending.command
        negates = any(command.reason == pb.REASON_NEGATION for command in commands)
        if negates and self.waiting.is_other_callers:
            raise ConfirmationError(OTHER_CALLER)
        suggests = self._pending.question == pb.QUESTION_SUGGESTION
        if not negates and (again := await self._asked_again(commands)):
            return again
        if not self._pending.question or (suggests and not negates):
            return Action(commands, not_undone=self._retracted_write(first))
        stopped = asked.HasField("obstacle") and not self._pending.remaining
        if suggests or stopped or self.lapsed or self.waiting.is_outdated:
            told = [command for command in await self.waiting.drop() if may_have_run(command)]
            return Action(commands, dropped=told, not_undone=self._retracted_write(first))
        aside = all(
            c.decision in SETTLED and is_meta(self._catalog.skill(c.skill)) for c in commands
        )
        if aside and (again := await self._aside(commands)):
            return again
        offers = () if asked.HasField("obstacle") else asked.offers
        if len(commands) == 1 and first.skill in offers and _is_unguarded(first):
            command = await chosen(self._turn, asked, first.skill)
            if command.changes or not command.HasField("obstacle"):
                found = await self._turn.extract(first.skill, first.said, parsers_only=True)
                return self._answers.continue_with(amended(command, found, self._catalog))
            # The earlier words were no request for it. With values, these are one of their own.
            if not any(source.spans for source in first.sources.values()):
                return self._answers.continue_with(command)
        if is_free_text(self._answers.asked):  # The words may have been meant as that text.
            confirm_writes(commands, self._catalog)
        if not (dropped := await self.waiting.drop()) and negates:
            raise ConfirmationError(OTHER_CALLER)
        return Action(commands, dropped=dropped)

    async def ended(self, reason: pb.Reason.ValueType) -> Action:
        return await self._answers.ended(reason)

    async def moved_on(self) -> list[pb.Command]:
        """Withdraws what waits, and returns that of which the speaker should hear."""
        dropped = await self.waiting.drop()
        quietly = self.lapsed or self._pending.question == pb.QUESTION_SUGGESTION
        told = [command for command in dropped if may_have_run(command) or not quietly]
        return [*told, *await self.waiting.retry()]

    def paged(self, response: pb.HandleResponse) -> list[pb.Command]:
        return still_paged(self._turn, self._earlier, response)

    def next_conversation(
        self, response: pb.HandleResponse, pending: pb.Pending | None, language: str, action: Action
    ) -> pb.Conversation:
        if action.repeats and self._pending.question == pb.QUESTION_SUGGESTION:
            pending = self._pending
        conversation = remembered(self._earlier, response.commands, self._catalog)
        conversation.MergeFrom(pb.Conversation(pending=pending, language=language))
        if pending and action.repeats:
            conversation.pending.repeated = True
        conversation.caller, conversation.shadow = self._catalog.caller, self._catalog.about.shadow
        conversation.unwithdrawn.extend(unwithdrawn(response, self._catalog, language))
        conversation.expire_time.FromSeconds(int(self._now) + CONTEXT_SECONDS)
        return conversation

    async def _aside(self, commands: Sequence[pb.Command]) -> Action | None:
        """The commands, and then the question again, if it can still be asked."""
        asked, token = self._pending.command, self._pending.confirmation_token
        if self._pending.question in (pb.QUESTION_UNSPECIFIED, pb.QUESTION_SUGGESTION):
            return None
        if self.lapsed or self.waiting.is_outdated or not await reopen(self._turn, asked, token):
            return None
        return Action([*commands, *self.waiting.commands])

    async def _asked_again(self, commands: Sequence[pb.Command]) -> Action | None:
        """After words that ask for nothing. Only once, or a 嗯 much later would run a write."""
        hesitates = matches("waiting", self._text)
        declined = {(c.decision, c.reason) for c in commands}
        unheard = declined == {(pb.DECISION_REJECT, pb.REASON_CONFIDENCE)} and not hesitates
        # A call that was said to be wrong is not offered again.
        unheard &= not (self._answers.corrects or edit_in(self._text))
        if self._pending.question == pb.QUESTION_CONFIRMATION:
            unheard &= not matches("counting", self._text)  # 前两台 is about the call.
        if self._pending.question != pb.QUESTION_SUGGESTION:
            needed = not (self._pending.repeated or self._pending.command.HasField("obstacle"))
            again = hesitates or (unheard and needed)
            action = await self._aside(()) if again else None
            return action and replace(action, repeats=unheard)
        over = self.lapsed or self.waiting.is_outdated or self._pending.repeated
        return Action(commands, repeats=True) if (hesitates or unheard) and not over else None

    def _retracted_write(self, command: pb.Command) -> pb.Command | None:
        """The write that has just run, if the sentence is 取消, or 别 with that same skill."""
        if command.decision != pb.DECISION_REJECT or not (last := self._answers.last_write):
            return None
        forbids = command.reason == pb.REASON_NEGATION and command.candidates[0].skill == last.skill
        return last if forbids or matches("cancellation", self._text) else None


def _is_unguarded(command: pb.Command) -> bool:
    unsure = command.decision == pb.DECISION_CLARIFY and command.reason == pb.REASON_CONFIDENCE
    return unsure or command.decision in SETTLED
