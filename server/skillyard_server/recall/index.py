"""Each skill's centre in FAISS and in a keyword index."""

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skillyard_server.models.encoder import Vectors
from skillyard_server.recall.space import Points, unit_rows

MAX_CANDIDATES = 20
_SHARES = {"sentence": 0.35, "sketch": 0.35, "keywords": 0.3}


class SkillIndex:
    def __init__(self, points: Points, members: sparse.csr_array) -> None:
        """`members` is [skills, texts]: one where the text asks for the skill."""
        sentence = unit_rows(members @ points.sentence) * _SHARES["sentence"]
        sketch = unit_rows(members @ points.sketch) * _SHARES["sketch"]
        self._centres = np.hstack([sentence, sketch])
        self._vectors = faiss.IndexFlatIP(self._centres.shape[1])
        self._vectors.add(self._centres)
        keywords = members @ points.keywords
        lengths = np.sqrt(keywords.multiply(keywords).sum(axis=1)) + 1e-12
        self._keywords = sparse.csr_array(keywords.T * (_SHARES["keywords"] / lengths))

    def nearest(self, point: Points) -> NDArray[np.intp]:
        """The skills that either index puts near one point, in no order."""
        count = min(MAX_CANDIDATES, self._vectors.ntotal)
        _, by_vector = self._vectors.search(_dense(point), count)
        by_keyword = np.argpartition(-self._keyword_scores(point), count - 1)[:count]
        return np.union1d(by_vector[0], by_keyword)

    def similarity(self, point: Points, skills: NDArray[np.intp]) -> Vectors:
        scores: Vectors = self._centres[skills] @ _dense(point)[0]
        return scores + self._keyword_scores(point)[skills]

    def _keyword_scores(self, point: Points) -> Vectors:
        scores: Vectors = (point.keywords @ self._keywords).toarray()[0]
        return scores


def _dense(point: Points) -> Vectors:
    return np.hstack([point.sentence, point.sketch])
