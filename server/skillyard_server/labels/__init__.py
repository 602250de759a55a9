"""Reads the files that users bring: sentences to route, and sentences with labels."""

import difflib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard.text.normalize import check_text, check_unicode, fold
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.labels.arguments import ArgumentColumns
from skillyard_server.labels.tables import Record, read_separated
from skillyard_skills.entities.table import TableError

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers", ".et")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_FAULTS_SHOWN = 5


class RowsError(Exception):
    """A file of rows cannot be used. The message names the file, and the line if any."""


@dataclass(frozen=True)
class Label:
    text: str
    skill: str | None
    """None for a sentence that no skill should take."""
    arguments: Mapping[str, Any] | None = field(default=None, hash=False)
    """The true ones. None if the row does not say, which is not the same as having none."""
    now: datetime | None = None
    """When it was said, for arguments such as "yesterday". None for the present."""


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return _lines(_text_of(path))


def parse_row(line: str) -> dict[str, Any]:
    """A JSON object with a string under `text`. Keys come out in lower case."""
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InvalidRequestError(f"not one JSON object on one line ({error})") from None
    fields = {key.strip().lower(): v for key, v in row.items()} if isinstance(row, dict) else {}
    if not isinstance(fields.get("text"), str):
        raise InvalidRequestError('expected an object with a string under "text"')
    return fields


def read_labels(path: Path, skills: Iterable[Skill | str], max_text_length: int) -> list[Label]:
    """From JSON Lines, CSV or xlsx. An empty label is out of scope.

    A skill that is given by its id alone has no contract by which to find its columns.
    """
    unit = "row" if path.suffix.lower() in _WORKBOOKS else "line"
    known = {s.id: s for s in (Skill(id=s) if isinstance(s, str) else s for s in skills)}
    rows: list[tuple[Record, Skill | None]] = []
    faults: list[str] = []
    try:
        for row in _rows_of(path):
            try:
                check_text(row.text, max_text_length)
                check_unicode(row.label, "the label")
                skill = _skill_of(row.label, known, suggest=not faults)
                if skill and known[skill].internal:
                    raise InvalidRequestError(
                        f"{skill} is internal, so no sentence reaches it; name a skill that uses it"
                    )
                rows.append((row, known[skill] if skill else None))
            except InvalidRequestError as error:
                faults.append(f"{unit} {row.number}: {error}")
    except TableError as error:
        faults.append(str(error))
    columns, labels = ArgumentColumns(str(path), rows), []
    for row, own in rows:
        try:
            arguments = columns.arguments(row, own)
            now = columns.now(row) if arguments else None
            labels.append(Label(row.text, own.id if own else None, arguments, now))
        except InvalidRequestError as error:
            faults.append(f"{unit} {row.number}: {error}")
    if len(faults) > _FAULTS_SHOWN:
        faults[_FAULTS_SHOWN:] = [f"and {len(faults) - _FAULTS_SHOWN} more"]
    if faults or not labels:
        raise RowsError(f"{path}: {'; '.join(faults) or 'holds no rows'}")
    return labels


def write_labels(path: Path, labels: Sequence[Label]) -> None:
    """Not as CSV, in which nothing keeps a spreadsheet from taking a sentence for a formula."""
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".xlsx"):
        raise RowsError(f"{path}: give a name that ends in .jsonl or .xlsx")
    try:
        path.touch(0o600, exist_ok=False)
        with path.open("wb") as file:
            if suffix == ".xlsx":
                from skillyard_server.labels.workbooks import write_workbook  # Slow to import.

                write_workbook(file, [("text", "skill", "arguments", "now"), *map(_cells, labels)])
            else:
                lines = (json.dumps(_stated(label), ensure_ascii=False) + "\n" for label in labels)
                file.write("".join(lines).encode())
    except OSError as error:
        raise RowsError(f"{path}: {error.strerror}") from error


def _cells(label: Label) -> tuple[str, ...]:
    stated = "" if label.arguments is None else json.dumps(label.arguments, ensure_ascii=False)
    return label.text, label.skill or "", stated, label.now.isoformat() if label.now else ""


def _stated(label: Label) -> dict[str, Any]:
    fields = asdict(label) | {"now": label.now and label.now.isoformat()}
    return {k: v for k, v in fields.items() if v is not None or k == "skill"}


def _rows_of(path: Path) -> Iterator[Record]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise RowsError(f"{path}: {suffix} files are not read; save it as xlsx")
    if suffix in _WORKBOOKS:
        from skillyard_server.labels.workbooks import read_workbook  # Slow to import.

        try:
            return read_workbook(path.read_bytes())
        except OSError as error:
            raise RowsError(f"{path}: {error.strerror}") from error
    content = _text_of(path)
    if suffix in _JSON_LINES or content.lstrip()[:1] in ("{", ""):
        return _json_rows(content)
    return read_separated(content)


def _json_rows(content: str) -> Iterator[Record]:
    for number, line in _lines(content):
        try:
            row = parse_row(line)
        except InvalidRequestError as error:
            raise TableError(f"line {number}: {error}") from None
        if "skill" not in row:
            raise TableError(
                f'line {number}: no "skill"; give a skill\'s id, or null for out of scope'
            )
        skill = "" if row["skill"] is None else str(row["skill"])
        yield Record(number, row["text"], skill, arguments=row.get("arguments"), now=row.get("now"))


def _skill_of(label: str, skills: Collection[str], *, suggest: bool) -> str | None:
    if (label := label.strip()) in skills:
        return label
    if (folded := fold(label)) in ("", "null"):
        return None
    # Spreadsheets capitalise a cell's first letter, and Chinese keyboards type full-width ones.
    if len(alike := [skill for skill in skills if fold(skill) == folded]) == 1:
        return alike[0]
    fault = f"there is no skill {label!r}"
    if suggest:
        near = difflib.get_close_matches(label, skills, 1)
        fault += (
            f" (try {near[0]})" if near else " (give a skill's id, or nothing for out of scope)"
        )
    raise InvalidRequestError(fault)


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RowsError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise RowsError(f"{path}: {error.strerror}") from error


def _lines(content: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip())
