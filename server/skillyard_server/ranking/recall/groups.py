"""Hierarchical routing: the nearest groups first, and then only their skills."""

import math
from collections.abc import Sequence

import faiss
import numpy as np
from scipy import sparse

from skillyard_server.models.interface import Vectors
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.index import SkillIndex
from skillyard_server.ranking.recall.space import Numbers, Point, Points

_GROUPS_KEPT = 2


class Groups:
    def __init__(
        self,
        stated: Sequence[str],
        centres: Vectors,
        points: Points,
        members: sparse.csr_array,
        config: RankerConfig,
    ) -> None:
        """Skills with no stated group are clustered by their centres."""
        names = list(stated)
        if loose := [at for at, name in enumerate(names) if not name]:
            clusters = faiss.Kmeans(
                centres.shape[1], math.isqrt(len(loose)), spherical=True, min_points_per_centroid=1
            )
            clusters.train(centres[loose])
            for at, cluster in zip(loose, clusters.assign(centres[loose])[1], strict=True):
                names[at] = f"\n{cluster}"
        _, self._group_of = np.unique(names, return_inverse=True)
        cells = (self._group_of, range(len(names)))
        in_group = sparse.csr_array((np.ones(len(names), np.float32), cells))
        self._index = SkillIndex(points, in_group @ members, config)

    def narrow(self, point: Point, among: Numbers, at_least: int) -> Numbers:
        groups, sizes = np.unique(self._group_of[among], return_counts=True)
        order = np.argsort(-self._index.similarity(self._index.probe(point), groups))
        needed = int(np.searchsorted(np.cumsum(sizes[order]), at_least)) + 1
        return among[np.isin(self._group_of[among], groups[order[: max(needed, _GROUPS_KEPT)]])]
