"""Starts from a site: takes in the folder's edits and new models, each through the gate."""

import contextlib
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from skillyard.errors import ConflictError, InvalidRequestError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.app.engine import ModelLoader, start_engine
from skillyard_server.app.evaluation import outcomes_with_models
from skillyard_server.app.executor_process import executor_process, initial_releases
from skillyard_server.app.first_refresh import fill_empty_tables
from skillyard_server.app.folder_gate import FolderGate, calibration_to_serve
from skillyard_server.app.model_recovery import Refit, repeating
from skillyard_server.evaluation.cases import gate_cases
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.comparison import compare, summary_of
from skillyard_server.evaluation.regress.rendering import regressions_text
from skillyard_server.evaluation.runner import run_on_releases
from skillyard_server.feedback.history import history_of
from skillyard_server.labels import Label
from skillyard_server.models.hub import ModelError
from skillyard_server.observability.progress import Progress
from skillyard_server.registry.base_note import BaseNote
from skillyard_server.registry.deployment import Deployment
from skillyard_server.registry.entity_files import serve_stored
from skillyard_server.registry.entity_refresh import store_refreshed
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.registry.folder import FolderMerge, merge_folder
from skillyard_server.registry.servers import Servers
from skillyard_server.registry.store import CALIBRATION, Registry, Snapshot
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Settings
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site
from skillyard_server.traces.secrets import without_secrets
from skillyard_skills.access.tokens import Principal
from skillyard_skills.pack import Pack, PackError, revised
from skillyard_skills.pack.model import digest

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

log = logging.getLogger("skillyard")


@contextlib.asynccontextmanager
async def start_deployment(
    site: Site,
    folder: Pack,
    settings: Settings,
    progress: Progress,
    *,
    author: str,
    labels: Sequence[Label] = (),
    learn: bool = False,
    override: str = "",
    unlisted: Mapping[str, Principal] | None = None,
) -> AsyncIterator[Deployment]:
    """As `up` starts. `labels` stand in for a stored calibration."""
    registry = Registry(site.registry_db)
    _check_alone(registry, folder)
    serve_stored(EntityStore(registry), folder, taking_files=True)
    calibration = None if labels else calibration_to_serve(site, settings, folder)
    merging = partial(merge_folder, registry, folder, folder_wins=bool(override))
    async with contextlib.AsyncExitStack() as stack:
        loader = await stack.enter_async_context(contextlib.aclosing(ModelLoader()))
        gate = FolderGate(site, settings, progress, loader)
        merge = await gate.passed(merging(), calibration, override=bool(override))
        _log_block(registry, merge, author)
        # The same rows as at the last start must not replace what has been learned since.
        rows = {CALIBRATION: _digest_of(labels, learn, settings)} if labels else {}
        if rows.items() <= merge.state.folder.items() and merge.snapshot.calibration:
            labels = ()
        labels = without_secrets(labels, merge.pack)
        for entity, table in (await fill_empty_tables(merge.pack, settings)).items():
            with contextlib.suppress(StorageError):
                store_refreshed(EntityStore(registry), merge.pack, entity, table, force=True)
        releases = initial_releases(merge.pack, merge.state.code)
        starting = executor_process(settings, releases, merge.pack.tables, public=True)
        executor = await stack.enter_async_context(starting)
        before = await _with_the_old_models(site, merge, settings, progress, loader)
        building = start_engine(
            merge.pack,
            settings,
            labels=labels,
            learn=learn,
            stored=None if labels else merge.snapshot.calibration,
            fitted=merge.snapshot.fitted,
            progress=progress,
            loader=loader,
        )
        engine, about = await stack.enter_async_context(building), pb.Release(action="import")
        if before is not None:
            about = await _gated(engine, before, override, progress)
        if merge.comparison and not merge.blocked:
            _note(about, merge.comparison, override)
        release, own = engine.release, {}
        if labels:
            own[CALIBRATION] = Calibration.of(release, labels, learned=learn).text()

        def store(merge: FolderMerge, fitted: Fitted | None) -> int:
            snapshot = Snapshot({**merge.snapshot.files, **own}, settings.models, fitted)
            taken = replace(merge, snapshot=snapshot, digests={**merge.digests, **rows})
            return _store(registry, taken, about, author)

        try:
            number = store(merge, release.fitted)
        except ConflictError:  # Someone published while the models loaded. `sync` builds that.
            passed = merge.digests.get(CALIBRATION) != merge.state.folder.get(CALIBRATION)
            again = merging().with_calibration(calibration if passed else None)
            published = again.published() if merge.blocked else None
            store(again.keeping(published) if published else again, None)
            number = 0
        BaseNote(folder.path).catch_up(registry)
        state, engine = replace(merge.state, stable=number), engine.with_executor(executor)
        deployment = Deployment(site, state, folder, engine)
        deployment.unlisted = unlisted or {}
        await deployment.sync()
        if settings.model_url:
            await stack.enter_async_context(repeating(Refit(deployment, author, override)))
        yield deployment


@contextlib.asynccontextmanager
async def start_stable_release(
    site: Site, folder: Pack, settings: Settings, progress: Progress, *, executing: bool = True
) -> AsyncIterator[Deployment]:
    """For a worker, or one command: the stable release, with the models that it records."""
    registry = Registry(site.registry_db)
    state = registry.state()
    serve_stored(EntityStore(registry), folder, taking_files=executing)
    stable = registry.snapshot(state.stable)
    try:
        settings, pack = settings.with_models(stable.models), revised(folder, stable.pack_files)
    except PackError as error:
        raise PackError(
            f"release {state.stable} no longer fits {folder.path}",
            f"{error}. Start `skillyard up`, which takes the change in",
        ) from error
    starting = executor_process(settings, initial_releases(pack, state.code), pack.tables)
    async with (
        starting if executing else contextlib.nullcontext() as executor,
        start_engine(
            pack, settings, stored=stable.calibration, fitted=stable.fitted, progress=progress
        ) as engine,
    ):
        if not registry.store_first_fit(state.stable, stable, engine.release.fitted):
            state = replace(state, stable=0)
        engine = engine.with_executor(executor) if executor else engine
        deployment = Deployment(site, state, folder, engine, progress)
        await deployment.sync()
        yield deployment


def _digest_of(labels: Sequence[Label], learn: bool, settings: Settings) -> str:
    """The registry keeps it from one start to the next, so its spelling is fixed."""
    rows = ", ".join(f"Label(text={row.text!r}, skill={row.skill!r})" for row in labels)
    arguments = {at: row for at, row in enumerate(labels) if row.arguments is not None}
    return digest(f"[[{rows}], {learn}, {settings.models}]{arguments or ''}")


def _check_alone(registry: Registry, folder: Pack) -> None:
    for other in Servers(registry).on_this_machine():
        if other.path != str(folder.path.resolve()):
            raise ConflictError(
                f"the server at {other.address} runs another pack called {folder.name} from this "
                f"data folder ({other.path}); stop it, or give this one its own --data-dir"
            )


async def _with_the_old_models(
    site: Site, merge: FolderMerge, settings: Settings, progress: Progress, loader: ModelLoader
) -> list[Outcome] | None:
    """None if the models are the same."""
    if not merge.stable or merge.stable.models in ({}, settings.models):
        return None
    log.info("The models have changed, so the regression gate runs first.")
    old, pack = settings.with_models(merge.stable.models), merge.pack
    history = history_of(site)
    cases = gate_cases(pack, pack, history.rows(pack.entries), history.traffic())
    try:
        return await outcomes_with_models(
            pack, old, cases, progress, loader, merge.stable.calibration, merge.stable.fitted
        )
    except ModelError as error:
        log.warning("The earlier models cannot be loaded, so there is no comparison: %s", error)
        return []


def store_first_release(registry: Registry, folder: Pack, author: str) -> None:
    """For a command that comes before any `up`. The models stay open until then."""
    _store(registry, merge_folder(registry, folder), pb.Release(action="import"), author)


async def _gated(
    engine: "Engine", before: list[Outcome], override: str, progress: Progress
) -> pb.Release:
    about = pb.Release(action="models", note=engine.models.name)
    if not before:
        return about
    (after,) = await run_on_releases(engine, [engine.release], [o.case for o in before], progress)
    comparison = compare(before, after, engine.release.pack, engine.release.pack)
    if comparison.regressions and not override:
        worst = regressions_text(comparison)
        raise InvalidRequestError(
            f"the new models fail the regression gate ({worst}). `skillyard regress` with "
            "--draft-model or --draft-encoder lists the sentences; --override REASON starts anyway"
        )
    _note(about, comparison, override)
    return about


def _note(about: pb.Release, comparison: Comparison, override: str) -> None:
    about.comparison.MergeFrom(summary_of(comparison))
    if comparison.regressions:
        about.override_reason = override


def _log_block(registry: Registry, merge: FolderMerge, author: str) -> None:
    if merge.comparison and merge.blocked:
        with contextlib.suppress(StorageError), registry.changing(author) as change:
            change.log("blocked", regressions_text(merge.comparison))


def _store(registry: Registry, merge: FolderMerge, about: pb.Release, author: str) -> int:
    """Returns the release's number, or zero if another server has just fitted it otherwise.

    A start with no change writes nothing, as on a full disk.
    """
    state, snapshot, path = merge.state, merge.snapshot, str(merge.pack.path.resolve())
    stable, fitted = merge.stable, snapshot.fitted
    new = snapshot != stable or bool(fitted and stable and stable.fitted not in (None, fitted))
    first = new or not (stable and fitted) or registry.store_first_fit(state.stable, stable, fitted)
    if not new and (merge.digests, path) == (state.folder, state.path):
        return state.stable if first else 0
    with registry.changing(author, state) as change:
        if new:
            change.add_release(about, snapshot, merge.pack)
            if merge.stable:
                ended = ", and the canary is withdrawn" if state.canary else ""
                log.info("What has changed is now release %d%s.", about.number, ended)
        change.set(folder=merge.digests, pack=merge.pack.name, path=path)
    return change.state.stable if first else 0
