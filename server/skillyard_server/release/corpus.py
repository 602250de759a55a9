"""Encodes a pack's texts and labelled rows for one build, and makes rankers from them."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from skillyard_server.arguments.fields import in_words
from skillyard_server.labels import Label
from skillyard_server.models.interface import Embedding, Models
from skillyard_server.models.maxsim import background
from skillyard_server.observability.progress import Answer, Item, Progress, with_progress
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.recall.triggers import Triggers
from skillyard_server.ranking.rerank.ranker import Ranker
from skillyard_server.release.preprocessor import (
    Preprocessor,
    exclusions_of,
    outline_of,
    summary_of,
)
from skillyard_server.release.release import Release
from skillyard_skills.pack import Pack

_AT_ONCE_WHILE_SERVING = 16  # Items in flight, once callers may be waiting for a release.


class Corpus:
    """What `previous` has encoded is not encoded again."""

    def __init__(
        self,
        pack: Pack,
        models: Models,
        config: RankerConfig,
        progress: Progress,
        previous: Release | None,
    ) -> None:
        self.skills, self.preprocessor = pack.skills, Preprocessor(pack)
        self.models, self.config, self.progress = models, config, progress
        self._known = previous.embeddings if previous else {}
        self._at_once = min(models.at_once, _AT_ONCE_WHILE_SERVING if previous else sys.maxsize)
        rules = {skill: entry.triggers for skill, entry in pack.entries.items()}
        self._triggers = Triggers(rules, self.preprocessor.normalize)
        self.embeddings: dict[tuple[str, bool], Embedding] = {}
        self.cards: list[Sample] = []
        self._exclusions: list[Sample] = []

    async def read_cards(self) -> None:
        skills = self.skills
        bare = [skill for skill in skills if not skill.card.examples]
        said = [Label(text, skill.id) for skill in skills for text in skill.card.examples]
        # With no example, a tool's name is the nearest thing to how it is asked for.
        said += [Label(in_words(skill.id), skill.id) for skill in bare]
        said += [Label(text, None) for text in background()]
        described = skills if self.config.descriptions else bare
        summaries = [Label(summary_of(skill), skill.id) for skill in described]
        summaries += [Label(text, skill.id) for skill in bare for text in outline_of(skill)]
        ruled_out = [Label(text, skill.id) for skill in skills for text in exclusions_of(skill)]
        self.cards = await self.read("Reading examples", said)
        self.cards += await self.read("Reading cards", summaries, query=False)
        self._exclusions = await self.read("Reading exclusions", ruled_out, query=False)

    async def read(self, job: str, labels: Sequence[Label], *, query: bool = True) -> list[Sample]:
        async def sample(label: Label) -> Sample:
            key = text, _ = self.preprocessor.for_encoder(label.text), query
            if key not in self.embeddings:
                found = self._known.get(key) or await self.models.encoder.embed(text, query=query)
                self.embeddings[key] = replace(found, tokens=None)
            said = self.preprocessor.normalize(label.text)
            return Sample(text, self.embeddings[key], label.skill, said)

        return await self.each(job, sample, labels)

    async def ranker(self, samples: list[Sample]) -> Ranker:
        parts = (self.skills, samples, self._exclusions, self._triggers, self.config)
        return await asyncio.to_thread(Ranker, *parts)

    async def each(
        self, job: str, work: Callable[[Item], Awaitable[Answer]], items: Sequence[Item]
    ) -> list[Answer]:
        return await with_progress(job, work, items, self._at_once, self.progress)
