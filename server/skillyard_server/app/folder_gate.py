"""Puts the edits in the pack's folder through the gate, before a start takes them in."""

import contextlib
import logging
from dataclasses import replace

from skillyard_server.app.engine import free_models, start_engine
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.regress.rendering import regressions_text
from skillyard_server.feedback.history import history_of
from skillyard_server.observability.progress import Progress
from skillyard_server.registry.folder import Joined, differing, join
from skillyard_server.registry.restrictions import restricted_as
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site, is_stored
from skillyard_skills.pack import Pack, PackError, load_and_warn, load_pack
from skillyard_skills.pack.document import text_of
from skillyard_skills.pack.folder import MANIFEST

log = logging.getLogger("skillyard")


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
                        join(registry, bare, None)  # The release must fit what is left.
                        log.warning("%s. Release %d stays in service.", error, stable)
                        return bare
        raise


async def gate_folder_edits(
    site: Site, joined: Joined, settings: Settings, progress: Progress, *, override: bool = False
) -> Joined:
    """With the folder's edits if they pass, and otherwise with the published text.

    The models are loaded for the purpose, so that nothing has been served or stored by then.
    """
    stable, published = joined.stable, joined.published()
    if not (stable and published):
        return joined
    if published.files != stable.pack_files:
        log.warning(
            "The published %s no longer fits the folder's contracts or bindings, so the folder's "
            "is taken.",
            ", ".join(differing(published.files, stable.pack_files)),
        )
    published = restricted_as(published, joined.pack)
    if published.files == joined.pack.files:
        return joined
    log.info("The folder has been edited, so the regression gate runs first.")
    stored, fitted = stable.calibration, stable.fitted
    history = history_of(site)
    rows = history.rows({*published.entries, *joined.pack.entries})
    async with start_engine(
        published, settings, executing=False, stored=stored, fitted=fitted, progress=progress
    ) as engine:
        served = engine.release
        builder = engine.builder(joined.pack, stored, progress)
        draft = await builder.restore(stored, served.fitted)
        judged = await Gate(engine, settings, progress).judge(
            served, draft, rows, history.traffic()
        )
    if joined.snapshot.fitted:  # What was tried is what is served, and is not fitted twice.
        tried = replace(joined, snapshot=replace(joined.snapshot, fitted=draft.fitted))
    else:
        tried = joined
    del engine, served, builder, draft
    await free_models()
    if override or not judged.comparison.regressions:
        return replace(tried, comparison=judged.comparison)
    kept = joined.keeping(published)
    log.warning(
        "The edits to %s in the folder fail the regression gate, so the published text stays in "
        "service: %s. `skillyard publish FOLDER --dry-run` lists the sentences, and `skillyard up "
        "--override REASON` serves the edits.",
        ", ".join(kept.blocked),
        regressions_text(judged.comparison),
    )
    return replace(kept, comparison=judged.comparison)
