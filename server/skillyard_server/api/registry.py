"""RegistryService."""

import asyncio
import logging
from functools import cached_property

from skillyard.errors import ConflictError, InvalidRequestError, NotFoundError
from skillyard_protos.status import Cause
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.values import to_struct
from skillyard_server.api.service import Service
from skillyard_server.feedback.canary import canary_report
from skillyard_server.feedback.history import history_of
from skillyard_server.registry.backup import backup_of
from skillyard_server.registry.contracts import unused_contracts
from skillyard_server.registry.edits import ADMIN_KEYS, diff_of
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.registry.export import exported, other_files, table_files
from skillyard_server.registry.field_edits import edited, fields_in
from skillyard_server.registry.fitness import Fitness
from skillyard_server.registry.merging import merged_card
from skillyard_server.registry.publisher import Publisher
from skillyard_server.registry.store import CALIBRATION, digests_of
from skillyard_server.registry.vocabulary import terms_in, vocabulary_of
from skillyard_server.routing.access import Requester
from skillyard_server.storage.paging import page_size
from skillyard_skills.access.tokens import ADMIN
from skillyard_skills.pack import PackError
from skillyard_skills.pack.model import digest

log = logging.getLogger("skillyard")


class RegistryService(Service):
    @cached_property
    def _publisher(self) -> Publisher:
        return Publisher(self.deployment, history_of(self.site))

    def get_pack(self, request: pb.GetPackRequest, requester: Requester) -> pb.GetPackResponse:
        state, folder = self.registry.state(), self.folder
        number = request.release or state.latest
        files = self.registry.snapshot(number).pack_files
        others: dict[str, bytes] = {}
        if request.whole:
            others = other_files(folder, code=requester.principal.may(ADMIN))
            others |= table_files(folder, EntityStore(self.registry))
        sources = {name: s.model_dump(exclude_defaults=True) for name, s in folder.sources.items()}
        return pb.GetPackResponse(
            release=number,
            registry=state.id,
            files=exported(files, folder),
            digests=digests_of(files),
            known_digests={each for _, each in self.registry.versions()},
            folder_digests={p: each for p, each in state.folder.items() if p != CALIBRATION},
            code_digests=folder.code.digests if folder.code else {},
            other_files=others,
            entities=to_struct(sources) if sources and not folder.code else None,
        )

    def list_cards(self, request: pb.ListCardsRequest, _: Requester) -> pb.ListCardsResponse:
        stable, latest = self.packs()
        versions, size = self.registry.versions(), page_size(request)
        ids = sorted(s for s in {*stable.entries, *latest.entries} if s >= request.page_token)
        page = pb.ListCardsResponse(next_page_token=ids[size] if len(ids) > size else "")
        for skill in ids[:size]:
            old, new = stable.text_of(skill), latest.text_of(skill)
            shown = (latest if new else stable).entries[skill].skill
            status = pb.SKILL_STATUS_DISABLED if shown.access.disabled else pb.SKILL_STATUS_ENABLED
            status = status if old == new else pb.SKILL_STATUS_CANARY
            page.cards.add(skill=shown, version=versions[skill, digest(new or old)], status=status)
        return page

    def get_card(self, request: pb.GetCardRequest, _: Requester) -> pb.GetCardResponse:
        skill, (_stable, latest) = request.skill, self.packs()
        if not (history := self.registry.history(skill)):
            raise NotFoundError(f"there is no skill {skill!r}")
        if not 0 <= request.version <= len(history):
            raise NotFoundError(f"{skill} has versions 1 to {len(history)}", Cause.NOT_FOUND)
        texts, served = [text for _, text in history], latest.text_of(skill)
        version = request.version or (texts.index(served) + 1 if served else len(texts))
        return pb.GetCardResponse(
            path=latest.entries[skill].file if served else "",
            text=texts[version - 1],
            digest=digest(served),
            version=version,
            versions=[about for about, _ in history],
        )

    def draft_card(self, request: pb.DraftCardRequest, _: Requester) -> pb.DraftCardResponse:
        text = edited(request.path, request.text, request.edits)
        fields = to_struct(fields_in(request.path, text))
        return pb.DraftCardResponse(text=text, fields=fields, admin_keys=ADMIN_KEYS)

    def merge_card(self, request: pb.MergeCardRequest, _: Requester) -> pb.MergeCardResponse:
        path, base = request.path, request.base_text
        theirs = self.packs()[1].files.get(path)
        # Of a card that has been removed, nothing is left to join: the edit would add it again.
        text, conflicts = merged_card(path, base, request.text, theirs or base, request.keep_mine)
        return pb.MergeCardResponse(
            text=text,
            base_text=theirs or "",
            base_digest=digest(theirs),
            their_diff=diff_of({path: base}, {path: theirs or ""}),
            conflicts=conflicts,
        )

    def list_unused_contracts(
        self, request: pb.ListUnusedContractsRequest, _: Requester
    ) -> pb.ListUnusedContractsResponse:
        folder = self.folder
        contracts = unused_contracts(self.packs()[1], folder)
        return pb.ListUnusedContractsResponse(contracts=contracts, tools_file=not folder.code)

    def get_vocabulary(
        self, request: pb.GetVocabularyRequest, _: Requester
    ) -> pb.GetVocabularyResponse:
        return vocabulary_of(self.packs()[1])

    def read_terms(self, request: pb.ReadTermsRequest, _: Requester) -> pb.ReadTermsResponse:
        return pb.ReadTermsResponse(terms=terms_in(request.content, request.path))

    async def publish(self, request: pb.PublishRequest, requester: Requester) -> pb.PublishResponse:
        await self.flush_traces()
        return pb.PublishResponse(publication=await self._publisher.publish(request, requester))

    async def learn(self, request: pb.LearnRequest, requester: Requester) -> pb.LearnResponse:
        await self.flush_traces()
        return await self._publisher.learn(request.terms, requester)

    async def get_progress(
        self, request: pb.GetProgressRequest, _: Requester
    ) -> pb.GetProgressResponse:
        job, done, total = self._deployment.job if self._deployment else ("", 0, 0)
        return pb.GetProgressResponse(job=job, done=done, total=total)

    async def set_skill_status(
        self, request: pb.SetSkillStatusRequest, requester: Requester
    ) -> pb.SetSkillStatusResponse:
        if request.status not in (pb.SKILL_STATUS_ENABLED, pb.SKILL_STATUS_DISABLED):
            raise InvalidRequestError("status is enabled or disabled; Publish makes a canary")
        return pb.SetSkillStatusResponse(release=await self._publisher.switch(request, requester))

    async def rollback(
        self, request: pb.RollbackRequest, requester: Requester
    ) -> pb.RollbackResponse:
        return pb.RollbackResponse(release=await self._publisher.roll_back(request, requester))

    def list_releases(
        self, request: pb.ListReleasesRequest, _: Requester
    ) -> pb.ListReleasesResponse:
        state, (releases, token) = self.registry.state(), self.registry.releases(request)
        try:
            fitness = Fitness(self.registry, self.folder)
        except PackError as error:  # With no server, the folder is read now.
            log.warning("%s", "\n".join(["The pack does not load:", *error.faults]))
        else:
            for release in releases:
                release.faults.extend(fitness.faults_of(release.number))
        return pb.ListReleasesResponse(
            releases=releases,
            next_page_token=token,
            stable=state.stable,
            canary=state.canary,
            canary_percent=state.percent,
        )

    def diff_releases(
        self, request: pb.DiffReleasesRequest, _: Requester
    ) -> pb.DiffReleasesResponse:
        registry = self.registry
        after = request.after or registry.state().stable
        before = request.before or registry.about(after).parent
        old = registry.snapshot(before).files if before else {}
        return pb.DiffReleasesResponse(diff=diff_of(old, registry.snapshot(after).files))

    def list_events(self, request: pb.ListEventsRequest, _: Requester) -> pb.ListEventsResponse:
        events, token = self.registry.events(request)
        return pb.ListEventsResponse(events=events, next_page_token=token)

    async def get_canary(self, request: pb.GetCanaryRequest, _: Requester) -> pb.GetCanaryResponse:
        await self.flush_traces()
        return await canary_report(self.deployment)

    async def update_canary(
        self, request: pb.UpdateCanaryRequest, requester: Requester
    ) -> pb.UpdateCanaryResponse:
        if not (request.HasField("percent") and 0 <= (percent := request.percent) <= 100):
            raise InvalidRequestError("percent is needed, from 0 to 100")

        def update() -> int:
            with self.registry.changing(requester.name) as change:
                if not (canary := change.state.canary):
                    raise InvalidRequestError("there is no canary")
                if request.release not in (0, canary):
                    raise ConflictError(f"the canary is now release {canary}")
                if not percent:
                    snapshots = map(self.registry.snapshot, (canary, change.state.stable))
                    change.refuse(*(snapshot.pack_files for snapshot in snapshots))
                if percent in (0, 100):
                    change.log("promote" if percent else "withdraw", release=canary)
                    change.set(
                        stable=canary if percent else change.state.stable, canary=0, percent=0
                    )
                else:
                    change.log("share", f"{percent}%", canary)
                    change.set(percent=percent)
            return canary

        number = await asyncio.to_thread(update)
        await self.settle()
        return pb.UpdateCanaryResponse(release=number)

    def backup(self, request: pb.BackupRequest, _: Requester) -> pb.BackupResponse:
        return pb.BackupResponse(content=backup_of(self.site.registry_db, self.site.journal))
