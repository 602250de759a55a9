"""How a canary fares, from its traces and from what the stable release would have done."""

import asyncio

from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.regress.comparison import skill_pairs
from skillyard_server.evaluation.runner import run_on_releases
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.deployment import Deployment
from skillyard_server.traces.store import TraceStore, is_routed

_TRACES = 1000


async def canary_report(deployment: Deployment) -> pb.GetCanaryResponse:
    registry, state, live = deployment.registry, deployment.state, deployment.engine.live
    if not (canary := live.canary):
        return pb.GetCanaryResponse()
    about = await asyncio.to_thread(registry.about, canary.number)
    search = SearchTracesRequest(release=canary.number, page_size=_TRACES)
    traces = await asyncio.to_thread(lambda: TraceStore(deployment.site.traces_db).whole(search))
    feedback = await asyncio.to_thread(FeedbackStore(registry).complaints, canary.number)
    # What was learned may move any skill.
    own = set(about.skills) or set(canary.pack.entries)
    routed = [
        (trace, command)
        for trace in filter(is_routed, traces)
        for command in trace.response.commands
        if not command.HasField("tracking")
    ]
    commands = [command for _, command in routed]
    said = [command.said for trace, command in routed if not trace.redacted]
    cases = [Case(text, None) for text in dict.fromkeys(said)]
    outcomes = await run_on_releases(deployment.engine, [live.stable, canary], cases)
    chosen = {old.case.text: (old.chosen, new.chosen) for old, new in zip(*outcomes, strict=True)}
    return pb.GetCanaryResponse(
        release=about,
        percent=state.percent,
        requests=len(traces),
        callers=len({trace.request.caller for trace in traces}),
        uses=sum(command.skill in own and not command.offers for command in commands),
        taken=skill_pairs((*chosen[text], text) for text in said if len({*chosen[text]}) > 1),
        conflicts=skill_pairs(
            (*sorted(command.offers[:2], key=lambda skill: skill not in own), command.said)  # type: ignore[misc]
            for command in commands
            if len(command.offers) > 1 and own.intersection(command.offers[:2])
        ),
        misuse=skill_pairs((f.predicted, f.kind, f.text) for f in feedback if f.predicted in own),
    )
