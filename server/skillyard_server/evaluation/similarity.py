"""How similar cards are to the encoder, and which pairs are the most confusable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from skillyard_server.models.interface import Embedding, Models
from skillyard_server.models.maxsim import background
from skillyard_server.observability.progress import Progress, in_order, with_progress
from skillyard_server.release.preprocessor import Preprocessor, summary_of
from skillyard_skills.pack import Pack

_TEXTS_AT_ONCE, _CARDS_AT_ONCE = 8, 4


@dataclass(frozen=True)
class SimilarPair:
    first: str
    second: str
    similarity: float


class CardSimilarity:
    """The cosine between the mean embeddings of two cards' descriptions and examples."""

    def __init__(self, skills: Sequence[str], vectors: NDArray[np.float32]) -> None:
        self._skills = list(skills)
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        self._cosines = unit @ unit.T
        np.fill_diagonal(self._cosines, -np.inf)

    @classmethod
    async def of(
        cls,
        pack: Pack,
        models: Models,
        progress: Progress,
        known: Mapping[tuple[str, bool], Embedding] | None = None,
    ) -> Self:
        preprocessor = Preprocessor(pack)

        async def embed(text: str) -> Embedding:
            return (known or {}).get((text, True)) or await models.encoder.embed(text)

        async def mean_of(texts: Sequence[str]) -> NDArray[np.float32]:
            embedded = in_order(embed, map(preprocessor.for_encoder, texts), _TEXTS_AT_ONCE)
            mean: NDArray[np.float32] = np.mean([each.sentence async for each in embedded], axis=0)
            return mean

        # Measured from language at large, or an encoder's common offset would make all cards alike.
        origin = await mean_of(background())
        cards = [[summary_of(skill), *skill.card.examples] for skill in pack.routed_skills]
        means = await with_progress("Comparing cards", mean_of, cards, _CARDS_AT_ONCE, progress)
        return cls([skill.id for skill in pack.routed_skills], np.array(means) - origin)

    def confusable_pairs(self, limit: int) -> list[SimilarPair]:
        """The most alike first."""
        # No skill can be in more than `limit` of them, which bounds the sort.
        pairs = [
            SimilarPair(self._skills[row], self._skills[column], float(cosines[column]))
            for row, cosines in enumerate(self._cosines)
            for column in row + 1 + np.argsort(-cosines[row + 1 :], kind="stable")[:limit]
        ]
        return sorted(pairs, key=lambda pair: -pair.similarity)[:limit]

    def nearest(self) -> list[SimilarPair]:
        """Each skill with the one most like it. A lone skill has none."""
        return [
            SimilarPair(skill, self._skills[cosines.argmax()], float(cosines.max()))
            for skill, cosines in zip(self._skills, self._cosines, strict=True)
            if len(self._skills) > 1
        ]
