"""Follows a read's paged answer, and joins the pages into the first one's list."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2

from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES
from skillyard_skills.bindings.handler import SkillError, UnreachableError
from skillyard_skills.bindings.http_page import Page
from skillyard_skills.bindings.http_sender import Answer, Sender
from skillyard_skills.bindings.outcomes import FaultError, LateRefusalError
from skillyard_skills.pack.paging import Paging

MAX_ITEMS, MAX_PAGES = 1000, 50


@dataclass(frozen=True)
class PagedRead:
    sender: Sender
    deadline: float
    paging: Paging
    sent: Mapping[str, Any]
    """The first request's values."""
    chosen: bool
    """Whether the caller named a page or a size, and so gets that page alone."""
    request_with: Callable[[str, object], httpx2.Request]
    """The first request, with another value for one of `paging`."""
    read: Callable[[Answer], Any]
    """An answer's body. It raises if that reports a failure."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The credentials that a link's query must have."""
    trusts_totals: bool = True
    """Where there are no pages to turn, a `total` may be a price."""

    def join(self, answer: Answer, body: Any) -> bool:
        """Extends the list in `body`. Returns whether the system has more."""
        if not (first := Page.of(answer, body)):
            return False
        page, size = replace(first, items=list(first.items)), len(answer.content)
        total = page.total if self.trusts_totals or self.paging.turns else None
        soon, longest = (time.monotonic() + self.deadline) / 2, len(page.items)
        for number in range(1, MAX_PAGES + 1):
            count, known = len(first.items), page.has_more
            known = total > count if known is None and total is not None else known
            # With no word of the rest, a page may be short because the system allows no more.
            if known is False or (known is None and len(page.items) < max(longest, 1)):
                more = False
                break
            more = known or str(len(page.items)) == str(self.sent.get(self.paging.size))
            if self.chosen or not (request := self._next(page, number, count)):
                break
            if count >= MAX_ITEMS or number == MAX_PAGES or time.monotonic() > soon:
                more = True
                break
            try:
                following = self._fetched(request)
            except SkillError:  # Some systems refuse a page past the end.
                more = bool(known)
                break
            if not following or (size := size + len(following.answer.content)) > MAX_ANSWER_BYTES:
                more = more or bool(following) or number > 1
                break
            if not following.items and following.has_more is not True:
                more = total is not None and total > count
                break
            # The same page comes from a system that ignores the parameter, or that counts from 1.
            same = bool(page.items) and following.rows == page.rows
            if same and not (number == 1 and self._is_unnumbered):
                break
            first.items.extend([] if same else following.items)
            page = following
        if number > 1:
            first.correct_marks(more=more)
        return more

    @property
    def _is_unnumbered(self) -> bool:
        return bool(self.paging.page) and self.paging.page not in self.sent

    def _next(self, page: Page, number: int, count: int) -> httpx2.Request | None:
        last, paging = page.answer.response.request, self.paging
        if (link := page.link) and last.method == "GET":
            # Always at our origin. Behind a proxy, a system often links to its inner address.
            in_header = "next" in page.answer.response.links and link.netloc == last.url.netloc
            if not (in_header or link.path.rstrip("/") == last.url.path.rstrip("/")):
                return None
            url = last.url.copy_with(raw_path=link.raw_path)
            url = url.copy_merge_params(dict(self.keys)) if self.keys else url
            return httpx2.Request("GET", url, headers=last.headers)
        if page.cursor:
            return self.request_with(paging.cursor, page.cursor) if paging.cursor else None
        if paging.page and (start := str(self.sent.get(paging.page, 0))).isdecimal():
            return self.request_with(paging.page, int(start) + number)
        return self.request_with(paging.offset, count) if paging.offset else None

    def _fetched(self, request: httpx2.Request, *, again: bool = True) -> Page | None:
        """Raises SkillError if the system refuses."""
        try:
            answer = self.sender.send(request, self.deadline)
        except (UnreachableError, FaultError):
            return self._fetched(request, again=False) if again and self.sender.paused else None
        try:
            return Page.of(answer, self.read(answer))
        except (SkillError, LateRefusalError, FaultError):
            return None
