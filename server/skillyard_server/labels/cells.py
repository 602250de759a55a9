"""Turns a table's cell into an argument's value, of the type that the contract gives it.

What cannot be typed stays text. Whoever learns from the row counts it as not fitting.
"""

import ast
import json
import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard.text.normalize import fold, word_list
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import from_value

_NUMERIC = (pb.VALUE_TYPE_INTEGER, pb.VALUE_TYPE_NUMBER)
_ITEM_SEPARATORS = "|\n;；、，,"
_SPREADSHEET_DIGITS = 15
_ID_DIGITS = 3  # 05 is a minute or a month more often than an id.
_MAX_DEPTH = 16
_NUMBER = re.compile(r"[-+]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[-+]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<mark>[., '])\d{3}(?P<rest>((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?)"
)
_ACCOUNTANTS_MINUS = re.compile(r"^\((.+)\)$|^(.+)-$")
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9]\d{0,40})(\.\d{1,40})?", re.ASCII)
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+")
_YEAR_FIRST = re.compile(r"(\d{4})\D(\d\d?)\D(\d\d?)\D*(?:(\d\d?):(\d\d)(?::(\d\d))?)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b(.*)")


def value_in(cell: str, parameter: pb.Parameter, sentence: str) -> Any:
    if cell[0] in "[{" and cell not in sentence and (parsed := literal_in(cell)) is not None:
        return parsed
    if not parameter.repeated:
        return _one(cell, parameter, sentence)
    separator = next((each for each in _ITEM_SEPARATORS if each in cell), "|")
    items = filter(None, map(str.strip, cell.split(separator)))
    return [_one(item, parameter, sentence) for item in items]


def as_number(value: Any, parameter: pb.Parameter) -> Any:
    """Text as a number, where the contract has one and the text is one."""
    is_text = isinstance(value, str) and parameter.type in _NUMERIC
    return value if not is_text or (number := _number(fold(value), parameter)) is None else number


def literal_in(text: str) -> Any:
    """JSON, or the Python in which pandas writes a dict or a list. None if it is neither."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return json.loads(json.dumps(parse(text), allow_nan=False))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
    return None


def check_arguments(value: Any, depth: int = 0) -> None:
    """That they can be sent and stored."""
    if depth > _MAX_DEPTH:
        raise InvalidRequestError(f"the arguments nest more than {_MAX_DEPTH} deep")
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            check_arguments(each, depth + 1)
        return
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise InvalidRequestError(f"an argument cannot have the value {value!a}") from None


def _one(cell: str, parameter: pb.Parameter, sentence: str) -> Any:
    text, rules = fold(cell), parameter.rules
    choices = [(from_value(choice.value), choice.aliases) for choice in rules.choices]
    if exact := [value for value, _ in choices if str(value) == cell]:
        return exact[0]
    alike = [value for value, aliases in choices if text in map(fold, (str(value), *aliases))]
    if len(alike) == 1:
        return alike[0]
    if parameter.type != pb.VALUE_TYPE_NUMBER:
        _check_id(text, fold(sentence), zeros=parameter.type == pb.VALUE_TYPE_STRING)
    if parameter.type in _NUMERIC:
        return as_number(cell, parameter)
    if not parameter.type and _JSON_SCALAR.fullmatch(text):  # Such as "a number or a word".
        return json.loads(text)
    if parameter.type == pb.VALUE_TYPE_BOOLEAN:
        yes, no = text in word_list(__package__, "yes"), text in word_list(__package__, "no")
        return yes if yes or no else cell
    if rules.format in ("date", "date-time"):
        return _moment(text, whole_day=rules.format == "date") or cell
    return cell


def _check_id(text: str, sentence: str, *, zeros: bool) -> None:
    """The sentence shows what a spreadsheet has done to an id that it took for a number."""
    runs = re.findall(r"\d+", sentence)
    if text in runs:
        return
    lost = [
        run
        for run in runs
        if (zeros and len(run) >= _ID_DIGITS and run.lstrip("0") == text)
        or (len(run) == len(text) > _SPREADSHEET_DIGITS and _is_cut(text, run))
    ]
    if lost or (_ROUNDED.fullmatch(text) and text not in sentence):
        was = f", and the sentence has {lost[0]}" if lost else ""
        raise InvalidRequestError(
            f"{text} has lost digits to a spreadsheet{was}; format the column as text, "
            "and type the value again"
        )


def _is_cut(text: str, run: str) -> bool:
    return text.isdecimal() and abs(int(text) - int(run)) < 10 ** (len(run) - _SPREADSHEET_DIGITS)


def _number(text: str, parameter: pb.Parameter) -> int | float | None:
    digits = re.sub(r"\s", " ", text.removesuffix("%").strip().replace("\u2212", "-"))
    digits = _ACCOUNTANTS_MINUS.sub(r"-\1\2", digits)
    if (grouped := _GROUPED.fullmatch(digits)) and (
        grouped["mark"] != "." or grouped["rest"] or parameter.type == pb.VALUE_TYPE_INTEGER
    ):
        digits = digits.replace(grouped["mark"], "")
    if not _NUMBER.fullmatch(digits := digits.replace(",", ".")):
        return None
    number, rules = Decimal(digits), parameter.rules
    if text.endswith("%") and rules.HasField("maximum") and rules.maximum <= 1:
        number /= 100
    return int(number) if number == int(number) else float(number)


def _moment(text: str, *, whole_day: bool) -> str | None:
    if match := _YEAR_LAST.fullmatch(text):
        month, day = sorted(map(int, match.group(1, 2)))
        if month != day and day <= 12:
            raise InvalidRequestError(
                f"{text} may have the day or the month first; "
                "write the year first, as in 2026-03-18"
            )
        text = f"{match[3]}-{month}-{day}{match[4]}"
    if not (match := _YEAR_FIRST.fullmatch(text)):
        return None
    try:
        moment = datetime(*map(int, match.groups("0")))  # type: ignore[arg-type]  # noqa: DTZ001
    except ValueError:
        return None
    return moment.date().isoformat() if whole_day else moment.isoformat()
