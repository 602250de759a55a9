"""Each skill's centre in FAISS and in a keyword index."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from skillyard_server.models.interface import MAX_CANDIDATES, Vectors
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.space import Numbers, Point, Points, unit_rows
from skillyard_server.ranking.recall.vectors import VectorIndex


@dataclass(frozen=True)
class Probe:
    """A sentence as an index sees it."""

    dense: Vectors
    by_keywords: Vectors
    """For each skill."""


class SkillIndex:
    def __init__(self, points: Points, members: sparse.csr_array, config: RankerConfig) -> None:
        """`members` is [skills, texts]: one where the text asks for the skill."""
        sentence = unit_rows(members @ points.sentence) * config.sentence
        maxsim = unit_rows(members @ points.maxsim) * config.maxsim
        self.centres = np.hstack([sentence, maxsim])
        self._vectors = VectorIndex(self.centres, on_gpu=config.on_gpu)
        keywords = members @ points.keywords
        lengths = np.sqrt(keywords.multiply(keywords).sum(axis=1)) + 1e-12
        self._keywords = sparse.csr_array(keywords * (config.keywords / lengths)[:, None])

    def probe(self, point: Point) -> Probe:
        return Probe(
            np.concatenate([point.sentence, point.maxsim]), self._keywords @ point.keywords
        )

    def nearest(self, probe: Probe, among: Numbers) -> set[int]:
        """Those of `among` that either index puts near a sentence."""
        if len(among) <= MAX_CANDIDATES:
            return set(among.tolist())
        by_vector = self._vectors.nearest(probe.dense, among, MAX_CANDIDATES)
        by_keyword = (-probe.by_keywords[among]).argpartition(MAX_CANDIDATES)[:MAX_CANDIDATES]
        return {*by_vector.tolist(), *among[by_keyword].tolist()}

    def similarity(self, probe: Probe, skills: Numbers) -> Vectors:
        return np.asarray(self.centres[skills] @ probe.dense + probe.by_keywords[skills])
