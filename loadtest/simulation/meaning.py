"""What a reply means to a speaker who remembers the reply before it."""

from collections.abc import Iterator
from dataclasses import replace

from loadtest.simulation.claims import QUESTIONS, Claim, Says, claims_in, questions_in
from loadtest.simulation.history import Act, History, Message, Turn
from loadtest.simulation.vocabulary import STEPS


def claims_of(turn: Turn) -> list[Claim]:
    """A call that is given without its job is the one that the speaker last heard of."""
    claims = list(claims_in(turn.reply))
    for index, claim in enumerate(claims):
        if claim.command.verb and not claim.command.job and turn.message.base:
            earlier = (each.command for each in claims_of(turn.message.base))
            verb, level = claim.command.verb, claim.command.level
            same = (c for c in earlier if (c.level == level if level else c.verb == verb))
            meant = next(same, claim.command)
            claims[index] = replace(claim, command=meant)
    return claims


def approval_given_by(message: Message) -> Claim | None:
    """The question whether to approve a call, if this is its own speaker's yes to one."""
    base = message.base
    if not (base and message.act == Act.YES and base.message.caller == message.caller):
        return None
    return next((c for c in claims_in(base.reply) if c.says == Says.CONFIRM_APPROVAL), None)


def tracked_in(history: History) -> list[tuple[Turn, Claim]]:
    """Every line that was said of an approval or a job by its id."""
    return [(turn, claim) for turn in history.turns for claim in claims_in(turn.reply) if claim.id]


def implied_by(turn: Turn) -> Iterator[Claim]:
    """The call that was put up is over once it is replaced, or is ended under an older wording."""
    base = turn.message.base
    for asked in questions_in(base.reply) if base else ():
        yield from _ends_of(asked, turn)


def _ends_of(asked: Claim, turn: Turn) -> Iterator[Claim]:
    claims = claims_of(turn)
    if not asked.command.job or any(c.says == Says.NOT_WITHDRAWN for c in claims):
        return
    corrects = turn.message.act == Act.CORRECTION and asked.says == Says.CONFIRM
    left_out = all(claim.command.job != asked.command.job for claim in claims)
    if corrects and left_out and any(claim.says == Says.CONFIRM for claim in claims):
        yield Claim(Says.ENDED, asked.command, f"{turn.reply} (without {asked.command})")
    for claim in claims:
        if claim.command.job != asked.command.job:
            continue
        if claim.says == Says.ENDED and not claim.command.covers(asked.command):
            if asked.command.verb not in STEPS or claim.command.verb in STEPS:
                yield replace(claim, command=asked.command, replayed=False)  # That was not sent.
        elif corrects and claim.says in QUESTIONS and claim.command != asked.command:
            yield Claim(Says.ENDED, asked.command, f"{claim.line} (in place of {asked.command})")
