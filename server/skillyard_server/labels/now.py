"""The speaker's present time, as callers give it."""

from datetime import datetime, tzinfo

from skillyard.errors import InvalidRequestError


def parse_now(text: object) -> datetime:
    try:
        return datetime.fromisoformat(str(text).strip().upper())
    except ValueError:
        raise InvalidRequestError(
            f"now: {text!r} is not an ISO 8601 time, such as 2026-03-18T10:00:00+08:00"
        ) from None


def speakers_now(text: str, site: tzinfo | None) -> datetime:
    """An offset in `text` sets the zone, else `site` does. A naive result is the machine's time."""
    if not text:
        return datetime.now(site)
    now = parse_now(text)
    return now if now.tzinfo else now.replace(tzinfo=site)
