"""One page of an answer: its list, and what it says of the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import httpx2

from skillyard_skills.bindings.envelopes import is_record
from skillyard_skills.bindings.http_sender import Answer
from skillyard_skills.pack.paging import folded

_LISTS = ("results", "items", "data", "records", "rows", "list", "content", "value", "values")
# Keys, after those of the objects around them, as `folded` spells them.
_LINK = re.compile(r"next(page)?(url|uri|link|href)?$")
_CURSOR = re.compile(r"(next(page)?(cursor|token)|continuationtoken|pagetoken|endcursor)$")
_HAS_MORE = re.compile(r"has(more|next(page)?)$")
_TOTAL = re.compile(r"total(count|elements|entries|items|records|rows|size|results)?$")
_COUNT = re.compile(r"^(data)?count$")
_IDENTIFYING = re.compile(r"(id|pk|code|no|number|name|key)$")
_DEPTH = 3


@dataclass(frozen=True)
class Page:
    answer: Answer
    body: Any
    items: list[Any]
    """The list in `body` itself."""

    @classmethod
    def of(cls, answer: Answer, body: Any) -> Self | None:
        """None for an answer with no list, and for a record, whose `next` is another record."""
        if isinstance(body, list):
            return cls(answer, body, body)
        lists = [(key, at) for _, at, key in _places(body) if isinstance(at[key], list)]
        if not lists:
            return None
        key, holder = max(lists, key=lambda at: (at[0].lower() in _LISTS, len(at[1][at[0]])))
        return None if is_record(holder) else cls(answer, body, holder[key])

    @property
    def link(self) -> httpx2.URL | None:
        response = self.answer.response
        stated = response.links.get("next", {}).get("url")
        for link in (stated, *self._marks(_LINK)):
            if isinstance(link, str) and re.match("https?://|[/?]", link):
                try:
                    return response.request.url.join(link)
                except (httpx2.InvalidURL, ValueError):
                    return None
        return None

    @property
    def cursor(self) -> str:
        return next((str(x) for x in self._marks(_CURSOR) if x and isinstance(x, str | int)), "")

    @property
    def has_more(self) -> bool | None:
        """None if it has no such mark."""
        if marks := [mark for mark in self._marks(_HAS_MORE) if isinstance(mark, bool)]:
            return marks[0]
        if self.link or self.cursor:
            return True
        ended = [mark for name in (_LINK, _CURSOR) for mark in self._marks(name) if not mark]
        return False if ended or "Link" in self.answer.response.headers else None

    @property
    def total(self) -> int | None:
        """`count` is as often the length of this page."""
        counts = (count for count in self._marks(_COUNT) if count != len(self.items))
        stated = (self.answer.response.headers.get("X-Total-Count"), *self._marks(_TOTAL), *counts)
        totals = (int(n) for n in map(str, stated) if re.fullmatch("[0-9]{1,15}", n))
        return next((total for total in totals if total >= len(self.items)), None)

    @property
    def rows(self) -> list[Any]:
        """What tells its items from others, though their readings change between two requests."""
        return [*map(_identity, self.items)]

    def correct_marks(self, *, more: bool) -> None:
        """For a first page to which others have been added."""
        for path, holder, key in list(_places(self.body)):
            if _HAS_MORE.search(path):
                holder[key] = more
            elif not more and (_LINK.search(path) or _CURSOR.search(path)):
                holder[key] = None

    def _marks(self, name: re.Pattern[str]) -> Iterator[Any]:
        return (holder[key] for path, holder, key in _places(self.body) if name.search(path))


def _identity(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    ids = {key: value for key, value in item.items() if _IDENTIFYING.search(folded(key))}
    return ids or {key: value for key, value in item.items() if isinstance(value, str)} or item


def _places(
    value: Any, path: str = "", depth: int = _DEPTH
) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each key outside any list: its folded path, the object that has it, and the key."""
    for key in value if isinstance(value, dict) and depth else ():
        yield path + folded(key), value, key
        yield from _places(value[key], path + folded(key), depth - 1)
