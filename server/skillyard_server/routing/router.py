"""Recall, rerank and arguments for one sentence, from one release and the models."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial

from cachetools import LRUCache

from skillyard.errors import InvalidRequestError, OverloadedError, SkillyardError
from skillyard.text.normalize import check_text
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.completion.completer import Completer
from skillyard_server.arguments.completion.gaps import Parsed
from skillyard_server.arguments.names.named import Scope
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.response import response
from skillyard_server.arguments.tagging.spans import Baseline
from skillyard_server.arguments.tagging.words import Words
from skillyard_server.models.interface import MAX_CANDIDATES, TIME_SHARE, Embedding, Models, Signals
from skillyard_server.models.tagger_network import Floats
from skillyard_server.models.url.errors import ModelUnavailableError
from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.rerank.fusion import (
    ENCODER_WEIGHTS,
    MODEL_SIGNALS,
    add_model_signals,
    fuse,
)
from skillyard_server.ranking.rerank.ranker import CANDIDATES, Query
from skillyard_server.release.release import Release
from skillyard_server.routing.long_texts import parsed
from skillyard_server.routing.loop_batches import LoopBatches

log = logging.getLogger("skillyard")

_RECENT_QUERIES, _RECENT_EMBEDDINGS = 128, 2048
_SHORT_TOKENS = 20
_LONGEST_FOR_A_MODEL = 1000  # Characters. Its grammar holds every stretch of the sentence.


class Router:
    def __init__(
        self,
        models: Models,
        completer: Completer | None,
        max_text_length: int,
        cached: int = _RECENT_EMBEDDINGS,
    ) -> None:
        self._models, self._max_text_length = models, max_text_length
        self.completer = completer
        # Rerank reads what recall paid for. Sentences that differ in an entity share an embedding.
        self._queries = LRUCache[tuple[str, str, int], tuple[Query, int]](_RECENT_QUERIES)
        self._embeddings = LRUCache[str, Embedding](cached, _size)
        self._ranked, self._tagged = LoopBatches[Sample, Query](), LoopBatches[Words, Floats]()
        self.embedding_lookups = Counter[str]()
        self.misses, self.missed_at = 0, -math.inf
        """Rankings that went on without the language model; the monotonic time of the latest."""

    async def recall(
        self, release: Release, request: pb.RecallRequest, barred: set[str], timeout: float
    ) -> pb.RecallResponse:
        if request.limit < 0:
            raise InvalidRequestError("limit is negative")
        query, start = await self._query(release, request.text, timeout)
        limit = min(request.limit or CANDIDATES, MAX_CANDIDATES)
        found = release.ranker.recall(query, limit, barred)
        candidates = [
            pb.Candidate(skill=skill, score=min(max(score, 0.0), 1.0))
            for skill, score in found.items()
        ]
        return pb.RecallResponse(candidates=candidates, release=release.id, message_start=start)

    async def rerank(
        self, release: Release, request: pb.RerankRequest, timeout: float
    ) -> pb.RerankResponse:
        skills = list(request.skills)
        if not 0 < len(skills) <= MAX_CANDIDATES or len(set(skills)) < len(skills):
            raise InvalidRequestError(f"skills must name 1 to {MAX_CANDIDATES} different skills")
        skills = [release.routed_skill(skill).id for skill in skills]
        query, _ = await self._query(release, request.text, timeout)
        signals = release.ranker.signals(query, skills)
        if release.row_evidence:
            release.row_evidence.add_to(signals, query.sample)
        ranking, batch_size = fuse(signals, ENCODER_WEIGHTS), 0
        confidence = release.fitted.encoder_confidence(ranking.evidence)
        in_doubt = self._is_for_the_model(release, confidence)
        if in_doubt and not request.encoder_only:
            batch_size = await self._add_model_signals(release, request.text, signals, timeout)
        if batch_size:
            sure_of = ranking.first if confidence >= release.thresholds.execute else None
            ranking = fuse(signals, release.fitted.weights)
            confidence = release.fitted.confidence(ranking.evidence)
            if ranking.first != sure_of:
                skill = release.skill(ranking.first)
                confidence = min(confidence, release.confidence_cap.on_a_models_word(skill))
        first = None if request.uncapped else release.skill(ranking.first)
        cap = await parsed(
            request.text, partial(release.confidence_cap, first, request.text), timeout
        )
        return pb.RerankResponse(
            candidates=[
                pb.Candidate(skill=skill, score=score, signals=signals[skill])
                for skill, score in ranking.scores.items()
            ],
            confidence=min(confidence, cap),
            batch_size=batch_size,
            model_would_help=in_doubt and request.encoder_only,
        )

    async def extract_arguments(
        self, release: Release, request: pb.ExtractArgumentsRequest, now: datetime, timeout: float
    ) -> pb.ExtractArgumentsResponse:
        text, deadline = request.text, Deadline(timeout)
        check_text(text, self._max_text_length)
        skill = release.routed_skill(request.skill)
        if request.answering not in ("", *(parameter.name for parameter in skill.inputs)):
            raise InvalidRequestError(f"answering: {skill.id} has no {request.answering!r}")
        await _indexed(release)
        scope, extractor = dict(request.scope), release.preprocessor.extractor
        if request.answering:
            answer = partial(extractor.extract, skill, text, now, request.answering, scope)
            return await parsed(text, answer, timeout)

        def respond(reading: Reading) -> pb.ExtractArgumentsResponse:
            found = response(reading)
            extractor.accounts.judge(skill, reading, found)
            found.unfamiliar = release.confidence_cap.is_unfamiliar(skill, text)
            return found

        read = await self._reader(release, skill, text, now, scope, timeout)
        own, found = await parsed(text, lambda: (each := read(), respond(each.reading)), timeout)
        if self.completer and not request.parsers_only and len(text) <= _LONGEST_FOR_A_MODEL:
            found = await self.completer.completed(own, found, respond, deadline.left())
            await self.completer.stop_if_a_remark(skill, text, found, deadline.left())
        return found

    def _is_for_the_model(self, release: Release, confidence: float) -> bool:
        if not self._models.reranker or release.fitted.without_model:
            return False
        counts = any(release.fitted.weights.get(name) for name in MODEL_SIGNALS)
        return not self._models.cascades or (counts and confidence < release.thresholds.act)

    async def _add_model_signals(
        self, release: Release, said: str, signals: dict[str, Signals], timeout: float
    ) -> int:
        """The requests in the model's batch, or zero if the ranking has to go on without it."""
        assert self._models.reranker
        text, cards = release.preprocessor.normalize(said), release.card_handles
        optional = self._models.cascades or self._models.settings.model_url
        try:
            wait = TIME_SHARE * timeout if optional else timeout
            return await add_model_signals(signals, self._models.reranker, text, cards, wait)
        except SkillyardError as error:
            if not optional:
                raise
            if not isinstance(error, ModelUnavailableError | OverloadedError):
                log.warning("a sentence was ranked without the language model: %s", error)
            self.misses, self.missed_at = self.misses + 1, time.monotonic()
            return 0

    async def _query(self, release: Release, said: str, timeout: float) -> tuple[Query, int]:
        """And where the text of a message begins in it."""
        check_text(said, self._max_text_length)
        await _indexed(release)
        preprocessor = release.preprocessor
        key = release.id, said, preprocessor.extractor.names.edition
        if known := self._queries.get(key):
            return known
        text, start = await parsed(said, partial(preprocessor.with_message_start, said), timeout)
        self.embedding_lookups["hit" if text in self._embeddings else "miss"] += 1
        sample = Sample(
            text, await self._embedding(text, timeout), said=preprocessor.normalize(said)
        )
        known = self._queries[key] = await self._ranked(release.ranker.queries, sample), start
        return known

    async def _embedding(self, text: str, timeout: float) -> Embedding:
        if not (embedding := self._embeddings.get(text)):
            embedding = self._embeddings[text] = await self._models.encoder.embed(text, timeout)
        return embedding

    async def _reader(
        self, release: Release, skill: Skill, text: str, now: datetime, scope: Scope, timeout: float
    ) -> Callable[[], Parsed]:
        """Once the encoder has done its part, the rest may run on any thread."""
        normalize, extractor = release.preprocessor.normalize, release.preprocessor.extractor
        said, tagger, tagged = normalize.aligned(text), release.tagger, None
        if tagger and tagger.reads(skill.id, said.text):
            masked = release.preprocessor.masked(said.text)
            tokens = (await self._embedding(masked.text, timeout)).tokens  # Recall has paid for it.
            if words := Words.of(skill.id, said, masked, tokens):
                hidden = await self._tagged(tagger.hidden, words)
                tagged = partial(tagger.read, skill, words=words, hidden=hidden)

        def read() -> Parsed:
            baseline = Baseline.of(extractor, skill, said, now, scope)
            taught = tagged and tagged(baseline)
            reading = taught if taught and not baseline.parsed.message else baseline.guessed
            wording = extractor.guesser(skill).wording
            return Parsed(skill, baseline, reading, wording, normalize, taught=reading is taught)

        return read


async def _indexed(release: Release) -> None:
    """After a table was replaced, sentences wait for its index, and the event loop does not."""
    names = release.preprocessor.extractor.names
    if not names.is_ready:
        await asyncio.to_thread(names.prepare)


def _size(embedding: Embedding) -> int:
    """In short sentences."""
    return 1 + (len(embedding.tokens.spans) // _SHORT_TOKENS if embedding.tokens else 0)
