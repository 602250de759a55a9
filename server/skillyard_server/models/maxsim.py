"""Token-level matching in one vector: an approximation of late interaction (MaxSim).

A sentence's mean blurs its words: 温度 and 湿度 barely move it. Here each of many fixed random
directions keeps the token that reaches furthest along it, so two vectors are close when each
text has a close match for the other's tokens.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

_DIRECTIONS = 2048
# Words are still distinct at half depth, and have their meaning in context near the top.
_DEPTHS = (1 / 2, 5 / 6)


def background() -> list[str]:
    """Model-written sentences that ask for no skill, as a sample of language at large."""
    return (files(__package__) / "background.txt").read_text("utf-8").splitlines()


def maxsim_layers(layers: int) -> list[int]:
    """Whose outputs are read. The embedding's is number 0."""
    return [round(depth * layers) for depth in _DEPTHS]


def pooling_for(sample: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    """The fields of `MaxSimPooling`. `sample` is [tokens, features]."""
    # Unlike the newer generators, this one gives the same numbers in every version of numpy.
    directions = np.random.RandomState(0).randn(sample.shape[1], _DIRECTIONS).astype(np.float32)
    return {"mean": sample.mean(0), "spread": sample.std(0).clip(1e-6), "directions": directions}


@dataclass(frozen=True)
class MaxSimPooling:
    mean: NDArray[np.float32]
    spread: NDArray[np.float32]
    """These two even out the few features that are always large."""
    directions: NDArray[np.float32]

    def __call__(self, texts: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
        """[texts, directions], from each text's [tokens, features]."""
        states = (np.concatenate(texts) - self.mean) / self.spread
        reach = states / np.linalg.norm(states, axis=1, keepdims=True) @ self.directions
        ends = np.cumsum([len(text) for text in texts])
        furthest = np.stack([own.max(0) for own in np.split(reach, ends[:-1])])
        return np.asarray(furthest - furthest.mean(1, keepdims=True))
