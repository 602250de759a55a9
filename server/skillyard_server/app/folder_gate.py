"""Puts the edits in the pack's folder through the gate, before a start takes them in."""

import contextlib
import logging
from dataclasses import replace

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_server.app.engine import free_models, start_engine
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.regress.rendering import regressions_text
from skillyard_server.feedback.history import history_of
from skillyard_server.observability.progress import Progress
from skillyard_server.registry.folder import FolderMerge, merge_folder
from skillyard_server.registry.restrictions import restricted_as
from skillyard_server.registry.store import Registry, Snapshot, differing
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site, is_stored
from skillyard_skills.pack import Pack, PackError, load_and_warn, load_pack
from skillyard_skills.pack.document import text_of
from skillyard_skills.pack.folder import MANIFEST

log = logging.getLogger("skillyard")

_MISROUTING = (
    pb.REGRESSION_KIND_MOVED_TO_WRITE,
    pb.REGRESSION_KIND_WRONG_WRITES,
    pb.REGRESSION_KIND_HITS,
)


def folder_to_serve(settings: Settings) -> Pack:
    """If a card cannot be read and a release is stored, the folder without its cards."""
    try:
        return load_and_warn(settings.skills)
    except PackError as error:
        with contextlib.suppress(PackError, OSError):
            bare = load_pack(settings.skills, {MANIFEST: text_of(settings.skills / MANIFEST)})
            if is_stored(settings, bare.name):
                with contextlib.closing(Site(settings, bare.name)) as site:
                    registry = Registry(site.registry_db)
                    if stable := registry.state().stable:
                        merge_folder(registry, bare, None)  # The release must fit what is left.
                        log.warning("%s. Release %d stays in service.", error, stable)
                        return bare
        raise


async def gate_folder_edits(
    site: Site,
    merge: FolderMerge,
    settings: Settings,
    progress: Progress,
    *,
    override: bool = False,
) -> FolderMerge:
    """With the folder's edits and a new calibration, each only if it passes.

    The models are loaded for the purpose, so that nothing has been served or stored by then.
    """
    merge = await _gate_cards(site, merge, settings, progress, override)
    return merge if override else await _gate_calibration(site, merge, settings, progress)


async def _gate_calibration(
    site: Site, merge: FolderMerge, settings: Settings, progress: Progress
) -> FolderMerge:
    """One that changes the ranking. The bounds are its user's choice, so more turns may follow."""
    if not merge.stable:
        return merge
    old, new = merge.stable.calibration, merge.snapshot.calibration
    if not new or old == new or not (new.learned or (old and old.learned)):
        return merge
    log.info("The calibration has changed, so the regression gate runs first.")
    judged, _ = await _judged(site, merge.stable, merge.pack, merge.pack, new, settings, progress)
    grave = pb.Comparison(regressions=(r for r in judged.regressions if r.kind in _MISROUTING))
    if not grave.regressions:
        if others := regressions_text(judged):
            log.warning("The new calibration is served, though %s.", others)
        return merge
    log.warning(
        "The new calibration fails the regression gate, so the earlier one stays in service: %s. "
        "Calibrate again with other rows, or serve it with `skillyard up --override REASON`.",
        regressions_text(grave),
    )
    return merge.without_new_calibration()


async def _gate_cards(
    site: Site, merge: FolderMerge, settings: Settings, progress: Progress, override: bool
) -> FolderMerge:
    stable, published = merge.stable, merge.published()
    if not (stable and published):
        return merge
    if published.files != stable.pack_files:
        log.warning(
            "The published %s no longer fits the folder's contracts or bindings, so the folder's "
            "is taken.",
            ", ".join(differing(published.files, stable.pack_files)),
        )
    published = restricted_as(published, merge.pack)
    if published.files == merge.pack.files:
        return merge
    log.info("The folder has been edited, so the regression gate runs first.")
    judged, fitted = await _judged(site, stable, published, merge.pack, None, settings, progress)
    if override or not judged.regressions:
        # What was tried is what is served, and is not fitted twice.
        tried = replace(merge.snapshot, fitted=merge.snapshot.fitted and fitted)
        return replace(merge, snapshot=tried, comparison=judged)
    kept = merge.keeping(published)
    log.warning(
        "The edits to %s in the folder fail the regression gate, so the published text stays in "
        "service: %s. `skillyard publish FOLDER --dry-run` lists the sentences, and `skillyard up "
        "--override REASON` serves the edits.",
        ", ".join(kept.blocked),
        regressions_text(judged),
    )
    return replace(kept, comparison=judged)


async def _judged(
    site: Site,
    stable: Snapshot,
    old: Pack,
    new: Pack,
    calibration: Calibration | None,
    settings: Settings,
    progress: Progress,
) -> tuple[pb.Comparison, Fitted]:
    """And what was fitted for the draft, which is `new` with `calibration` or the stable one."""
    stored, history = stable.calibration, history_of(site)
    rows = history.rows({*old.entries, *new.entries})
    async with start_engine(
        old, settings, stored=stored, fitted=stable.fitted, progress=progress
    ) as engine:
        served, builder = engine.release, engine.builder(new, calibration or stored, progress)
        draft = await builder.restore(calibration or stored, None if calibration else served.fitted)
        gate = Gate(engine, settings, progress)
        judged, fitted = await gate.judge(served, draft, rows, history.traffic()), draft.fitted
    del engine, served, builder, draft, gate
    await free_models()
    return judged.comparison, fitted
