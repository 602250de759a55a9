"""Pages of the journal's rows, newest first. A page token is the next page's first `moment`."""

import secrets
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from google.protobuf.message import Message

from skillyard_protos.status import Cause
from skillyard_skills.access.refusal import RefusedError

Item = TypeVar("Item", bound=Message)

_PAGE, _MAX_PAGE, _PAGE_BYTES = 100, 1000, 2 << 20
_LATEST = 2**63 - 1


class Paged(Protocol):
    page_size: int
    page_token: str


class Moments:
    """Nanoseconds that only rise. The last three digits keep two executors' rows apart."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._last = clock, 0

    def next(self) -> int:
        self._last = max(int(self._clock() * 1e6), self._last + 1)
        return self._last * 1000 + secrets.randbelow(1000)


def bounds(request: Paged) -> tuple[int, int]:
    """The page's latest moment, and how many rows to read: one more than it holds."""
    token = request.page_token
    if request.page_size < 0 or (token and not (token.isdecimal() and len(token) < 20)):
        message = "page_size is negative, or page_token is not one of ours"
        raise RefusedError(Cause.INVALID_REQUEST, message)
    return min(int(token or _LATEST), _LATEST), min(request.page_size or _PAGE, _MAX_PAGE) + 1


def page(items: Iterable[tuple[int, Item]], limit: int) -> tuple[list[Item], str]:
    """`items` follow their moments. Returns those that fit, and the next page's token."""
    held, size = list[Item](), 0
    for moment, item in items:
        size += item.ByteSize()
        if len(held) == limit - 1 or (held and size > _PAGE_BYTES):
            return held, str(moment)
        held.append(item)
    return held, ""
