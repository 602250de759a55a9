"""The dialogue policy: whether a turn answers a question, follows up a call, or is new."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillyard.dialogue.amendments import (
    accepted,
    amended,
    asked_about,
    chosen,
    is_clear,
    mentioned,
    only_a_part,
    only_guessed_text,
    values_in,
    with_same_amount,
)
from skillyard.dialogue.context import (
    CONTEXT_SECONDS,
    follow_up,
    given,
    inherit,
    left_behind,
    lifted,
    remembered,
)
from skillyard.dialogue.edits import UnclearEditError, edit_in, edited
from skillyard.dialogue.follow_ups import stopped_follow_up
from skillyard.dialogue.fragments import spans_of
from skillyard.dialogue.further_changes import further_change
from skillyard.dialogue.further_requests import further_request, is_a_request
from skillyard.dialogue.lines import with_other_lines
from skillyard.dialogue.namesakes import (
    all_picked,
    narrowed,
    options_but,
    options_in,
    picked,
    told_more,
    values_beside,
)
from skillyard.dialogue.paging import page_turns, still_paged
from skillyard.dialogue.pending import OTHER_CALLER, PendingCommands, unwithdrawn
from skillyard.dialogue.strays import as_declined, is_stray
from skillyard.errors import ConfirmationError
from skillyard.steps.gate import SETTLED, confirm_writes
from skillyard.steps.meta import is_meta
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import has_values, may_have_run, reopen
from skillyard.text.answers import (
    choice_in,
    is_free_text,
    is_only_an_answer,
    refuses,
    says_nothing_else,
)
from skillyard.text.language import matches, without
from skillyard.text.sentence import MAX_COMMANDS, as_said, corrected, masked
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_READ,
    PROBLEM_CODE_AMBIGUOUS,
    PROBLEM_CODE_DOUBTFUL,
    VALUE_TYPE_BOOLEAN,
    Parameter,
)


@dataclass(frozen=True)
class Action:
    """What to do this turn."""

    commands: Sequence[pb.Command]
    tokens: Sequence[str] = ()
    """They confirm the first command, one for each of its targets."""
    dropped: Sequence[pb.Command] = ()
    not_undone: pb.Command | None = None
    """A write that has run, and that the speaker now corrects or cancels."""
    ends: bool = False
    """The commands are those that were waiting, declined."""
    repeats: bool = False
    """The words were not understood, and the question is asked again."""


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

    @property
    def subject(self) -> pb.Command | None:
        return self._earlier.subject if self._earlier.HasField("subject") else None

    @property
    def confirmation_lapsed(self) -> bool:
        return 0 < self._pending.expire_time.ToMilliseconds() / 1000 <= self._now

    async def answer(self) -> Action | None:
        """None when the text is a sentence of its own, and has to be routed."""
        if self.waiting.is_other_callers and (is_only_an_answer(self._text) or self._corrects):
            raise ConfirmationError(OTHER_CALLER)
        # Before a yes, since 继续 after a list must not confirm a write.
        stopped = self._pending.command.HasField("obstacle") and matches("going_on", self._text)
        if not stopped and (pages := page_turns(self._turn, self._earlier, self._text)):
            return await self._aside(pages) or await self.after_routing(pages)
        if not self._pending.question:
            if self.waiting.unwithdrawn and matches("cancellation", self._text):
                return await self.ended(pb.REASON_CANCELLED)
            change = await further_change(self._turn, self.subject, self._text)
            return Action([change]) if change else await self._follow_up()
        if self.waiting.is_outdated:
            return await self.ended(pb.REASON_LAPSED) if is_only_an_answer(self._text) else None
        if self._is_a_no():
            return await self.ended(pb.REASON_CANCELLED)
        yes = matches("affirmative", self._text)
        if yes and self._pending.question == pb.QUESTION_CONFIRMATION:
            return Action(self.waiting.commands, self._tokens)
        if yes and self._pending.question == pb.QUESTION_SUGGESTION:
            action: Action | None = Action(self.waiting.commands)
        elif self._pending.question == pb.QUESTION_CHOICE:
            action = await self._choice(yes)
        elif self._is_about_a_guess and (yes or self._says_there_is_none):
            action = self._continue_with(accepted(self._pending.command, self._catalog))
        elif self._asked_field and (
            matches("waiting", self._text)
            or (yes and is_free_text(self._asked) and not matches("verdict", self._text))
        ):
            action = Action(self.waiting.commands)
        else:
            action = await self._which_one() or await self._values()
            action = action or (Action(self.waiting.commands) if yes else None)
        return await self.ended(pb.REASON_LAPSED) if action and self.lapsed else action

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
        return Action([*self.waiting.commands, *commands], self._tokens)

    async def after_routing(self, commands: Sequence[pb.Command]) -> Action:
        """What a routed sentence means for the question that was waiting."""
        if is_stray(self._turn, commands, self.subject, asking=bool(self._pending.question)):
            commands = [as_declined(commands[0])]
        elif self._may_follow_up and (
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
            if command.HasField("obstacle") and not command.changes:
                return self._continue_with(command)
            found = await self._turn.extract(first.skill, first.said, parsers_only=True)
            return self._continue_with(amended(command, found, self._catalog))
        if is_free_text(self._asked):  # The words may have been meant as that text.
            confirm_writes(commands, self._catalog)
        if not (dropped := await self.waiting.drop()) and negates:
            raise ConfirmationError(OTHER_CALLER)
        return Action(commands, dropped=dropped)

    async def ended(self, reason: pb.Reason.ValueType) -> Action:
        return Action(await self.waiting.end(reason), ends=True)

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

    @property
    def _tokens(self) -> list[str]:
        return [self._pending.confirmation_token, *self._pending.more_tokens]

    @property
    def _may_follow_up(self) -> bool:
        stopped = self._pending.command.HasField("obstacle") and not self._pending.remaining
        return stopped or self._pending.question in (
            pb.QUESTION_UNSPECIFIED,
            pb.QUESTION_SUGGESTION,
        )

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
        unheard &= not (self._corrects or edit_in(self._text))
        if self._pending.question == pb.QUESTION_CONFIRMATION:
            unheard &= not matches("counting", self._text)  # 前两台 is about the call.
        if self._pending.question != pb.QUESTION_SUGGESTION:
            needed = not (self._pending.repeated or self._pending.command.HasField("obstacle"))
            again = hesitates or (unheard and needed)
            action = await self._aside(()) if again else None
            return action and replace(action, repeats=unheard)
        over = self.lapsed or self.waiting.is_outdated or self._pending.repeated
        return Action(commands, repeats=True) if (hesitates or unheard) and not over else None

    @property
    def _last_write(self) -> pb.Command | None:
        last = self.subject
        ran = last and last.HasField("execution") and last.skill in self._catalog.skills
        return last if last and ran and not self._reads(last) else None

    def _retracted_write(self, command: pb.Command) -> pb.Command | None:
        """The write that has just run, if the sentence is 取消, or 别 with that same skill."""
        if command.decision != pb.DECISION_REJECT or not (last := self._last_write):
            return None
        forbids = command.reason == pb.REASON_NEGATION and command.candidates[0].skill == last.skill
        return last if forbids or matches("cancellation", self._text) else None

    def _is_a_no(self) -> bool:
        if matches("cancellation", self._text):
            return True
        command, takes_a_no = self._pending.command, self._asked.type == VALUE_TYPE_BOOLEAN
        if self._asked_field and not takes_a_no:
            wording = masked(command.text, spans_of(command.sources.values()))
            name = self._catalog.normalize(self._catalog.skill(command.skill).card.name)
            if refuses(self._text, f"{name} {wording}"):
                return True
        return matches("negative", self._text) and (self._is_about_a_guess or not takes_a_no)

    @property
    def _is_about_a_guess(self) -> bool:
        problems = asked_about(self._pending.command)
        return bool(self._asked_field) and problems[0].code == PROBLEM_CODE_DOUBTFUL

    @property
    def _says_there_is_none(self) -> bool:
        absent = self._asked_field not in self._pending.command.arguments
        return absent and matches("none", self._text)

    @property
    def _asked_field(self) -> str:
        problems = asked_about(self._pending.command)
        asking = self._pending.question == pb.QUESTION_ARGUMENT
        return problems[0].field if asking and problems else ""

    @property
    def _asked(self) -> Parameter:
        field = self._asked_field
        inputs = self._catalog.skill(self._pending.command.skill).inputs if field else ()
        return next((p for p in inputs if p.name == field), Parameter())

    async def _choice(self, yes: bool) -> Action | None:
        asked = self._pending.command
        if asked.HasField("obstacle"):
            if matches("going_on", self._text):
                return self._continue_with(await chosen(self._turn, asked, asked.skill))
            mendable = (pb.OBSTACLE_KIND_UNKNOWN_WORDS, pb.OBSTACLE_KIND_UNUSED_VALUE)
            mends = self._reads(asked) and asked.obstacle.kind in mendable  # 上海的…, then 华东.
            if mends and (found := await values_in(self._turn, asked.skill, corrected(self._text))):
                command = await chosen(self._turn, asked, asked.skill)
                return self._continue_with(amended(command, found, self._catalog))
            # 好的 only takes note that nothing was done.
            if yes:
                return await self.ended(pb.REASON_CANCELLED)
            return await self._follow_up() if mends and self._may_follow_up else None
        offers = [self._catalog.skill(offer) for offer in asked.offers]
        normalize = self._catalog.normalize
        number = 1 if yes and len(offers) == 1 else choice_in(self._text, offers, normalize)
        if number is None and not yes:
            return None
        if number is None or not 1 <= number <= len(offers):
            return Action(self.waiting.commands)
        return self._continue_with(await chosen(self._turn, asked, offers[number - 1].id))

    async def _which_one(self) -> Action | None:
        asked, text = self._pending.command, corrected(self._text)
        if (
            not self._asked_field
            or (problem := asked_about(asked)[0]).code != PROBLEM_CODE_AMBIGUOUS
        ):
            return None
        if not problem.options:
            named = self._asked.rules.entity or self._asked.fields
            command = await told_more(self._turn, asked, problem, text) if named else None
            return command and self._continue_with(command)
        if command := await all_picked(self._turn, asked, problem, text):
            return self._continue_with(command)
        meant = options_in(text, problem.options, self._catalog.normalize)
        if meant is None:
            meant = options_but(text, problem.options, self._catalog.normalize)
        if meant is None:
            return None
        if len(meant) == 1:
            return self._continue_with(await picked(self._turn, asked, problem, meant[0]))
        if 1 < len(meant) < len(problem.options):
            return self._continue_with(narrowed(asked, problem, meant))
        if self._pending.repeated:
            return await self.ended(pb.REASON_CANCELLED)
        return Action(self.waiting.commands, repeats=True)

    async def _values(self) -> Action | None:
        if self._pending.question == pb.QUESTION_SUGGESTION:
            return await self._follow_up()
        asked, edit = self._pending.command, edit_in(self._text)
        try:
            found = edit and not is_free_text(self._asked) and await edited(self._turn, asked, edit)
        except UnclearEditError:
            return None
        if found:
            return await self._amended(found, self._text)
        text = corrected(self._text)
        text = text if is_free_text(self._asked) else without("second_thoughts", text)
        text = follow_up(text) if self._reads(asked) and follow_up(text) else text
        guessed = only_guessed_text(asked, self._catalog) if self._corrects else ""
        # 不对 is about something that was shown, and not about a text that is still to come.
        aside = self._is_about_a_guess or (guessed and is_free_text(self._asked))
        text, found = await values_beside(
            self._turn, asked, text, "" if aside else self._asked_field
        )
        if self._is_about_a_guess and not (found and is_clear(found)):
            field = self._asked_field
            meant = field if field in asked.arguments else guessed or field
            found = await self._in_place_of(asked, meant, text)
        elif not found:
            found = await self._in_place_of(asked, guessed, text)
        if not found:
            return None
        found = await with_same_amount(self._turn, asked, text, found)
        return await self._amended(await with_other_lines(self._turn, asked, text, found), text)

    async def _amended(self, found: pb.ExtractArgumentsResponse, text: str) -> Action:
        asked = self._pending.command
        command, token = amended(asked, found, self._catalog), self._pending.confirmation_token
        same_targets = not asked.targets.field or asked.targets == command.targets
        replaces = not (
            self._reads(asked) or (same_targets and has_values(command, asked.arguments))
        )
        if not await reopen(self._turn, asked, token, corrected=replaces):
            return await self.ended(pb.REASON_CANCELLED)
        command.revision += replaces
        if any(problem.code == PROBLEM_CODE_AMBIGUOUS for problem in found.problems):
            command.rewritten = as_said(text, self._turn.request.text, self._catalog.normalize)
        return self._continue_with(command)

    async def _in_place_of(
        self, command: pb.Command, guessed: str, text: str
    ) -> pb.ExtractArgumentsResponse | None:
        """`text`, as the right value of an argument that was guessed."""
        found = await values_in(self._turn, command.skill, text, guessed) if guessed else None
        if found and self._corrects and guessed == only_guessed_text(command, self._catalog):
            return only_a_part(command, guessed, text, self._catalog) or found
        return found

    @property
    def _corrects(self) -> bool:
        return corrected(self._text) != self._text

    async def _follow_up(self) -> Action | None:
        """那5号机呢, 5号机也一样 and 不对，是12号机 are the last call again, with another value."""
        if not (subject := self.subject) or subject.skill not in self._catalog.skills:
            return None
        text, reads = corrected(self._text), self._reads(subject)
        part = follow_up(text, "likewise") or (follow_up(text) if reads else "")
        if not (part or self._corrects or reads):
            return None
        skill = self._catalog.skill(subject.skill)
        _, found = await values_beside(self._turn, subject, part or text)
        unfiltered, rest = lifted(part or text, skill)
        if unfiltered and not found:
            alone = says_nothing_else(without("refining", rest), ())
            found = (
                pb.ExtractArgumentsResponse()
                if alone
                else await values_in(self._turn, skill.id, rest)
            )
        if self._corrects and not found:
            guessed = only_guessed_text(subject, self._catalog)
            found = await self._in_place_of(subject, guessed, text)
        # A value that the read has no use for may be a write's: 把1号烘箱调到120度.
        if not found or (reads and found.obstacle.kind == pb.OBSTACLE_KIND_UNUSED_VALUE):
            return None
        again = pb.Command(
            text=self._text,
            said=self._turn.request.text,
            skill=subject.skill,
            confidence=subject.confidence,
            candidates=subject.candidates,
            problems=subject.problems,
            changes=subject.changes,
            inferred=True,
        )
        for name in given(subject) - left_behind(self._text, skill, mentioned(found, skill)):
            inherit(again, name, subject, name)
        not_undone = self._last_write if self._corrects else None
        return Action([amended(again, found, self._catalog)], not_undone=not_undone)

    def _continue_with(self, command: pb.Command) -> Action:
        return Action([command, *self._pending.remaining])

    def _reads(self, command: pb.Command) -> bool:
        return self._catalog.skill(command.skill).effect == EFFECT_READ


def _is_unguarded(command: pb.Command) -> bool:
    unsure = command.decision == pb.DECISION_CLARIFY and command.reason == pb.REASON_CONFIDENCE
    return unsure or command.decision in SETTLED
