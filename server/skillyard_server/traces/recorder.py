"""Takes traces from requests, which never wait for it, and writes them in batches on a thread."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.feedback.harvest import harvest
from skillyard_server.settings import Settings
from skillyard_server.site import Site
from skillyard_server.storage.database import StorageError
from skillyard_server.traces.redaction import redact, trim
from skillyard_skills.pack import Pack
from skillyard_skills.tokens import Holder

if TYPE_CHECKING:
    from skillyard_server.engine import Engine
    from skillyard_server.live import Live

log = logging.getLogger("skillyard")

_FLUSH_SECONDS = 0.5
_PRUNE_SECONDS = 30.0
_WAITING_BYTES = 32 << 20
_NOBODY = Holder()


@contextlib.asynccontextmanager
async def recording(
    site: Site, engine: "Engine", settings: Settings
) -> AsyncIterator["Recorder | None"]:
    if not settings.traces:
        yield None
        return
    recorder = Recorder(site, engine.live, settings)
    engine.record = recorder.record
    writing = asyncio.create_task(recorder.keep_writing())
    try:
        yield recorder
    finally:
        writing.cancel()
        await recorder.close()


class Recorder:
    def __init__(self, site: Site, live: "Live", settings: Settings) -> None:
        self._site, self._live, self._settings = site, live, settings
        self._waiting: list[tuple[Trace, Pack]] = []
        self._bytes = 0
        self._flushing = asyncio.Lock()
        self.lost = 0
        self.trouble = ""
        """Why the last batch was lost, if it was."""
        self._exporter = None
        if settings.otlp_endpoint:
            from skillyard_server.traces.export import Exporter  # Slow to import.

            self._exporter = Exporter(settings.otlp_endpoint)

    async def record(self, trace: Trace, holder: Holder = _NOBODY) -> None:
        """`trace` is the recorder's from now on."""
        if self._bytes > _WAITING_BYTES:
            self.lost += 1
            return
        release, request = self._live.find(trace.response.release), trace.request
        trace.release, request.caller = (
            release.number if release else 0,
            holder.caller(request.caller),
        )
        request.roles[:] = list(holder.roles_for(request.roles))
        self._waiting.append((trace, (release or self._live.stable).pack))
        self._bytes += trace.ByteSize()

    async def flush(self) -> None:
        await asyncio.shield(self._flush())

    async def keep_writing(self) -> None:
        pruned = -_PRUNE_SECONDS
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            await self.flush()
            if time.monotonic() > pruned + _PRUNE_SECONDS and not await asyncio.to_thread(
                self._prune
            ):
                pruned = time.monotonic()

    async def close(self) -> None:
        await self.flush()
        if self._exporter:
            await asyncio.to_thread(self._exporter.close)

    async def _flush(self) -> None:
        async with self._flushing:
            batch, self._waiting, self._bytes = self._waiting, [], 0
            if batch:
                await asyncio.to_thread(self._write, batch)

    def _write(self, batch: list[tuple[Trace, Pack]]) -> None:
        traces = [trace for trace, _ in batch]
        try:
            for trace, pack in batch:
                trim(trace)
                redact(trace, pack)
                if self._exporter:
                    self._exporter.export(trace)
            self._site.traces.add(traces)
            self._site.feedback.note(
                [r for t, p in batch for r in harvest(t, p, self._settings.time_zone)]
            )
            self.trouble = ""
        except Exception as error:  # Whatever it is, the next batch gets its turn.
            if not self.trouble:
                log.warning("%s; routing goes on, and traces are lost", error)
            self.trouble, self.lost = str(error), self.lost + len(traces)

    def _prune(self) -> bool:
        before = time.time() - self._settings.trace_days * 86400
        try:
            return self._site.traces.prune(self._settings.trace_limit, before)
        except StorageError:
            return False  # The next batch says why.
