"""Pages of rows, newest first. A page token is the key of the next page's first row."""

from collections.abc import Sequence
from typing import Any, Protocol

import sqlalchemy as sql

from skillyard.errors import InvalidRequestError

_PAGE, _MAX_PAGE = 100, 1000


class Paged(Protocol):
    page_size: int
    page_token: str


def page_size(request: Paged) -> int:
    if request.page_size < 0:
        raise InvalidRequestError("page_size is negative")
    return min(request.page_size or _PAGE, _MAX_PAGE)


def page(
    db: sql.Connection, query: sql.Select[Any], key: sql.Column[Any], request: Paged
) -> tuple[Sequence[Any], str]:
    """The rows, and the next page's token."""
    size, token = page_size(request), request.page_token
    if token and not (token.isdecimal() and len(token) < 19):
        raise InvalidRequestError("page_token is not one of ours")
    query = query.where(key <= int(token)) if token else query
    rows = db.execute(query.order_by(key.desc()).limit(size + 1)).all()
    return rows[:size], str(getattr(rows[size], key.name)) if len(rows) > size else ""
