"""Builds a release beside the one being served, puts it through the gate, and swaps it in."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from skillyard.errors import AccessError, ConflictError, InvalidRequestError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.regress.comparison import summary_of
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.regress.rendering import regressions_text
from skillyard_server.labels import Label
from skillyard_server.labels.messages import label_of
from skillyard_server.observability.progress import in_thread
from skillyard_server.registry import edits
from skillyard_server.registry.base_note import BaseNote
from skillyard_server.registry.deployment import Deployment
from skillyard_server.registry.field_edits import with_edits
from skillyard_server.registry.fitness import Fitness
from skillyard_server.registry.folder import base_after_publishing
from skillyard_server.registry.restrictions import restricted_as, still_disabled
from skillyard_server.registry.store import CALIBRATION, Snapshot, State
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.routing.access import Requester
from skillyard_skills.access.tokens import ADMIN
from skillyard_skills.pack import Files, Pack, PackError, read_files
from skillyard_skills.pack.document import fields_of
from skillyard_skills.pack.folder import MANIFEST
from skillyard_skills.pack.schema import Manifest

if TYPE_CHECKING:
    from skillyard_server.release.release import Release


@dataclass(frozen=True)
class History:
    """What speakers have said, as `feedback/` finds it in the stores."""

    rows: Callable[[Collection[str]], list[Label]]
    traffic: Callable[[], list[Case]]
    training_rows: Callable[[Pack, Calibration | None], list[Label]]


@dataclass(frozen=True)
class _Draft:
    seen: State
    snapshot: Snapshot
    folder: Pack
    release: "Release"


class Publisher:
    def __init__(self, deployment: Deployment, history: History) -> None:
        self._deployment, self._history = deployment, history
        self._engine, self._registry = deployment.engine, deployment.registry
        self._gate = Gate(deployment.engine, deployment.progress)
        # A rollback or a switch does not wait here. The draft then fails with a conflict.
        self._drafting = asyncio.Lock()

    async def publish(self, request: pb.PublishRequest, requester: Requester) -> pb.Publication:
        if request.reload:
            _check_admin(requester, "a reload")
        edits.check_paths(request.changes, self._deployment.folder)
        async with self._drafting:
            state, latest = await self._begin(request.terms, requester)
            files, folder = _merged(latest.files, request.changes), None
            if request.edits:
                files = await self._edited(replace(latest, files=files), request.edits)
            if request.reload:
                folder = await self._deployment.reloaded()
                files = _merged(files, edits.changes_since(state.folder, folder.files))
                if request.terms.canary_percent:  # The stable release must fit the folder too.
                    await self._deployment.pack_of(self._engine.release.pack.files, folder)
            elif files == latest.files:
                return pb.Publication(state=pb.PUBLICATION_STATE_UNCHANGED)
            edits.check_mounted(files, latest.files, folder or self._deployment.folder)
            if files.get(MANIFEST) != latest.files.get(MANIFEST):
                _check_manifest(files, folder or self._deployment.folder, latest.files)
            rows = list(map(label_of, request.rows))
            draft = await self._draft(state, files, latest.fitted, folder)
            broken: list[str] = []
            if folder:
                broken = await asyncio.to_thread(Fitness(self._registry, folder).broken_releases)
            publication = await self._offer("publish", draft, request.terms, requester, rows)
            publication.broken_releases.extend(broken)
            return publication

    async def learn(self, terms: pb.Terms, requester: Requester) -> pb.LearnResponse:
        from skillyard_server.evaluation.regress.held_out import harm_of_learning  # Slow to import.

        deployment, progress = self._deployment, self._deployment.progress
        async with self._drafting:
            state, latest = await self._begin(terms, requester)
            served, earlier = await deployment.release(state.latest), latest.calibration
            rows = await asyncio.to_thread(self._history.training_rows, served.pack, earlier)
            if not rows:
                raise InvalidRequestError(
                    "there is no accepted feedback to learn from; see `skillyard feedback`"
                )
            if earlier and earlier.learned and earlier.rows == rows:
                unchanged = pb.Publication(state=pb.PUBLICATION_STATE_UNCHANGED)
                return pb.LearnResponse(publication=unchanged, rows=len(rows))
            builder = self._engine.builder(served.pack, earlier, progress, served)
            taught = await builder.build(rows, learn=True)
            # The tagger is large, and is stored once, with the rest of what was fitted.
            stored = Calibration.of(taught, rows, learned=True).updated(tagger="")
            files = {**latest.files, CALIBRATION: stored.text()}
            draft = await self._draft(state, files, taught.fitted, like=taught)
            harm = await in_thread(
                "Holding out", partial(harm_of_learning, served, taught), progress
            )
            publication = await self._offer("learn", draft, terms, requester, found=harm)
        held_out = [outcome.right for outcome in taught.outcomes if outcome.in_scope]
        return pb.LearnResponse(
            publication=publication,
            rows=len(rows),
            held_out_rows=len(held_out),
            held_out_hits=sum(held_out),
        )

    async def roll_back(self, request: pb.RollbackRequest, requester: Requester) -> pb.Release:
        state, registry = await self._state_known_to(request), self._registry
        number, note = request.release, request.note
        if state.canary and not number:
            raise InvalidRequestError("a canary is running: withdraw it, or name a release")
        number = number or await asyncio.to_thread(registry.before_the_last_edit, state.stable)
        if number in (0, state.stable):
            raise InvalidRequestError("name an earlier release; `skillyard releases` lists them")
        earlier = await asyncio.to_thread(registry.snapshot, number)
        if not await asyncio.to_thread(registry.was_stable, number):
            raise InvalidRequestError(f"release {number} was only ever a canary; publish its files")
        # Whoever switched a skill off had a reason that going back does not answer.
        was, served = await self._earlier_pack(number, earlier), self._engine.release.pack
        pack = await asyncio.to_thread(still_disabled, was, served, was.files)
        for skill in edits.changed_skills(was, pack):
            note += f" ({skill} stays disabled)"
        for skill in edits.changed_skills(pack, restricted_as(pack, served)):
            note += f" ({skill} goes back to its earlier effect and limits)"
        draft = await self._draft(state, earlier.with_pack(pack).files, earlier.fitted)
        about = pb.Release(action="rollback", note=f"to release {number} {note.strip()}".strip())
        return await self._at_once(about, draft, requester)

    async def switch(self, request: pb.SetSkillStatusRequest, requester: Requester) -> pb.Release:
        state, release = await self._state_known_to(request), self._engine.release
        skill, disabled = request.skill, request.status == pb.SKILL_STATUS_DISABLED
        canary = self._engine.live.canary
        if canary and skill in canary.pack.entries.keys() - release.pack.entries.keys():
            raise InvalidRequestError(f"only the canary has {skill}; withdraw the canary")
        if release.skill(skill).access.disabled == disabled:
            raise InvalidRequestError(f"{skill} is {'dis' if disabled else 'en'}abled already")
        stable = await asyncio.to_thread(self._registry.snapshot, state.stable)
        history = await asyncio.to_thread(self._registry.history, skill)
        earlier = [text for _, text in reversed(history)]
        text = await asyncio.to_thread(
            edits.with_status, release.pack, skill, disabled=disabled, earlier=earlier
        )
        files = {**stable.files, release.pack.entries[skill].file: text}
        about = pb.Release(action="disable" if disabled else "enable", note=request.note)
        return await self._at_once(about, await self._draft(state, files, stable.fitted), requester)

    async def _edited(self, snapshot: Snapshot, field_edits: Sequence[pb.FieldEdit]) -> Files:
        pack = await self._deployment.pack_of(snapshot.pack_files)
        files = await asyncio.to_thread(with_edits, pack, field_edits)
        return snapshot.with_pack(replace(pack, files=files)).files

    async def _earlier_pack(self, number: int, earlier: Snapshot) -> Pack:
        try:
            return await self._deployment.pack_of(earlier.pack_files)
        except InvalidRequestError as error:
            name = self._deployment.folder.path.name
            raise InvalidRequestError(
                f"nothing was rolled back: release {number} does not fit the contracts and "
                f"bindings that {name} has now. In release {number}, "
                + str(error).removeprefix(f"{name}: ")
            ) from error

    async def _state(self) -> State:
        await self._deployment.sync()
        return self._deployment.state

    async def _state_known_to(
        self, request: pb.RollbackRequest | pb.SetSkillStatusRequest
    ) -> State:
        state = await self._state()
        if request.HasField("known_canary") and state.canary not in (0, request.known_canary):
            raise ConflictError(
                f"release {state.canary} has become a canary, which this would withdraw; "
                "nothing was changed"
            )
        return state

    async def _begin(self, terms: pb.Terms, requester: Requester) -> tuple[State, Snapshot]:
        if not 0 <= terms.canary_percent < 100:
            raise InvalidRequestError("a canary's share is from 1 to 99 percent")
        if terms.override_reason:
            _check_admin(requester, "an override")
        state = await self._state()
        if state.canary and not terms.canary_percent:
            raise ConflictError(
                f"release {state.canary} is a canary; promote or withdraw it, or publish this as a "
                "canary too, which adds to it"
            )
        return state, await asyncio.to_thread(self._registry.snapshot, state.latest)

    async def _draft(
        self,
        state: State,
        files: Files,
        fitted: Fitted | None,
        folder: Pack | None = None,
        like: "Release | None" = None,
    ) -> _Draft:
        """`fitted` is that of the release that `files` began as. `folder` is what a reload read."""
        deployment = self._deployment
        snapshot = Snapshot(files, deployment.settings.models, fitted)
        code, folder = state.code + bool(folder), folder or deployment.folder
        release = await deployment.build(snapshot, folder, code, like)
        return _Draft(state, replace(snapshot, fitted=release.fitted), folder, release)

    async def _offer(
        self,
        action: str,
        draft: _Draft,
        terms: pb.Terms,
        requester: Requester,
        rows: Sequence[Label] = (),
        found: Comparison | None = None,
    ) -> pb.Publication:
        """`found` holds regressions that the gate's own sentences could not show."""
        stable, new = self._engine.release, draft.release
        _check_powers(stable.pack, new.pack, requester)
        known = {*stable.pack.entries, *new.pack.entries}
        history = await asyncio.to_thread(self._history.rows, known)
        traffic = await asyncio.to_thread(self._history.traffic)
        judged = await self._gate.judge(stable, new, [*history, *rows], traffic)
        comparison = judged.comparison
        if found:
            comparison.regressions.extend(found.regressions)
            for change in reversed(found.changes):
                comparison.changes.insert(0, change)
            comparison.changed += len(found.changes)
        failed = regressions_text(comparison)
        result = pb.Publication(
            state=pb.PUBLICATION_STATE_BLOCKED if failed else pb.PUBLICATION_STATE_PASSED,
            comparison=comparison,
            findings=[pb.LintFinding(**asdict(finding)) for finding in judged.findings],
            diff=edits.diff_of(stable.pack.files, new.pack.files),
        )
        if terms.validate_only:
            await self._deployment.try_loading(new)
            await asyncio.to_thread(self._registry.try_changing, draft.seen)
        elif failed and not terms.override_reason.strip():
            await asyncio.to_thread(
                self._registry.block, requester.name, failed, new.pack.files, stable.pack.files
            )
        else:
            about = pb.Release(action=action, note=terms.note, comparison=summary_of(comparison))
            about.override_reason = terms.override_reason if failed else ""
            await self._serve(about, draft, requester, terms.canary_percent)
            result.MergeFrom(pb.Publication(state=pb.PUBLICATION_STATE_PUBLISHED, release=about))
        return result

    async def _at_once(self, about: pb.Release, draft: _Draft, requester: Requester) -> pb.Release:
        _check_powers(self._engine.release.pack, draft.release.pack, requester)
        await self._serve(about, draft, requester)
        return about

    async def _serve(
        self, about: pb.Release, draft: _Draft, requester: Requester, percent: int = 0
    ) -> None:
        """All that can fail comes before the one transaction, or is that transaction."""
        state, new, leaving = draft.seen, draft.release, self._engine.live.in_force[-1]

        def store() -> None:
            taken = state.folder
            with contextlib.suppress(PackError):
                taken = base_after_publishing(
                    taken, read_files(draft.folder.path), draft.snapshot.files
                )
            with self._registry.changing(requester.name, state) as change:
                change.add_release(about, draft.snapshot, new.pack, percent)
                change.set(folder=taken, code=new.code)
                if about.action == "rollback" or (state.canary and not percent):
                    change.refuse(leaving.pack.files, new.pack.files)
            BaseNote(draft.folder.path).catch_up(self._registry)

        async with self._deployment.staged(new):
            await asyncio.to_thread(store)
        self._deployment.remember(new, about.number)
        await self._deployment.settle(draft.folder)


def _merged(files: Files, changes: Sequence[pb.FileChange]) -> Files:
    files, conflicts = edits.merged(files, changes)
    if conflicts:
        raise ConflictError(
            f"a later release has changed {edits.names_of(conflicts)} since this edit began; "
            "nothing was published"
        )
    return files


def _check_manifest(files: Files, folder: Pack, latest: Files) -> None:
    assert folder.code
    try:
        manifest = Manifest.parse(files.get(MANIFEST, ""), Path(MANIFEST))
    except PackError as error:
        raise InvalidRequestError(str(error)) from error
    if (manifest.name, manifest.bindings) != (folder.name, folder.code.bindings):
        raise InvalidRequestError(
            "pack.yaml: the name and the bindings come from the server's own folder; change them "
            "there, and publish with --reload"
        )
    stated = fields_of(latest[MANIFEST]).get("entities") or {}
    for entity, source in manifest.sources.items():
        edited = stated.get(entity) != fields_of(files[MANIFEST])["entities"][entity]
        if edited and source != folder.sources.get(entity):
            raise InvalidRequestError(
                f"pack.yaml: where the table of {entity} comes from is for the server's own folder "
                "to say; change it there, and publish with --reload"
            )


def _check_powers(before: Pack, after: Pack, requester: Requester) -> None:
    if skills := edits.for_admins(before, after):
        _check_admin(
            requester,
            f"adding {skills[0]}, or changing its RPC, effect, limits, steps or fallback, or its "
            "`approval`, `restrict`, `job` or `internal`,",
        )


def _check_admin(requester: Requester, what: str) -> None:
    if not requester.principal.may(ADMIN):
        raise AccessError(f"{what} needs the role {ADMIN}")
