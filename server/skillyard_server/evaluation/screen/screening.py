"""Asks whether a model tells a pack's most confusable skills apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import TYPE_CHECKING

from skillyard.errors import InvalidRequestError, UnavailableError
from skillyard_protos.v1.router_pb2 import RerankRequest
from skillyard_server.evaluation.retries import ROW_TIMEOUT
from skillyard_server.evaluation.screen import scores
from skillyard_server.evaluation.screen.held_out import Split, held_out_splits
from skillyard_server.evaluation.screen.scores import Choice, Screening
from skillyard_server.evaluation.similarity import CardSimilarity, SimilarPair
from skillyard_server.labels import Label
from skillyard_server.observability.progress import Progress, in_order
from skillyard_server.ranking.rerank.fusion import MODEL_SIGNALS
from skillyard_skills.pack import Pack

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

Start = Callable[[Pack], AbstractAsyncContextManager["Engine"]]


async def screen_pack(
    pack: Pack, labels: Sequence[Label], start: Start, progress: Progress
) -> Screening:
    """The engine must rerank pointwise, so that a language model reads every sentence."""
    if len(pack.routed) < 2:
        raise InvalidRequestError("this pack cannot support the test: it has only one skill")
    splits = held_out_splits(pack, labels)
    counts = Counter(s for each in splits for s, texts in each.sentences.items() for _ in texts)
    if len(counts) < 2:
        raise scores.unsupported("fewer than two skills have a sentence that can be held back")
    async with start(splits[0].pack) as engine:
        models = engine.models
        pairs = (await CardSimilarity.of(pack, models, progress)).confusable_pairs(scores.PAIRS)
        usable = scores.usable_pairs(pairs, counts)
        choices: list[Choice] = []
        total = sum(len(_questions(each, usable)) for each in splits)
        for each in splits:
            if each is not splits[0]:
                release = await engine.builder(each.pack, None, progress).build()
                engine = engine.for_evaluation(release)
            choose = partial(_choice, engine)
            async for choice in in_order(choose, _questions(each, usable), models.at_once):
                choices.append(choice)
                progress("Screening", len(choices), total)
    return scores.screening_of(models.name, pairs, choices)


def _questions(split: Split, pairs: Sequence[SimilarPair]) -> list[tuple[str, str, str]]:
    return [
        (skill, distractor, text)
        for pair in pairs
        for skill, distractor in ((pair.first, pair.second), (pair.second, pair.first))
        for text in split.sentences.get(skill, ())
    ]


async def _choice(engine: "Engine", asked: tuple[str, str, str]) -> Choice:
    """With no language model, the final score decides."""
    skill, distractor, text = asked
    ranked = await engine.rerank(RerankRequest(text=text, skills=[skill, distractor]), ROW_TIMEOUT)
    own, other = sorted(ranked.candidates, key=lambda each: each.skill != skill)
    signals = [name for name in MODEL_SIGNALS if name in own.signals]
    if engine.models.reranker and not signals:
        raise UnavailableError("the language model did not answer, so it cannot be screened")
    margins = {name: own.signals[name] - other.signals[name] for name in signals}
    return Choice(skill, distractor, text, margins or {"encoder": own.score - other.score})
