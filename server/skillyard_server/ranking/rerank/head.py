"""From a sentence's similarity to each text, a score for each skill, with no training step.

A centre only asks what is near. Ridge regression also learns what sets neighbouring skills apart,
and the discriminant learns which differences within one skill mean nothing. The head is their mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import sparse

from skillyard_server.models.interface import Vectors
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.space import Numbers, Point, Points
from skillyard_server.storage.cache import NO_CACHE, Arrays, Cache, code_of, key_of

Matrix = NDArray[np.float64]

_RIDGE = 0.05
_SHRINKAGE = 0.2
# Solving is cubic in texts. Past this many, each sentence gets a small regression of its own.
MAX_SOLVED = 3000
# They are chosen from a shortlist by the two cheaper views. On 5,000 learned rows of MASSIVE and of
# BANKING77, the nearest 256 of all texts ranked no better, and took twice as long.
_NEIGHBOURS, _SHORTLIST = 128, 512


@dataclass(frozen=True)
class KernelRow:
    """The kernel between a sentence and each text. Its costly part is worked out when asked for."""

    texts: Points
    maxsim: Vectors
    """The sentence's, times that view's share."""
    rest: Vectors

    def of(self, texts: Numbers) -> Vectors:
        return np.asarray(self.rest[texts] + self.texts.maxsim[texts] @ self.maxsim)

    def greatest(self, groups: Sequence[Numbers]) -> Vectors:
        """For each group of texts, which is not empty, its greatest value or zero."""
        texts, starts = np.concatenate(groups), [0, *accumulate(map(len, groups[:-1]))]
        return np.asarray(np.maximum(np.maximum.reduceat(self.of(texts), starts), 0))


def kernel_rows(texts: Points, points: Sequence[Point], config: RankerConfig) -> list[KernelRow]:
    rests = _by_sentence(texts, np.array([point.sentence for point in points]), config).T
    return [
        KernelRow(
            texts, config.maxsim * p.maxsim, rest + config.keywords * (texts.keywords @ p.keywords)
        )
        for p, rest in zip(points, rests, strict=True)
    ]


class Head:
    def __init__(
        self,
        points: Points,
        targets: sparse.csr_array,
        config: RankerConfig,
        imbalance: float,
        cache: Cache = NO_CACHE,
    ) -> None:
        """`targets` is [outputs, texts], with a one for each text's output.

        The discriminant takes all outputs to be alike in breadth and traffic. Its half goes to the
        regression as far as there is a known `imbalance`, from 0 to 1.
        """
        self._points, self._config = points, config
        self._targets = sparse.csr_array(targets.T)
        self._solved: Arrays = {}
        if len(points) <= MAX_SOLVED:
            solve, words = partial(_solved, points, targets, config, imbalance), points.keywords
            sources = [points.sentence, points.maxsim, words.data, words.indices, words.indptr]
            sources += [targets.indices, targets.indptr, config, imbalance]
            self._solved = (
                cache.made(key_of(code_of(__package__), *sources), solve)
                if cache.folder
                else solve()
            )

    def scores(self, kernels: Sequence[KernelRow]) -> Vectors:
        """[sentences, outputs]: about 1 for an output with this text, and 0 far from them all."""
        if not (solved := self._solved):
            return np.array([*map(self._among_neighbours, kernels)])
        maxsims, rests = np.array([k.maxsim for k in kernels]), np.array([k.rest for k in kernels])
        return np.asarray(
            rests @ solved["weights"] + maxsims @ solved["by_maxsim"] + solved["bias"]
        )

    def _among_neighbours(self, kernel: KernelRow) -> Vectors:
        shortlist = _largest(kernel.rest, _SHORTLIST)
        values = kernel.of(shortlist)
        best = _largest(values, _NEIGHBOURS)
        near = shortlist[best]
        shares = _solve(gram(self._points.take(near), self._config), _RIDGE, values[best])
        return np.asarray(shares @ self._targets[near])


def _largest(values: Vectors, count: int) -> Numbers:
    return (-values).argpartition(min(count, len(values) - 1))[:count]


def _solved(
    points: Points, targets: sparse.csr_array, config: RankerConfig, imbalance: float
) -> Arrays:
    kernel, share = gram(points, config), (1 - imbalance) / 2
    discriminant, bias = _discriminant(kernel, targets)
    regression = _solve(kernel, _RIDGE, targets.T.toarray())
    weights = (share * discriminant + (1 - share) * regression).astype(np.float32)
    # The kernel is linear in the MaxSim view, so a sentence need not meet every text's.
    return {"weights": weights, "bias": share * bias, "by_maxsim": points.maxsim.T @ weights}


def gram(points: Points, config: RankerConfig) -> Matrix:
    """The kernel between each two texts."""
    values = _by_sentence(points, points.sentence, config)
    values += config.keywords * (points.keywords @ points.keywords.T).toarray()
    values += config.maxsim * (points.maxsim @ points.maxsim.T)
    return values.astype(np.float64)


def _by_sentence(texts: Points, sentences: Vectors, config: RankerConfig) -> Vectors:
    # The exponential favours the nearest sentences over many that are only on the same topic.
    return np.asarray(config.sentence * np.exp(2 * (texts.sentence @ sentences.T - 1)))


def _discriminant(gram: Matrix, targets: sparse.csr_array) -> tuple[Matrix, Matrix]:
    """Weights and bias for the likeness to each output's centre, once the directions in which an
    output's own texts differ have been shrunk."""
    means = sparse.csr_array(targets / targets.sum(axis=1)[:, None])  # [outputs, texts]

    def within(rows: Matrix) -> Matrix:
        """Each text's row, less the mean row of its output."""
        return np.asarray(rows - targets.T @ (means @ rows))

    offset = gram.mean(0) - gram.mean()
    centred = gram - gram.mean(1, keepdims=True) - offset
    spread = within(within(centred).T)
    weights = means.T.toarray() - within(_solve(spread, _SHRINKAGE, within((means @ centred).T)))
    lengths = np.sqrt(((means @ centred) * weights.T).sum(1).clip(1e-9))
    weights /= lengths * lengths.mean()
    return weights - weights.mean(0), -offset @ weights


def _solve(gram: Matrix, ridge: float, right_side: NDArray[np.floating]) -> Matrix:
    factor = scipy.linalg.cho_factor(gram + ridge * np.eye(len(gram)))
    return np.asarray(scipy.linalg.cho_solve(factor, right_side))
