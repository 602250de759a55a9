"""Builds a release from a pack, and from labelled rows where there are any."""

import asyncio
import hashlib
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_server.calibration.ceiling import Ceiling
from skillyard_server.calibration.confidence import DEFAULT_CONFIDENCE
from skillyard_server.calibration.weights import Trial, fit_weights
from skillyard_server.inference import Inference
from skillyard_server.labels import Label
from skillyard_server.models.sketch import background
from skillyard_server.progress import Progress, in_order, silent
from skillyard_server.reader import Reader, summary_of
from skillyard_server.recall.space import Sample
from skillyard_server.release import Release
from skillyard_server.rerank.fusion import ENCODER_WEIGHTS, fuse
from skillyard_server.rerank.ranker import Ranker, Signals
from skillyard_server.rerank.scorer import CardPrefix
from skillyard_skills.pack import Pack

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CANDIDATES = 5
_MAX_TRIALS = 64  # Each costs one rerank at start-up.
_FOLDS = 10


class Builder:
    def __init__(
        self, pack: Pack, inference: Inference, thresholds: Thresholds, progress: Progress = silent
    ) -> None:
        self._pack = pack
        self._inference = inference
        self._thresholds = thresholds
        self._progress = progress
        self._reader = Reader(pack)
        self._skills = pack.skills
        self._ids = [skill.id for skill in self._skills]

    async def build(self, labels: Sequence[Label] = (), *, learn: bool = False) -> Release:
        """`labels` fit the confidence. With `learn`, the ranking learns from them too."""
        cards = await self._card_samples()
        rows = await self._each("Reading labelled rows", self._sample, labels)
        release = Release(
            id=self._identity(labels, learn),
            pack=self._pack,
            reader=self._reader,
            ranker=await self._ranker([*cards, *rows] if learn else cards),
            prefixes={},
            weights=ENCODER_WEIGHTS,
            confidence=DEFAULT_CONFIDENCE,
            ceiling=Ceiling(self._reader, self._thresholds.execute),
            thresholds=self._thresholds,
        )
        if self._inference.has_model:
            readable = [self._reader.for_model(skill) for skill in self._skills]
            cached = await self._each("Caching cards", self._inference.prefill, readable)
            prefixes = dict(zip(self._ids, cached, strict=True))
            weights = fit_weights(await self._held_out_trials(cards, prefixes))
            release = replace(release, prefixes=prefixes, weights=weights)
        if not labels:
            return release
        signals = (
            await self._cross_fitted(cards, rows)
            if learn
            else [_signals(release.ranker, r) for r in rows]
        )
        if release.prefixes:
            await self._add_verdicts("Calibrating", labels, signals, release.prefixes)
        rankings = [fuse(each, release.weights) for each in signals]
        right = [ranking.first == row.skill for ranking, row in zip(rankings, rows, strict=True)]
        confidence = release.confidence.refit([ranking.evidence for ranking in rankings], right)
        return replace(release, confidence=confidence)

    async def _card_samples(self) -> list[Sample]:
        said = [Label(text, skill.id) for skill in self._skills for text in skill.card.examples]
        said += [Label(text, None) for text in background()]
        written = [Label(summary_of(skill), skill.id) for skill in self._skills]
        return [
            *await self._each("Reading examples", self._sample, said),
            *await self._each("Reading cards", partial(self._sample, query=False), written),
        ]

    async def _held_out_trials(
        self, cards: list[Sample], prefixes: Mapping[str, CardPrefix]
    ) -> list[Trial]:
        """Every card loses its last example, and some of those examples are routed."""
        last = {s.id: s.card.examples[-1] for s in self._skills if s.card.examples}
        held = {(skill, self._reader.for_encoder(text)) for skill, text in last.items()}
        kept = [sample for sample in cards if (sample.skill, sample.text) not in held]
        ranker = await self._ranker(kept)
        stride = len(last) // (_MAX_TRIALS + 1) + 1
        labels = [Label(text, skill) for skill, text in last.items()][::stride]
        signals = []
        for sample in await self._each("Reading examples", self._sample, labels):
            rivals = [skill for skill in ranker.recall(sample, CANDIDATES) if skill != sample.skill]
            signals.append(ranker.signals(sample, [str(sample.skill), *rivals][:CANDIDATES]))
        shortened = {skill: prefix.without_last_example() for skill, prefix in prefixes.items()}
        await self._add_verdicts("Weighing signals", labels, signals, shortened)
        return [(str(label.skill), each) for label, each in zip(labels, signals, strict=True)]

    async def _cross_fitted(
        self, cards: list[Sample], rows: list[Sample]
    ) -> list[dict[str, Signals]]:
        """Each row's signals, from a ranker that learned neither it nor a copy of it."""
        folds = [zlib.crc32(row.text.encode()) % _FOLDS for row in rows]
        signals: dict[int, dict[str, Signals]] = {}
        for fold in set(folds):
            others = [row for row, own in zip(rows, folds, strict=True) if own != fold]
            ranker = await self._ranker([*cards, *others])
            signals |= {
                at: _signals(ranker, rows[at]) for at, own in enumerate(folds) if own == fold
            }
            self._progress("Learning", len(signals), len(rows))
        return [signals[at] for at in range(len(rows))]

    async def _add_verdicts(
        self,
        job: str,
        labels: Sequence[Label],
        signals: Sequence[dict[str, Signals]],
        prefixes: Mapping[str, CardPrefix],
    ) -> None:
        async def add(at: int) -> None:
            text = self._reader.normalize(labels[at].text)
            await self._inference.judge_into(signals[at], text, prefixes)

        await self._each(job, add, range(len(labels)))

    async def _sample(self, label: Label, *, query: bool = True) -> Sample:
        text = self._reader.for_encoder(label.text)
        return Sample(text, await self._inference.embed(text, query=query), label.skill)

    async def _ranker(self, samples: list[Sample]) -> Ranker:
        return await asyncio.to_thread(Ranker, self._ids, samples)

    async def _each(
        self, job: str, work: Callable[[Item], Awaitable[Answer]], items: Sequence[Item]
    ) -> list[Answer]:
        answers = []
        async for answer in in_order(work, items, self._inference.at_once):
            answers.append(answer)
            self._progress(job, len(answers), len(items))
        return answers

    def _identity(self, labels: Sequence[Label], learn: bool) -> str:
        digest = hashlib.sha256(
            repr(
                [self._inference.name, self._pack.synonyms, self._thresholds, labels, learn]
            ).encode()
        )
        for skill in self._skills:
            digest.update(skill.SerializeToString(deterministic=True))
        return digest.hexdigest()[:12]


def _signals(ranker: Ranker, sample: Sample) -> dict[str, Signals]:
    return ranker.signals(sample, list(ranker.recall(sample, CANDIDATES)))
