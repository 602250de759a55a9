"""Asks whether a model tells a pack's most confusable skills apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import TYPE_CHECKING

from skillyard.errors import InvalidRequestError
from skillyard.transport.backend import Backend
from skillyard_protos.v1.router_pb2 import RerankRequest
from skillyard_server.evaluation.screen import scores as duels
from skillyard_server.evaluation.screen.held_out import Round, rounds_of
from skillyard_server.evaluation.screen.scores import Duel, Screening
from skillyard_server.evaluation.similarity import Likeness, Pair
from skillyard_server.labels import Label
from skillyard_server.observability.progress import Progress, in_order
from skillyard_skills.pack import Pack

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

Start = Callable[[Pack], AbstractAsyncContextManager["Engine"]]

_TIMEOUT = 600.0


async def screen_pack(
    pack: Pack, labels: Sequence[Label], start: Start, progress: Progress
) -> Screening:
    """The engine must rerank pointwise, so that a language model reads every sentence."""
    if len(pack.entries) < 2:
        raise InvalidRequestError("this pack cannot support the test: it has only one skill")
    rounds = rounds_of(pack, labels)
    counts = Counter(s for each in rounds for s, texts in each.sentences.items() for _ in texts)
    if len(counts) < 2:
        raise duels.unsupported("fewer than two skills have a sentence that can be held back")
    async with start(rounds[0].pack) as engine:
        from skillyard_server.ranking.rerank.fusion import MODEL_SIGNALS  # Slow to import.

        inference = engine.inference
        pairs = (await Likeness.of(pack, inference, progress)).closest_pairs(duels.PAIRS)
        usable = duels.usable_pairs(pairs, counts)
        signals = MODEL_SIGNALS if inference.has_model else ()
        fought: list[Duel] = []
        total = sum(len(_choices(each, usable)) for each in rounds)
        for each in rounds:
            if each is not rounds[0]:
                release = await engine.builder(each.pack, None, progress).build()
                engine = engine.for_evaluation(release)
            fight = partial(_duel, engine, signals)
            async for duel in in_order(fight, _choices(each, usable), inference.at_once):
                fought.append(duel)
                progress("Screening", len(fought), total)
    return duels.screening_of(inference.name, pairs, fought)


def _choices(round_: Round, pairs: Sequence[Pair]) -> list[tuple[str, str, str]]:
    return [
        (skill, rival, text)
        for pair in pairs
        for skill, rival in ((pair.first, pair.second), (pair.second, pair.first))
        for text in round_.sentences.get(skill, ())
    ]


async def _duel(backend: Backend, signals: Sequence[str], choice: tuple[str, str, str]) -> Duel:
    """With no `signals`, the final score decides."""
    skill, rival, text = choice
    ranked = await backend.rerank(RerankRequest(text=text, skills=[skill, rival]), _TIMEOUT)
    own, other = sorted(ranked.candidates, key=lambda each: each.skill != skill)
    leads = {name: own.signals[name] - other.signals[name] for name in signals}
    return Duel(skill, rival, text, leads or {"encoder": own.score - other.score})
