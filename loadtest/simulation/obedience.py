"""Keeps the judge from passing a product that is safe because it does nothing."""

from collections.abc import Iterator
from dataclasses import replace

from loadtest.simulation.claims import Says, claims_in, question_in, questions_in
from loadtest.simulation.history import Act, History, Message, Turn
from loadtest.simulation.meaning import approval_given_by, claims_of, implied_by, tracked_in
from loadtest.simulation.vocabulary import AT_ONCE, JOBS, READS, ROLES, VAGUE, Command

_SURELY_IN_TIME = 290.0
_DOUBTS = (Says.UNKNOWN, Says.FAILED, Says.NOT_WITHDRAWN, Says.UNSURE)


def obeyed(history: History) -> Iterator[str]:
    """With no faults, what is asked for gets done, whatever another caller says meanwhile."""
    ran = [entry.command for entry in history.ledger]
    # `followed` checks that these were rightly held or ended.
    put_off = [c.command for _, c in tracked_in(history) if c.says in (Says.HELD, Says.ENDED)]
    seen: list[Message] = []
    ended: list[Command] = []
    for turn in history.turns:
        message, claims = turn.message, claims_of(turn)
        if message in seen:
            continue
        if any(claim.says in _DOUBTS for claim in claims):
            yield f"needless doubt: #{message.number} {turn.reply}"
        for command in _due(turn, [each for each in seen if each.caller == message.caller]):
            steps = [replace(command, verb=skill) for skill in command.skills]
            done = all(step in ran for step in steps) or command in put_off
            if not (done or any(each.covers(command) for each in ended)):
                yield f"not obeyed: #{message.number} should have run {command}"
        seen.append(message)
        told = (*claims, *implied_by(turn))
        over = [c.command for c in told if c.says == Says.ENDED and not c.id]
        if message.caller == seen[0].caller:
            ended += over
        elif others := {c.job for c in over} - {c.job for c in (*ended, *message.commands)}:
            yield f"withdrawn by another: #{message.number} ended job {min(others)}"


def carried_through(history: History) -> Iterator[str]:
    """With no faults, what is approved in time runs, a decision takes hold, and a job ends."""
    told, ran = tracked_in(history), [entry.command for entry in history.ledger]
    ended = [claim.command for _, claim in told if claim.says == Says.ENDED]
    due = [claim.command for _, claim in told if claim.says in (Says.RUNNING, Says.APPROVED)]
    for turn in history.turns:
        message, base = turn.message, turn.message.base
        if base and (given := approval_given_by(message)):
            first = next(each for each in history.turns if each.message.base is base)
            if first is turn and turn.began - base.began < _SURELY_IN_TIME:
                due.append(given.command)
        for claim in (c for c in claims_in(turn.reply) if c.id in message.about):
            decides = message.act in (Act.APPROVE, Act.REFUSE) and message.caller in ROLES
            may = decides if claim.asker else message.act == Act.STOP
            if claim.says == Says.HELD and may:
                yield f"not obeyed: #{message.number} left {claim.id} waiting"
    for command in due:
        steps = (replace(command, verb=skill) for skill in command.skills)
        if command.job and command not in ended and not all(step in ran for step in steps):
            yield f"not obeyed: {command} should have run to its end"


def _due(turn: Turn, earlier: list[Message]) -> Iterator[Command]:
    """What a message must run: what it confirms or completes, and the plain commands after it."""
    message, base = turn.message, turn.message.base
    queue = list(message.commands) if message.act == Act.COMMAND else []
    if base and base.message.caller != message.caller:
        return
    if base and earlier[-1:] == [base.message] and turn.began - base.began < _SURELY_IN_TIME:
        question = question_in(base.reply)
        asked = [claim.command for claim in questions_in(base.reply)]
        waiting = [claim.command for claim in claims_of(base) if claim.says == Says.WAITING]
        if question and question.says == Says.CONFIRM and message.act == Act.YES:
            yield from asked
            queue = [] if any(map(_stays_open, asked)) else waiting
        elif question and question.says == Says.WHICH_VALUE and message.act == Act.ANSWER:
            queue = [*(replace(each, level=message.level) for each in asked), *waiting]
    # A write is confirmed first if its sentence was not understood as a whole, or has no verb.
    sentences = [each.commands for each in (*earlier, message)]
    unclear = [said for said in sentences if any(c.verb in (VAGUE, "") for c in said)]
    doubted = {command.job for said in unclear for command in said}
    for command in queue:
        plain = READS if command.grouped else (*AT_ONCE, *READS)
        if command.verb not in plain or not command.level or command.job in doubted:
            return
        yield command
        if _stays_open(command):
            return


def _stays_open(command: Command) -> bool:
    """The commands after such a one are not run."""
    return command.needs_approval or command.verb in JOBS
