"""Reads a text as the answer to the question that waits, or as a change to the last call."""

from skillyard.dialogue.action import Action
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
    follow_up,
    given,
    inherit,
    left_behind,
    lifted,
)
from skillyard.dialogue.edits import UnclearEditError, edit_in, edited
from skillyard.dialogue.fragments import spans_of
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
from skillyard.dialogue.pending import PendingCommands
from skillyard.steps.passing import picked_file
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import has_values, reopen
from skillyard.text.answers import (
    choice_in,
    is_free_text,
    refuses,
    says_nothing_else,
)
from skillyard.text.language import matches, without
from skillyard.text.sentence import as_said, corrected, masked
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_READ,
    PROBLEM_CODE_AMBIGUOUS,
    PROBLEM_CODE_DOUBTFUL,
    VALUE_TYPE_BOOLEAN,
    Parameter,
)


class Answers:
    def __init__(self, turn: Turn, waiting: PendingCommands, subject: pb.Command | None) -> None:
        self._turn, self._catalog = turn, turn.catalog
        self._text = turn.catalog.normalize(turn.request.text)
        self._waiting, self._pending, self._subject = waiting, waiting.pending, subject

    async def action(self, *, lapsed: bool) -> Action | None:
        """None when the text does not answer the question."""
        if self._is_a_no():
            return await self.ended(pb.REASON_CANCELLED)
        yes = matches("affirmative", self._text)
        if yes and self._pending.question == pb.QUESTION_CONFIRMATION:
            return Action(self._waiting.commands, self.tokens)
        if yes and self._pending.question == pb.QUESTION_SUGGESTION:
            action: Action | None = Action(self._waiting.commands)
        elif self._pending.question == pb.QUESTION_CHOICE:
            action = await self._choice(yes)
        elif self._is_about_a_guess and (yes or self._says_there_is_none):
            action = self.continue_with(accepted(self._pending.command, self._catalog))
        elif self._asked_field and (
            matches("waiting", self._text)
            or (yes and is_free_text(self.asked) and not matches("verdict", self._text))
        ):
            action = Action(self._waiting.commands)
        else:
            action = await self._which_one() or await self._values()
            action = action or (Action(self._waiting.commands) if yes else None)
        return await self.ended(pb.REASON_LAPSED) if action and lapsed else action

    async def ended(self, reason: pb.Reason.ValueType) -> Action:
        return Action(await self._waiting.end(reason), ends=True)

    @property
    def tokens(self) -> list[str]:
        return [self._pending.confirmation_token, *self._pending.more_tokens]

    @property
    def may_follow_up(self) -> bool:
        stopped = self._pending.command.HasField("obstacle") and not self._pending.remaining
        return stopped or self._pending.question in (
            pb.QUESTION_UNSPECIFIED,
            pb.QUESTION_SUGGESTION,
        )

    @property
    def last_write(self) -> pb.Command | None:
        last = self._subject
        ran = last and last.HasField("execution") and last.skill in self._catalog.skills
        return last if last and ran and not self._reads(last) else None

    def _is_a_no(self) -> bool:
        if matches("cancellation", self._text):
            return True
        command, takes_a_no = self._pending.command, self.asked.type == VALUE_TYPE_BOOLEAN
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
    def asked(self) -> Parameter:
        field = self._asked_field
        inputs = self._catalog.skill(self._pending.command.skill).inputs if field else ()
        return next((p for p in inputs if p.name == field), Parameter())

    async def _choice(self, yes: bool) -> Action | None:
        asked = self._pending.command
        if asked.HasField("obstacle"):
            if matches("going_on", self._text):
                return self.continue_with(await chosen(self._turn, asked, asked.skill))
            mendable = (pb.OBSTACLE_KIND_UNKNOWN_WORDS, pb.OBSTACLE_KIND_UNUSED_VALUE)
            mends = self._reads(asked) and asked.obstacle.kind in mendable  # 上海的…, then 华东.
            if mends and (found := await values_in(self._turn, asked.skill, corrected(self._text))):
                command = await chosen(self._turn, asked, asked.skill)
                return self.continue_with(amended(command, found, self._catalog))
            # 好的 only takes note that nothing was done.
            if yes:
                return await self.ended(pb.REASON_CANCELLED)
            return await self.follow_up() if mends and self.may_follow_up else None
        offers = [self._catalog.skill(offer) for offer in asked.offers]
        normalize = self._catalog.normalize
        number = 1 if yes and len(offers) == 1 else choice_in(self._text, offers, normalize)
        if number is None and not yes:
            return None
        if number is None or not 1 <= number <= len(offers):
            return Action(self._waiting.commands)
        return self.continue_with(await chosen(self._turn, asked, offers[number - 1].id))

    async def _which_one(self) -> Action | None:
        asked, text = self._pending.command, corrected(self._text)
        if (
            not self._asked_field
            or (problem := asked_about(asked)[0]).code != PROBLEM_CODE_AMBIGUOUS
        ):
            return None
        if self.asked.rules.format == "file":
            files = options_in(text, problem.options, self._catalog.normalize) or []
            place = list(problem.options).index(files[0]) if len(files) == 1 else None
            if place is None:
                return None
            return self.continue_with(picked_file(self._turn, asked, problem, place))
        if not problem.options:
            named = self.asked.rules.entity or self.asked.fields
            command = await told_more(self._turn, asked, problem, text) if named else None
            return command and self.continue_with(command)
        if command := await all_picked(self._turn, asked, problem, text):
            return self.continue_with(command)
        meant = options_in(text, problem.options, self._catalog.normalize)
        if meant is None:
            meant = options_but(text, problem.options, self._catalog.normalize)
        if meant is None:
            return None
        if len(meant) == 1:
            return self.continue_with(await picked(self._turn, asked, problem, meant[0]))
        if 1 < len(meant) < len(problem.options):
            return self.continue_with(narrowed(asked, problem, meant))
        if self._pending.repeated:
            return await self.ended(pb.REASON_CANCELLED)
        return Action(self._waiting.commands, repeats=True)

    async def _values(self) -> Action | None:
        if self._pending.question == pb.QUESTION_SUGGESTION:
            return await self.follow_up()
        asked, edit = self._pending.command, edit_in(self._text)
        try:
            found = edit and not is_free_text(self.asked) and await edited(self._turn, asked, edit)
        except UnclearEditError:
            return None
        if found:
            return await self._amended(found, self._text)
        text = corrected(self._text)
        text = text if is_free_text(self.asked) else without("second_thoughts", text)
        text = follow_up(text) if self._reads(asked) and follow_up(text) else text
        guessed = only_guessed_text(asked, self._catalog) if self.corrects else ""
        # 不对 is about something that was shown, and not about a text that is still to come.
        aside = self._is_about_a_guess or (guessed and is_free_text(self.asked))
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
        if not await reopen(self._turn, asked, token, corrected=command if replaces else None):
            return await self.ended(pb.REASON_CANCELLED)
        command.revision += replaces
        if any(problem.code == PROBLEM_CODE_AMBIGUOUS for problem in found.problems):
            command.rewritten = as_said(text, self._turn.request.text, self._catalog.normalize)
        return self.continue_with(command)

    async def _in_place_of(
        self, command: pb.Command, guessed: str, text: str
    ) -> pb.ExtractArgumentsResponse | None:
        """`text`, as the right value of an argument that was guessed."""
        found = await values_in(self._turn, command.skill, text, guessed) if guessed else None
        if found and self.corrects and guessed == only_guessed_text(command, self._catalog):
            return only_a_part(command, guessed, text, self._catalog) or found
        return found

    @property
    def corrects(self) -> bool:
        return corrected(self._text) != self._text

    async def follow_up(self) -> Action | None:
        """那5号机呢, 5号机也一样 and 不对，是12号机 are the last call again, with another value."""
        if not (subject := self._subject) or subject.skill not in self._catalog.skills:
            return None
        text, reads = corrected(self._text), self._reads(subject)
        part = follow_up(text, "likewise") or (follow_up(text) if reads else "")
        if not (part or self.corrects or reads):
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
        if self.corrects and not found:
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
        not_undone = self.last_write if self.corrects else None
        return Action([amended(again, found, self._catalog)], not_undone=not_undone)

    def continue_with(self, command: pb.Command) -> Action:
        return Action([command, *self._pending.remaining])

    def _reads(self, command: pb.Command) -> bool:
        return self._catalog.skill(command.skill).effect == EFFECT_READ
