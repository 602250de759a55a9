"""RegistryService and AccessService."""

import asyncio
from functools import cached_property

from skillyard.errors import ConflictError, InvalidRequestError, NotFoundError
from skillyard_protos.status import Cause
from skillyard_protos.v1 import access_pb2
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_server.registry.backup import backup_of
from skillyard_server.registry.canary import canary_report
from skillyard_server.registry.edits import diff_of
from skillyard_server.registry.export import exported, other_files
from skillyard_server.registry.publisher import Publisher
from skillyard_server.registry.servers import after_storing
from skillyard_server.registry.store import CALIBRATION
from skillyard_server.rpc.service import Service
from skillyard_server.storage.paging import page_size
from skillyard_server.visitor import Visitor
from skillyard_skills.pack.model import digest
from skillyard_skills.tokens import ADMIN


class RegistryService(Service):
    @cached_property
    def _publisher(self) -> Publisher:
        return Publisher(self.deployment)

    def get_pack(self, request: pb.GetPackRequest, visitor: Visitor) -> pb.GetPackResponse:
        state, folder = self.site.registry.state(), self.folder
        number = request.release or state.latest
        files = self.site.registry.snapshot(number).pack_files
        return pb.GetPackResponse(
            release=number,
            registry=state.id,
            files=exported(files, folder),
            digests={path: digest(text) for path, text in files.items()},
            known_digests={each for _, each in self.site.registry.versions()},
            folder_digests={p: each for p, each in state.folder.items() if p != CALIBRATION},
            code_digests=folder.groundwork.digests if folder.groundwork else {},
            other_files=other_files(folder, code=visitor.holder.may(ADMIN))
            if request.whole
            else {},
        )

    def list_cards(self, request: pb.ListCardsRequest, _: Visitor) -> pb.ListCardsResponse:
        stable, latest = self.packs()
        versions, size = self.site.registry.versions(), page_size(request)
        ids = sorted(s for s in {*stable.entries, *latest.entries} if s >= request.page_token)
        page = pb.ListCardsResponse(next_page_token=ids[size] if len(ids) > size else "")
        for skill in ids[:size]:
            old, new = stable.text_of(skill), latest.text_of(skill)
            shown = (latest if new else stable).entries[skill].skill
            status = pb.SKILL_STATUS_DISABLED if shown.access.disabled else pb.SKILL_STATUS_ENABLED
            status = status if old == new else pb.SKILL_STATUS_CANARY
            page.cards.add(skill=shown, version=versions[skill, digest(new or old)], status=status)
        return page

    def get_card(self, request: pb.GetCardRequest, _: Visitor) -> pb.GetCardResponse:
        skill, (_stable, latest) = request.skill, self.packs()
        if not (history := self.site.registry.history(skill)):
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

    async def publish(self, request: pb.PublishRequest, visitor: Visitor) -> pb.PublishResponse:
        await self.flush_traces()
        return pb.PublishResponse(publication=await self._publisher.publish(request, visitor))

    async def learn(self, request: pb.LearnRequest, visitor: Visitor) -> pb.LearnResponse:
        await self.flush_traces()
        return await self._publisher.learn(request.terms, visitor)

    async def get_progress(
        self, request: pb.GetProgressRequest, _: Visitor
    ) -> pb.GetProgressResponse:
        job, done, total = self._deployment.job if self._deployment else ("", 0, 0)
        return pb.GetProgressResponse(job=job, done=done, total=total)

    async def set_skill_status(
        self, request: pb.SetSkillStatusRequest, visitor: Visitor
    ) -> pb.SetSkillStatusResponse:
        if request.status not in (pb.SKILL_STATUS_ENABLED, pb.SKILL_STATUS_DISABLED):
            raise InvalidRequestError("status is enabled or disabled; Publish makes a canary")
        disabled = request.status == pb.SKILL_STATUS_DISABLED
        release = await self._publisher.switch(
            request.skill, request.note, visitor, disabled=disabled
        )
        return pb.SetSkillStatusResponse(release=release)

    async def rollback(self, request: pb.RollbackRequest, visitor: Visitor) -> pb.RollbackResponse:
        release = await self._publisher.roll_back(request.release, request.note, visitor)
        return pb.RollbackResponse(release=release)

    def list_releases(self, request: pb.ListReleasesRequest, _: Visitor) -> pb.ListReleasesResponse:
        state, (releases, token) = self.site.registry.state(), self.site.registry.releases(request)
        return pb.ListReleasesResponse(
            releases=releases,
            next_page_token=token,
            stable=state.stable,
            canary=state.canary,
            canary_percent=state.percent,
        )

    def diff_releases(self, request: pb.DiffReleasesRequest, _: Visitor) -> pb.DiffReleasesResponse:
        registry = self.site.registry
        after = request.after or registry.state().stable
        before = request.before or registry.about(after).parent
        old = registry.snapshot(before).files if before else {}
        return pb.DiffReleasesResponse(diff=diff_of(old, registry.snapshot(after).files))

    def list_events(self, request: pb.ListEventsRequest, _: Visitor) -> pb.ListEventsResponse:
        events, token = self.site.registry.events(request)
        return pb.ListEventsResponse(events=events, next_page_token=token)

    async def get_canary(self, request: pb.GetCanaryRequest, _: Visitor) -> pb.GetCanaryResponse:
        await self.flush_traces()
        return await canary_report(self.deployment)

    async def update_canary(
        self, request: pb.UpdateCanaryRequest, visitor: Visitor
    ) -> pb.UpdateCanaryResponse:
        if not (request.HasField("percent") and 0 <= (percent := request.percent) <= 100):
            raise InvalidRequestError("percent is needed, from 0 to 100")

        def update() -> int:
            with self.site.registry.changing(visitor.name) as change:
                if not (canary := change.state.canary):
                    raise InvalidRequestError("there is no canary")
                if request.release not in (0, canary):
                    raise ConflictError(f"the canary is now release {canary}")
                if not percent:
                    snapshots = map(self.site.registry.snapshot, (canary, change.state.stable))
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

    def backup(self, request: pb.BackupRequest, _: Visitor) -> pb.BackupResponse:
        return pb.BackupResponse(content=backup_of(self.site.registry.database, self.site.journal))


class AccessService(Service):
    async def create_token(
        self, request: access_pb2.CreateTokenRequest, visitor: Visitor
    ) -> access_pb2.CreateTokenResponse:
        create = self.site.tokens.create
        secret = await asyncio.to_thread(create, visitor.name, request.name, request.roles)
        await self._settle_tokens()
        return access_pb2.CreateTokenResponse(secret=secret)

    def list_tokens(
        self, request: access_pb2.ListTokensRequest, _: Visitor
    ) -> access_pb2.ListTokensResponse:
        return access_pb2.ListTokensResponse(tokens=self.site.tokens.listed())

    async def revoke_token(
        self, request: access_pb2.RevokeTokenRequest, visitor: Visitor
    ) -> access_pb2.RevokeTokenResponse:
        await asyncio.to_thread(self.site.tokens.revoke, visitor.name, request.name)
        await self._settle_tokens()
        return access_pb2.RevokeTokenResponse()

    async def _settle_tokens(self) -> None:
        """Returns once they are in force everywhere. It waits for no release."""
        with after_storing():
            await asyncio.to_thread(self.site.copy_tokens)
            if self._deployment:
                await self._deployment.sync_tokens()
        await self.site.servers.caught_up(tokens_only=True)
