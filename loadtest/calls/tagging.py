"""What learned arguments add to the time of a request."""

import contextlib
import time
from dataclasses import replace

from loadtest.calls.sets import Trial
from skillyard import AsyncClient
from skillyard_server.app.engine import start_engine
from skillyard_server.cli.terminal import status
from skillyard_server.settings import Settings

_SENTENCES, _WARM_UP = 500, 20
_TIMEOUT = 600.0


async def milliseconds(trial: Trial) -> tuple[float, float]:
    """The mean for one caller in this process: with the rows' arguments learned, and without.

    The two releases take turns at each sentence, so that both meet the machine's slow spells.
    """
    bare = [replace(row, arguments=None) for row in trial.learned]
    texts = list(dict.fromkeys(row.text for row in trial.test))
    texts = texts[:: len(texts) // (_SENTENCES + 1) + 1]
    async with contextlib.AsyncExitStack() as stack:
        clients = []
        for rows in (trial.learned, bare):
            starting = start_engine(
                trial.pack,
                Settings(),
                executing=False,
                labels=rows,
                learn=True,
                progress=status.progress,
            )
            clients.append(AsyncClient(await stack.enter_async_context(starting), timeout=_TIMEOUT))
            for row in rows[:_WARM_UP]:
                await clients[-1].route(row.text)
        seconds = [0.0, 0.0]
        for turn, text in enumerate(texts):
            for side in (turn % 2, 1 - turn % 2):
                began = time.perf_counter()
                await clients[side].route(text)
                seconds[side] += time.perf_counter() - began
    return 1000 * seconds[0] / len(texts), 1000 * seconds[1] / len(texts)
