"""Reads each card's first example before a server is ready, so that no caller is the first to.

Patterns are compiled, and a skill's words are collected, when they are first needed. That suits one
`ask`, and would make a server's first requests several times as slow as the rest.
"""

import contextlib
import time
from itertools import pairwise
from typing import TYPE_CHECKING

from skillyard import AsyncClient, SkillyardError
from skillyard_server.models.maxsim import background
from skillyard_server.observability.progress import Progress, with_progress

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

_MAX_SECONDS = 10.0  # A pack of many hundreds is not waited for.
_AT_ONCE, _OTHERS = 8, 16


async def warm_up(engine: "Engine", progress: Progress) -> None:
    """Nothing is executed or traced, and no language model is asked."""
    from skillyard_server.arguments.times.atoms import compile_rules

    pack, end = engine.release.pack, time.monotonic() + _MAX_SECONDS
    client = AsyncClient(engine.for_warming(), trace=False)
    texts = [text for skill in pack.skills for text in skill.card.examples[:1] or [skill.card.name]]
    # For what is declined, split and tried in parts.
    texts += [*background()[:_OTHERS], *map(",".join, pairwise(texts[:_OTHERS]))]

    async def route(text: str) -> None:
        with contextlib.suppress(SkillyardError):
            if time.monotonic() < end:
                await client.route(text)

    compile_rules(pack.calendar)
    await with_progress("Warming up", route, texts, _AT_ONCE, progress)
