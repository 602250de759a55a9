"""Takes traces from requests, which never wait for it, and writes them in batches on a thread."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress

from skillyard.errors import InvalidRequestError
from skillyard.pipeline.tracing import trace_id
from skillyard_protos.v1.feedback_pb2 import Feedback
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.routing.live import LiveReleases
from skillyard_server.settings import Settings
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site
from skillyard_server.traces.deduplication import needed
from skillyard_server.traces.redaction import redact, trim
from skillyard_server.traces.store import TraceStore
from skillyard_skills.access.tokens import ANONYMOUS, Principal
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

_FLUSH_SECONDS = 0.5
_TURN_SECONDS = 1.0  # A call waits this long for the trace of its turn, which spares storing it.
_PRUNE_SECONDS = 30.0
_WAITING_BYTES = 32 << 20
_NOBODY = Principal()


class Recorder:
    """`find_feedback` finds the feedback in a turn, and `store_feedback` stores that of a batch."""

    def __init__(
        self,
        site: Site,
        live: LiveReleases,
        settings: Settings,
        find_feedback: Callable[[Trace, Pack], Iterable[Feedback]],
        store_feedback: Callable[[Sequence[Feedback]], None],
    ) -> None:
        self._find_feedback, self._store_feedback = find_feedback, store_feedback
        self._site, self._live, self._settings = site, live, settings
        self._waiting: list[tuple[Trace, Pack]] = []
        self._bytes = 0
        # Apart, so that no flood of reported turns can crowd out the record of a write.
        self._calls: list[tuple[Trace, Pack, float]] = []
        self._call_bytes = 0
        self._flushing = asyncio.Lock()
        self.lost = 0
        self.last_error = ""
        """Why the last batch was lost, if it was."""
        self._exporter = None
        if settings.otlp_endpoint:
            from skillyard_server.traces.export import Exporter  # Slow to import.

            self._exporter = Exporter(settings.otlp_endpoint)

    async def record(self, trace: Trace, principal: Principal = _NOBODY) -> None:
        """`trace` is the recorder's from now on."""
        if self._bytes > _WAITING_BYTES:
            self.lost += 1
            return
        request = trace.request
        request.caller = principal.caller(request.caller)
        request.roles[:] = list(principal.roles_for(request.roles))
        self._waiting.append((trace, self._stamp(trace)))
        self._bytes += trace.ByteSize()

    def record_call(self, trace: Trace) -> None:
        """The executor's account of a call. It is dropped again if a turn's trace agrees."""
        command = trace.response.commands[0]
        wrote = command.id and not (trace.error or command.execution.replayed)
        if self._call_bytes > _WAITING_BYTES * (4 if wrote else 1):
            self.lost += 1
            return
        try:
            trace.id = trace_id(trace.id)
        except InvalidRequestError:  # The executor hands a handler any id.
            trace.id = trace_id("")
        self._calls.append((trace, self._stamp(trace), time.monotonic()))
        self._call_bytes += trace.ByteSize()

    def open(self) -> None:
        """Or the first requests would share the interpreter with a new store's migrations."""
        with contextlib.suppress(StorageError):  # The first batch says why.
            TraceStore(self._site.traces_db)

    async def flush(self, calls_wait: float = 0) -> None:
        await asyncio.shield(self._flush(calls_wait))

    async def keep_writing(self) -> None:
        pruned = -_PRUNE_SECONDS
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            await self.flush(_TURN_SECONDS)
            due = time.monotonic() > pruned + _PRUNE_SECONDS
            if due and not await asyncio.to_thread(self._prune):
                pruned = time.monotonic()

    async def close(self) -> None:
        await self.flush()
        if self._exporter:
            await asyncio.to_thread(self._exporter.close)

    def _stamp(self, trace: Trace) -> Pack:
        release = self._live.find(trace.response.release)
        trace.release = release.number if release else 0
        if release and trace.direct:
            trace.response.release = release.id
        return (release or self._live.stable).pack

    async def _flush(self, calls_wait: float) -> None:
        async with self._flushing:
            turns, self._waiting, self._bytes = self._waiting, [], 0
            ids, due = {trace.id for trace, _ in turns}, time.monotonic() - calls_wait
            calls, self._calls, batch = self._calls, [], []
            for trace, pack, came in calls:
                if came <= due or trace.id in ids:
                    batch.append((trace, pack))
                    self._call_bytes -= trace.ByteSize()
                else:
                    self._calls.append((trace, pack, came))
            if batch := batch + turns:
                await asyncio.to_thread(self._write, batch)

    def _write(self, batch: list[tuple[Trace, Pack]]) -> None:
        traces, feedback = list[Trace](), list[Feedback]()
        for trace, pack in batch:
            with self._or_lost(1):  # A faulty report must not take the others with it.
                trim(trace)
                redact(trace, pack)
                traces.append(trace)
                if not (trace.direct or ANONYMOUS.speaks_for(trace.request.caller)):
                    feedback += self._find_feedback(trace, pack)
        traces = list(compress(traces, needed(traces)))
        if self._exporter:
            for trace in traces:
                with self._or_lost(0):
                    self._exporter.export(trace)
        with self._or_lost(len(traces)):
            TraceStore(self._site.traces_db).add(traces)
            self._store_feedback(feedback)
            self.last_error = ""

    @contextlib.contextmanager
    def _or_lost(self, count: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Whatever it is, the next batch gets its turn.
            # Any other error's text may quote a trace that has not been redacted.
            cause = str(error) if isinstance(error, StorageError) else type(error).__name__
            if not self.last_error:
                log.warning("%s; routing goes on, and traces are lost", cause)
            self.last_error, self.lost = cause, self.lost + count

    def _prune(self) -> bool:
        before = time.time() - self._settings.trace_days * 86400
        try:
            return TraceStore(self._site.traces_db).prune(self._settings.trace_limit, before)
        except StorageError:
            return False  # The next batch says why.
