"""Finds the sentences and their labels in a table, and reads a table from separated text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skillyard.text.normalize import fold, word_list

# A row's number, as its author's editor shows it, and its cells.
Row = tuple[int, Sequence[str]]

NO_HEADER = 'no header row; name one column "text" (or 句子) and another "skill" (or 技能)'

_SEPARATORS = ",\t;|，；"
_HEADER_WITHIN = 50  # Lines from the top.


class TableError(Exception):
    """The message names the cause, and the row if any."""


@dataclass(frozen=True)
class Columns:
    text: int
    skill: int

    def others(self, cells: Sequence[str], width: int) -> list[str]:
        padded = [*cells, *[""] * width][:width]
        return [cell.strip() for at, cell in enumerate(padded) if at not in (self.text, self.skill)]


@dataclass(frozen=True)
class Record:
    """A row as its file has it."""

    number: int
    text: str
    label: str
    header: Sequence[str] = ()
    cells: Sequence[str] = ()
    """Of a table's other columns, one for each of `header`."""
    arguments: Any = None
    now: Any = None
    """These two are a JSON row's."""


def columns_of(cells: Sequence[str]) -> Columns | None:
    """Where the two columns are, if this row is a header."""
    names = [plain(cell) for cell in cells]
    found = {}
    for column, known in (
        ("text", word_list(__package__, "text_headers")),
        ("skill", word_list(__package__, "skill_headers")),
    ):
        # Beside a column of the very name, one called "question" or "label" is something else.
        wanted = {column} if column in names else set(map(plain, known))
        found[column] = [at for at, name in enumerate(names) if name in wanted]
    if not all(found.values()):
        return None
    for column, places in found.items():
        if len(places) > 1:
            rivals = " and ".join(repr(cells[at]) for at in places)
            raise TableError(f"the columns {rivals} could each be the {column}; rename one")
    return Columns(found["text"][0], found["skill"][0])


def header_of(rows: Iterable[Row]) -> tuple[Row, Columns] | None:
    """Takes rows up to the header. Those above it are titles."""
    for number, cells in rows:
        if number > _HEADER_WITHIN:
            break
        if columns := columns_of(cells):
            return (number, cells), columns
    return None


def is_filler(cells: Sequence[str], header: Sequence[str]) -> bool:
    """An empty row, or the header again where two files were joined."""
    bare = [cell.strip().lstrip("\ufeff") for cell in cells]
    return not any(bare) or bare == [cell.strip() for cell in header]


def read_separated(content: str) -> Iterator[Record]:
    """The separator is the one that makes a line a header."""
    lines = io.StringIO(content).readlines()
    for separator in _SEPARATORS:
        # Line by line, so that a stray quote in a title cannot swallow the header.
        top = (next(_rows([line], separator, 0, strict=False)) for line in lines[:_HEADER_WITHIN])
        if found := header_of((number, cells) for number, (_, cells) in enumerate(top, 1)):
            break
    else:
        raise TableError(NO_HEADER)
    (start, header), columns = found
    names = columns.others(header, len(header))
    for number, cells in _rows(lines[start:], separator, start, strict=True):
        if is_filler(cells, header):
            continue
        if len(cells) <= max(columns.text, columns.skill):
            raise TableError(
                f"line {number}: {separator.join(cells)[:40]!r} has too few cells; separate them "
                f"with {separator!r}, even where the skill is empty, or delete the line"
            )
        if any(cell.strip() for cell in cells[len(header) :]):
            raise TableError(
                f"line {number}: more cells than the header has; "
                f"put a sentence that holds {separator!r} in double quotes"
            )
        others = columns.others(cells, len(header))
        yield Record(number, cells[columns.text].strip(), cells[columns.skill], names, others)


def _rows(lines: Sequence[str], separator: str, above: int, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = above + 1
    try:
        for cells in reader:
            yield number, cells
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"line {number}: not valid CSV ({error}); close each double quote, "
            "and write one inside a sentence twice"
        ) from None


def plain(header: str) -> str:
    """Without a remark in brackets, spaces or punctuation: `Skill_ID (required)` is `skillid`."""
    return re.sub(r"(?<=.)\(.*\)|[\W_]", "", fold(header))
