"""The registry's releases, versions and events. Each change is one transaction."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import sqlalchemy as sql

from skillyard.errors import ConflictError, NotFoundError
from skillyard_protos.status import Cause
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.storage.database import Database, StorageError
from skillyard_server.storage.paging import Paged, page
from skillyard_skills.pack import Files, Pack
from skillyard_skills.pack.model import digest

# A release holds its calibration as one more file.
CALIBRATION = "calibration.json"
# What was fitted is stored in the same way, but is no file of a `Snapshot`.
_FITTED = "fitted.json"

_CALIBRATE = "calibrate"
_REFUSED = 5000


def digests_of(files: Files) -> dict[str, str]:
    return {path: digest(text) for path, text in files.items()}


def differing(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return sorted(key for key in {*old, *new} if old.get(key) != new.get(key))


def file_version(path: str, text: str | None) -> str:
    return f"{digest(text)} {path}"


@dataclass(frozen=True)
class State:
    """The columns of the table of that name. A release's number is zero where there is none."""

    id: str
    revision: int
    stable: int
    canary: int
    percent: int
    code: int
    pack: str
    path: str
    folder: Mapping[str, str]
    """By path, the digests last taken in. Under CALIBRATION: of one, or of `up`'s own rows."""
    refused: Sequence[str]

    @property
    def latest(self) -> int:
        return self.canary or self.stable


@dataclass(frozen=True)
class Snapshot:
    """What a release is made of."""

    files: Files
    models: Mapping[str, Any]
    """The settings that chose them."""
    fitted: Fitted | None = field(default=None, compare=False)
    """None until it has been built. In a draft, what it may take over from an earlier release."""

    @property
    def pack_files(self) -> Files:
        return {path: text for path, text in self.files.items() if path != CALIBRATION}

    @property
    def calibration(self) -> Calibration | None:
        text = self.files.get(CALIBRATION)
        return Calibration.model_validate_json(text) if text else None

    def with_pack(self, pack: Pack) -> "Snapshot":
        calibration = {path: text for path, text in self.files.items() if path == CALIBRATION}
        return replace(self, files={**pack.files, **calibration})


class Registry:
    def __init__(self, database: Database) -> None:
        self.database, self._tables = database, database.tables

    def state(self) -> State:
        with self.database.reading() as db:
            return self._state(db)

    def about(self, number: int) -> pb.Release:
        return pb.Release.FromString(self._release(number).about)

    def snapshot(self, number: int) -> Snapshot:
        row = self._release(number)
        texts = self._texts([each for _, each in row.files])
        files = {path: texts[each] for path, each in row.files}
        fitted = files.pop(_FITTED, None)
        return Snapshot(files, row.models, Fitted.model_validate_json(fitted) if fitted else None)

    def numbers(self) -> list[int]:
        column = self._tables["releases"].c.number
        with self.database.reading() as db:
            return list(db.scalars(sql.select(column).order_by(column)))

    def pack_digests(self, number: int) -> dict[str, str]:
        """Of a release's `pack_files`, none of which is read."""
        files = self._release(number).files
        return {path: each for path, each in files if path not in (CALIBRATION, _FITTED)}

    def store_first_fit(self, number: int, snapshot: Snapshot, fitted: Fitted) -> bool:
        """A release that was stored without what is fitted for it takes its first build's.

        False if that was another server's, so that this one must build it again.
        """
        if snapshot.fitted:
            return True
        try:
            with self.changing("") as change:
                return change.add_fit(number, fitted)
        except StorageError:  # On a full disk, routing goes on.
            return True

    def releases(self, request: Paged) -> tuple[list[pb.Release], str]:
        releases = self._tables["releases"].c
        with self.database.reading() as db:
            query = sql.select(releases.number, releases.about)
            rows, token = page(db, query, releases.number, request)
        return [pb.Release.FromString(row.about) for row in rows], token

    def versions(self) -> dict[tuple[str, str], int]:
        """By skill and digest."""
        with self.database.reading() as db:
            return _versions(self._tables, db)

    def history(self, skill: str) -> list[tuple[pb.Release, str]]:
        """For each version in order, the release that first held it, and its text."""
        versions = self._tables["versions"]
        query = versions.select().where(versions.c.skill == skill).order_by(versions.c.version)
        with self.database.reading() as db:
            rows = db.execute(query).all()
        texts = self._texts([row.digest for row in rows])
        return [(self.about(row.release), texts[row.digest]) for row in rows]

    def events(self, request: Paged) -> tuple[list[pb.Event], str]:
        events = self._tables["events"]
        with self.database.reading() as db:
            rows, token = page(db, events.select(), events.c.id, request)
        found = []
        for row in rows:
            event = pb.Event(
                author=row.author, action=row.action, release=row.release, detail=row.detail
            )
            event.time.FromMilliseconds(int(row.time * 1000))
            found.append(event)
        return found, token

    def before_the_last_edit(self, stable: int) -> int:
        """Zero after a rollback, or a second one would bring the bad release back."""
        about = self.about(stable)
        while about.action in ("enable", "disable"):
            about = self.about(about.parent)
        return 0 if about.action == "rollback" else about.parent

    def was_stable(self, number: int) -> bool:
        events = self._tables["events"].c
        with self.database.reading() as db:
            actions = set(db.scalars(sql.select(events.action).where(events.release == number)))
        return "canary" not in actions or "promote" in actions

    def latest_calibration(self) -> Calibration | None:
        """From `calibrate`. A start takes it into a release, which names the same text."""
        events, texts = self._tables["events"], self._tables["texts"]
        query = sql.select(texts.c.text).join(events, events.c.detail == texts.c.digest)
        query = query.where(events.c.action == _CALIBRATE).order_by(events.c.id.desc()).limit(1)
        with self.database.reading() as db:
            text = db.scalar(query)
        return Calibration.model_validate_json(text) if text else None

    def add_calibration(self, author: str, calibration: Calibration) -> None:
        text = calibration.text()
        with self.changing(author) as change:
            change.add_texts({digest(text): text})
            change.log(_CALIBRATE, digest(text))

    def block(self, author: str, reason: str, draft: Files, served: Files) -> None:
        with self.changing(author) as change:
            change.log("blocked", reason)
            change.refuse(draft, served)

    def try_changing(self, seen: State) -> None:
        """Raises what storing a change would, as if the registry is read-only or has moved on."""
        with self.changing("", seen) as change:
            state = self._tables["state"]
            change.db.execute(state.update().values(revision=state.c.revision))

    @contextlib.contextmanager
    def changing(self, author: str, seen: State | None = None) -> Iterator["Change"]:
        """Raises ConflictError if what is served is no longer what the author has `seen`."""
        with self.database.writing() as db:
            state = self._state(db)
            if seen and replace(seen, revision=state.revision, refused=state.refused) != state:
                raise ConflictError("someone else has just published; look, and try again")
            yield (change := Change(self._tables, db, author, state))
            if change.state != state:
                db.execute(self._tables["state"].update().values(asdict(change.state)))

    def _state(self, db: sql.Connection) -> State:
        return State(**db.execute(self._tables["state"].select()).one()._asdict())

    def _release(self, number: int) -> Any:
        releases = self._tables["releases"]
        with self.database.reading() as db:
            if row := db.execute(releases.select().where(releases.c.number == number)).first():
                return row
        raise NotFoundError(f"there is no release {number}", Cause.UNKNOWN_RELEASE)

    def _texts(self, digests: list[str]) -> dict[str, str]:
        texts = self._tables["texts"]
        with self.database.reading() as db:
            rows = db.execute(texts.select().where(texts.c.digest.in_(digests)))
            return {row.digest: row.text for row in rows}


def _versions(tables: Mapping[str, sql.Table], db: sql.Connection) -> dict[tuple[str, str], int]:
    return {(row.skill, row.digest): row.version for row in db.execute(tables["versions"].select())}


@dataclass
class Change:
    tables: Mapping[str, sql.Table]
    db: sql.Connection
    author: str
    state: State

    def set(self, **fields: Any) -> None:
        """Also has every server look at the registry again."""
        self.state = replace(self.state, revision=self.state.revision + 1, **fields)

    def refuse(self, unwanted: Files, wanted: Files) -> None:
        """Should the server's folder hold what is unwanted, a start must not bring it back."""
        paths = (p for p in {**unwanted, **wanted} if unwanted.get(p) != wanted.get(p))
        marks = [*self.state.refused, *(file_version(path, unwanted.get(path)) for path in paths)]
        kept = [
            m
            for m in dict.fromkeys(marks)
            if m != file_version(p := m.partition(" ")[2], wanted.get(p))
        ]
        self.set(refused=kept[-_REFUSED:])

    def log(self, action: str, detail: str = "", release: int = 0) -> None:
        event = dict(author=self.author, action=action, release=release, detail=detail)
        self._insert("events", [event | {"time": time.time()}])

    def add_release(
        self, about: pb.Release, snapshot: Snapshot, pack: Pack, percent: int = 0
    ) -> None:
        """Completes `about`, and serves the release to `percent` of callers, or with 0 to all."""
        releases = self.tables["releases"]
        about.number = 1 + (self.db.scalar(sql.select(sql.func.max(releases.c.number))) or 0)
        about.parent, about.author = self.state.stable, self.author
        about.create_time.GetCurrentTime()
        digests = digests_of(snapshot.files)
        self.add_texts({digests[path]: text for path, text in snapshot.files.items()})
        cards = {skill: digests[entry.file] for skill, entry in pack.entries.items()}
        self._add_versions(about.number, cards)
        old = self.db.scalar(sql.select(releases.c.cards).filter_by(number=about.parent)) or {}
        about.skills[:] = differing(old, cards)
        row = dict(number=about.number, files=list(digests.items()), models=dict(snapshot.models))
        self._insert("releases", [row | dict(about=about.SerializeToString(), cards=cards)])
        if snapshot.fitted:
            self.add_fit(about.number, snapshot.fitted)

        if self.state.canary:
            self.log("withdraw", f"replaced by release {about.number}", self.state.canary)
        skills = ", ".join(about.skills[:5]) + ", …" * (len(about.skills) > 5)
        self.log(about.action, ": ".join(filter(None, [skills, about.note])), about.number)
        if about.override_reason:
            self.log("override", about.override_reason, about.number)
        if percent:
            self.log("canary", f"{percent}%", about.number)
            self.set(canary=about.number, percent=percent)
        else:
            self.set(stable=about.number, canary=0, percent=0)

    def add_fit(self, number: int, fitted: Fitted) -> bool:
        releases, text = self.tables["releases"], fitted.text()
        files = dict(self.db.scalar(sql.select(releases.c.files).filter_by(number=number)) or ())
        if _FITTED not in files:
            files[_FITTED] = digest(text)
            self.add_texts({files[_FITTED]: text})
            self.db.execute(
                releases.update().filter_by(number=number).values(files=[*files.items()])
            )
        return bool(files[_FITTED] == digest(text))

    def add_texts(self, by_digest: Mapping[str, str]) -> None:
        column = self.tables["texts"].c.digest
        known = set(self.db.scalars(sql.select(column).where(column.in_(list(by_digest)))))
        self._insert(
            "texts", [dict(digest=d, text=t) for d, t in by_digest.items() if d not in known]
        )

    def _add_versions(self, release: int, digests: Mapping[str, str]) -> None:
        known = _versions(self.tables, self.db)
        counts = Counter(skill for skill, _ in known)
        new = [
            dict(skill=skill, version=counts[skill] + 1, digest=each, release=release)
            for skill, each in digests.items()
            if (skill, each) not in known
        ]
        self._insert("versions", new)

    def _insert(self, table: str, rows: list[Any]) -> None:
        if rows:
            self.db.execute(self.tables[table].insert(), rows)
