"""Lays rows out in columns, and names the spreadsheet that has what a reply leaves out."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from skillyard.replies.pages import PAGE_SIZE, Page
from skillyard.replies.parts import Drawn, one_line, size_of
from skillyard.replies.wording import Wording
from skillyard_protos.tables import ResultTable
from skillyard_protos.v1.executor_pb2 import Attachment
from skillyard_protos.v1.reply_pb2 import Table, TableColumn, TableRow
from skillyard_protos.v1.skill_pb2 import VALUE_TYPE_INTEGER, VALUE_TYPE_NUMBER, Parameter

_MAX_WIDTH = 40  # Of a cell, in a terminal's columns.
_GAP = "  "

Row = TypeVar("Row")


def table_lines(
    table: ResultTable, whole: Attachment | None, words: Wording, page: Page
) -> list[str]:
    """Of a table whose columns the contract states."""
    columns = [
        TableColumn(heading=_heading(column, words), numeric=_is_numeric(column))
        for column in table.columns
    ]

    def cells(row: Mapping[str, Any]) -> list[str]:
        return [_cell(column, row.get(column.name), words) for column in table.columns]

    return drawn(columns, table.rows, cells, whole, words, page)


def drawn(
    columns: Sequence[TableColumn],
    rows: Sequence[Row],
    cells: Callable[[Row], list[str]],
    whole: Attachment | None,
    words: Wording,
    page: Page,
    *,
    has_more_columns: bool = False,
) -> list[str]:
    """With no page to turn to, it shows the first rows of a table that is kept `whole`."""
    total = max(len(rows), whole.row_count if whole else 0)
    shown = page.of(list(rows)) if page.asked or not whole else rows[:PAGE_SIZE]
    paged = page.asked and len(shown) < len(rows)
    page.whole = max(page.whole, total if paged else 0)
    texts = [[*map(one_line, cells(row))] for row in shown]
    short = [
        [text if c.numeric else _shortened(text) for c, text in zip(columns, row, strict=True)]
        for row in texts
    ]
    table = Table(columns=columns, rows=[TableRow(cells=row) for row in short])
    for column in table.columns:
        column.heading = _shortened(one_line(column.heading))
    lines: list[str] = [Drawn.of(_aligned(table), table=table)]
    if len(shown) < total and not paged:
        lines.append(words.say("first_rows", total=total, shown=len(shown)))
    if whole and (len(shown) < total or short != texts or has_more_columns):
        lines.append(file_line(whole, words))
    return lines


def file_line(attachment: Attachment, words: Wording) -> str:
    file, rows = attachment.file, attachment.row_count
    figures = {"name": one_line(file.name), "size": size_of(file.size), "id": file.id}
    return Drawn.of(words.say("whole_table" if rows else "file", total=rows, **figures), file=file)


def _heading(column: Parameter, words: Wording) -> str:
    label, unit = words.label(column), words.unit(column).strip()
    stated = any(f"{a}{unit}{b}" in label for a, b in ("()", "（）"))
    return words.say("call", skill=label, values=unit) if unit and not stated else label


def _is_numeric(column: Parameter) -> bool:
    named = column.rules.choices or column.rules.entity
    return column.type in (VALUE_TYPE_INTEGER, VALUE_TYPE_NUMBER) and not (named or column.repeated)


def _cell(column: Parameter, value: Any, words: Wording) -> str:
    if value in (None, "", []):
        return ""
    if _is_numeric(column):
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return words.with_unit(column, value)


def _aligned(table: Table) -> str:
    rows = [[c.heading for c in table.columns], *(list(row.cells) for row in table.rows)]
    widths = [max(map(_width, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(text: str, column: TableColumn, width: int) -> str:
        space = " " * (width - _width(text))
        return space + text if column.numeric else text + space

    return "\n".join(_GAP.join(map(padded, row, table.columns, widths)).rstrip() for row in rows)


def _shortened(text: str) -> str:
    width, fitting = 0, 0
    for character in text[: 4 * _MAX_WIDTH]:  # Marks that take no room could go on for ever.
        width += _width(character)
        fitting += width < _MAX_WIDTH
    return text if width <= _MAX_WIDTH and len(text) <= 4 * _MAX_WIDTH else text[:fitting] + "…"


def _width(text: str) -> int:
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)
