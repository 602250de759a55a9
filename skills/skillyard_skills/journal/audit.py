"""The record of every write, kept for good, and found by keyed hashes of what it names."""

import hmac
import json
import struct
import time
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sql

from skillyard_protos.v1.audit_pb2 import AuditRecord, SearchAuditRequest, SearchAuditResponse
from skillyard_skills.journal.opening import Journal
from skillyard_skills.journal.paging import Moments, bounds, page
from skillyard_skills.journal.tables import audit, audit_terms

_ADD, _ADD_TERMS = audit.insert(), audit_terms.insert()
_this = audit.c.moment == sql.bindparam("key")
_TERMS, _UPDATE = sql.select(audit.c.terms).where(_this), audit.update().where(_this)


class Audit:
    def __init__(self, journal: Journal, pack: str, clock: Callable[[], float] = time.time) -> None:
        self._journal, self._pack, self._moments = journal, pack, Moments(clock)

    def stamp(self, record: AuditRecord) -> None:
        """Gives it its id and time."""
        moment = self._moments.next()
        record.id = str(moment)
        record.time.FromMicroseconds(moment // 1000)

    def add(self, *entries: tuple[AuditRecord, Collection[str]]) -> None:
        """Each stamped record, with the texts by which a search for an entity finds it."""
        rows = [self._row(record, self._terms_of(record, texts)) for record, texts in entries]
        with self._journal.store.writing() as db:
            db.execute(_ADD, rows)
            add_terms(db, rows)

    def complete(self, record: AuditRecord, texts: Collection[str]) -> None:
        """With its outcome. Its result may name further things."""
        key, terms = {"key": int(record.id)}, self._terms_of(record, texts)
        with self._journal.store.writing() as db:
            held = set(_unpacked(db.execute(_TERMS, key).scalar_one()))
            db.execute(_UPDATE, key | self._row(record, terms | held))
            if terms - held:
                add_terms(db, [self._row(record, terms - held)])

    def search(self, request: SearchAuditRequest) -> SearchAuditResponse:
        latest, limit = bounds(request)
        if request.HasField("end_time"):
            latest = min(latest, request.end_time.ToNanoseconds() - 1)
        earliest = max(request.start_time.ToNanoseconds(), 0)
        asked = {"entity": request.entity, "caller": request.caller, "skill": request.skill}
        conditions = [each for each in asked.items() if each[1]] or [("all", "")]
        rows: list[sql.Row[Any]] = []
        with self._journal.store.reading() as db:
            # A restored record's terms were made with the key of its own journal.
            for key in self._journal.keys if earliest <= latest else ():
                terms = [self._term(key, *condition) for condition in conditions]
                rows += db.execute(_holding(terms, earliest, latest).limit(limit))
        rows.sort(key=lambda row: row.moment, reverse=True)
        records, token = page(((row.moment, self._opened(row)) for row in rows), limit)
        return SearchAuditResponse(records=records, next_page_token=token)

    def _opened(self, row: sql.Row[Any]) -> AuditRecord:
        return AuditRecord.FromString(self._journal.seal(str(row.moment)).decrypt(row.record))

    def _row(self, record: AuditRecord, terms: Collection[int]) -> dict[str, Any]:
        sealed = self._journal.seal(record.id).encrypt(record.SerializeToString())
        packed = struct.pack(f"<{len(terms)}q", *terms)
        return {"moment": int(record.id), "record": sealed, "terms": packed}

    def _terms_of(self, record: AuditRecord, texts: Collection[str]) -> set[int]:
        callers = {record.caller, *record.caller.partition("/")[::2]}
        found = [
            ("all", ""),
            *(("caller", caller) for caller in callers if caller),
            *(("skill", skill) for skill in (record.skill, record.called) if skill),
            *(("entity", text) for text in texts),
        ]
        return {self._term(self._journal.keys[0], *each) for each in found}

    def _term(self, key: bytes, kind: str, text: str) -> int:
        if kind == "entity":
            text = "".join(unicodedata.normalize("NFKC", text).casefold().split())
        digest = hmac.digest(key, json.dumps([self._pack, kind, text]).encode(), "sha256")
        return int.from_bytes(digest[:8], signed=True)


def add_terms(db: sql.Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Indexes rows of `audit`."""
    terms = [{"term": t, "moment": row["moment"]} for row in rows for t in _unpacked(row["terms"])]
    db.execute(_ADD_TERMS, terms)


def _unpacked(terms: bytes) -> Iterator[int]:
    return (term for (term,) in struct.iter_unpack("<q", terms))


def _holding(terms: Sequence[int], earliest: int, latest: int) -> sql.Select[Any]:
    """The records with all the terms. The first leads, and should be the rarest."""
    lead = audit_terms.c
    query = sql.select(audit.c.moment, audit.c.record).where(
        lead.term == terms[0], lead.moment.between(earliest, latest), audit.c.moment == lead.moment
    )
    for term in terms[1:]:
        other = audit_terms.alias().c
        query = query.where(sql.exists().where(other.term == term, other.moment == lead.moment))
    return query.order_by(lead.moment.desc())
