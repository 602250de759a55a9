"""Encodes a pack's texts and labelled rows for one build, and makes rankers from them."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

import numpy as np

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
from skillyard_server.storage.cache import NO_CACHE, Cache, as_json, code_of, from_json, key_of
from skillyard_skills.pack import Pack

_AT_ONCE_WHILE_SERVING = 16  # Items in flight, once callers may be waiting for a release.


@dataclass(frozen=True)
class Caches:
    """Where a build keeps what it made from the cards alone, and what it made from rows too."""

    cards: Cache = NO_CACHE
    rows: Cache = NO_CACHE


class Corpus:
    """What `previous` has encoded is not encoded again."""

    def __init__(
        self,
        pack: Pack,
        models: Models,
        config: RankerConfig,
        progress: Progress,
        previous: Release | None,
        caches: Caches,
    ) -> None:
        self._caches, self._reading = caches, _reading_key(pack) if caches.cards.folder else ""
        self.skills, self.preprocessor = pack.routed_skills, Preprocessor(pack)
        self.models, self.config, self.progress = models, config, progress
        self._known = previous.embeddings if previous else {}
        self._at_once = min(models.at_once, _AT_ONCE_WHILE_SERVING if previous else sys.maxsize)
        rules = {skill: entry.triggers for skill, entry in pack.routed.items()}
        self._triggers = Triggers(rules, self.preprocessor.normalize)
        self.embeddings: dict[tuple[str, bool], Embedding] = {}
        self.cards: list[Sample] = []
        self._exclusions: list[Sample] = []

    async def index_names(self) -> None:
        kept = partial(self._caches.cards.texts, key_of(self._reading))
        await asyncio.to_thread(self.preprocessor.extractor.names.prepare, kept)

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

    async def read(
        self, job: str, labels: Sequence[Label], *, query: bool = True, row: bool = False
    ) -> list[Sample]:
        """`row` says that they are labelled rows, and not from the cards."""
        cache, said = self._caches.rows if row else self._caches.cards, [x.text for x in labels]
        both = await asyncio.to_thread(
            cache.texts, key_of(self._reading, said), partial(self._prepared, said)
        )
        texts = list(zip(both[::2], both[1::2], strict=True))
        keys = dict.fromkeys((text, query) for text, _ in texts)
        self.embeddings |= {key: self._known[key] for key in keys if key in self._known}
        if new := [key for key in keys if key not in self.embeddings]:
            self.embeddings |= zip(new, await self._encoded(job, new, cache), strict=True)
        return [
            Sample(text, self.embeddings[text, query], label.skill, said, row)
            for label, (text, said) in zip(labels, texts, strict=True)
        ]

    def _prepared(self, texts: Sequence[str]) -> list[str]:
        """Each as the encoder reads it, and then as it is normalized."""
        steps = self.preprocessor.for_encoder, self.preprocessor.normalize
        return [step(text) for text in texts for step in steps]

    async def _encoded(
        self, job: str, texts: Sequence[tuple[str, bool]], cache: Cache
    ) -> list[Embedding]:
        async def embed(text: tuple[str, bool]) -> Embedding:
            return replace(await self.models.encoder.embed(text[0], query=text[1]), tokens=None)

        key = key_of(self.models.fingerprint, texts)
        if kept := await asyncio.to_thread(cache.get, key):
            return list(map(Embedding, kept["sentence"], kept["maxsim"]))
        found = await self.each(job, embed, texts)
        if cache.folder:
            sentence, maxsim = (
                np.stack([e.sentence for e in found]),
                np.stack([e.maxsim for e in found]),
            )
            await asyncio.to_thread(cache.put, key, {"sentence": sentence, "maxsim": maxsim})
        return found

    async def learned(self, rows: Sequence[Label], fit: Callable[[], Awaitable[str]]) -> str:
        """What `fit` makes of the cards and these rows, unless an earlier start has kept it."""
        cache = self._caches.rows if rows else self._caches.cards
        key = key_of(self._reading, self.models.fingerprint, "learned", list(rows))
        if kept := await asyncio.to_thread(cache.get, key):
            return str(from_json(kept))
        if text := await fit():  # If nothing could be learned, the next start says why again.
            await asyncio.to_thread(cache.put, key, as_json(text))
        return text

    async def ranker(self, samples: list[Sample], *, served: bool = False) -> Ranker:
        """Only one that is to be `served` is worth keeping."""
        cache = self._caches.rows if any(s.row for s in samples) else self._caches.cards
        parts = (self.skills, samples, self._exclusions, self._triggers, self.config)
        return await asyncio.to_thread(Ranker, *parts, cache if served else NO_CACHE)

    async def each(
        self, job: str, work: Callable[[Item], Awaitable[Answer]], items: Sequence[Item]
    ) -> list[Answer]:
        return await with_progress(job, work, items, self._at_once, self.progress)


def _reading_key(pack: Pack) -> str:
    """All that decides what is a name in a text, and how the text is masked."""
    code = code_of("skillyard.text", "skillyard_server.arguments", __package__)
    code += code_of("skillyard_protos", "skillyard_skills.entities", "skillyard_skills.pack")
    code += "".join(map(version, ("cn2an", "opencc", "pypinyin", "rjieba")))
    skills = [skill.SerializeToString(deterministic=True) for skill in pack.skills]
    stated = [(entry.example_arguments, entry.example_times) for entry in pack.entries.values()]
    tables = {entity: table.digest for entity, table in pack.tables.items()}
    return key_of(code, skills, stated, pack.synonyms, pack.calendar, tables)
