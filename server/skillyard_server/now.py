"""The speaker's present time, as callers give it."""

from datetime import datetime

from skillyard.errors import InvalidRequestError


def parse_now(text: object) -> datetime:
    try:
        return datetime.fromisoformat(str(text).strip().upper())
    except ValueError:
        raise InvalidRequestError(
            f"now: {text!r} is not an ISO 8601 time, such as 2026-03-18T10:00:00+08:00"
        ) from None
