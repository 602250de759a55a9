"""Reads a labelled table from an xlsx workbook."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time
from typing import BinaryIO

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, MergedCell
from openpyxl.worksheet.worksheet import Worksheet

from skillyard_server.labels.tables import NO_HEADER, Record, Row, TableError, header_of, is_filler

AnyCell = Cell | MergedCell


def read_workbook(content: bytes) -> Iterator[Record]:
    """From the one visible sheet that has the header."""
    book = _load(content, formulas=False)
    sheets = {s.title: _rows(s, _stored) for s in book.worksheets if s.sheet_state == "visible"}
    headers = {title: found for title, rows in sheets.items() if (found := header_of(rows))}
    if not headers:
        raise TableError(NO_HEADER)
    if len(headers) > 1:
        titles = " and ".join(map(repr, headers))
        raise TableError(f"the sheets {titles} each hold labelled rows; keep one, hide the rest")
    [(title, ((start, header), columns))] = headers.items()
    values, formulas = book[title], _load(content, formulas=True)[title]
    names = columns.others(header, len(header))
    shown = dict(_rows(values, lambda cell: _shown(cell, formulas[cell.coordinate])))
    for number, cells in sheets[title][start:]:
        for column in (columns.text + 1, columns.skill + 1):
            cell, written = values.cell(number, column), formulas.cell(number, column)
            if _is_unworked(cell, written) or cell.data_type == "e":
                raise TableError(
                    f"row {number}: the formula in {cell.coordinate} has no value; "
                    "type the value, or recalculate and save the workbook"
                )
        if not is_filler(cells, header):
            others = columns.others(shown[number], len(header))
            yield Record(number, cells[columns.text].strip(), cells[columns.skill], names, others)


def _load(content: bytes, *, formulas: bool) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions left unread.
            return load_workbook(io.BytesIO(content), data_only=not formulas)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise TableError(
            f"not a readable workbook ({error}); save it as xlsx, without a password"
        ) from error


def _is_unworked(cell: AnyCell, written: AnyCell) -> bool:
    # A formula that gave an empty string has the type "str"; one never worked out, "n".
    return written.data_type == "f" and cell.value is None and cell.data_type == "n"


def _stored(cell: AnyCell) -> str:
    return "" if cell.value is None else str(cell.value)


def _shown(cell: AnyCell, written: AnyCell) -> str:
    """As its author sees it, where a format adds leading zeros or makes 0.5 read 50%."""
    value, style = cell.value, cell.number_format
    if _is_unworked(cell, written):
        return _stored(written)
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, time) and not value.second:
        return f"{value.hour}:{value.minute:02}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _stored(cell)
    if style.endswith("%"):
        return f"{100 * value:.15g}%"
    # To the 15 digits that a spreadsheet keeps. A longer number gets an exponent.
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    return digits.zfill(len(style)) if set(style) == {"0"} else digits


def _rows(sheet: Worksheet, text_of: Callable[[AnyCell], str]) -> list[Row]:
    grid = [list(map(text_of, row)) for row in sheet.iter_rows()]
    # A label merged down over several sentences is the label of each, but only the first holds it.
    for merged in sheet.merged_cells.ranges:
        if merged.min_row <= len(grid):
            for row in grid[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return list(enumerate(grid, 1))


def write_workbook(file: BinaryIO, rows: Iterable[Sequence[str]]) -> None:
    """Every cell is text, whatever it begins with."""
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text))
            cell.data_type, cell.number_format = "s", "@"
    workbook.save(file)
