"""Puts JSON that no template words into lines that a person can read: values, then rows."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from skillyard.replies.pages import Page
from skillyard.replies.parts import one_line
from skillyard.replies.tables import drawn
from skillyard.replies.wording import Wording
from skillyard_protos.v1.executor_pb2 import Attachment
from skillyard_protos.v1.reply_pb2 import TableColumn
from skillyard_protos.v1.skill_pb2 import Parameter

_IN_A_ROW, _ALONE = 8, 30  # Values.
_MAX_LISTED, _MAX_LISTS, _MAX_LENGTH = 10, 5, 200
MAX_TEXT = 4000
_NAME = re.compile(r"(?i)(name|title|名称)$")
_VERDICT = re.compile(r"(?i)(err_?)?(code|msg)|message|success|time(stamp)?|(trace|request)_?id")
_PAYLOADS = ("data", "result")
# Of the first page, and so untrue of a list that has been joined.
_PAGING = re.compile(
    r"(?i)(^|\.)(pageable\..*|sort\..*|(total_?)?pages?(_?(no|num|number|index|size|count))?|size"
    r"|per_?page|limit|offset|current|number(ofelements)?|first|last|empty|next|previous"
    r"|has_?(more|next))$"
)
_TOTAL = re.compile(r"(?i)count|total\w*")
_SECRET = re.compile(r"(?i)passw(or)?d|secret|api.?key|(access|refresh|^)_?token$|密码")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?")
_Path = tuple[str, ...]


def labels_of(parameter: Parameter) -> dict[str, str]:
    """What the output's schema calls the fields, in its order."""
    properties = json.loads(parameter.rules.json_schema or "{}").get("properties", {})
    return {name: schema.get("title", name) for name, schema in properties.items()}


def summary(
    value: Any, labels: Mapping[str, str], whole: Attachment | None, words: Wording, page: Page
) -> list[str]:
    """`whole` is the spreadsheet of its one list of objects."""
    return [*_Summary(labels, whole, words, page).lines(_content(value))]


def shortened(text: str, length: int = MAX_TEXT) -> str:
    return text if len(text) <= length else text[:length] + "…"


def is_an_empty_list(value: Any) -> bool:
    """Bare, or with no more beside it than its count."""
    leaves = _content(value)
    others = (path for path, leaf in leaves.items() if _is_shown(leaf))
    has_one = [leaf for leaf in leaves.values() if isinstance(leaf, list)] == [[]]
    return has_one and all(path and _TOTAL.fullmatch(path[-1]) for path in others)


def _content(value: Any) -> dict[_Path, Any]:
    """Its leaves, without an envelope's word that all is well, and without a page's own marks."""
    keys = [key for key in value if not _VERDICT.fullmatch(key)] if isinstance(value, dict) else []
    if len(keys) == 1 and keys[0] in _PAYLOADS:
        value = value[keys[0]]
    elif keys:
        listing = all(isinstance(value[key], list) or _TOTAL.fullmatch(key) for key in keys)
        value = {key: value[key] for key in keys} if listing and keys[1:] else value
    leaves = dict(_leaves(value))
    marks = {path for path in leaves if _PAGING.search(".".join(path))}
    rest = [
        path for path in leaves if path not in marks and not _TOTAL.fullmatch("".join(path[-1:]))
    ]
    is_page = len(rest) == 1 and isinstance(leaves[rest[0]], list)
    return {path: leaf for path, leaf in leaves.items() if not (is_page and path in marks)}


class _Summary:
    def __init__(
        self, labels: Mapping[str, str], whole: Attachment | None, words: Wording, page: Page
    ) -> None:
        self._labels, self._whole, self._words, self._page = labels, whole, words, page
        self._order = {name: place for place, name in enumerate(labels)}

    def lines(self, leaves: Mapping[_Path, Any]) -> Iterator[str]:
        lists = {path: leaf for path, leaf in leaves.items() if _is_rows(path, leaf)}
        plain = {path: leaf for path, leaf in leaves.items() if path not in lists}
        # In a record, an empty list is an answer.
        plain |= {p: self._words.say("no_items") for p, leaf in plain.items() if p and leaf == []}
        columns = self._columns([plain])
        pairs = [self._pair(path, plain, columns) for path in columns[:_ALONE]]
        yield from [self._words.say("and").join(pairs)] if lists and pairs else pairs
        hidden = len(columns[_ALONE:]) + max(len(lists) - _MAX_LISTS, 0)
        for path, items in list(lists.items())[:_MAX_LISTS]:
            if len(lists) > 1 or len(pairs) > _IN_A_ROW:
                yield self._words.say("heading", label=self._label(path, [*lists]))
            rows = [dict(_leaves(item)) for item in items]
            columns = self._columns(rows)
            shown = columns[: _IN_A_ROW if rows[1:] else _ALONE]
            hidden += len(columns) - len(shown)
            if 0 < len(shown) <= _IN_A_ROW and all(isinstance(item, dict) for item in items):
                yield from self._table(rows, shown, has_more_columns=shown != columns)
                continue
            for index, row in enumerate(rows):
                if self._page.shows(index, len(rows)):
                    cells = (self._pair(p, row, shown) for p in shown if _is_shown(row.get(p)))
                    line = self._words.say("and").join(cells)
                    yield self._words.say("offer", number=index + 1, skill=line)
        if hidden:
            yield self._words.say("hidden_fields", count=hidden)

    def _table(
        self, rows: list[dict[_Path, Any]], paths: list[_Path], *, has_more_columns: bool
    ) -> list[str]:
        columns = [
            TableColumn(
                heading=self._label(path, paths),
                numeric=all(type(row.get(path)) in (int, float, type(None)) for row in rows),
            )
            for path in paths
        ]

        def cells(row: Mapping[_Path, Any]) -> list[str]:
            return [self._value(p, row) if _is_shown(row.get(p)) else "" for p in paths]

        whole, words, page = self._whole, self._words, self._page
        return drawn(columns, rows, cells, whole, words, page, has_more_columns=has_more_columns)

    def _columns(self, rows: list[dict[_Path, Any]]) -> list[_Path]:
        """Names lead, then what has a label, then what tells the rows apart."""

        def rank(path: _Path) -> tuple[bool, int, bool, bool, _Path]:
            name, last = path[-1] if path else "", len(self._order)
            place = min(self._order.get(key, last) for key in (".".join(path), name, *path[:1]))
            same = all(row.get(path) == rows[0].get(path) for row in rows)
            nested = any(_is_rows(("",), row.get(path)) for row in rows)
            is_name = bool(_NAME.search(name)) and len(path) <= 2 and not (same and len(rows) > 1)
            return not is_name, place, nested, same, path

        paths = {path for row in rows for path, leaf in row.items() if _is_shown(leaf)}
        return sorted(paths, key=rank)

    def _pair(self, path: _Path, row: Mapping[_Path, Any], among: list[_Path]) -> str:
        text = shortened(self._value(path, row), _MAX_LENGTH if path else MAX_TEXT)
        return self._words.say("value", label=self._label(path, among), value=text).strip()

    def _value(self, path: _Path, row: Mapping[_Path, Any]) -> str:
        return "***" if path and _SECRET.search(path[-1]) else self._text(row[path])

    def _label(self, path: _Path, among: list[_Path]) -> str:
        if (whole := ".".join(path)) in self._labels or not path:
            return self._labels.get(whole, "")
        if path[1:] and sum(other[-1:] == path[-1:] for other in among) > 1:
            return " ".join(whole.split())
        return " ".join(self._labels.get(path[-1], path[-1]).split())

    def _text(self, value: Any) -> str:
        say = self._words.say
        if isinstance(value, list):
            texts = [*map(self._text, value[:_MAX_LISTED]), *["…"] * bool(value[_MAX_LISTED:])]
            return say("or").join(texts)
        if isinstance(value, dict):
            row = {path: leaf for path, leaf in _leaves(value) if _is_shown(leaf)}
            return say("object", values=say("and").join(self._pair(p, row, [*row]) for p in row))
        if isinstance(value, bool):
            return say("yes" if value else "no")
        if moment := _MOMENT.fullmatch(str(value)):
            return " ".join(filter(None, moment.groups())).replace("Z", "UTC")
        return one_line(str(value))


def _leaves(value: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    """Everything but objects, by the keys that lead to it."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*path, key))
    else:
        yield path, value


def _is_rows(path: _Path, value: Any) -> bool:
    if not (isinstance(value, list) and value):
        return False
    return not path or len(value) > _MAX_LISTED or any(isinstance(item, dict) for item in value)


def _is_shown(value: Any) -> bool:
    return value not in (None, "", [])
