"""Orders sentences by how much their review would teach. It needs no model."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from skillyard.text.normalize import fold

_ALIKE = 0.6  # The cosine from which two sentences are nearly the same.
_LEAST = 0.05  # So that the other factors still order the sure and the familiar.
_FEW_EXAMPLES = 5
_DOUBT = 0.5


@dataclass(frozen=True)
class Unreviewed:
    text: str
    skill: str
    """The one that it probably asks for."""
    confidence: float
    wrong: bool = False
    """Whether a speaker has shown that it was misread."""


@dataclass(frozen=True)
class Place:
    index: int
    count: int
    """How often it, or nearly the same, was said."""
    reasons: Sequence[str]


def by_worth(
    sentences: Sequence[Unreviewed],
    said: Mapping[str, int],
    taught: Sequence[str],
    examples: Mapping[str, int],
) -> Iterator[Place]:
    """`said` counts the traffic by text, and `examples` what each skill has been `taught`.

    A sentence is worth more the likelier it was misread and the oftener it is said, and less the
    more it is like one that is taught or offered already, and the more of those its skill has.
    """
    if not sentences:
        return
    heard = Counter(dict.fromkeys((each.text for each in sentences), 1)) | Counter(said)
    vectors = _vectors([*(each.text for each in sentences), *heard, *taught])
    own, first_taught = vectors[: len(sentences)], len(sentences) + len(heard)
    alike = (own @ vectors[len(sentences) : first_taught].T) >= _ALIKE
    counts = np.maximum(alike @ np.array(list(heard.values())), 1)
    doubts = np.array([1.0 if each.wrong else _doubt(each.confidence) for each in sentences])
    worth = (_LEAST + doubts) * (1 + np.log(counts))
    familiar = np.zeros(len(sentences))
    if taught:
        familiar = (own @ vectors[first_taught:].T).max(axis=1).toarray().ravel()
    skills = np.array([each.skill for each in sentences])
    known = np.array([examples.get(each.skill, 0) for each in sentences], dtype=float)
    for _ in sentences:
        at = int(np.argmax(worth * (_LEAST + 1 - familiar) / np.sqrt(_FEW_EXAMPLES + known)))
        yield Place(at, int(counts[at]), _reasons(sentences[at], examples))
        worth[at] = -1
        familiar = np.maximum(familiar, (own @ own[[at]].T).toarray().ravel())
        known += skills == skills[at]


def _doubt(confidence: float) -> float:
    """Most at even odds. What is surely no skill's sentence teaches as little as a sure one."""
    return 4 * confidence * (1 - confidence)


def _reasons(sentence: Unreviewed, examples: Mapping[str, int]) -> list[str]:
    holds = {
        "error": sentence.wrong,
        "doubt": _doubt(sentence.confidence) >= _DOUBT,
        "few_examples": sentence.skill and examples.get(sentence.skill, 0) < _FEW_EXAMPLES,
    }
    return [reason for reason, true in holds.items() if true]


def _vectors(texts: Sequence[str]) -> scipy.sparse.csr_array:
    """Of length one: [texts, pairs of characters], the rare pairs weighing more."""
    padded = (f" {fold(text)} " for text in texts)
    pairs = [{text[at : at + 2] for at in range(len(text) - 1)} for text in padded]
    frequency = Counter(pair for own in pairs for pair in own)
    columns = {pair: at for at, pair in enumerate(frequency)}
    weights = {pair: math.log(1 + len(texts) / count) for pair, count in frequency.items()}
    lengths = [math.hypot(*map(weights.__getitem__, own)) for own in pairs]
    cells = (
        (weights[pair] / lengths[row], row, columns[pair])
        for row, own in enumerate(pairs)
        for pair in own
    )
    values, *places = zip(*cells, strict=True)
    return scipy.sparse.csr_array((values, tuple(places)), shape=(len(texts), len(columns)))
