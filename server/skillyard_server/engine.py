"""The backend that answers in process, from a release and the resident models."""

import copy
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, time
from functools import partial

from cachetools import LRUCache

from skillyard.errors import InvalidRequestError, NotFoundError, UnavailableError
from skillyard.grpc_backend import GrpcBackend
from skillyard.normalize import check_text
from skillyard.tracing import Record
from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.completion.gaps import Parsed
from skillyard_server.arguments.response import response
from skillyard_server.arguments.tagging.spans import Untaught
from skillyard_server.arguments.tagging.words import Words
from skillyard_server.builder import CANDIDATES
from skillyard_server.executor_process import ExecutorProcess
from skillyard_server.live import Live
from skillyard_server.long_texts import parsed
from skillyard_server.models.encoder import Embedding
from skillyard_server.models.interface import Models
from skillyard_server.now import speakers_now
from skillyard_server.recall.index import MAX_CANDIDATES
from skillyard_server.recall.space import Sample
from skillyard_server.release import Release
from skillyard_server.rerank.fusion import ENCODER_WEIGHTS, fuse
from skillyard_server.rerank.ranker import Query
from skillyard_server.settings import Settings
from skillyard_server.visitor import Visitor
from skillyard_skills.access import Situation

_PAGE, _MAX_PAGE = 100, 500
_PAGE_BYTES = 2 << 20  # Half of what a gRPC client accepts by default.
_RECENT_QUERIES, _RECENT_EMBEDDINGS = 128, 2048
_REHEARSED = 4096
_SHORT_TOKENS = 20
_OVERLOADS = 100_000


class Engine:
    """`executor` is None when there is only routing to do."""

    def __init__(
        self,
        release: Release,
        inference: Models,
        settings: Settings,
        executor: ExecutorProcess | None,
    ) -> None:
        self.live = Live(release)
        self.record: Record | None = None
        """Takes each turn's trace."""
        self._visitor = Visitor()
        self.inference = inference
        self._settings = settings
        self._executor = executor
        # Rerank reads what recall paid for. Sentences that differ in an entity share an embedding.
        self._queries = LRUCache[tuple[str, str], Query](_RECENT_QUERIES)
        self._embeddings = LRUCache[str, Embedding](_RECENT_EMBEDDINGS, _size)
        self._rehearsed = LRUCache[str, Embedding](_REHEARSED, _size)
        self.overloads = deque[float](maxlen=_OVERLOADS)
        """When the latest requests were refused or ran out of time, on the monotonic clock."""
        self.embedding_lookups = Counter[str]()

    @property
    def release(self) -> Release:
        return self.live.stable

    @property
    def executor(self) -> ExecutorProcess | None:
        return self._executor

    def with_executor(self, executor: ExecutorProcess) -> "Engine":
        return Engine(self.release, self.inference, self._settings, executor)

    def facing(self, visitor: Visitor) -> "Engine":
        """The same engine, for one request."""
        view = copy.copy(self)
        view._visitor = visitor
        return view

    def rehearsing(self, releases: Sequence[Release], *, everywhere: bool = True) -> list["Engine"]:
        """One for each release. They can execute nothing, and leave no trace."""
        apart = Engine(self.release, self.inference, self._settings, None)
        apart._embeddings = self._rehearsed
        views = [apart.facing(Visitor(everywhere=everywhere)) for _ in releases]
        for view, release in zip(views, releases, strict=True):
            view.live = Live(release)
        return views

    async def get_release(
        self, request: catalog_pb2.GetReleaseRequest, timeout: float
    ) -> catalog_pb2.GetReleaseResponse:
        holder = self._visitor.holder
        caller = holder.caller(request.caller)
        own = self.live.for_caller(caller)
        release = self.live.named(request.release) if request.release else own
        about = catalog_pb2.GetReleaseResponse(
            release=release.id,
            pack=release.pack.name,
            synonyms=release.pack.synonyms,
            thresholds=release.thresholds,
            max_text_length=self._settings.max_text_length,
            executor_address=self._executor.address if self._executor else "",
            roles=holder.roles,
            authenticated=bool(holder.name),
            traced=self.record is not None,
            caller=caller,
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
        hidden = self._hidden(release)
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
        (skill,) = self._skills(self.live.named(request.release), request.skill)
        return catalog_pb2.GetSkillResponse(skill=skill)

    async def recall(
        self, request: router_pb2.RecallRequest, timeout: float
    ) -> router_pb2.RecallResponse:
        release = self.live.named(request.release)
        if request.limit < 0:
            raise InvalidRequestError("limit is negative")
        query = await self._query(release, request.text, timeout)
        now = speakers_now(request.now, self._settings.time_zone)
        barred = self._barred(release, request.roles, now.time())
        limit = min(request.limit or CANDIDATES, MAX_CANDIDATES)
        found = release.ranker.recall(query, limit, barred)
        candidates = [
            router_pb2.Candidate(skill=skill, score=min(max(score, 0.0), 1.0))
            for skill, score in found.items()
        ]
        return router_pb2.RecallResponse(candidates=candidates, release=release.id)

    async def rerank(
        self, request: router_pb2.RerankRequest, timeout: float
    ) -> router_pb2.RerankResponse:
        release = self.live.named(request.release)
        skills = _candidates([skill.id for skill in self._skills(release, *request.skills)])
        query = await self._query(release, request.text, timeout)
        signals = release.ranker.signals(query, skills)
        if release.witness:
            release.witness.add_to(signals, query.sample)
        ranking, batch_size = fuse(signals, ENCODER_WEIGHTS), 0
        confidence = release.encoder_confidence(ranking.evidence)
        sure = self.inference.cascades and confidence >= release.thresholds.execute
        if release.prefixes and not sure:
            text = release.reader.normalize(request.text)
            batch_size = await self.inference.judge_into(signals, text, release.prefixes, timeout)
            ranking = fuse(signals, release.weights)
            confidence = release.confidence(ranking.evidence)
        first = None if request.uncapped else release.skill(ranking.first)
        ceiling = await parsed(request.text, partial(release.ceiling, first, request.text), timeout)
        return router_pb2.RerankResponse(
            candidates=[
                router_pb2.Candidate(skill=skill, score=score, signals=signals[skill])
                for skill, score in ranking.scores.items()
            ],
            confidence=min(confidence, ceiling),
            batch_size=batch_size,
        )

    async def extract_arguments(
        self, request: router_pb2.ExtractArgumentsRequest, timeout: float
    ) -> router_pb2.ExtractArgumentsResponse:
        release = self.live.named(request.release)
        check_text(request.text, self._settings.max_text_length)
        now = speakers_now(request.now, self._settings.time_zone)
        (skill,) = self._skills(release, request.skill)
        if request.answering not in ("", *(parameter.name for parameter in skill.inputs)):
            raise InvalidRequestError(f"answering: {skill.id} has no {request.answering!r}")
        read = partial(release.reader.extractor.extract, skill, request.text, now)
        if request.answering:
            found = await parsed(request.text, partial(read, request.answering), timeout)
        else:
            found = await self._found(release, skill, request.text, now, timeout)
        if request.parsers_only or not self.inference.complete:
            return found
        reading = Parsed(skill, request.text, release.reader.normalize, found, read)
        return await self.inference.complete(reading, timeout)

    async def prepare(
        self, request: executor_pb2.PrepareRequest, timeout: float
    ) -> executor_pb2.PrepareResponse:
        return await self._running_executor().prepare(request, timeout)

    async def revoke(
        self, request: executor_pb2.RevokeRequest, timeout: float
    ) -> executor_pb2.RevokeResponse:
        return await self._running_executor().revoke(request, timeout)

    async def remember(
        self, request: executor_pb2.RememberRequest, timeout: float
    ) -> executor_pb2.RememberResponse:
        return await self._running_executor().remember(request, timeout)

    async def get_breakers(
        self, request: executor_pb2.GetBreakersRequest, timeout: float
    ) -> executor_pb2.GetBreakersResponse:
        return await self._running_executor().get_breakers(request, timeout)

    async def breakers(self, timeout: float) -> Mapping[str, int]:
        """On the server's own behalf."""
        executor = self._running_executor(own=True)
        return (await executor.get_breakers(executor_pb2.GetBreakersRequest(), timeout)).states

    async def execute(
        self, request: executor_pb2.ExecuteRequest, timeout: float
    ) -> executor_pb2.ExecuteResponse:
        return await self._running_executor().execute(request, timeout)

    def _barred(self, release: Release, roles: Sequence[str], time_of_day: time | None) -> set[str]:
        pack = release.pack
        if self._visitor.everywhere:
            return pack.disabled
        held = self._visitor.holder.roles_for(roles)
        return Situation(held, self._settings.environment, time_of_day).barred(pack)

    def _hidden(self, release: Release) -> set[str]:
        """The owner may act for any role, so there is nothing to hide."""
        return self._barred(release, (), None) if self._visitor.holder.name else set()

    def _skills(self, release: Release, *ids: str) -> Iterator[Skill]:
        hidden = self._hidden(release)
        for skill in ids:
            if skill in hidden:
                raise NotFoundError(f"there is no skill {skill!r}")
            yield release.skill(skill)

    def _running_executor(self, *, own: bool = False) -> GrpcBackend:
        if self._executor is None:
            raise UnavailableError("no executor was started; nothing was run")
        return self._executor if own else self._executor.on_behalf_of(self._visitor.authorization)

    async def _query(self, release: Release, said: str, timeout: float) -> Query:
        if query := self._queries.get((release.id, said)):
            return query
        check_text(said, self._settings.max_text_length)
        text = release.reader.for_encoder(said)
        self.embedding_lookups["hit" if text in self._embeddings else "miss"] += 1
        embedding = await self._embedding(text, timeout)
        query = release.ranker.query(Sample(text, embedding, said=release.reader.normalize(said)))
        self._queries[release.id, said] = query
        return query

    async def _embedding(self, text: str, timeout: float) -> Embedding:
        if not (embedding := self._embeddings.get(text)):
            embedding = self._embeddings[text] = await self.inference.embed(text, timeout)
        return embedding

    async def _found(
        self, release: Release, skill: Skill, text: str, now: datetime, timeout: float
    ) -> router_pb2.ExtractArgumentsResponse:
        said, tagger, words = release.reader.normalize.aligned(text), release.tagger, None
        if tagger and tagger.reads(skill.id, said.text):
            masked = release.reader.masked(said.text)
            tokens = (await self._embedding(masked.text, timeout)).tokens  # Recall has paid for it.
            words = Words.of(skill.id, said, masked, tokens)

        def read() -> router_pb2.ExtractArgumentsResponse:
            untaught = Untaught.of(release.reader.extractor, skill, said, now)
            taught = tagger and words and tagger.read(skill, untaught, words)
            found = response(taught or untaught.guessed)
            found.unfamiliar = release.ceiling.is_unfamiliar(skill, text)
            return found

        return await parsed(text, read, timeout)


def _size(embedding: Embedding) -> int:
    """In short sentences."""
    return 1 + (len(embedding.tokens.spans) // _SHORT_TOKENS if embedding.tokens else 0)


def _candidates(ids: list[str]) -> list[str]:
    if not 0 < len(ids) <= MAX_CANDIDATES or len(set(ids)) < len(ids):
        raise InvalidRequestError(f"skills must name 1 to {MAX_CANDIDATES} different skills")
    return ids
