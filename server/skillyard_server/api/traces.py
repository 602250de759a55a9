"""TraceService."""

import asyncio
import time
from datetime import UTC

from skillyard.errors import InvalidRequestError, SkillyardError
from skillyard.pipeline import Pipeline
from skillyard.pipeline.tracing import trace_id
from skillyard.text.normalize import fold
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.api.service import Service
from skillyard_server.evaluation.retries import ROW_TIMEOUT
from skillyard_server.routing.access import Requester
from skillyard_server.traces.traffic import traffic
from skillyard_skills.pack import PackError

_MAX_HOURS = 24 * 366
_MAX_SECONDS = 86400
_MAX_COMMANDS = 1000  # More than a turn can have. Each is a row in the store.


class TraceService(Service):
    async def record_trace(
        self, request: pb.RecordTraceRequest, requester: Requester
    ) -> pb.RecordTraceResponse:
        trace = request.trace
        if len(trace.response.commands) > _MAX_COMMANDS:
            raise InvalidRequestError(f"a trace has at most {_MAX_COMMANDS} commands")
        sound = all(
            0 <= each <= 1
            for c in trace.response.commands
            for each in (c.confidence, c.call_confidence)
        )
        if not (sound and 0 <= trace.duration.seconds < _MAX_SECONDS):
            raise InvalidRequestError("the trace's duration or a confidence is out of range")
        trace.id, trace.reported, trace.direct = trace_id(trace.id), True, False
        # By our clock, which is the one that retention and drift go by.
        trace.start_time.FromNanoseconds(time.time_ns() - trace.duration.ToNanoseconds())
        if self.recorder:
            await self.recorder.record(trace, requester.principal)
        return pb.RecordTraceResponse()

    async def get_trace(self, request: pb.GetTraceRequest, _: Requester) -> pb.GetTraceResponse:
        await self.flush_traces()
        first, *others = await asyncio.to_thread(lambda: self.traces.all_of(request.id))
        return pb.GetTraceResponse(trace=first, others=others)

    async def search_traces(
        self, request: pb.SearchTracesRequest, _: Requester
    ) -> pb.SearchTracesResponse:
        await self.flush_traces()
        return await asyncio.to_thread(
            lambda: self.traces.search(request, self._skills_named(request.skill))
        )

    async def replay_trace(
        self, request: pb.ReplayTraceRequest, _: Requester
    ) -> pb.ReplayTraceResponse:
        trace = await self.trace(request.id)
        if trace.direct:
            raise InvalidRequestError("it is a direct call, with no sentence to decide again")
        if trace.redacted:
            raise InvalidRequestError("its sentence was redacted, so it cannot be replayed")
        deployment = self.deployment
        release = await deployment.release(request.release or deployment.state.stable)
        engine = deployment.engine.for_evaluation(release, unrestricted=False)
        then = trace.start_time.ToDatetime(UTC).astimezone(deployment.settings.time_zone)
        again = HandleRequest(now=then.isoformat(), route_only=True)
        again.MergeFrom(trace.request)
        replay = await Pipeline(engine, then.timestamp).handle(again, ROW_TIMEOUT)
        return pb.ReplayTraceResponse(trace=trace, replay=replay, release=release.number)

    async def get_traffic(
        self, request: pb.GetTrafficRequest, _: Requester
    ) -> pb.GetTrafficResponse:
        if not 0 <= request.hours <= _MAX_HOURS:
            raise InvalidRequestError(f"hours is from 0 to {_MAX_HOURS}")
        await self.flush_traces()
        seconds = max((request.hours or 24) * 3600, 1)
        return await asyncio.to_thread(
            lambda: traffic(self.traces, time.time(), seconds, self._skills())
        )

    def _skills(self) -> list[Skill]:
        """With no server, traces can be read even if the pack cannot."""
        try:
            return self.packs()[-1].skills
        except (SkillyardError, PackError):
            return []

    def _skills_named(self, text: str) -> list[str]:
        """Those with this id, or else with this name, or else with it in their names."""
        if not (wanted := fold(text).strip()):
            return []
        names = {
            skill.id: [fold(skill.card.name), *(fold(each.name) for each in skill.replies.values())]
            for skill in self._skills()
        }
        if text in names:
            return [text]
        whole = [id for id, own in names.items() if wanted in own]
        return whole or [id for id, own in names.items() if any(wanted in name for name in own)]
