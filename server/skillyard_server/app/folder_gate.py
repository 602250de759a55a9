"""Puts the folder's edits and a new calibration through the gate, before a start takes them in."""

import contextlib
import logging
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from skillyard import InvalidRequestError
from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_server.app.breakage import broken_releases
from skillyard_server.app.engine import ModelLoader, start_engine
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.regress.rendering import regressions_text
from skillyard_server.feedback.history import history_of
from skillyard_server.labels import RowsError
from skillyard_server.observability.progress import Progress
from skillyard_server.registry.edits import names_of
from skillyard_server.registry.folder import FolderMerge, merge_folder
from skillyard_server.registry.restrictions import restricted_as
from skillyard_server.registry.store import CALIBRATION, Registry, Snapshot, differing
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site, is_stored
from skillyard_server.traces.secrets import without_secrets
from skillyard_skills.pack import Pack, PackError, load_and_warn, load_pack
from skillyard_skills.pack.document import text_of
from skillyard_skills.pack.folder import MANIFEST
from skillyard_skills.pack.model import digest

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
        bare = None
        with contextlib.suppress(PackError, OSError):
            bare = load_pack(settings.skills, {MANIFEST: text_of(settings.skills / MANIFEST)})
            if is_stored(settings, bare.name):
                with contextlib.closing(Site(settings, bare.name)) as site:
                    registry = Registry(site.registry_db)
                    if stable := registry.state().stable:
                        merge_folder(registry, bare)  # The release must fit what is left.
                        faults = "\n".join(error.faults)
                        log.warning("%s. Release %d stays in service.", faults, stable)
                        return bare
        broken = broken_releases(settings, bare) if bare and bare.code else []
        raise PackError.of([*error.faults, *broken]) from error


def old_calibration_file(settings: Settings, folder: Pack) -> Path:
    return settings.data_dir / "calibrations" / f"{folder.name}.json"


def calibration_to_serve(site: Site, settings: Settings, folder: Pack) -> Calibration | None:
    """The latest from `calibrate`. While there is none, the file of version 0.1.0 is taken in."""
    registry, file = Registry(site.registry_db), old_calibration_file(settings, folder)
    if (latest := registry.latest_calibration()) or not file.is_file():
        return latest
    try:
        old = Calibration.model_validate_json(file.read_bytes())
        # One that a release has taken in must keep its digest, or it would pass for new.
        if digest(old.text()) != registry.state().folder.get(CALIBRATION):
            old = old.updated(rows=without_secrets(old.rows, folder))
    except (OSError, ValidationError, InvalidRequestError) as error:
        raise RowsError(f"{file} cannot be taken in; calibrate again or delete it") from error
    registry.add_calibration("(upgrade)", old)
    return old


@dataclass(frozen=True)
class FolderGate:
    """Nothing has been served or stored when it runs. `loader` keeps the models for the start."""

    site: Site
    settings: Settings
    progress: Progress
    loader: ModelLoader | None = None

    async def passed(
        self, merge: FolderMerge, calibration: Calibration | None, *, override: bool = False
    ) -> FolderMerge:
        """With the folder's edits and a new calibration, each only if it passes."""
        if merge.held:
            log.warning(
                "The published text of %s stays in service: the edits in %s were blocked or "
                "rolled back, or publishing has changed that text too. `%s` offers them again.",
                names_of(merge.held),
                merge.pack.path,
                self._publishing(merge.pack, *["--force"] * merge.needs_force),
            )
        merge = await self._cards(merge, override)
        draft = merge.with_calibration(calibration)
        return draft if override or await self._calibration_passes(draft) else merge

    def _publishing(self, pack: Pack, *flags: str) -> str:
        """The command that publishes the pack from where this one was run."""
        data_dir = self.settings.data_dir
        place = ["--data-dir", str(data_dir)] * ("data_dir" in self.settings.model_fields_set)
        return shlex.join(["skillyard", "publish", str(pack.path), *place, *flags])

    async def _calibration_passes(self, merge: FolderMerge) -> bool:
        """Only the ranking is judged. The bounds are the user's choice, and may cost turns."""
        if not merge.stable:
            return True
        old, new = merge.stable.calibration, merge.snapshot.calibration
        if not new or old == new or not (new.learned or (old and old.learned)):
            return True
        log.info("The calibration has changed, so the regression gate runs first.")
        judged, _ = await self._judged(merge.stable, merge.pack, merge.pack, new)
        grave = pb.Comparison(regressions=(r for r in judged.regressions if r.kind in _MISROUTING))
        if grave.regressions:
            log.warning(
                "The new calibration fails the regression gate, so the earlier one stays in "
                "service: %s. Calibrate again with other rows, or serve it with `skillyard up "
                "--override REASON`.",
                regressions_text(grave),
            )
        elif judged.regressions:
            log.warning("The new calibration is served, though %s.", regressions_text(judged))
        return not grave.regressions

    async def _cards(self, merge: FolderMerge, override: bool) -> FolderMerge:
        stable, published = merge.stable, merge.published()
        if not (stable and published):
            return merge
        if published.files != stable.pack_files:
            log.warning(
                "The published text of %s no longer fits the contracts or bindings in %s, so it "
                "is taken from there.",
                names_of(differing(published.files, stable.pack_files)),
                merge.pack.path,
            )
        published = restricted_as(published, merge.pack)
        if published.files == merge.pack.files:
            return merge
        log.info("%s has been edited, so the regression gate runs first.", merge.pack.path)
        judged, fitted = await self._judged(stable, published, merge.pack)
        if override or not judged.regressions:
            # What was tried is what is served, and is not fitted twice.
            return replace(
                merge, snapshot=replace(merge.snapshot, fitted=fitted), comparison=judged
            )
        kept = merge.keeping(published)
        log.warning(
            "The edits to %s in %s fail the regression gate, so the published text stays in "
            "service: %s. `%s` lists the sentences, and `up` with `--override REASON` serves the "
            "edits.",
            names_of(kept.blocked),
            merge.pack.path,
            regressions_text(judged),
            self._publishing(merge.pack, "--dry-run"),
        )
        return replace(kept, comparison=judged)

    async def _judged(
        self, stable: Snapshot, old: Pack, new: Pack, calibration: Calibration | None = None
    ) -> tuple[pb.Comparison, Fitted]:
        """And what was fitted for the draft: `new`, with `calibration` or else the stable one."""
        stored, history, progress = stable.calibration, history_of(self.site), self.progress
        rows = history.rows({*old.entries, *new.entries})
        async with start_engine(
            old,
            self.settings,
            stored=stored,
            fitted=stable.fitted,
            progress=progress,
            loader=self.loader,
        ) as engine:
            served, builder = engine.release, engine.builder(new, calibration or stored, progress)
            draft = await builder.restore(
                calibration or stored, None if calibration else served.fitted
            )
            judged = await Gate(engine, progress).judge(served, draft, rows, history.traffic())
        return judged.comparison, draft.fitted
