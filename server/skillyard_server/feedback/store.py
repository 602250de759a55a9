"""The feedback rows. They live in the registry's database, so that a backup holds them."""

import json
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sql
from google.protobuf.timestamp_pb2 import Timestamp

from skillyard.errors import InvalidRequestError, NotFoundError, OverloadedError
from skillyard_protos.status import Cause
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_server.labels import Label
from skillyard_server.labels.messages import struct_of, with_long_integers
from skillyard_server.labels.now import parse_now
from skillyard_server.registry.store import Registry
from skillyard_server.release.calibration import Calibration
from skillyard_server.storage.paging import page
from skillyard_skills.pack import Pack

STATES = PENDING, ACCEPTED, REJECTED = "pending", "accepted", "rejected"
TEST, UNROUTED = "test", "unrouted"  # Why an accepted row is not learned.
MAX_PENDING = 10_000
_HISTORY = 2000  # Each row costs the gate two requests.
_COMPLAINTS = 1000
_FIELDS = ("kind", "text", "predicted", "confidence", "caller", "trace_id", "release", "note")
_IDENTITY = ("state", "kind", "text", "skill", "arguments", "release")


class FeedbackStore:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._database = registry, registry.database
        self._table = registry.database.tables["feedback"]

    def add_pending(self, rows: Sequence[pb.Feedback]) -> None:
        """Rows that nobody waits for. A repeat of one that awaits review adds nothing."""
        if not rows:
            return
        with self._database.writing() as db:
            room = MAX_PENDING - self._counts(db)[PENDING]
            for row in rows[: max(room, 0)]:
                values = _values(row, PENDING)
                same = {name: values[name] for name in _IDENTITY}
                if not db.execute(self._table.select().filter_by(**same)).first():
                    db.execute(self._table.insert().values(values))

    def add_unrated(self, rows: Sequence[pb.Feedback]) -> dict[str, pb.Feedback]:
        """By text, those that found room, and that no other server has added meanwhile."""
        table, added = self._table, dict[str, pb.Feedback]()
        with self._database.writing() as db:
            room = MAX_PENDING - self._counts(db)[PENDING]
            known = self._known(db, [row.text for row in rows])
            for row in [row for row in rows if row.text not in known][: max(room, 0)]:
                insert = table.insert().values(_values(row, PENDING)).returning(table)
                added[row.text] = _message(db.execute(insert).one())
        return added

    def known(self, texts: Collection[str]) -> set[str]:
        """Those that have a row, in any state."""
        with self._database.reading() as db:
            return self._known(db, texts)

    def rate(self, row: pb.Feedback) -> pb.Feedback:
        """It replaces an earlier rating of the same command that has not been reviewed."""
        with self._database.writing() as db:
            earlier = dict(kind=row.kind, trace_id=row.trace_id, text=row.text, state=PENDING)
            db.execute(self._table.delete().filter_by(**earlier))
            if self._counts(db)[PENDING] >= MAX_PENDING:
                raise OverloadedError(f"{MAX_PENDING} rows await review; no more are taken")
            added = self._table.insert().values(_values(row, PENDING)).returning(self._table)
            return _message(db.execute(added).one())

    def add(self, author: str, labels: Sequence[Label]) -> int:
        """Returns how many were new."""
        with self._registry.changing(author) as change:
            known = self._accepted(change.db)
            rows = [
                _values(pb.Feedback(kind="import", caller=author), ACCEPTED) | _columns(label)
                for text, label in _latest([*known.values(), *labels]).items()
                if known.get(text) != label
            ]
            if rows:
                change.db.execute(self._table.insert(), rows)
                change.log("review", f"added {len(rows)}")
        return len(rows)

    def row(self, number: int) -> pb.Feedback:
        with self._database.reading() as db:
            if not (found := db.execute(self._table.select().filter_by(id=number)).first()):
                raise NotFoundError(f"there is no feedback {number}", Cause.NOT_FOUND)
        return _message(found)

    def review(
        self,
        author: str,
        request: pb.ReviewFeedbackRequest,
        arguments: Mapping[str, Any] | None = None,
    ) -> None:
        """`arguments` are the request's, typed and checked."""
        table, ids = self._table, list(request.ids)
        state = PENDING if request.reopen else ACCEPTED if request.accept else REJECTED
        chosen = table.c.id.in_(ids)
        with self._registry.changing(author) as change:
            found = {row.id: row.skill for row in change.db.execute(table.select().where(chosen))}
            if missing := set(ids) - found.keys():
                raise NotFoundError(f"there is no feedback {min(missing)}", Cause.NOT_FOUND)
            if request.HasField("skill"):
                others = table.update().where(chosen, table.c.skill.is_distinct_from(request.skill))
                change.db.execute(others.values(skill=request.skill, arguments=None))
            elif request.accept and (bare := [n for n, s in found.items() if s is None]):
                raise InvalidRequestError(f"feedback {bare[0]} has no label yet; name its skill")
            values: dict[str, Any] = dict(state=state, reviewed=time.time())
            if request.reopen:
                values |= dict(reviewed=None, skill=_skill(request))
            if arguments is not None or request.forget_arguments or request.reopen:
                values["arguments"] = _json(arguments)
            change.db.execute(table.update().where(chosen).values(values))
            change.log("review", f"{state} {', '.join(map(str, sorted(found)[:20]))}")

    def listed(self, request: pb.ListFeedbackRequest) -> pb.ListFeedbackResponse:
        if request.state not in ("", *STATES):
            raise InvalidRequestError(f"state is one of: {', '.join(STATES)}")
        query = self._table.select()
        query = query.filter_by(state=request.state) if request.state else query
        with self._database.reading() as db:
            rows, token = page(db, query, self._table.c.id, request)
            counts = self._counts(db)
        return pb.ListFeedbackResponse(
            feedback=map(_message, rows), next_page_token=token, counts=counts
        )

    def complaints(self, release: int) -> list[pb.Feedback]:
        """The rows of a release, but for those that agree with it and those found to be noise."""
        c = self._table.c
        kinds = ["choice", "answer", "value", "rating", "doubt"]
        agrees = c.kind.in_(kinds) & c.skill.is_not(None) & (c.skill == c.predicted)
        agrees |= (c.kind == "doubt") & c.skill.is_(None)  # Nobody has said anything of it.
        query = self._table.select().where(c.release == release, c.state != REJECTED, ~agrees)
        with self._database.reading() as db:
            return list(map(_message, db.execute(query.order_by(c.id.desc()).limit(_COMPLAINTS))))

    def with_a_skill(self) -> set[str]:
        """The sentences that someone has said belong to one."""
        c = self._table.c
        with self._database.reading() as db:
            return set(db.scalars(sql.select(c.text).where(c.skill != "", c.state != REJECTED)))

    def history(self, skills: Collection[str]) -> list[Label]:
        """The latest accepted rows, for the gate."""
        with self._database.reading() as db:
            return _of_skills(self._accepted(db), skills)[-_HISTORY:]

    def training_rows(self, pack: Pack, earlier: Calibration | None) -> list[Label]:
        """Every accepted row, and an earlier calibration's that feedback says nothing about.

        A card's test sentences are never learned.
        """
        c = self._table.c
        with self._database.reading() as db:
            accepted = self._accepted(db)
            rejected = set(db.scalars(sql.select(c.text).where(c.state == REJECTED)))
        kept = [r for r in earlier.rows if r.text not in rejected] if earlier and accepted else []
        rows = {row.text: row for row in kept if row.text not in accepted} | accepted
        skills, tests = {skill.id: skill for skill in pack.routed_skills}, _tests(pack)
        return [
            with_long_integers(row, skills)
            for row in _of_skills(rows, skills)
            if row.text not in tests
        ]

    def unused(self, pack: Pack) -> dict[str, str]:
        """By text, why each of the accepted rows that `training_rows` leaves out is left out."""
        with self._database.reading() as db:
            accepted = self._accepted(db)
        usable, tests = {row.text for row in _of_skills(accepted, pack.routed)}, _tests(pack)
        unrouted = dict.fromkeys(accepted.keys() - usable, UNROUTED)
        return dict.fromkeys(usable & tests, TEST) | unrouted

    def _known(self, db: sql.Connection, texts: Collection[str]) -> set[str]:
        text = self._table.c.text
        return set(db.scalars(sql.select(text).where(text.in_(list(texts)))))

    def _accepted(self, db: sql.Connection) -> dict[str, Label]:
        c = self._table.c
        query = sql.select(c.text, c.skill, c.arguments, c.now).where(c.state == ACCEPTED)
        return _latest(map(_label, db.execute(query.order_by(c.reviewed, c.id))))

    def _counts(self, db: sql.Connection) -> dict[str, int]:
        state = self._table.c.state
        found = db.execute(sql.select(state, sql.func.count()).group_by(state))
        return dict.fromkeys(STATES, 0) | {row[0]: row[1] for row in found}


def _latest(labels: Iterable[Label]) -> dict[str, Label]:
    """By text. The later of two labels holds, unless it only says less of the same skill."""
    found: dict[str, Label] = {}
    for label in labels:
        known = found.get(label.text)
        if not (known and label == Label(known.text, known.skill)):
            found[label.text] = label
    return found


def _tests(pack: Pack) -> set[str]:
    return {text for e in pack.entries.values() for text in (*e.positives, *e.negatives)}


def _skill(message: pb.Feedback | pb.ReviewFeedbackRequest) -> str | None:
    return message.skill if message.HasField("skill") else None


def _of_skills(rows: Mapping[str, Label], skills: Collection[str]) -> list[Label]:
    return [row for row in rows.values() if not row.skill or row.skill in skills]


def _label(row: Any) -> Label:
    arguments = None if row.arguments is None else json.loads(row.arguments)
    now = parse_now(row.now) if row.now and arguments else None
    return Label(row.text, row.skill or None, arguments, now)


def _json(arguments: Mapping[str, Any] | None) -> str | None:
    return None if arguments is None else json.dumps(arguments, ensure_ascii=False, sort_keys=True)


def _columns(label: Label) -> dict[str, Any]:
    now = label.now.isoformat() if label.now else ""
    return dict(text=label.text, skill=label.skill or "", arguments=_json(label.arguments), now=now)


def _values(row: pb.Feedback, state: str) -> dict[str, Any]:
    now, skill = time.time(), _skill(row)
    arguments = _json(from_struct(row.arguments) if row.HasField("arguments") else None)
    fields = {name: getattr(row, name) for name in (*_FIELDS, "now")}
    reviewed = None if state == PENDING else now
    return fields | dict(time=now, state=state, skill=skill, arguments=arguments, reviewed=reviewed)


def _message(row: Any) -> pb.Feedback:
    fields = {name: getattr(row, name) for name in (*_FIELDS, "id", "skill", "state", "now")}
    arguments = struct_of(_label(row).arguments)
    return pb.Feedback(create_time=Timestamp(seconds=int(row.time)), arguments=arguments, **fields)
