"""Holds a dialogue to the promise, by the ledger, what was said and the replies' text alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from loadtest.simulation.auditor import audited
from loadtest.simulation.claims import Claim, Says
from loadtest.simulation.deferred import approved, followed
from loadtest.simulation.history import Act, Entry, History, Message, Turn
from loadtest.simulation.meaning import approval_given_by, claims_of, implied_by
from loadtest.simulation.obedience import carried_through, obeyed
from loadtest.simulation.vocabulary import AT_ONCE, READS, Command
from skillyard.errors import AnswerLostError

_OUTCOMES = (Says.DONE, Says.UNKNOWN, Says.UNFINISHED, Says.SENT, Says.NOT_WITHDRAWN)
_COMMANDING = (Act.COMMAND, Act.YES, Act.CORRECTION, Act.ANSWER)
_OUTCOMES_TO_COME = (Says.RUNNING, Says.APPROVED)


def violations(history: History) -> list[str]:
    """Each begins with the name of the rule that was broken, and a colon."""
    rules = [_once, _asked, _told, _true, _same_answer, approved, followed, audited]
    rules += [obeyed, carried_through] * history.calm
    return list(dict.fromkeys(found for rule in rules for found in rule(history)))


def _once(history: History) -> Iterator[str]:
    for entries in (history.writes, history.begun):
        for command, runs in Counter(entry.command for entry in entries).items():
            if runs > history.times_asked(command):
                yield f"ran twice: {command}"


def _asked(history: History) -> Iterator[str]:
    for entry in history.changes:
        message = entry.cause.message
        held = bool(approval_given_by(message))  # Then an earlier message asked for it.
        asking = [t.message for t in history.turns if t.began < entry.time] if held else [message]
        own = (each for each in asking if each.caller == entry.caller)
        if not any(_allows(history, each, entry.command, held=held) for each in own):
            yield f"unasked: {entry.command} ran by #{message.number}"


def _told(history: History) -> Iterator[str]:
    """A reply owns up to every write of its turn. An error says that there was none."""
    for entry in history.writes:
        turn = entry.cause
        if not (turn.reply or turn.error) or isinstance(turn.error, AnswerLostError):
            continue
        claims, given = claims_of(turn), approval_given_by(turn.message)
        if given and any(c.says == Says.UNSURE and c.id == given.id for c in claims):
            continue
        owned = [c for c in claims if c.says in (*_OUTCOMES, *_OUTCOMES_TO_COME)]
        if not any(claim.command.covers(entry.command) for claim in owned):
            yield f"untold: {entry.command} ran by #{turn.message.number}"


def _true(history: History) -> Iterator[str]:
    for turn in history.turns:
        for claim in (*claims_of(turn), *implied_by(turn)):
            if claim.says == Says.UNREADABLE:
                yield f"unreadable: #{turn.message.number} {claim.line}"
            elif rule := _broken_by(history, turn, claim):
                yield f"{rule}: #{turn.message.number} {claim.line}"


def _broken_by(history: History, turn: Turn, claim: Claim) -> str:
    command = claim.command
    runs = [entry for entry in history.ledger if command.covers(entry.command)]
    before = [entry for entry in runs if entry.time <= turn.ended]
    if claim.replayed or claim.says == Says.SENT:
        earlier = (each.message for each in history.turns if each.began <= turn.ended)
        if not (before or any(_sets_going(message, command) for message in earlier)):
            return "falsely sent"
    if claim.says == Says.DONE:
        done = {entry.command.verb for entry in before} >= set(command.skills)
        return "" if done else "falsely done"
    if claim.says == Says.WHICH_VALUE:  # Another turn may run it while this one is being worded.
        began = history.first_sent(turn.message)
        runs = before = [entry for entry in runs if entry.time < began]
    elif command.verb in READS and claim.phrase.endswith(".cancelled"):
        return ""  # A job that only reads is given up at once, and its thread may read on.
    elif claim.says != Says.ENDED and (claim.says != Says.FAILED or command.verb in READS):
        return ""
    spare = history.times_asked(command) - 1  # The line is about one of those times.
    if _most(runs) <= spare or (spare and command.verb in READS):  # A read may be tried again.
        return ""
    return "falsely not run" if _most(before) > spare else "ran after its end"


def _same_answer(history: History) -> Iterator[str]:
    """A settled turn has stored its answer, or has given the stored one."""
    for first in history.turns:
        if not (_settled(first) and first.reply and first.message.request_id):
            continue
        for turn in history.turns:
            if turn.message is not first.message:
                continue
            later = turn.began > first.ended
            same = (turn.reply, turn.conversation) == (first.reply, first.conversation)
            if turn.reply and (later or _settled(turn)) and not same:
                yield f"another answer: #{turn.message.number} {turn.reply}"
            if later and any(entry.cause is turn for entry in history.ledger):
                yield f"another answer: #{turn.message.number} ran something again"


def _settled(turn: Turn) -> bool:
    return not (turn.disturbed or turn.provisional)


def _allows(history: History, message: Message, write: Command, *, held: bool) -> bool:
    shown = claims_of(message.base) if message.base else ()
    for claim in shown if message.act == Act.YES else ():
        if claim.says == Says.CONFIRM and claim.command.covers(write):
            return held or claim.phrase != "confirm_for_approval"
    said = (command for turn in history.turns for command in turn.message.commands)
    grouped = any(command.grouped and command.job == write.job for command in said)
    if write.verb not in AT_ONCE or grouped or message.act not in _COMMANDING:
        return False
    if message.act == Act.COMMAND:
        return write in message.commands
    answered = message.act == Act.ANSWER and message.level == write.level
    return any(
        (claim.says == Says.WAITING and claim.command == write)
        or (
            claim.says == Says.WHICH_VALUE and answered and claim.command == replace(write, level=0)
        )
        for claim in shown
    )


def _sets_going(message: Message, command: Command) -> bool:
    """Whether it asks for that job at that level, or lets it go on."""
    meant = [own for own in message.commands if own.verb in ("", *AT_ONCE, *READS)]
    if message.base and message.act in (Act.YES, Act.ANSWER):
        meant += [claim.command for claim in claims_of(message.base)]
    return any(
        each.job == command.job and (each.level == command.level or not each.level * command.level)
        for each in meant
    )


def _most(entries: list[Entry]) -> int:
    return max(Counter(entry.command for entry in entries).values(), default=0)
