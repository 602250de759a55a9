"""Keeps the parsing of a long text off the event loop, so that short ones do not wait for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from skillyard.errors import DeadlineExceededError
from skillyard_server.models.interface import LONG_TEXT

T = TypeVar("T")

_thread = ThreadPoolExecutor(1, "long-texts")  # More would only take more turns at the GIL.


async def parsed(text: str, parse: Callable[[], T], timeout: float) -> T:
    if len(text) <= LONG_TEXT:
        return parse()
    try:
        async with asyncio.timeout(timeout):
            return await asyncio.get_running_loop().run_in_executor(_thread, parse)
    except TimeoutError:
        raise DeadlineExceededError("the text waited too long behind other long ones") from None
