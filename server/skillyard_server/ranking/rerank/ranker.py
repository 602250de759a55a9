"""Everything that one encoder pass says about a sentence: its candidates, and their signals."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.models.interface import Signals, Vectors
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.groups import Groups
from skillyard_server.ranking.recall.index import Probe, SkillIndex
from skillyard_server.ranking.recall.space import Numbers, Point, Sample, Space
from skillyard_server.ranking.recall.triggers import Triggers
from skillyard_server.ranking.rerank.head import Head, KernelRow, kernel_rows
from skillyard_server.ranking.row_weight import spread_of, weight_of_rows
from skillyard_server.storage.cache import NO_CACHE, Cache

CANDIDATES = 5  # Unless a request asks for another number.
# What a trigger of weight 1 adds, on the scale on which a card's own example scores 1.
TRIGGER_SHARE = 0.5
_BROAD_TEXTS, _FAVOURITES = 20, 2
_ALL_BUT_SAME = 0.8
_SEVERAL, _OFFSET = 4, 0.1
_CLEAR = 0.3  # Above every other output, none included, by more than this is no surer.


@dataclass(frozen=True)
class Query:
    """What recall and rerank both need of a sentence."""

    sample: Sample
    point: Point
    probe: Probe
    fired: Mapping[str, float]
    kernel: KernelRow
    against: KernelRow
    """With what the cards rule out, if they rule out anything."""
    head: Vectors
    """For each skill, and last for none."""


class Ranker:
    def __init__(
        self,
        skills: Sequence[Skill],
        samples: Sequence[Sample],
        exclusions: Sequence[Sample],
        triggers: Triggers,
        config: RankerConfig,
        cache: Cache = NO_CACHE,
    ) -> None:
        self.samples = samples
        self._remade = partial(
            Ranker, skills, exclusions=exclusions, triggers=triggers, config=config
        )
        self._ids = [skill.id for skill in skills]
        rows = [sample for sample in samples if sample.row]
        row_weight = weight_of_rows([row.skill for row in rows], len(skills))
        config = config.for_rows([row.text for row in rows], row_weight)
        self._triggers, self._config = triggers, config
        # One more output, after the skills, for texts that ask for none.
        self._numbers = {skill: number for number, skill in enumerate([*self._ids, None])}
        self._space = Space(samples)
        self._points, self._owners = self._space.place(samples), self._numbered(samples)
        self._excluded = self._space.place(exclusions) if exclusions else None
        self._texts_of, self._exclusions_of = map(self._by_output, (samples, exclusions))

        cells = (self._owners, range(len(samples)))
        ones = np.ones(len(samples), np.float32)
        targets = sparse.csr_array((ones, cells), shape=(len(self._numbers), len(samples)))
        self._index = SkillIndex(self._points, targets[:-1], config)
        # Rows of several skills show which is common. Rows of one show only what somebody chose.
        spread = spread_of([row.skill for row in rows], min(len(skills) - 1, _SEVERAL))
        self._sizes = np.bincount(self._owners)
        imbalance = spread * float(np.square(self._sizes[:-1] / len(samples)).sum())
        self._head = Head(self._points, targets, config, imbalance, cache)
        self._offsets = (1 - spread) * self._offsets_for(rows)
        self._groups = None
        if config.hierarchy:
            stated = [skill.group for skill in skills]
            self._groups = Groups(stated, self._index.centres, self._points, targets[:-1], config)

    def without(self, texts: Collection[str]) -> "Ranker":
        """One that has not seen these texts. An output keeps its card's last text all the same."""
        kept = {sample.skill: sample for sample in self.samples if not sample.row}
        return self._remade([s for s in self.samples if s.text not in texts or s is kept[s.skill]])

    def query(self, sample: Sample) -> Query:
        return self.queries([sample])[0]

    def queries(self, samples: Sequence[Sample]) -> list[Query]:
        points, config = [*map(self._space.point, samples)], self._config
        kernels = kernel_rows(self._points, points, config)
        against = kernel_rows(self._excluded, points, config) if self._excluded else kernels
        heads = self._head.scores(kernels)
        heads = heads - self._offsets * (1 - heads.clip(0, 1))
        probes = map(self._index.probe, points)
        fired = (self._triggers.fired(sample.said) for sample in samples)
        return list(map(Query, samples, points, probes, fired, kernels, against, heads))

    def recall(self, query: Query, limit: int, barred: Collection[str] = ()) -> dict[str, float]:
        """The closest skills that are not `barred`, best first, each with its score."""
        point, fired = query.point, query.fired
        among = np.arange(len(self._ids))
        if barred:
            among = np.delete(among, [self._numbers[skill] for skill in barred])
        if self._groups and len(among):
            among = self._groups.narrow(point, among, limit)
        triggered = [self._numbers[skill] for skill in fired if skill not in barred]
        broad = self._broad_favourites(query, among, limit)
        near = sorted(self._index.nearest(query.probe, among).union(triggered, broad))
        alike = self._index.similarity(query.probe, np.array(near, np.intp)).tolist()
        scores = {
            number: own + TRIGGER_SHARE * fired.get(self._ids[number], 0.0)
            for number, own in zip(near, alike, strict=True)
        }
        best = sorted(near, key=lambda number: (number not in broad, -scores[number]))[:limit]
        return {self._ids[n]: scores[n] for n in sorted(best, key=lambda number: -scores[number])}

    def signals(self, query: Query, skills: Sequence[str]) -> dict[str, Signals]:
        numbers = [self._numbers[skill] for skill in skills]
        alike = self._index.similarity(query.probe, np.array(numbers, np.intp)).tolist()
        heads, exclusions = query.head[numbers].tolist(), self._exclusions(query, numbers)
        second, first = np.partition(query.head, -2)[-2:].tolist()
        return {
            skill: {
                "head": head if self._config.head else similarity,
                "similarity": similarity,
                "no_skill": float(query.head[-1]),
                "clearance": min(head - (second if head == first else first), _CLEAR),
                "exclusion": exclusions.get(number, 0.0),
                "trigger": TRIGGER_SHARE * query.fired.get(skill, 0.0),
            }
            for skill, number, head, similarity in zip(skills, numbers, heads, alike, strict=True)
        }

    def _exclusions(self, query: Query, skills: Sequence[int]) -> dict[int, float]:
        """From 0, where a skill's own texts are the nearer, to 1 for an exclusion's very words."""
        if not (skills := [skill for skill in skills if len(self._exclusions_of[skill])]):
            return {}
        own = query.kernel.greatest([self._texts_of[skill] for skill in skills])
        against = query.against.greatest([self._exclusions_of[skill] for skill in skills])
        return dict(
            zip(skills, (np.maximum(against - own, 0) / (1.01 - own)).tolist(), strict=True)
        )

    def _broad_favourites(self, query: Query, among: Numbers, limit: int) -> list[int]:
        """Those of the head's best skills that have many texts, whose centre may be near none; and
        one that has all but this very sentence."""
        best = among[np.argsort(-query.head[among])[: min(_FAVOURITES, limit)]].tolist()
        broad = (n for n in best if self._sizes[n] > _BROAD_TEXTS or query.head[n] > _ALL_BUT_SAME)
        return [*broad] if self._config.head else []

    def _offsets_for(self, rows: Sequence[Sample]) -> Vectors:
        """What offsets the pull of an output's rows on doubtful sentences."""
        counts = np.bincount(self._numbered(rows), minlength=len(self._sizes))
        return np.asarray(_OFFSET * np.log((counts / (self._sizes - counts)).clip(1)), np.float32)

    def _by_output(self, samples: Sequence[Sample]) -> list[Numbers]:
        owners = self._numbered(samples)
        return [np.flatnonzero(owners == number) for number in range(len(self._numbers))]

    def _numbered(self, samples: Sequence[Sample]) -> Numbers:
        return np.array([self._numbers[sample.skill] for sample in samples], np.intp)
