"""Groups declined sentences. Many that are alike point to a skill that is missing."""

import asyncio
from collections import Counter
from collections.abc import Sequence

import numpy as np
import scipy

from skillyard_protos.v1.feedback_pb2 import SkillSuggestion
from skillyard_server.observability.progress import in_order
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.space import Sample, Space
from skillyard_server.ranking.rerank.head import gram
from skillyard_server.routing.engine import Engine

_AT_ONCE = 8
_LIKENESS = 0.3  # The mean kernel between the sentences of a group.
_SMALLEST, _SHOWN = 3, 10


async def suggestions(engine: Engine, declined: Sequence[str]) -> list[SkillSuggestion]:
    release, counts = engine.release, Counter(declined)
    if len(declined) < _SMALLEST:
        return []
    texts = [release.preprocessor.for_encoder(text) for text in counts]
    embeddings = [each async for each in in_order(engine.models.encoder.embed, texts, _AT_ONCE)]
    samples = list(map(Sample, texts, embeddings))
    # Centred among the pack's texts too, or a list on a single topic would lose that topic.
    known = [Sample(text, embedding) for (text, _), embedding in release.embeddings.items()]
    return await asyncio.to_thread(_grouped, counts, samples, known)


def _grouped(
    counts: Counter[str], samples: list[Sample], known: list[Sample]
) -> list[SkillSuggestion]:
    likeness, said = gram(Space([*known, *samples]).place(samples), RankerConfig()), list(counts)
    groups = np.ones(1)
    if len(said) > 1:
        distances = (1 - likeness)[np.triu_indices(len(said), 1)].clip(0)
        groups = scipy.cluster.hierarchy.fcluster(
            scipy.cluster.hierarchy.linkage(distances, "average"), 1 - _LIKENESS, "distance"
        )
    found = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        typical = members[np.argsort(-likeness[np.ix_(members, members)].sum(1), kind="stable")]
        count = sum(counts[said[at]] for at in members)
        if count >= _SMALLEST:
            found.append(
                SkillSuggestion(count=count, sentences=[said[at] for at in typical[:_SHOWN]])
            )
    return sorted(found, key=lambda suggestion: -suggestion.count)
