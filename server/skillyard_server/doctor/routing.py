"""Checks of how well sentences are routed. `outcomes` are the stable release's."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1.router_pb2 import DECISION_CLARIFY
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest
from skillyard_server.doctor.faults import Fault
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.comparison import compare, skill_pairs
from skillyard_server.evaluation.runner import run_on_releases
from skillyard_server.feedback.store import PENDING, FeedbackStore
from skillyard_server.registry.deployment import Deployment
from skillyard_server.registry.tokens import Tokens
from skillyard_server.traces.store import TraceStore, is_routed
from skillyard_skills.access.rules import AccessContext

_RELEASES_BACK = 3
_TRACES, _ENOUGH_TRACES, _ENOUGH_FOR_UNUSED = 1000, 20, 500
_MANY_CLARIFICATIONS, _ONE_PAIR = 0.25, 0.25
_FEW_MISTAKES = 0.02
_NAMED = 8


async def accuracy(deployment: Deployment, outcomes: Sequence[Outcome]) -> AsyncIterator[Fault]:
    """Goes back release by release, until one did better than the stable one does."""
    about = deployment.registry.about
    later = await asyncio.to_thread(about, deployment.state.stable)
    for _ in range(_RELEASES_BACK):
        if not later.parent or later.action == "rollback":
            return
        try:
            earlier = await deployment.release(later.parent)
        except InvalidRequestError:  # It no longer fits the folder.
            return
        (before,) = await run_on_releases(deployment.engine, [earlier], [o.case for o in outcomes])
        comparison = compare(before, outcomes, earlier.pack, deployment.engine.release.pack)
        broken = [
            change for change in comparison.changes if change.verdict in ("broken", "slipped")
        ]
        if comparison.regressions and broken:
            facts = dict(release=later.number, action=later.action, author=later.author)
            facts |= dict(before=later.parent, changed=", ".join(later.skills[:_NAMED]) or "-")
            row = broken[0].row
            wanted = None if broken[0].negative else row.skill or None
            example = dict(text=row.text, wanted=wanted, got=broken[0].after.skill or None)
            yield Fault("accuracy_fell", {**facts, **example, "broken": len(broken)})
            return
        later = await asyncio.to_thread(about, later.parent)


async def reach(deployment: Deployment, outcomes: Sequence[Outcome]) -> AsyncIterator[Fault]:
    release = deployment.engine.release
    issued = await asyncio.to_thread(Tokens(deployment.registry).listed)
    pack = release.pack
    named = {role for skill in pack.restricted for role in skill.access.roles}
    held = {role for each in issued if not each.HasField("revoke_time") for role in each.roles}
    roles = held if issued else named  # With no tokens, the owner acts for everyone.
    anyone = AccessContext(roles, deployment.settings.environment, None)
    for skill in sorted(barred := pack.barred(anyone)):
        reason = next(filter(None, map(anyone.denial, pack.parts(skill))))
        yield Fault("out_of_reach", dict(skill=skill, reason=reason), advice=True)

    tested = {o.case.skill for o in outcomes if o.case.is_task}
    routed = pack.routed_skills
    untested = [Case(t, s.id) for s in routed if s.id not in tested for t in s.card.examples]
    chosen = defaultdict[str, Counter[str]](Counter)
    for outcome in (*outcomes, *(await run_on_releases(deployment.engine, [release], untested))[0]):
        if outcome.case.is_task and outcome.case.skill not in barred:
            chosen[str(outcome.case.skill)][outcome.chosen] += 1
    never = {skill: own for skill, own in chosen.items() if skill not in own}
    for skill, own in sorted(never.items()):
        rival = own.most_common(1)[0][0] or None
        yield Fault("never_chosen", dict(skill=skill, count=own.total(), rival=rival))

    rows = await asyncio.to_thread(
        TraceStore(deployment.site.traces_db).between, 0, float("inf"), 100 * _TRACES
    )
    unused = sorted(pack.routed.keys() - {row.skill for row in rows} - barred - never.keys())
    if unused and len(rows) >= _ENOUGH_FOR_UNUSED:
        listed = ", ".join(unused[:_NAMED]) + ", …" * (len(unused) > _NAMED)
        yield Fault(
            "unused", dict(count=len(unused), sentences=len(rows), skills=listed), advice=True
        )


async def clarifications(deployment: Deployment, _: Sequence[Outcome]) -> AsyncIterator[Fault]:
    search = SearchTracesRequest(release=deployment.state.stable, page_size=_TRACES)
    traces = await asyncio.to_thread(
        TraceStore(deployment.site.traces_db).whole, search, anonymous=True
    )
    commands = [trace.response.commands[0] for trace in traces if is_routed(trace)]
    asked = [c for c in commands if c.decision == DECISION_CLARIFY and c.offers]
    if len(commands) < _ENOUGH_TRACES or len(asked) <= _MANY_CLARIFICATIONS * len(commands):
        return
    share, rivals = len(asked) / len(commands), [c for c in asked if len(c.offers) > 1]
    pairs = skill_pairs((min(c.offers[:2]), max(c.offers[:2]), c.said) for c in rivals)
    if pairs and (pair := pairs[0]).count >= _ONE_PAIR * len(asked):
        facts = dict(first=pair.first, second=pair.second, count=pair.count, text=pair.sentences[0])
        yield Fault("close_skills", {**facts, "share": share})
    else:
        yield Fault("low_confidence", dict(share=share))


async def mistakes(deployment: Deployment, outcomes: Sequence[Outcome]) -> AsyncIterator[Fault]:
    bound = deployment.engine.release.thresholds.execute
    sure = [o for o in outcomes if o.command.confidence >= bound]
    if wrong := [o for o in sure if o.chosen and not o.passes]:
        wanted = (str(o.case.skill) if o.case.is_task else "" for o in wrong)
        pair, *_ = skill_pairs(
            (w, o.chosen, o.case.text) for w, o in zip(wanted, wrong, strict=True)
        )
        facts = dict(wanted=pair.first or None, got=pair.second, text=pair.sentences[0])
        few = len(wrong) <= _FEW_MISTAKES * len(sure) and not any(o.wrong_write for o in wrong)
        yield Fault(
            "confident_mistakes", {**facts, "count": len(wrong), "bound": bound}, advice=few
        )
    rows = await asyncio.to_thread(
        FeedbackStore(deployment.registry).complaints, deployment.state.stable
    )
    reported = [
        row
        for row in rows
        if row.state == PENDING and row.confidence >= bound and row.kind in ("rating", "correction")
        if row.skill != row.predicted
    ]
    if reported:
        latest = reported[0]
        yield Fault(
            "reported_mistakes", dict(count=len(reported), text=latest.text, got=latest.predicted)
        )
