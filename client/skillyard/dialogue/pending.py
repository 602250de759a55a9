"""The commands that wait for an answer, and the ways in which they end without running."""

import hashlib
from collections.abc import Sequence
from itertools import dropwhile, islice

from skillyard.errors import ConfirmationError
from skillyard.replies.names import names_in
from skillyard.replies.targets import call_of, text_of
from skillyard.replies.wording import Wording
from skillyard.steps.limits import MAX_UNWITHDRAWN
from skillyard.steps.targets import has_run_among, spread
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import may_have_run, withdraw
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb

OTHER_CALLER = "that was asked of another caller; nothing ran, and nothing was withdrawn"


class PendingCommands:
    """For anyone but the caller who was asked, nothing is waiting."""

    def __init__(self, turn: Turn) -> None:
        self._turn, earlier = turn, turn.request.conversation
        foreign = earlier.HasField("caller") and earlier.caller != turn.catalog.caller
        own = pb.Conversation() if foreign and not turn.request.route_only else earlier
        self.is_other_callers = earlier.pending.question != own.pending.question
        self.tracking = own.pending if own.pending.command.HasField("tracking") else pb.Pending()
        """A question about an approval or a job, for which no command waits."""
        if self.tracking.question:
            own = pb.Conversation(unwithdrawn=own.unwithdrawn)
        self.pending = _identified(own, turn.catalog)
        self.commands = [self.pending.command, *self.pending.remaining] * bool(own.pending.question)
        self.unwithdrawn = [_declined(c, pb.REASON_CANCELLED, c.text) for c in own.unwithdrawn]
        named = {skill for c in self.commands for skill in (c.skill, *c.offers) if skill}
        self.is_outdated = not named <= turn.catalog.skills.keys()  # By a release since.
        # Its speaker was told that nothing is written, and that no longer holds.
        self.is_outdated |= own.shadow and not turn.catalog.about.shadow

    async def end(self, reason: pb.Reason.ValueType) -> Sequence[pb.Command]:
        """The commands, declined and withdrawn. With none, those that are still to be withdrawn."""
        commands = spread(self.commands, self._turn.catalog)
        ended = [_declined(c, reason, self._as_it_stands(c)) for c in commands]
        if not ended:
            ended, self.unwithdrawn = self.unwithdrawn, []
        if not await withdraw(self._turn, ended, self.pending.confirmation_token):
            raise ConfirmationError(OTHER_CALLER)
        return self._together(ended) if commands else ended

    async def drop(self) -> Sequence[pb.Command]:
        """The commands as they were decided, withdrawn."""
        commands = spread(self.commands, self._turn.catalog)
        for command in commands:
            command.text = self._as_it_stands(command)
        own = await withdraw(self._turn, commands, self.pending.confirmation_token)
        return self._together(commands) if own else ()

    async def retry(self) -> Sequence[pb.Command]:
        """Withdraws what an earlier turn left unwithdrawn."""
        return self.unwithdrawn if await withdraw(self._turn, self.unwithdrawn) else ()

    def _together(self, told: list[pb.Command]) -> list[pb.Command]:
        """One command for all of its targets, if none of them may have run."""
        together, rest = list[pb.Command](), iter(told)
        for whole in self.commands:
            targets = spread([whole], self._turn.catalog)
            group = list(islice(rest, len(targets)))
            if group[1:] and not any(map(may_have_run, group)):
                del group[1:]
                group[0].text, group[0].target_number = self._as_it_stands(whole), 0
            together += (
                each
                for each, target in zip(group, targets, strict=False)
                if each.HasField("execution") or not has_run_among(target, group)
            )
        return together

    def _as_it_stands(self, command: pb.Command) -> str:
        """After a correction, or for one target, the sentence would name the wrong things."""
        differs = (
            command.reason == pb.REASON_AMENDED or command.target_number or command.targets.field
        )
        if not differs or command.skill not in self._turn.catalog.skills:
            return command.text
        language = self._turn.request.conversation.language
        words = Wording(language, names_in([command], self._turn.catalog.skills, language))
        return call_of(command, self._turn.catalog.skill(command.skill), words)


def unwithdrawn(response: pb.HandleResponse, catalog: Catalog, language: str) -> list[pb.Command]:
    """Those whose withdrawal failed, and those that another attempt is still working through."""
    told = (*response.commands, *response.dropped)
    left = [command for command in told if command.reason == pb.REASON_NOT_WITHDRAWN]
    left += dropwhile(lambda command: not command.execution.running, response.commands)
    words = Wording(language, names_in(left, catalog.skills, language))
    return [
        _declined(c, c.reason, text_of(c, catalog.described(c.skill), words))
        for c in left[:MAX_UNWITHDRAWN]
    ]


def _identified(conversation: pb.Conversation, catalog: Catalog) -> pb.Pending:
    """A copy. Stubs that do not know `id` lose it, and then the conversation stands for one."""
    copy = pb.Pending()
    copy.CopyFrom(conversation.pending)
    for number, command in enumerate([copy.command, *copy.remaining] if copy.question else []):
        if not command.id and catalog.may_run(command):
            digest = hashlib.sha256(conversation.SerializeToString(deterministic=True)).hexdigest()
            command.id = f"{digest}.{number}"
    return copy


def _declined(command: pb.Command, reason: pb.Reason.ValueType, text: str) -> pb.Command:
    return pb.Command(
        id=command.id,
        text=text,
        said=command.said,
        decision=pb.DECISION_REJECT,
        reason=reason,
        confidence=command.confidence,
        candidates=command.candidates if command.target_number <= 1 else (),
        declined_skills=sorted({command.skill, *command.offers, *command.declined_skills} - {""}),
    )
