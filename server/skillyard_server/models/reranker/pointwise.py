"""Scores sentences against cards whose keys and values are computed once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean

import torch

from skillyard_protos.v1 import skill_pb2
from skillyard_server.models.attention import Segment
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import Signals
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.cache import CardCache
from skillyard_server.models.reranker.prompt import INSTRUCTION, NO, YES, card_heading, request_line


@dataclass(frozen=True)
class CardPrefix:
    ids: tuple[int, ...]
    last_example: int  # The index of its first token, or the end if the card has no example.
    tokens: int  # How many of the ids a sentence sees.

    def without_last_example(self) -> "CardPrefix":
        """It reads the same cached keys. Attention is causal, so that is exact."""
        return replace(self, tokens=self.last_example)


@dataclass(frozen=True)
class RerankJob:
    prefixes: tuple[CardPrefix, ...]
    suffix: tuple[int, ...]  # The sentence's line and the end of the chat frame.
    scored: int  # The likelihood covers this many tokens, which follow the line's dash.

    @property
    def tokens(self) -> int:
        return len(self.prefixes) * len(self.suffix)


class CardScorer:
    """`prompt` and `job` only tokenise, and may be called while another thread runs the model."""

    def __init__(self, model: LanguageModel, cache_bytes: float = math.inf) -> None:
        self._model, self._encode = model, model.tokenizer.encode
        # The instruction's last token may merge with the line breaks after it.
        stem = model.tokenizer.head + self._encode(INSTRUCTION)[:-1]
        self.cache = CardCache(model, cache_bytes, stem)
        self._ending = model.tokenizer.tail
        answers = self._encode(YES)[:1] + self._encode(NO)[:1]
        if len(set(answers)) != 2:
            raise ModelError(f"model {model.name}: its tokenizer begins {YES} and {NO} alike")
        self._answers = torch.tensor(answers, device=model.device)

    def prompt(self, skill: skill_pb2.Skill) -> CardPrefix:
        """Tokenise a card, or raise ValueError if it leaves the model no room for a sentence."""
        ids = self._model.tokenizer.head + self._encode(card_heading(skill))
        last_example = len(ids)
        for example in skill.card.examples:
            last_example = len(ids)
            ids += self._encode(request_line(example))
        shortest_suffix = len(self._encode(request_line("a"))) + len(self._ending)
        self._model.check_fits(f"the card of {skill.id}", len(ids) + shortest_suffix)
        return CardPrefix(ids, last_example, len(ids))

    def prefill(self, prefixes: Sequence[CardPrefix]) -> Sequence[CardPrefix]:
        """Puts them in the cache ahead of the first request."""
        self.cache.get(prefix.ids for prefix in prefixes)
        return prefixes

    def job(self, sentence: str, prefixes: Sequence[CardPrefix]) -> RerankJob:
        """Tokenise a sentence, or raise ValueError if it does not fit after one of the cards."""
        line = self._encode(request_line(sentence).rstrip("\n"))
        suffix = line + self._ending
        longest = max((prefix.tokens for prefix in prefixes), default=0)
        self._model.check_fits("the sentence and a card", longest + len(suffix))
        return RerankJob(tuple(prefixes), suffix, scored=len(line) - 1)

    def score(self, jobs: Sequence[RerankJob]) -> list[list[Signals]]:
        """Run all the jobs in one pass. Each gets signals for its prefixes, in their order.

        `verdict` is the logit of yes, minus that of no. `likelihood` is the mean log-probability
        a token of the sentence as the card's next example.
        """
        pairs = [(job, prefix) for job in jobs for prefix in job.prefixes]
        if not pairs:
            return [[] for _ in jobs]
        rows: list[int] = []  # The states that predict a token of a sentence.
        targets: list[int] = []
        last_rows: list[int] = []
        first = 0
        for job, _ in pairs:
            rows += range(first, first + job.scored)
            targets += job.suffix[1 : 1 + job.scored]
            first += len(job.suffix)
            last_rows.append(first - 1)

        model, cards = self._model, self.cache.get(prefix.ids for _, prefix in pairs)
        pasts = {prefix: cards[prefix.ids][:, : prefix.tokens] for _, prefix in pairs}
        # A copy to a GPU waits for the work before it. Made first, these let Python queue up the
        # output layer while the pass runs.
        scored, following, last = (
            torch.tensor(indices, dtype=torch.long, device=model.device)
            for indices in (rows, targets, last_rows)
        )
        states = model.states([Segment(job.suffix, pasts[prefix]) for job, prefix in pairs])
        yes, no = model.logits(states[last], self._answers).T
        per_token = model.log_probabilities(states[scored], following)
        verdicts, likelihoods = (yes - no).tolist(), iter(per_token.tolist())
        signals = (
            {"verdict": verdict, "likelihood": fmean(islice(likelihoods, job.scored))}
            for verdict, (job, _) in zip(verdicts, pairs, strict=True)
        )
        return [list(islice(signals, len(job.prefixes))) for job in jobs]
