"""Joins two editors' changes to one card, value by value, and finds where they disagree."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1.registry_pb2 import MergeConflict
from skillyard_protos.values import to_value
from skillyard_server.registry.field_edits import fields_in, sentence_of, written

# Each item of these stands alone. Any other list is one value: two editors who each took away one
# of two roles would otherwise leave the skill open to everyone.
_OF_SENTENCES = {
    ("examples",),
    ("exclusions",),
    ("mistakes",),
    ("tests", "positive"),
    ("tests", "negative"),
    ("tests", "replies"),
}

_Hunk = tuple[int, int, list[str]]


def merged_card(
    path: str, base: str, mine: str, theirs: str, keep_mine: Mapping[str, bool]
) -> tuple[str, list[MergeConflict]]:
    """The text is empty while a conflict has no answer in `keep_mine`."""
    merge = _Merge(keep_mine)
    versions = (fields_in(path, text) if text else {} for text in (base, mine, theirs))
    fields = merge.value((), *versions) or {}
    if any(conflict.key not in keep_mine for conflict in merge.conflicts):
        return "", merge.conflicts
    with contextlib.suppress(InvalidRequestError):  # Two good texts can join into a bad one.
        return written(path, _merged_lines(base, mine, theirs), fields), merge.conflicts
    return written(path, mine, fields), merge.conflicts


@dataclass
class _Merge:
    keep_mine: Mapping[str, bool]
    conflicts: list[MergeConflict] = field(default_factory=list)

    def value(self, path: tuple[str, ...], base: Any, mine: Any, theirs: Any) -> Any:
        """None stands for a value that is not there."""
        if theirs in (base, mine):
            return mine
        if mine == base:
            return theirs
        versions = base, mine, theirs
        if path in _OF_SENTENCES and all(isinstance(each or [], list) for each in versions):
            return [*self._keys(path, *(_by_sentence(each or []) for each in versions)).values()]
        if isinstance(base or {}, dict) and isinstance(mine, dict) and isinstance(theirs, dict):
            return self._keys(path, base or {}, mine, theirs)
        key = json.dumps(path, ensure_ascii=False)
        self.conflicts.append(
            MergeConflict(key=key, path=path, mine=to_value(mine), theirs=to_value(theirs))
        )
        return mine if self.keep_mine.get(key) else theirs

    def _keys(self, path: tuple[str, ...], *versions: dict[str, Any]) -> dict[str, Any]:
        _, mine, theirs = versions
        values = {
            key: self.value((*path, key), *(each.get(key) for each in versions))
            for key in {**mine, **theirs}
        }
        return {k: v for k, v in values.items() if v is not None or mine.get(k, "") is None}


def _by_sentence(items: list[Any]) -> dict[str, Any]:
    """A sentence that comes again, as said at another time, is numbered."""
    keyed, counts = {}, Counter[str]()
    for item in items:
        counts[sentence := sentence_of(item)] += 1
        keyed[f"{sentence} ({counts[sentence]})" if counts[sentence] > 1 else sentence] = item
    return keyed


def _merged_lines(base: str, mine: str, theirs: str) -> str:
    """For the comments and the layout. Where both changed a line, it is mine."""
    lines = base.splitlines()
    hunks = [*_hunks(lines, mine)]
    hunks += [hunk for hunk in _hunks(lines, theirs) if not any(_clash(hunk, h) for h in hunks)]
    for start, end, new in sorted(hunks, reverse=True):
        lines[start:end] = new
    return "".join(f"{line}\n" for line in lines)


def _hunks(lines: list[str], text: str) -> Iterator[_Hunk]:
    new = text.splitlines()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, lines, new).get_opcodes():
        if kind != "equal":
            yield start, end, new[new_start:new_end]


def _clash(one: _Hunk, other: _Hunk) -> bool:
    return one == other or (one[0] < other[1] and other[0] < one[1])
