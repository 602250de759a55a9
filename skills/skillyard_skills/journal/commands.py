"""Lets each confirmation and each command start at most once, and keeps what came of it."""

import json
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import hashed
from skillyard_skills.journal import statements as query
from skillyard_skills.journal.opening import Journal
from skillyard_skills.journal.sealing import Seal
from skillyard_skills.journal.tables import KEPT_SECONDS

MAX_WITHDRAWN = 1000

INTERRUPTED = pb.ExecuteResponse(
    outcome=pb.OUTCOME_UNKNOWN,
    fault=pb.FAULT_ANSWER_LOST,
    failure="the call was started, and its end has not been recorded",
    attempts=1,
)


@dataclass(frozen=True)
class Claim:
    """A call that is to start under a token, a command's id, or both."""

    token: str
    command_id: str
    caller: str
    identity: str
    flow: str
    shown: pb.Step
    """What is told of the call later."""
    seconds: float
    """How long it may take."""
    reads: bool

    def step(self, outcome: pb.ExecuteResponse) -> bytes:
        shown = self.shown
        step = pb.Step(skill=shown.skill, arguments=shown.arguments, response=outcome)
        return step.SerializeToString()


@dataclass(frozen=True)
class Withdrawal:
    token: str
    command_ids: Collection[str]
    open_ids: Collection[str]
    """Commands that lose their tokens if `token` is given, and are otherwise only reported."""
    caller: str
    speaks_for: Callable[[str], bool]
    """Whose tokens it may withdraw."""


class Commands:
    """`start` and `withdraw` also return the seconds for which a call that they report may still be
    running, here or on another executor."""

    def __init__(self, journal: Journal, clock: Callable[[], float]) -> None:
        self._store, self._seal, self._clock = journal.store, journal.seal, clock

    def issue(
        self,
        caller: str,
        identity: str,
        flow: str,
        command_id: str,
        lifetime: float,
        prefix: str = "",
    ) -> tuple[str, float]:
        """Return a new token for the call, and the time at which it lapses."""
        token, now = prefix + secrets.token_urlsafe(24), self._clock()
        seal = self._seal(token)
        row = {
            "token_hash": seal.row,
            "caller": json.dumps(caller),
            "call_hash": seal.digest(identity),
            "expires": now + lifetime,
            "flow_hash": hashed(flow),
            "command_hash": command_id and self._seal(command_id).row,
        }
        with self._store.writing() as db:
            db.execute(query.DELETE_LAPSED_TOKENS, {"now": now})
            db.execute(query.ADD_TOKEN, row)
        return token, now + lifetime

    def start(self, claim: Claim) -> tuple[pb.ExecuteResponse | None, float]:
        """Return None to the one use that may run the call, and the first outcome to later ones.

        The outcome is "unknown" from this moment until `record`, so a crash in between is honest.
        """
        seal, now = self._seal(claim.command_id), self._clock()
        named = {"keys": [seal.row], "now": now}
        with self._store.writing() as db:
            if claim.command_id and (row := db.execute(query.COMMANDS, named).first()):
                first = _replayed(row, seal, claim)
                return first, _running(row, now) if first else 0.0
            if claim.token and (first := _spend(db, self._seal(claim.token), claim, now)):
                return first, 0.0
            if claim.command_id:
                db.execute(query.DELETE_OPEN_TOKENS, named)
                started = {
                    "command_hash": seal.row,
                    "caller_hash": hashed(claim.caller),
                    "call_hash": seal.digest(claim.identity),
                    "step": seal.encrypt(claim.step(INTERRUPTED)),
                    "due": now + claim.seconds,
                    "expires": now + KEPT_SECONDS if claim.reads else None,
                }
                _add(db, [started], now)
        return None, 0.0

    def record(self, claim: Claim, outcome: pb.ExecuteResponse) -> None:
        with self._store.writing() as db:
            if claim.token:
                seal = self._seal(claim.token)
                token = {"token": seal.row, "outcome": seal.encrypt(outcome.SerializeToString())}
                db.execute(query.UPDATE_TOKEN, token)
            if claim.command_id:
                seal = self._seal(claim.command_id)
                this = {"key": seal.row, "same": seal.digest(claim.identity), "due": None}
                step = seal.encrypt(claim.step(outcome))
                db.execute(query.UPDATE_COMMAND, {**this, "step": step})

    def withdraw(self, what: Withdrawal) -> tuple[pb.RevokeResponse, float]:
        if len(what.command_ids) + len(what.open_ids) > MAX_WITHDRAWN:
            raise RefusedError(Cause.INVALID_REQUEST, f"over {MAX_WITHDRAWN} commands are named")
        seals = {each: self._seal(each) for each in (*what.command_ids, *what.open_ids)}
        ids = {seal.row: each for each, seal in seals.items()}
        ended, now = {seals[each].row for each in what.command_ids}, self._clock()
        named = {"token": self._seal(what.token).row, "keys": list(ids), "now": now}
        with self._store.writing() as db:
            tokens = db.execute(query.TOKEN_AND_OPEN_TOKENS, named).all()
            rows = db.execute(query.COMMANDS, named).all()
            if not all(what.speaks_for(json.loads(token.caller)) for token in tokens) or any(
                row.caller_hash not in (None, hashed(what.caller)) for row in rows
            ):
                raise _invalid("the command is another caller's, and was not withdrawn")
            if tokens and (what.token or ended):
                db.execute(query.DELETE_UNSPENT_TOKEN, named)
                keys = list(ids if what.token else ended)
                db.execute(query.DELETE_OPEN_TOKENS, {"keys": keys, "now": now})
            if new := ended - {row.command_hash for row in rows}:
                _add(db, [{"command_hash": key, "expires": now + KEPT_SECONDS} for key in new], now)
        withdrawn = new | {row.command_hash for row in rows if not row.step}
        steps = {ids[row.command_hash]: row.step for row in rows if row.step}
        response = pb.RevokeResponse(
            spent=any(token.outcome is not None for token in tokens),
            started={each: pb.Step.FromString(seals[each].decrypt(s)) for each, s in steps.items()},
            withdrawn=[each for key, each in ids.items() if key in withdrawn],
        )
        return response, max((_running(row, now) for row in rows), default=0.0)


def _replayed(row: sql.Row[Any], seal: Seal, claim: Claim) -> pb.ExecuteResponse | None:
    if seal.matches(row.call_hash, claim.identity):
        return pb.Step.FromString(seal.decrypt(row.step)).response
    if not row.step:
        raise _invalid("the command was withdrawn")
    if claim.reads:
        return None  # One question may be answered again, with another value.
    raise _invalid("the command has been run already, with other values or by another caller")


def _spend(db: sql.Connection, seal: Seal, claim: Claim, now: float) -> pb.ExecuteResponse | None:
    this = {"token": seal.row}
    row = db.execute(query.TOKEN, this).first()
    same = row and seal.matches(row.call_hash, claim.identity)
    if not (row and same) or (row.outcome is None and row.expires <= now):
        raise _invalid("the confirmation has lapsed, was withdrawn, or is for another call")
    if row.outcome is not None:
        return pb.ExecuteResponse.FromString(seal.decrypt(row.outcome))
    if row.flow_hash not in (None, hashed(claim.flow)):
        raise _invalid("the skill's steps have changed since it was put up for confirmation")
    db.execute(
        query.UPDATE_TOKEN, {**this, "outcome": seal.encrypt(INTERRUPTED.SerializeToString())}
    )
    return None


def _add(db: sql.Connection, rows: Sequence[Mapping[str, object]], now: float) -> None:
    db.execute(query.DELETE_OLD_COMMANDS, {"now": now})
    db.execute(query.ADD_COMMAND, rows)


def _running(row: sql.Row[Any], now: float) -> float:
    return max(row.due - now, 0.0) if row.due else 0.0


def _invalid(why: str) -> RefusedError:
    return RefusedError(Cause.CONFIRMATION_INVALID, f"{why}; nothing ran now")
