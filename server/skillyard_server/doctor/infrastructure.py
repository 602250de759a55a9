"""Checks of the parts that routing rests on."""

import asyncio
import math
import shutil
import time
from collections.abc import AsyncIterator

from skillyard.errors import OverloadedError, SkillyardError
from skillyard_protos.v1.executor_pb2 import BREAKER_STATE_HALF_OPEN, BREAKER_STATE_OPEN
from skillyard_server.doctor.faults import Fault
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.models.url.errors import ModelUnavailableError
from skillyard_server.registry.deployment import Deployment
from skillyard_server.registry.edits import changes_since
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.registry.store import differing
from skillyard_server.traces.recorder import Recorder

_PROBE_SECONDS = 60.0
_RECENT_SECONDS = 600
_DEEP = 100
_NAMED = 5


async def models(deployment: Deployment) -> AsyncIterator[Fault]:
    engine, settings = deployment.engine, deployment.settings
    models, skill = engine.models, engine.release.pack.routed_skills[0]
    try:
        embedding = await models.encoder.embed(skill.card.name, _PROBE_SECONDS)
        values = [float(embedding.sentence.sum())]
        if not settings.model_url:
            values += await engine.probe_reranker()
        if not all(map(math.isfinite, values)):
            yield Fault("model", dict(error=f"{models.name} returns NaN or infinity"))
    except OverloadedError:
        pass  # It works, and the check of the queues has more to say.
    except SkillyardError as error:
        yield Fault("model", dict(error=f"{models.name}: {error}"))
    unmeant = not (models.on_gpu or settings.profile or settings.ray or settings.model_url)
    if unmeant and shutil.which("nvidia-smi"):
        yield Fault("gpu", {}, advice=True)


async def model_url(deployment: Deployment) -> AsyncIterator[Fault]:
    from skillyard_server.models.url.generator import PROBE  # Slow to import.

    engine, settings = deployment.engine, deployment.settings
    facts: dict[str, object] = dict(model=settings.model, url=settings.model_address)
    try:
        await engine.probe_reranker()
    except ModelUnavailableError as error:
        yield Fault(f"model_{error.kind}", facts | dict(error=error))
        return
    if engine.release.fitted.without_model:
        yield Fault("model_unfitted", facts)
    elif time.monotonic() - engine.router.missed_at < _RECENT_SECONDS:
        yield Fault("model_missed", facts | dict(count=engine.router.misses), advice=True)
    if engine.router.completer and engine.models.generator:
        try:
            await engine.models.generator(PROBE, _PROBE_SECONDS)
        except ModelUnavailableError as error:
            yield Fault("model_not_filling", facts | dict(error=error))


async def executor(deployment: Deployment) -> AsyncIterator[Fault]:
    try:
        breakers = await deployment.engine.breakers(_PROBE_SECONDS)
    except SkillyardError as error:
        yield Fault("executor", dict(error=error))
        return
    for skill, state in sorted(breakers.items()):
        if state == BREAKER_STATE_OPEN:
            yield Fault("breaker", dict(skill=skill))
        elif state == BREAKER_STATE_HALF_OPEN:
            yield Fault("breaker_half_open", dict(skill=skill), advice=True)


async def queues(deployment: Deployment) -> AsyncIterator[Fault]:
    engine = deployment.engine
    count = sum(at > time.monotonic() - _RECENT_SECONDS for at in engine.overloads)
    stats = engine.models.stats
    if count or any(each.depth > _DEEP for each in stats.values()):
        each = {name: 1000 * s.work_seconds / max(s.items, 1) for name, s in stats.items()}
        slowest = max(each, key=each.__getitem__, default="replicas")
        depth, slowest_ms = sum(s.depth for s in stats.values()), each.get(slowest, math.nan)
        yield Fault("queue", dict(count=count, depth=depth, queue=slowest, milliseconds=slowest_ms))


async def freshness(deployment: Deployment) -> AsyncIterator[Fault]:
    state, loaded, registry = deployment.state, deployment.folder, deployment.registry
    try:
        folder = await deployment.reloaded()
    except SkillyardError as error:
        yield Fault("broken_folder", dict(error=error))
    else:
        files = [change.path for change in changes_since(state.folder, folder.files)]
        if loaded.code and folder.code:
            files += differing(loaded.code.digests, folder.code.digests)
        if files:
            listed = ", ".join(files[:_NAMED]) + ", …" * (len(files) > _NAMED)
            yield Fault("stale_index", dict(path=folder.path, files=listed))

    pack = deployment.engine.release.pack
    stored = (await asyncio.to_thread(registry.snapshot, state.stable)).calibration
    training_rows = await asyncio.to_thread(FeedbackStore(registry).training_rows, pack, None)
    if unlearned := set(training_rows).difference(stored.rows if stored and stored.learned else ()):
        yield Fault("unlearned", dict(count=len(unlearned)), advice=True)


async def tables(deployment: Deployment) -> AsyncIterator[Fault]:
    store = EntityStore(deployment.registry)
    for entity, source in deployment.folder.sources.items():
        about = await asyncio.to_thread(store.about, entity)
        facts = dict(entity=entity, count=about.size)
        if about.file_error:
            yield Fault("table_file", facts | dict(error=about.file_error))
        if about.refresh_error and source.refresh:
            yield Fault("table_refresh", facts | dict(error=about.refresh_error))


async def storage(deployment: Deployment, recorder: Recorder | None) -> AsyncIterator[Fault]:
    if deployment.last_error:
        yield Fault("not_following", dict(error=deployment.last_error))
    if recorder and recorder.last_error:
        yield Fault("traces_lost", dict(count=recorder.lost, error=recorder.last_error))
