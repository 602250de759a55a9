"""The `Backend` in this process. It picks the release, checks access, and delegates."""

import asyncio
import copy
from collections import deque

from skillyard.errors import InvalidRequestError
from skillyard.pipeline.tracing import Record
from skillyard.steps.limits import check_scope
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import catalog_pb2, router_pb2
from skillyard_server.arguments.completion.completer import Completer
from skillyard_server.arguments.names.index import index_of
from skillyard_server.labels.now import speakers_now
from skillyard_server.models.interface import Models
from skillyard_server.observability.progress import Progress
from skillyard_server.release.builder import Builder, builder_for
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.release import Release
from skillyard_server.routing.access import Requester, SkillAccess
from skillyard_server.routing.executor import ExecutorLink, ExecutorProxy
from skillyard_server.routing.live import LiveReleases
from skillyard_server.routing.restrictions import apply_limits, without_own_places
from skillyard_server.routing.router import Router
from skillyard_server.settings import Settings
from skillyard_skills.access.tokens import Identity
from skillyard_skills.entities.table import Table
from skillyard_skills.pack import Pack
from skillyard_skills.pack.restrictions import SEPARATOR, limits_on

_PAGE, _MAX_PAGE = 100, 500
_PAGE_BYTES = 2 << 20  # Half of what a gRPC client accepts by default.
_EVALUATED_EMBEDDINGS = 4096
_OVERLOADS = 100_000
_PROBE_SECONDS = 60.0


class Engine(ExecutorProxy):
    def __init__(
        self,
        release: Release,
        models: Models,
        settings: Settings,
        executor: ExecutorLink | None,
        completer: Completer | None = None,
    ) -> None:
        super().__init__(executor)
        self.live, self.models, self.settings = LiveReleases(release), models, settings
        self.record: Record | None = None
        """Takes each turn's trace."""
        self.router = Router(models, completer, settings.max_text_length)
        # Apart, so that an evaluation does not evict what callers have said.
        self._evaluating = Router(
            models, completer, settings.max_text_length, _EVALUATED_EMBEDDINGS
        )
        self._access = SkillAccess(Requester(), settings.environment)
        self.overloads = deque[float](maxlen=_OVERLOADS)
        """When the latest requests were refused or ran out of time, on the monotonic clock."""

    @property
    def release(self) -> Release:
        return self.live.stable

    @property
    def evaluation_misses(self) -> int:
        """How many rankings in evaluations lacked a language model that they had asked."""
        return self._evaluating.misses

    async def probe_reranker(self) -> list[float]:
        """Its signals for one card, if there is a reranker."""
        if not (reranker := self.models.reranker):
            return []
        skill = self.release.pack.routed_skills[0]
        text, card = skill.card.name or skill.id, self.release.card_handles[skill.id]
        (signals,), _ = await reranker.score(text, [card], _PROBE_SECONDS)
        return [*signals.values()]

    def builder(
        self,
        pack: Pack,
        stored: Calibration | None,
        progress: Progress,
        like: Release | None = None,
    ) -> Builder:
        """It encodes only what `like`, or else the stable release, has not."""
        previous = like or self.release
        return builder_for(pack, self.models, self.settings, stored, progress, previous)

    def with_executor(self, executor: ExecutorLink) -> "Engine":
        return Engine(self.release, self.models, self.settings, executor, self.router.completer)

    def for_requester(self, requester: Requester) -> "Engine":
        """The same engine, for one request."""
        view = copy.copy(self)
        view._access = SkillAccess(requester, self.settings.environment)
        view._authorization = requester.authorization
        return view

    def for_evaluation(self, release: Release, *, unrestricted: bool = True) -> "Engine":
        """It serves that release alone, can execute nothing, and leaves no trace."""
        view = self.for_requester(Requester(unrestricted=unrestricted))
        view.live, view.router = LiveReleases(release), self._evaluating
        view.executor = view.record = None
        return view

    def for_warming(self) -> "Engine":
        """As for an evaluation, but with the encoder alone and with caches of its own."""
        view, models = self.for_evaluation(self.release), self.models
        alone = Models(models.name, self.settings, models.on_gpu, models.encoder)
        view.router = Router(alone, None, self.settings.max_text_length)
        return view

    async def serve_table(self, pack: Pack, entity: str, table: Table) -> None:
        """The earlier table serves until this one is indexed, and the executor knows its ids."""
        held = pack.tables.held(entity)
        table = await asyncio.to_thread(
            lambda: held if held and held.digest == table.digest else table
        )
        for each in (release.preprocessor for release in self.live.in_force):
            if entity in each.extractor.names.labels:
                await asyncio.to_thread(index_of, table, each.normalize)
        if self.executor:
            await self.executor.load_table(entity, table)
        pack.tables.put(entity, table)

    async def get_release(
        self, request: catalog_pb2.GetReleaseRequest, timeout: float
    ) -> catalog_pb2.GetReleaseResponse:
        principal = self._access.requester.principal
        caller = principal.caller(request.caller)
        own = self.live.for_caller(caller)
        release = self.live.named(request.release) if request.release else own
        about = catalog_pb2.GetReleaseResponse(
            release=release.id,
            pack=release.pack.name,
            synonyms=release.pack.synonyms,
            thresholds=release.thresholds,
            max_text_length=self.settings.max_text_length,
            executor_address=self.executor.address if self.executor else "",
            roles=principal.roles,
            authenticated=bool(principal.name),
            traced=self.record is not None,
            caller=caller,
            parsers_only=not self.router.completer,
            shadow=self.settings.shadow,
        )
        if release.tagger:
            about.thresholds.act_on_guesses = release.tagger.bound(release.fitted.misrouted)
        return about

    async def list_skills(
        self, request: catalog_pb2.ListSkillsRequest, timeout: float
    ) -> catalog_pb2.ListSkillsResponse:
        release = self.live.named(request.release)
        if request.page_size < 0 or request.page_token not in ("", *release.pack.entries):
            raise InvalidRequestError("page_size is negative, or page_token is not one of ours")
        page, size = catalog_pb2.ListSkillsResponse(), 0
        hidden = self._access.hidden(release)
        for skill in release.pack.skills:
            if skill.id < request.page_token or skill.id in hidden:
                continue
            if len(page.skills) == min(request.page_size or _PAGE, _MAX_PAGE) or size > _PAGE_BYTES:
                page.next_page_token = skill.id
                break
            page.skills.append(skill)
            size += skill.ByteSize()
        return page

    async def get_skill(
        self, request: catalog_pb2.GetSkillRequest, timeout: float
    ) -> catalog_pb2.GetSkillResponse:
        release = self.live.named(request.release)
        self._access.check(release, request.skill)
        return catalog_pb2.GetSkillResponse(skill=release.skill(request.skill))

    async def recall(
        self, request: router_pb2.RecallRequest, timeout: float
    ) -> router_pb2.RecallResponse:
        release = self.live.named(request.release)
        now = speakers_now(request.now, self.settings.time_zone)
        barred = self._access.barred(release, request.roles, now.time())
        return await self.router.recall(release, request, barred, timeout)

    async def rerank(
        self, request: router_pb2.RerankRequest, timeout: float
    ) -> router_pb2.RerankResponse:
        release = self.live.named(request.release)
        self._access.check(release, *request.skills)
        return await self.router.rerank(release, request, timeout)

    async def extract_arguments(
        self, request: router_pb2.ExtractArgumentsRequest, timeout: float
    ) -> router_pb2.ExtractArgumentsResponse:
        release = self.live.named(request.release)
        self._access.check(release, request.skill)
        check_scope(request.scope)
        # The token's attributes join the scope only here, so that none of them reaches a trace.
        principal = self._access.requester.principal
        own = {name: value for name, value in principal.scope.items() if SEPARATOR not in value}
        scope = own | dict(request.scope)
        request.ClearField("scope")
        request.scope.update({name: value for name, value in scope.items() if value})
        now = speakers_now(request.now, self.settings.time_zone)
        skill, deadline = release.skill(request.skill), Deadline(timeout)
        found = await self.router.extract_arguments(release, request, now, timeout)
        # The owner's roles are stated with the call, so only the executor knows what holds it.
        if not (skill.restrictions and principal.name):
            return found
        speaker = Identity(principal.name, principal.roles, principal.scope)
        limits = limits_on(release.pack, skill, speaker)
        sentence = release.preprocessor.normalize(request.text)
        if found.obstacle.words and (rest := without_own_places(sentence, limits)) not in (
            "",
            sentence,
        ):
            plain = copy.copy(request)
            plain.text, plain.parsers_only = rest, True
            again = await self.router.extract_arguments(release, plain, now, deadline.left())
            if not again.HasField("obstacle"):
                found.ClearField("obstacle")
        apply_limits(found, limits, sentence, request.answering)
        return found
