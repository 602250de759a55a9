"""Runs in semantic-router's environment: a pickled `Job` in, its `Answers` for each setting out."""

import asyncio
import logging
import pickle
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from semantic_router import IndexedRouter, Route  # type: ignore[import-not-found]
from semantic_router.encoders import BM25Encoder, DenseEncoder  # type: ignore[import-not-found]
from semantic_router.tokenizers import BaseTokenizer  # type: ignore[import-not-found]

from loadtest.baselines.exchange import Answers, Job, Row, Setting

_HOLD_OUT_EVERY = 5


class GivenVectors(DenseEncoder):  # type: ignore[misc]
    vectors: Any

    def __call__(self, docs: list[str]) -> list[Any]:
        return [np.frombuffer(self.vectors[doc], np.float32) for doc in docs]

    async def acall(self, docs: list[str]) -> list[Any]:
        return self(docs)


class GivenTokens(BaseTokenizer):  # type: ignore[misc]
    def __init__(self, tokens: dict[str, list[int]]) -> None:
        self._tokens = tokens
        # BM25 makes arrays as wide as the vocabulary, so only tokens in use get a number. 0 pads.
        used = sorted({token for ids in tokens.values() for token in ids})
        self._numbers = {token: number for number, token in enumerate(used, 1)}

    @property
    def vocab_size(self) -> int:
        return len(self._numbers) + 1

    def tokenize(self, texts: list[str], pad: bool = True) -> Any:
        rows = [[self._numbers[token] for token in self._tokens[text]] for text in texts]
        width = max(1, *map(len, rows))
        return np.array([row + [0] * (width - len(row)) for row in rows])


def _router(job: Job, setting: Setting, learned: Sequence[Row]) -> Any:
    utterances = {
        # A route with no utterance could never win, so a bare card keeps its description.
        card.skill: card.examples + [card.description] * (setting.descriptions or not card.examples)
        for card in job.cards
    }
    for text, skill in learned:
        if skill:
            utterances[skill].append(text)
    return IndexedRouter(
        GivenVectors(name="given", vectors=job.vectors),
        [Route(name=skill, utterances=texts) for skill, texts in utterances.items()],
        sparse_encoder=setting.bm25 and BM25Encoder(GivenTokens(job.tokens[setting.bm25])),
        top_k=setting.top_k or sys.maxsize,
        aggregation=setting.aggregation,
    )


async def _probabilities(job: Job, setting: Setting, scores: list[float]) -> list[float]:
    """The scores through the package's own calibrator, fitted on rows that its index lacks."""
    held, learned = job.calibration, []
    if job.learn:
        held = job.calibration[::_HOLD_OUT_EVERY]
        learned = [row for row in job.calibration if row not in held]
    router = _router(job, setting, learned)
    with np.errstate(over="ignore"):
        try:
            await router.afit([text for text, _ in held], [skill for _, skill in held])
        except ValueError:  # It fits nothing to rows that are all right, or all wrong.
            return [min(max(score, 0.0), 1.0) for score in scores]
        return [float(probability) for probability in router.calibrator(np.array(scores))]


async def _answers(job: Job, setting: Setting) -> Answers:
    router = _router(job, setting, job.calibration if job.learn else [])
    # Routes with no hit score zero. Leaving them out spares the package an object for each.
    choices = [await router.acall(text, threshold=sys.float_info.min) for text in job.sentences]
    scores = [float(choice.confidence or 0.0) for choice in choices]
    skills = [choice.name and str(choice.name) for choice in choices]
    return Answers(skills, scores, await _probabilities(job, setting, scores))


def main() -> None:
    # A setting whose score predicts nothing draws a warning, and loses to another anyway.
    logging.getLogger("semantic_router").setLevel(logging.ERROR)
    job: Job = pickle.load(sys.stdin.buffer)
    pickle.dump([asyncio.run(_answers(job, each)) for each in job.settings], sys.stdout.buffer)


if __name__ == "__main__":
    main()
