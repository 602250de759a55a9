"""The traces' database."""

import re
import zlib
from collections.abc import Collection, Sequence
from itertools import compress
from typing import Any

import sqlalchemy as sql

from skillyard.errors import InvalidRequestError, NotFoundError
from skillyard.text.normalize import fold
from skillyard_protos.status import Cause
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.executor_pb2 import Fault, Outcome
from skillyard_protos.v1.router_pb2 import Command, Decision
from skillyard_protos.values import SHADOWED, enum_name, outcome_name
from skillyard_server.storage.database import Database
from skillyard_server.storage.paging import page
from skillyard_server.traces import commands
from skillyard_server.traces.deduplication import needed
from skillyard_skills.access.tokens import ANONYMOUS

DECISIONS = [*(enum_name(Decision, number) for number in Decision.values()[1:]), "error"]
OUTCOMES = [*(enum_name(Outcome, n) for n in Outcome.values()[1:]), SHADOWED, commands.NOT_RUN]
FAULTS = [enum_name(Fault, number) for number in Fault.values()[1:]]

_PRUNED_AT_ONCE = 2000  # So that no writer waits long.
_MAX_SEARCH = 200
_SHARING_AN_ID = 100
_IDS_AT_ONCE = 1000
_ID_START = re.compile("[0-9a-f]{6,32}")


def is_routed(trace: pb.Trace) -> bool:
    """Whether the turn was a sentence that was ranked, and not the answer to a question."""
    commands = trace.response.commands
    if not commands or trace.request.skill or _answers(trace):
        return False
    return any(stage.name == "rerank" for stage in commands[0].stages)


def _answers(trace: pb.Trace) -> bool:
    asked, commands = trace.request.conversation.pending, trace.response.commands
    return bool(asked.question and commands) and commands[0].said == asked.command.said


def _said_before(trace: pb.Trace) -> str:
    """The sentence that led to the question which the turn answers, if it answers one."""
    said = trace.response.commands[0].said if _answers(trace) else ""
    return "" if said == trace.request.text else said


class TraceStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._traces, self._bodies = database.tables["traces"], database.tables["trace_bodies"]
        self._commands = database.tables["trace_commands"]

    def add(self, traces: Sequence[pb.Trace]) -> None:
        """A call gives way to the turn that tells of it, whichever came first, on any server."""
        new = [(t, _row(t), zlib.compress(t.SerializeToString(), 1)) for t in traces]
        serial = self._traces.c.serial
        with self.database.writing() as db:
            last = db.scalar(sql.select(sql.func.max(serial))) or 0
            old = self._sharing_ids(db, traces)
            kept = needed([*traces, *old.values()])
            if told := [each for each, keep in zip(old, kept[len(new) :], strict=True) if not keep]:
                self._delete(db, told)
            if added := list(enumerate(compress(new, kept), last + 1)):
                db.execute(self._traces.insert(), [row | {"serial": n} for n, (_, row, _) in added])
                db.execute(self._bodies.insert(), [dict(serial=n, body=b) for n, (*_, b) in added])
                rows = [row | {"serial": n} for n, (t, *_) in added for row in commands.rows(t)]
                db.execute(self._commands.insert(), rows)

    def prune(self, limit: int, before: float) -> bool:
        """Removes some of the oldest traces past either bound. Returns whether there were any."""
        serial, time = self._traces.c.serial, self._traces.c.time
        with self.database.reading() as db:
            last = db.scalar(sql.select(sql.func.max(serial))) or 0
            oldest = db.execute(sql.select(serial, time).order_by(serial).limit(_PRUNED_AT_ONCE))
            due = [row.serial for row in oldest if row.serial <= last - limit or row.time < before]
        if due:
            with self.database.writing() as db:
                self._delete(db, due)
        return bool(due)

    def all_of(self, trace_id: str) -> list[pb.Trace]:
        """Those that share the id: turns and then direct calls, newest first."""
        start, column = trace_id.strip().lower(), self._traces.c.id
        if not _ID_START.fullmatch(start):
            raise InvalidRequestError("a trace's id is 32 hexadecimal digits; give at least six")
        query = sql.select(column).where(column.between(start, f"{start}g")).distinct().limit(2)
        with self.database.reading() as db:
            if len(ids := db.scalars(query).all()) > 1:
                raise InvalidRequestError(f"several traces begin with {start}; give more of the id")
            if not ids:
                raise NotFoundError(
                    f"there is no trace {start}; it may have expired", Cause.NOT_FOUND
                )
            serial = self._traces.c.serial
            latest = sql.select(serial).filter_by(id=ids[0]).order_by(serial.desc())
            found = self._read(db, list(db.scalars(latest.limit(_SHARING_AN_ID))))
        return sorted(found, key=lambda trace: trace.direct)

    def search(
        self, request: pb.SearchTracesRequest, named: Collection[str] = ()
    ) -> pb.SearchTracesResponse:
        """`named` are the ids of the skills that the request's `skill` is a name for."""
        with self.database.reading() as db:
            rows, token = page(db, self._matching(request, named), self._traces.c.serial, request)
            traces = self._read(db, [row.serial for row in rows])  # Newest first, as they are.
        response = pb.SearchTracesResponse(next_page_token=token)
        for row, trace in zip(rows, traces, strict=True):
            fields = {f.name: getattr(row, f.name, None) for f in pb.TraceSummary.DESCRIPTOR.fields}
            fields |= dict(direct=trace.direct, said=_said_before(trace))
            fields |= dict(route_only=trace.request.route_only, commands=commands.summaries(trace))
            for first in trace.response.commands[:1]:
                outcome = outcome_name(first.execution) if first.execution.outcome else ""
                fields |= dict(arguments=first.arguments, outcome=outcome)
            response.traces.add(**fields).start_time.FromMilliseconds(int(row.time * 1000))
        return response

    def whole(self, request: pb.SearchTracesRequest, *, anonymous: bool = False) -> list[pb.Trace]:
        """Only those with a sentence, so that direct calls cannot crowd them out of a page.

        Anyone can make up `anonymous` turns, so no release is judged by them.
        """
        c = self._traces.c
        query = self._matching(request).where(c.text != "")
        if not anonymous:
            name = ANONYMOUS.name
            query = query.where(c.caller != name, ~c.caller.startswith(f"{name}/"))
        with self.database.reading() as db:
            rows, _ = page(db, query, self._traces.c.serial, request)
            return self._read(db, [row.serial for row in rows])

    def between(self, start: float, end: float, limit: int) -> Sequence[Any]:
        """The newest rows, without their text."""
        c = self._traces.c
        query = sql.select(c.time, c.routed, c.skill, c.decision, c.confidence, c.milliseconds)
        query = query.where(c.time >= start, c.time < end).order_by(c.serial.desc()).limit(limit)
        with self.database.reading() as db:
            return db.execute(query).all()

    def commands_between(self, start: float, end: float, limit: int) -> Sequence[Any]:
        """The newest commands, oldest first, each with its trace's time and caller."""
        c, own = self._traces.c, self._commands.c
        query = sql.select(c.time, c.caller, self._commands).where(c.time >= start, c.time < end)
        query = query.where(own.serial == c.serial).order_by(own.serial.desc(), own.number.desc())
        with self.database.reading() as db:
            return db.execute(query.limit(limit)).all()[::-1]

    def _delete(self, db: sql.Connection, serials: Sequence[int]) -> None:
        for table in (self._traces, self._bodies, self._commands):
            db.execute(table.delete().where(table.c.serial.in_(serials)))

    def _sharing_ids(self, db: sql.Connection, traces: Sequence[pb.Trace]) -> dict[int, pb.Trace]:
        """By serial. Callers may use one id for ever, so only the latest are looked at."""
        ids, c, found = list({trace.id for trace in traces}), self._traces.c, list[int]()
        for at in range(0, len(ids), _IDS_AT_ONCE):
            query = sql.select(c.serial).where(c.id.in_(ids[at : at + _IDS_AT_ONCE]))
            found += db.scalars(query.order_by(c.serial.desc()).limit(_IDS_AT_ONCE))
        serials = sorted(found, reverse=True)
        return dict(zip(serials, self._read(db, serials), strict=True)) if serials else {}

    def _read(self, db: sql.Connection, serials: list[int]) -> list[pb.Trace]:
        c = self._bodies.c
        bodies = db.scalars(
            sql.select(c.body).where(c.serial.in_(serials)).order_by(c.serial.desc())
        )
        return [pb.Trace.FromString(zlib.decompress(body)) for body in bodies]

    def _matching(
        self, request: pb.SearchTracesRequest, named: Collection[str] = ()
    ) -> sql.Select[Any]:
        for name, known in (("decision", DECISIONS), ("outcome", OUTCOMES), ("fault", FAULTS)):
            if getattr(request, name) not in ("", *known):
                raise InvalidRequestError(f"{name} is one of: {', '.join(known)}")
        if len(request.text) > _MAX_SEARCH:
            raise InvalidRequestError(f"search for at most {_MAX_SEARCH} characters")
        c, own = self._traces.c, self._commands.c
        query = self._traces.select().where(*_equal(c, request, "caller", "release"))
        of_a_command = _equal(own, request, "decision", "outcome", "fault")
        of_a_command += [own.skill.in_([request.skill, *named])] if request.skill else []
        if of_a_command:
            query = query.where(c.serial.in_(sql.select(own.serial).where(*of_a_command)))
        for part in map(fold, request.text.split()):
            holds = sql.func.coalesce(c.folded, c.text).contains(part, autoescape=True)
            begins = _ID_START.fullmatch(part)
            query = query.where(holds | c.id.between(part, f"{part}g") if begins else holds)
        if request.HasField("start_time"):
            query = query.where(
                c.time >= request.start_time.seconds + request.start_time.nanos / 1e9
            )
        if request.HasField("end_time"):
            query = query.where(c.time < request.end_time.seconds + request.end_time.nanos / 1e9)
        return query


def _equal(columns: Any, request: pb.SearchTracesRequest, *names: str) -> list[Any]:
    return [columns[name] == value for name in names if (value := getattr(request, name))]


def _row(trace: pb.Trace) -> dict[str, Any]:
    command, text = next(iter(trace.response.commands), Command()), trace.request.text
    folded = fold(f"{said} {text}" if (said := _said_before(trace)) else text)
    return dict(
        id=trace.id,
        time=trace.start_time.ToMilliseconds() / 1000,
        caller=trace.request.caller,
        release=trace.release,
        text=text,
        folded=None if folded == text else folded,
        routed=is_routed(trace),
        skill=command.skill,
        decision="error" if trace.error else enum_name(Decision, command.decision),
        confidence=command.confidence,
        milliseconds=trace.duration.ToMicroseconds() / 1000,
    )
