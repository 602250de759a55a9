"""How two versions of an entity table differ, and whether an edit began from the present one."""

from collections.abc import Iterable
from itertools import islice

from skillyard.errors import ConflictError
from skillyard_protos.v1 import entities_pb2 as pb
from skillyard_skills.entities.table import Row, Table

_SHOWN = 20


def counts_of(old: Table, new: Table) -> pb.EntityChange:
    kept = [id for id in new.rows if id in old.rows]
    return pb.EntityChange(
        row_count=len(new.rows),
        added=len(new.rows) - len(kept),
        changed=sum(new.rows[id] != old.rows[id] for id in kept),
        removed=len(old.rows) - len(kept),
    )


def preview_of(old: Table, new: Table) -> pb.EntityChange:
    change = counts_of(old, new)
    change.base_digest = old.digest
    added = (id for id in new.rows if id not in old.rows)
    changed = (id for id, row in new.rows.items() if old.rows.get(id, row) != row)
    removed = (id for id in old.rows if id not in new.rows)
    for ids in (removed, changed, added):
        for id in islice(ids, _SHOWN):
            before, after = (row_message(t.rows[id]) if id in t.rows else None for t in (old, new))
            change.rows.add(before=before, after=after)
    return change


def row_message(row: Row) -> pb.EntityRow:
    return pb.EntityRow(id=row.id, name=row.name, aliases=row.aliases, attributes=row.attributes)


def cleared(table: Table, seen: Iterable[pb.EntityRow], given: Iterable[Row]) -> Table:
    """With nothing in the rows that were `seen` and are `given` anew, which keep their places.

    Raises ConflictError if one is no longer as it was seen.
    """
    by_id = {row.id.strip(): row for row in seen}  # As the ids of `given` are.
    for id, row in by_id.items():
        if row_message(table.rows.get(id, Row(row.id, ""))) != row:
            what = "changed or removed" if row.name else "added"
            raise ConflictError(f"someone else has {what} the row {id!r}; nothing was changed")
    blanks = {row.id: Row(row.id, "") for row in given if row.id in by_id and row.id in table.rows}
    return Table({**table.rows, **blanks}) if blanks else table
