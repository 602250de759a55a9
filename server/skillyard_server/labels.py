"""Reads the JSON Lines files that users bring: sentences to route, and sentences with labels."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard.normalize import check_text


class RowsError(Exception):
    """A file of rows cannot be used. The message names the file, and the line if any."""


@dataclass(frozen=True)
class Label:
    text: str
    skill: str | None
    """None for a sentence that no skill should take."""


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RowsError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise RowsError(f"{path}: {error.strerror}") from error
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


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


def read_labels(path: Path, skills: Collection[str], max_text_length: int) -> list[Label]:
    labels = []
    for number, line in lines_of(path):
        try:
            row = parse_row(line)
            check_text(row["text"], max_text_length)
            labels.append(Label(row["text"], _skill_of(row, skills)))
        except InvalidRequestError as error:
            raise RowsError(f"{path}: line {number}: {error}") from None
    if not labels:
        raise RowsError(f"{path}: holds no rows")
    return labels


def _skill_of(row: dict[str, Any], skills: Collection[str]) -> str | None:
    if "skill" not in row:
        raise InvalidRequestError('no "skill"; give a skill\'s id, or null for out of scope')
    skill = "" if row["skill"] is None else str(row["skill"]).strip()
    if skill and skill not in skills:
        raise InvalidRequestError(f"skill: there is no skill {skill!r}")
    return skill or None
