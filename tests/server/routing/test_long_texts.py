"""Short sentences do not wait for long ones."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from skillyard import DeadlineExceededError
from skillyard_server.models.local import LocalModels
from skillyard_server.routing.long_texts import parsed
from skillyard_server.settings import Settings

LONG, SHORT = "十" * 1990, "停机"


async def test_a_long_text_holds_up_only_other_long_ones():
    release, began = threading.Event(), []
    first = asyncio.create_task(parsed(LONG, lambda: release.wait(60), 60))
    await asyncio.sleep(0)
    try:
        assert await parsed(SHORT, lambda: "read", 60) == "read"
        with pytest.raises(DeadlineExceededError, match="behind other long ones"):
            await parsed(LONG, lambda: began.append(1), 0.01)
    finally:
        release.set()
    assert await first
    assert await parsed(LONG, lambda: began, 60) == []


async def test_a_short_text_is_encoded_before_long_ones_that_came_just_ahead():
    order = []

    def encode(passages):
        order.extend(passage.text for passage in passages)
        return passages

    encoder = SimpleNamespace(
        useful_batch=1,
        device="cpu",
        fingerprint="",
        encode=encode,
        passage=lambda text, **_: SimpleNamespace(text=text, tokens=len(text)),
    )
    models = LocalModels(encoder, None, "", Settings())
    await asyncio.gather(*(models.encoder.embed(text, 60) for text in [LONG] * 4 + [SHORT]))
    await models.close()
    assert order.index(SHORT) <= 1
