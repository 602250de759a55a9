"""Routes many rows through a server that other callers may be filling."""

import asyncio
from datetime import datetime

from skillyard import AsyncClient, OverloadedError, Result

ROWS_AT_ONCE = 128
ROW_TIMEOUT = 600.0  # A row may wait behind all the others in flight, on a CPU.
_TRIES = 50


async def route_with_retries(
    client: AsyncClient, text: str, skill: str | None = None, now: datetime | None = None
) -> Result:
    for _ in range(_TRIES):
        try:
            return await client.route(text, skill=skill, now=now)
        except OverloadedError as error:
            await asyncio.sleep(max(error.retry_after, 0.1))
    return await client.route(text, skill=skill, now=now)
