"""Follows a read's paged answer, and joins the pages into the first one's list."""

import json
import re
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES
from skillyard_skills.bindings.handler import SkillError, UnreachableError
from skillyard_skills.bindings.http_sender import Answer, Sender
from skillyard_skills.bindings.outcomes import FaultError
from skillyard_skills.pack.paging import Paging, folded, paging_of

MAX_ITEMS, MAX_PAGES = 1000, 50
# Keys of an answer, with those of the objects around them, as `folded` spells them.
_LISTS = ("results", "items", "data", "records", "rows", "list", "content", "value", "values")
_LINK = re.compile(r"next(page)?(url|uri|link|href)?$")
_CURSOR = re.compile(r"(next(page)?(cursor|token)|continuationtoken|pagetoken|endcursor)$")
_HAS_MORE = re.compile(r"has(more|next(page)?)$")
_TOTAL = re.compile(r"(total(count|elements|items|records|rows|size|results)?|^(data)?count)$")
_DEPTH = 3


@dataclass(frozen=True)
class _Page:
    answer: Answer
    body: Any
    items: list[Any]
    """The list in `body` itself."""

    def marks(self, name: re.Pattern[str]) -> Iterator[Any]:
        return (holder[key] for path, holder, key in _places(self.body) if name.search(path))

    @property
    def link(self) -> str:
        links = (self.answer.response.links.get("next", {}).get("url"), *self.marks(_LINK))
        return next((x for x in links if isinstance(x, str) and re.match("https?://|[/?]", x)), "")

    @property
    def cursor(self) -> str:
        return next((str(x) for x in self.marks(_CURSOR) if x and isinstance(x, str | int)), "")

    @property
    def has_more(self) -> bool | None:
        return next((mark for mark in self.marks(_HAS_MORE) if isinstance(mark, bool)), None)

    @property
    def total(self) -> int | None:
        totals = map(str, (self.answer.response.headers.get("X-Total-Count"), *self.marks(_TOTAL)))
        return next((int(total) for total in totals if re.fullmatch("[0-9]{1,15}", total)), None)


def with_all_pages(
    sender: Sender,
    answer: Answer,
    body: Any,
    deadline: float,
    *,
    parameters: Collection[str] = (),
    ours: Mapping[str, str] | None = None,
) -> bool:
    """Extends `body`. Returns whether the system has more.

    The request may have the query `parameters`, and `ours` are those that no caller asked for.
    A caller who names a page or a size gets that page alone.
    """
    request, ours = answer.response.request, ours or {}
    if (items := _items_in(body)) is None:
        return False
    page, size = _Page(answer, body, list(items)), len(answer.content)
    paging = paging_of([*parameters, *request.url.params])
    chosen = any(name in request.url.params and name not in ours for name in paging.names)
    soon = (time.monotonic() + deadline) / 2
    for number in range(1, MAX_PAGES + 1):
        if not (more := _goes_on(page, paging, len(items))):
            break
        url = _next_url(page, paging, len(items), ours)
        full = len(items) >= MAX_ITEMS or number == MAX_PAGES or time.monotonic() > soon
        if chosen or full or not url or not (following := _fetched(sender, request, url, deadline)):
            break
        size += len(following.answer.content)
        # The same page comes from a system that ignores the parameter, or that counts from 1.
        same, unnumbered = following.items == page.items, paging.page not in request.url.params
        if size > MAX_ANSWER_BYTES or (same and not (number == 1 and paging.page and unnumbered)):
            break
        items += [] if same else following.items
        page = following
    if more or number > 1:
        _correct_marks(body, more=more)
    return more


def _goes_on(page: _Page, paging: Paging, count: int) -> bool:
    if page.has_more is not None:
        return page.has_more
    if page.link or page.cursor:
        return True
    if not (page.items and paging.names):  # Then a `total` may be an order's price.
        return False
    # `count` is as often the length of this page.
    if (total := page.total) is not None and total > len(page.items):
        return total > count
    asked = page.answer.response.request.url.params.get(paging.size)
    return str(len(page.items)) == asked and not [*page.marks(_LINK), *page.marks(_CURSOR)]


def _next_url(
    page: _Page, paging: Paging, count: int, ours: Mapping[str, str]
) -> httpx2.URL | None:
    """Always at the same origin. Behind a proxy, a system often links to its inner address."""
    url = page.answer.response.request.url
    try:
        if page.link:
            linked = url.join(page.link)
            if linked.netloc != url.netloc and linked.path != url.path:
                return None
            url = url.copy_with(raw_path=linked.raw_path)
            lost = {name: value for name, value in ours.items() if name not in url.params}
            return url.copy_merge_params({n: v for n, v in lost.items() if n not in paging.names})
        if page.cursor:
            return url.copy_set_param(paging.cursor, page.cursor) if paging.cursor else None
        if paging.page and (number := url.params.get(paging.page, "0")).isdecimal():
            return url.copy_set_param(paging.page, int(number) + 1)
        return url.copy_set_param(paging.offset, count) if paging.offset else None
    except (httpx2.InvalidURL, ValueError):
        return None


def _fetched(
    sender: Sender, first: httpx2.Request, url: httpx2.URL, deadline: float, *, again: bool = True
) -> _Page | None:
    try:
        answer = sender.send(httpx2.Request("GET", url, headers=first.headers), deadline)
        items = _items_in(body := json.loads(answer.text))
    except (SkillError, UnreachableError, FaultError, ValueError, RecursionError):
        waits = again and sender.paused
        return _fetched(sender, first, url, deadline, again=False) if waits else None
    return None if items is None else _Page(answer, body, items)


def _items_in(body: Any) -> list[Any] | None:
    if isinstance(body, list):
        return body
    lists = [(key, at[key]) for _, at, key in _places(body) if isinstance(at[key], list)]
    named = [items for key, items in lists if key.lower() in _LISTS]
    found = named or [items for _, items in lists if items] or [items for _, items in lists[:1]]
    return found[0] if len(found) == 1 else None


def _places(
    value: Any, path: str = "", depth: int = _DEPTH
) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each key outside any list: its folded path, the object that has it, and the key."""
    for key in value if isinstance(value, dict) and depth else ():
        yield path + folded(key), value, key
        yield from _places(value[key], path + folded(key), depth - 1)


def _correct_marks(body: Any, *, more: bool) -> None:
    """They were true of the first page alone."""
    for path, holder, key in list(_places(body)):
        if _HAS_MORE.search(path):
            holder[key] = more
        elif not more and (_LINK.search(path) or _CURSOR.search(path)):
            holder[key] = None
