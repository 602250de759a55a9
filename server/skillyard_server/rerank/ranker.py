"""Everything that one encoder pass says about a sentence: its candidates, and their signals."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from skillyard_server.recall.index import SkillIndex
from skillyard_server.recall.space import Sample, Space
from skillyard_server.rerank.head import Head

Signals = dict[str, float]


class Ranker:
    def __init__(self, skills: Sequence[str], samples: Sequence[Sample]) -> None:
        self._skills = list(skills)
        # One more output, after the skills, for texts that ask for none.
        self._numbers = {skill: number for number, skill in enumerate([*skills, None])}
        self._space = Space(samples)
        points = self._space.place(samples)
        cells = ([self._numbers[sample.skill] for sample in samples], range(len(samples)))
        ones = np.ones(len(samples), np.float32)
        targets = sparse.csr_array((ones, cells), shape=(len(self._numbers), len(samples)))
        self._index = SkillIndex(points, targets[:-1])
        self._head = Head(points, targets)

    def recall(self, sample: Sample, limit: int) -> dict[str, float]:
        """The closest skills, best first, each with its similarity."""
        point = self._space.place([sample])
        near = self._index.nearest(point)
        scores = self._index.similarity(point, near)
        best = np.argsort(-scores, kind="stable")[:limit]
        return {self._skills[near[at]]: float(scores[at]) for at in best}

    def signals(self, sample: Sample, skills: Sequence[str]) -> dict[str, Signals]:
        point = self._space.place([sample])
        numbers = np.array([self._numbers[skill] for skill in skills])
        head, similarity = self._head.scores(point), self._index.similarity(point, numbers)
        return {
            skill: {"head": float(head[n]), "similarity": float(near), "no_skill": float(head[-1])}
            for skill, n, near in zip(skills, numbers, similarity, strict=True)
        }
