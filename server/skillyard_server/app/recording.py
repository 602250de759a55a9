"""Connects an engine and its executor to the stores of traces and feedback."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from skillyard_server.feedback.implicit import implicit_feedback
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.store import Registry
from skillyard_server.storage.site import Site
from skillyard_server.traces.recorder import Recorder

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine


@contextlib.asynccontextmanager
async def recording(site: Site, engine: "Engine") -> AsyncIterator[Recorder | None]:
    if not (settings := engine.settings).traces:
        yield None
        return
    feedback, zone = FeedbackStore(Registry(site.registry_db)), settings.time_zone
    recorder = Recorder(
        site,
        engine.live,
        settings,
        lambda trace, pack: implicit_feedback(trace, pack, zone),
        feedback.add_pending,
    )
    engine.record = recorder.record
    if engine.executor:
        engine.executor.report_calls_to(recorder.record_call)
    writing = asyncio.create_task(recorder.keep_writing())
    try:
        yield recorder
    finally:
        writing.cancel()
        if engine.executor:
            await engine.executor.close()  # Or it would wait five seconds for our connection.
            engine.executor.stop()  # Its own port takes calls until it ends.
        await recorder.close()
