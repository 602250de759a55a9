"""Judges what is particular to approvals and jobs: who let a call run, and what was said of it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from loadtest.simulation.claims import Claim, Says, claims_in
from loadtest.simulation.history import Act, History, Message, Turn
from loadtest.simulation.meaning import approval_given_by, tracked_in
from loadtest.simulation.vocabulary import APPROVAL_SECONDS, JOBS, ROLES, Command

Told = Sequence[tuple[Turn, Claim]]

_WAITING = (Says.HELD, Says.CONFIRM_APPROVAL)
_OVER = (Says.ENDED, Says.DONE, Says.FAILED, Says.UNFINISHED)
# With faults: a job's timeout, and then the ten seconds in which a dead executor is noticed.
_STALE_SECONDS = {True: 0.5, False: 41.0}


def approved(history: History) -> Iterator[str]:
    """A second person with the role said yes, in time, to a question that showed this very call."""
    told = tracked_in(history)
    for entry in history.changes:
        message, command = entry.cause.message, entry.command
        if not (given := approval_given_by(message)):
            if command.needs_approval:
                yield f"unapproved: {command} ran by #{message.number}"
            continue
        shown = given.command.level and given.command.covers(command)
        second = given.asker == entry.caller != message.caller
        if not (shown and second and message.caller in ROLES):
            yield f"unapproved: {command} ran by #{message.number}"
        own = [(turn, claim) for turn, claim in told if claim.id == given.id]
        if any(claim.says == Says.ENDED for _, claim in own) and entry in history.ledger:
            yield f"ran after its end: {command}, as {given.id}"
        if entry.cause.began > _expiry(own):
            yield f"approved too late: {command}, as {given.id}"
    for entries in (history.writes, history.begun):
        yeses = ((approval_given_by(entry.cause.message), entry.command) for entry in entries)
        runs = Counter((given.id, command) for given, command in yeses if given)
        yield from (f"ran twice: {command}, as {id}" for (id, command), n in runs.items() if n > 1)


def followed(history: History) -> Iterator[str]:
    told = tracked_in(history)
    for turn in history.turns:
        message, claims = turn.message, claims_in(turn.reply)
        for claim in claims:
            own = [each for each in told if each[1].id == claim.id] if claim.id else told
            if rule := _broken_by(history, turn, claim, own):
                yield f"{rule}: #{message.number} {claim.line}"
        # A line that says unknown or failed names its call, and no id.
        jobs = {claim.command.job for claim in claims}
        asked = {c.command.job for _, c in told if c.id in message.about and c.command.job}
        if message.act == Act.REVIEW and not (claims and asked <= jobs):
            yield f"not reported: #{message.number} {turn.reply or turn.error}"


def _broken_by(history: History, turn: Turn, claim: Claim, told: Told) -> str:
    began = history.first_sent(turn.message) if claim.says != Says.NOTHING else 0.0
    said = (each.message for each in history.turns if each.began <= turn.ended)
    match claim.says:
        case Says.HELD | Says.CONFIRM_APPROVAL if not _may_wait(history, claim, told, began):
            return "falsely waiting"
        case Says.RUNNING if turn.message.act == Act.REVIEW:
            return "running for ever"
        case Says.RUNNING if not _may_run(history, claim, told, began):
            return "falsely running"
        case Says.APPROVED if not any(_approves(message, claim) for message in said):
            return "falsely approved"
        case Says.ENDED if claim.phrase.endswith(".expired"):
            asking = (t for t in history.turns for c in t.message.commands if _same_job(c, claim))
            if turn.ended < next(asking, turn).began + APPROVAL_SECONDS:
                return "falsely expired"
        case Says.ENDED if claim.id and not any(_ends(message, claim, told) for message in said):
            return "ended by nobody"
        case Says.UNCHANGED if any(entry.cause is turn for entry in history.changes):
            return "falsely unchanged"
        case Says.NOT_FOUND if _should_be_found(history, turn, claim, told):
            return "falsely not found"
    return ""


def _same_job(command: Command, claim: Claim) -> bool:
    return command.job == claim.command.job


def _expiry(told: Told) -> float:
    """The latest that it can be, by when the approval was first spoken of."""
    return min(turn.ended for turn, _ in told) + APPROVAL_SECONDS


def _may_wait(history: History, claim: Claim, told: Told, began: float) -> bool:
    decided = any(t.ended < began and c.says in (Says.APPROVED, *_OVER) for t, c in told)
    ran = any(e.time < began and _approves(e.cause.message, claim) for e in history.changes)
    return claim.command.needs_approval and not (decided or ran) and began <= _expiry(told)


def _may_run(history: History, claim: Claim, told: Told, began: float) -> bool:
    if any(turn.ended < began and each.says in _OVER for turn, each in told):
        return False
    if history.times_asked(claim.command) > 1:
        return True  # The ledger does not say which of them is meant.
    busy = [time for command, time in history.busy_until.items() if claim.command.covers(command)]
    return began <= max(busy, default=began) + _STALE_SECONDS[history.calm]


def _approves(message: Message, claim: Claim) -> bool:
    given = approval_given_by(message)
    return bool(given and given.id == claim.id) and claim.approver in ("", message.caller)


def _ends(message: Message, claim: Claim, told: Told) -> bool:
    """Whether it may have ended the call. A job can also be named by its approval."""
    askers = {c.asker or turn.message.caller for turn, c in told if c.command.job}
    if claim.phrase.endswith(".refused"):
        by = claim.approver in ("", message.caller) and message.caller in ROLES.keys() - askers
        return by and message.act == Act.REFUSE and claim.id in message.about
    named = not message.about or claim.id in message.about or claim.command.verb in JOBS
    return named and message.caller in askers and message.act in (Act.STOP, Act.NO, Act.CORRECTION)


def _should_be_found(history: History, turn: Turn, claim: Claim, told: Told) -> bool:
    caller, began = turn.message.caller, history.first_sent(turn.message)
    known = [(c, c.asker or t.message.caller) for t, c in told if t.ended < began and c.command.job]
    if claim.id:
        decides = claim.id.startswith("A") and caller in ROLES
        return any(decides or asker == caller for _, asker in known)
    if claim.phrase == "tracking.no_inbox":
        later = (c for t, c in told if history.first_sent(t.message) > turn.ended)
        waiting = {c.id for c in later if c.says in _WAITING}
        return caller in ROLES and any(c.id in waiting and asker != caller for c, asker in known)
    own = {c.command.verb for c, asker in known if asker == caller}
    return bool(own & {*JOBS} if claim.phrase == "tracking.none" else own & {_named_in(claim)})


def _named_in(claim: Claim) -> str:
    return Command.found_in(claim.line).verb if claim.phrase == "tracking.none_of" else ""
