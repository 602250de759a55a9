"""Builds a release from a pack, and from labelled rows where there are any."""

import asyncio
import hashlib
import logging
import sys
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TypeVar

from pydantic_core import to_json

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.fields import in_words
from skillyard_server.arguments.tagging.tagger import Tagger
from skillyard_server.labels import Label
from skillyard_server.models.interface import CardHandle, Embedding, Models, Signals
from skillyard_server.models.sketch import background
from skillyard_server.observability.progress import Progress, in_order, silent
from skillyard_server.ranking.calibration.confidence import DEFAULT_CONFIDENCE
from skillyard_server.ranking.calibration.fit import fit, held_out, wrong_share
from skillyard_server.ranking.calibration.weights import Trial, fit_weights
from skillyard_server.ranking.calibration.witness import Witness
from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.recall.triggers import Triggers
from skillyard_server.ranking.recipe import Recipe
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS, add_model_signals, fuse
from skillyard_server.ranking.rerank.ranker import Ranker
from skillyard_server.ranking.trust import trust_in
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.ceiling import Ceiling
from skillyard_server.release.fitted import Fitted
from skillyard_server.release.preprocessor import (
    Preprocessor,
    exclusions_of,
    outline_of,
    summary_of,
)
from skillyard_server.release.release import Release
from skillyard_server.release.tagging import tagger_for
from skillyard_server.settings import Settings
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

Item = TypeVar("Item")
Answer = TypeVar("Answer")
# A labelled row, and the signals of its candidates.
Row = tuple[Sample, dict[str, Signals]]

CANDIDATES = 5
_MAX_TRIALS = 64  # Each costs one rerank at start-up.
_FOLDS = 10
_BESIDE_CALLERS = 16  # Items in flight, once there is a release that callers may be waiting for.
_ENOUGH_CROSS_FITTED = 2000  # More rows would not move the confidence's few coefficients.


class Builder:
    """What `previous`, a release on the same models, has encoded, cached or fitted is kept."""

    def __init__(
        self,
        pack: Pack,
        models: Models,
        thresholds: Thresholds,
        progress: Progress = silent,
        recipe: Recipe | None = None,
        previous: Release | None = None,
    ) -> None:
        self._pack, self._skills, self._preprocessor = pack, pack.skills, Preprocessor(pack)
        self._models, self._thresholds, self._progress = models, thresholds, progress
        self._recipe, self._previous = recipe or Recipe(), previous
        rules = {skill: entry.triggers for skill, entry in pack.entries.items()}
        self._triggers = Triggers(rules, self._preprocessor.normalize)
        self._embeddings: dict[tuple[str, bool], Embedding] = {}
        self._cards: list[Sample] = []
        self._exclusions: list[Sample] = []

    async def build(
        self, labels: Sequence[Label] = (), *, learn: bool = False, fitted: Fitted | None = None
    ) -> Release:
        """`labels` fit the confidence. With `learn`, the ranking learns from them too.

        Of an earlier `fitted`, what does not depend on the rows is kept.
        """
        return await self._release(labels, learn, fitted, calibrated=False)

    async def restore(self, stored: Calibration | None, fitted: Fitted | None = None) -> Release:
        """`fitted` was stored with these rows, and is by default their own. Unless it is stale,
        nothing is fitted."""
        if not stored:
            return await self.build(fitted=fitted)
        rows, fitted = stored.rows_of(self._pack), fitted or stored.fitted
        if cause := fitted.staleness(self._models.name, self._pack):
            log.warning("The calibration is fitted again from its %d rows: %s.", len(rows), cause)
        return await self._release(rows, stored.learned, fitted, calibrated=not cause)

    async def _release(
        self, labels: Sequence[Label], learn: bool, fitted: Fitted | None, *, calibrated: bool
    ) -> Release:
        """With `calibrated`, the confidences of `fitted` hold for these `labels`."""
        samples = await self._each("Reading labelled rows", self._sample, labels)
        samples = [replace(sample, row=True) for sample in samples]
        await self._read_cards()
        prefixes = await self._prefixes()
        known = self._on_these_models(fitted)
        if not (fitted and calibrated and labels):
            fitted = await self._uncalibrated(known, prefixes, for_rows=bool(labels))
        taught, tagger = labels if learn else (), known.tagger if known else ""
        embed, progress = self._models.encoder.embed, self._progress
        tagger = await tagger_for(self._pack, self._preprocessor, taught, tagger, embed, progress)
        fitted = fitted.but(tagger=tagger)
        release = Release(
            id="",
            pack=self._pack,
            preprocessor=self._preprocessor,
            ranker=await self._ranker([*self._cards, *samples] if learn else self._cards),
            card_handles=prefixes,
            fitted=fitted,
            ceiling=Ceiling(self._preprocessor, self._thresholds),
            thresholds=self._thresholds,
            embeddings=self._embeddings,
            tagger=Tagger.parse(tagger) if tagger else None,
            witness=await self._witness(samples) if labels and not learn else None,
        )
        if labels and not calibrated:
            trust = trust_in([label.skill for label in labels], len(self._skills))
            rows = await (
                self._unlearned_rows(samples)
                if learn
                else self._witnessed_rows(release.ranker, samples)
            )
            release = await self._calibrated(release, rows, trust)
            misrouted = wrong_share(release.outcomes, self._thresholds.act)
            release = replace(release, fitted=release.fitted.but(misrouted=misrouted))
        return replace(release, id=self._identity(labels, learn, release.fitted))

    def _on_these_models(self, fitted: Fitted | None) -> Fitted | None:
        offered = fitted, self._previous.fitted if self._previous else None
        return next((f for f in offered if f and f.models == self._models.name), None)

    async def _unlearned_rows(self, samples: list[Sample]) -> list[Row]:
        rows: list[Row] = []
        async for ranker, unseen in self._cross_fitted(samples):
            rows += await asyncio.to_thread(_rows, ranker, unseen)
            if len(rows) >= _ENOUGH_CROSS_FITTED:
                break
        self._progress("Cross-fitting", len(samples), len(samples))
        return rows

    async def _witnessed_rows(self, ranker: Ranker, samples: list[Sample]) -> list[Row]:
        rows: list[Row] = []
        async for witness, unseen in self._cross_fitted(samples):
            for sample, signals in _rows(ranker, unseen):
                Witness(witness).add_to(signals, sample)
                rows.append((sample, signals))
        self._progress("Cross-fitting", len(samples), len(samples))
        return rows

    async def _witness(self, samples: list[Sample]) -> Witness:
        return Witness(await self._ranker([*self._cards, *samples]))

    async def _prefixes(self) -> dict[str, CardHandle]:
        if not self._models.reranker:
            return {}
        cached = await self._each("Caching cards", self._cached_card, self._skills)
        return {skill.id: card for skill, card in zip(self._skills, cached, strict=True)}

    async def _uncalibrated(
        self, known: Fitted | None, prefixes: Mapping[str, CardHandle], *, for_rows: bool
    ) -> Fitted:
        """A confidence that is about to be fitted to rows gets weights for these very cards."""
        models, pack = self._models.name, self._pack
        if known and not (
            known.staleness(models, pack) or (for_rows and known.changed_cards(pack))
        ):
            return known.but(
                encoder_confidence=DEFAULT_CONFIDENCE, confidence=DEFAULT_CONFIDENCE, misrouted=0.0
            )
        weights = fit_weights(await self._trials(prefixes)) if prefixes else ENCODER_WEIGHTS
        return Fitted.uncalibrated(models, pack, weights)

    async def _calibrated(self, release: Release, rows: list[Row], trust: float) -> Release:
        ranked = [(fuse(signals, ENCODER_WEIGHTS), sample.skill) for sample, signals in rows]
        fitted, outcomes = (
            release.fitted.but(encoder_confidence=fit(ranked, trust)),
            held_out(ranked, trust),
        )
        if not release.card_handles:
            return replace(release, fitted=fitted, outcomes=outcomes)
        sure = [
            self._models.cascades and o.confidence >= self._thresholds.execute for o in outcomes
        ]
        doubtful = [row for row, skipped in zip(rows, sure, strict=True) if not skipped]
        await self._add_verdicts("Calibrating", doubtful, release.card_handles)
        ranked = [(fuse(signals, release.weights), sample.skill) for sample, signals in doubtful]
        outcomes = [*compress(outcomes, sure), *held_out(ranked, trust)]
        return replace(release, fitted=fitted.but(confidence=fit(ranked, trust)), outcomes=outcomes)

    async def _read_cards(self) -> None:
        said = [Label(text, skill.id) for skill in self._skills for text in skill.card.examples]
        # With no example, a tool's name is the nearest thing to how it is asked for.
        said += [Label(in_words(s.id), s.id) for s in self._skills if not s.card.examples]
        said += [Label(text, None) for text in background()]
        described = [s for s in self._skills if self._recipe.descriptions or not s.card.examples]
        summaries = [Label(summary_of(skill), skill.id) for skill in described]
        bare = [skill for skill in self._skills if not skill.card.examples]
        summaries += [Label(text, skill.id) for skill in bare for text in outline_of(skill)]
        ruled_out = [
            Label(text, skill.id) for skill in self._skills for text in exclusions_of(skill)
        ]
        written = partial(self._sample, query=False)
        self._cards = await self._each("Reading examples", self._sample, said)
        self._cards += await self._each("Reading cards", written, summaries)
        self._exclusions = await self._each("Reading exclusions", written, ruled_out)

    async def _trials(self, prefixes: Mapping[str, CardHandle]) -> list[Trial]:
        """Every card loses its last example, and some of those examples are routed."""
        last = [Label(s.card.examples[-1], s.id) for s in self._skills if s.card.examples]
        samples = await self._each("Reading examples", self._sample, last)
        held = {(sample.skill, sample.text) for sample in samples}
        ranker = await self._ranker([s for s in self._cards if (s.skill, s.text) not in held])
        rows = []
        for sample in samples[:: len(samples) // (_MAX_TRIALS + 1) + 1]:
            query = ranker.query(sample)
            skills = dict.fromkeys([str(sample.skill), *ranker.recall(query, CANDIDATES)])
            rows.append((sample, ranker.signals(query, list(skills)[:CANDIDATES])))
        shortened = {skill: prefix.without_last_example() for skill, prefix in prefixes.items()}
        await self._add_verdicts("Weighing signals", rows, shortened)
        return [(str(sample.skill), signals) for sample, signals in rows]

    async def _cross_fitted(
        self, samples: list[Sample]
    ) -> AsyncIterator[tuple[Ranker, list[Sample]]]:
        """Each fold of the rows, with a ranker that learned neither them nor copies of them."""
        folds = [(zlib.crc32(sample.text.encode()) % _FOLDS, sample) for sample in samples]
        for fold in sorted({own for own, _ in folds}):
            self._progress("Cross-fitting", sum(own < fold for own, _ in folds), len(samples))
            ranker = await self._ranker([*self._cards, *(s for own, s in folds if own != fold)])
            yield ranker, [sample for own, sample in folds if own == fold]

    async def _add_verdicts(
        self, job: str, rows: list[Row], prefixes: Mapping[str, CardHandle]
    ) -> None:
        reranker = self._models.reranker
        assert reranker
        await self._each(
            job, lambda row: add_model_signals(row[1], reranker, row[0].said, prefixes), rows
        )

    async def _cached_card(self, skill: Skill) -> CardHandle:
        card = self._preprocessor.for_model(skill)
        if (
            (old := self._previous)
            and skill.id in old.card_handles
            and old.preprocessor.for_model(old.skill(skill.id)) == card
        ):
            return old.card_handles[skill.id]
        assert self._models.reranker
        return await self._models.reranker.prefill(card)

    async def _sample(self, label: Label, *, query: bool = True) -> Sample:
        key = text, _ = self._preprocessor.for_encoder(label.text), query
        if key not in self._embeddings:
            known = self._previous.embeddings.get(key) if self._previous else None
            embedding = known or await self._models.encoder.embed(text, query=query)
            self._embeddings[key] = replace(embedding, tokens=None)
        return Sample(
            text, self._embeddings[key], label.skill, self._preprocessor.normalize(label.text)
        )

    async def _ranker(self, samples: list[Sample]) -> Ranker:
        parts = (self._skills, samples, self._exclusions, self._triggers, self._recipe)
        return await asyncio.to_thread(Ranker, *parts)

    async def _each(
        self, job: str, work: Callable[[Item], Awaitable[Answer]], items: Sequence[Item]
    ) -> list[Answer]:
        answers = []
        at_once = min(self._models.at_once, _BESIDE_CALLERS if self._previous else sys.maxsize)
        async for answer in in_order(work, items, at_once):
            answers.append(answer)
            self._progress(job, len(answers), len(items))
        return answers

    def _identity(self, labels: Sequence[Label], learn: bool, fitted: Fitted) -> str:
        """Of all that decides an answer. What was left at its default does not count."""
        source: list[object] = [[], False]
        if labels:
            source = [to_json([labels, fitted.encoder_confidence, fitted.confidence]), learn]
        if fitted.weights != ENCODER_WEIGHTS or fitted.tagger:
            source += [dict(fitted.weights), fitted.tagger]
        files = sorted(self._pack.files.items())
        made_of = [self._models.name, files, self._recipe, self._thresholds]
        digest = hashlib.sha256(repr([made_of, source]).encode())
        for skill in self._skills:
            digest.update(skill.SerializeToString(deterministic=True))
        return digest.hexdigest()[:12]


def builder_for(
    pack: Pack,
    models: Models,
    settings: Settings,
    stored: Calibration | None,
    progress: Progress,
    previous: Release | None = None,
) -> Builder:
    bounds = settings.over(stored.bounds) if stored else settings.thresholds
    recipe = Recipe(hierarchy=settings.hierarchy)
    return Builder(pack, models, bounds, progress, recipe, previous)


def _rows(ranker: Ranker, samples: Sequence[Sample]) -> list[Row]:
    queries = map(ranker.query, samples)
    return [(q.sample, ranker.signals(q, list(ranker.recall(q, CANDIDATES)))) for q in queries]
