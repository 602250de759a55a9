"""Writes rows as an xlsx file in which text stays text."""

import io
import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_ROWS = 1_048_575
"""Under the headings. It is the format's own limit."""

_EXACT = 10**15  # A spreadsheet keeps fifteen digits.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MEASURED_ROWS, _MAX_WIDTH = 50, 60


def spreadsheet(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A list or an object is written as JSON. Raises ValueError past `MAX_ROWS`."""
    from openpyxl import Workbook  # Slow to import, and seldom needed.
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(rows := list(rows)) > MAX_ROWS:
        raise ValueError(f"a spreadsheet holds at most {MAX_ROWS:,} rows")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if isinstance(value, dict | list):
            value = json.dumps(value, ensure_ascii=False)
        elif isinstance(value, int) and abs(value) >= _EXACT:
            value = str(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        text.data_type = "s"  # Or =A1 would be a formula, and #N/A an error.
        if value.startswith(("=", "+", "-", "@")):
            text.quotePrefix = True  # It stays text when the cell is edited.
        return text

    for number, column in enumerate(zip(headings, *islice(rows, _MEASURED_ROWS), strict=True), 1):
        widest = max(len(str(value).encode("gb18030", "replace")) for value in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(widest + 2, _MAX_WIDTH)
    sheet.freeze_panes = "A2"
    for row in chain([headings], rows):
        sheet.append([*map(cell, row)])
    book.save(content := io.BytesIO())
    return content.getvalue()
