"""Everything that one encoder pass says about a sentence: its candidates, and their signals."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.recall.groups import Groups
from skillyard_server.recall.index import Numbers, SkillIndex
from skillyard_server.recall.space import Point, Sample, Space
from skillyard_server.recall.triggers import Triggers
from skillyard_server.rerank.head import Head, Nearness
from skillyard_server.rerank.recipe import Recipe

Signals = dict[str, float]

# What a trigger of weight 1 adds, on the scale on which a card's own example scores 1.
TRIGGER_SHARE = 0.5


@dataclass(frozen=True)
class Query:
    """What recall and rerank both need of a sentence."""

    sample: Sample
    point: Point
    fired: Mapping[str, float]


class Ranker:
    def __init__(
        self,
        skills: Sequence[Skill],
        samples: Sequence[Sample],
        exclusions: Sequence[Sample],
        triggers: Triggers,
        recipe: Recipe,
    ) -> None:
        self._ids = [skill.id for skill in skills]
        self._triggers, self._recipe = triggers, recipe
        # One more output, after the skills, for texts that ask for none.
        self._numbers = {skill: number for number, skill in enumerate([*self._ids, None])}
        self._space = Space(samples)
        self._points, self._owners = self._space.place(samples), self._numbered(samples)
        self._excluded = self._space.place(exclusions) if exclusions else None
        self._excluders = self._numbered(exclusions)

        cells = (self._owners, range(len(samples)))
        ones = np.ones(len(samples), np.float32)
        targets = sparse.csr_array((ones, cells), shape=(len(self._numbers), len(samples)))
        self._index = SkillIndex(self._points, targets[:-1], recipe)
        self._head = Head(self._points, targets, recipe)
        self._groups = None
        if recipe.hierarchy:
            stated = [skill.group for skill in skills]
            self._groups = Groups(stated, self._index.centres, self._points, targets[:-1], recipe)

    def query(self, sample: Sample) -> Query:
        return Query(sample, self._space.point(sample), self._triggers.fired(sample.said))

    def recall(self, query: Query, limit: int, barred: Collection[str] = ()) -> dict[str, float]:
        """The closest skills that are not `barred`, best first, each with its score."""
        point, fired = query.point, query.fired
        among = np.delete(np.arange(len(self._ids)), [self._numbers[skill] for skill in barred])
        if self._groups and len(among):
            among = self._groups.narrow(point, among, limit)
        triggered = [self._numbers[skill] for skill in fired if skill not in barred]
        near = np.union1d(self._index.nearest(point, among), np.array(triggered, np.intp))
        scores = self._index.similarity(point, near)
        scores += [TRIGGER_SHARE * fired.get(self._ids[number], 0.0) for number in near]
        best = np.argsort(-scores, kind="stable")[:limit]
        return {self._ids[near[at]]: float(scores[at]) for at in best}

    def signals(self, query: Query, skills: Sequence[str]) -> dict[str, Signals]:
        point, fired = query.point, query.fired
        numbers = np.array([self._numbers[skill] for skill in skills])
        nearness = Nearness(self._points, point, self._recipe)
        head, similarity = self._head.scores(nearness), self._index.similarity(point, numbers)
        exclusion = self._exclusion(point, nearness, numbers)
        return {
            skill: {
                "head": float(head[numbers[at]] if self._recipe.head else similarity[at]),
                "similarity": float(similarity[at]),
                "no_skill": float(head[-1]),
                "exclusion": exclusion[at],
                "trigger": TRIGGER_SHARE * fired.get(skill, 0.0),
            }
            for at, skill in enumerate(skills)
        }

    def _exclusion(self, point: Point, nearness: Nearness, skills: Numbers) -> list[float]:
        """From 0, where a skill's own texts are the nearer, to 1 for an exclusion's very words."""
        if self._excluded is None:
            return [0.0] * len(skills)
        against = Nearness(self._excluded, point, self._recipe)
        owns = (nearness.greatest(self._owners == skill) for skill in skills)
        return [
            max(against.greatest(self._excluders == skill) - own, 0) / (1.01 - own)
            for skill, own in zip(skills, owns, strict=True)
        ]

    def _numbered(self, samples: Sequence[Sample]) -> Numbers:
        return np.array([self._numbers[sample.skill] for sample in samples], np.intp)
