"""Scores sentences against cards whose keys and values are computed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

import torch

from skillyard_protos.v1 import skill_pb2
from skillyard_server.models.attention import Segment
from skillyard_server.models.hub import ModelError
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.rerank.prompt import NO, QUESTION, YES, card_heading, request_line

_PREFILL_TOKENS = 4096  # In one pass. It bounds the activations, however many cards there are.


@dataclass(frozen=True)
class CardPrompt:
    ids: tuple[int, ...]
    last_example: int  # The index of its first token, or `tokens` if the card has no example.

    @property
    def tokens(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, eq=False)
class CardPrefix:
    keys_values: torch.Tensor  # [layers, tokens, 2, key heads, head size]
    last_example: int

    @property
    def tokens(self) -> int:
        return self.keys_values.shape[1]

    @property
    def nbytes(self) -> int:
        return self.keys_values.nbytes

    def without_last_example(self) -> "CardPrefix":
        """A view that ends before the card's last example. Attention is causal, so it is exact."""
        return CardPrefix(self.keys_values[:, : self.last_example], self.last_example)


@dataclass(frozen=True)
class RerankJob:
    prefixes: tuple[CardPrefix, ...]
    suffix: tuple[int, ...]  # The sentence's line, the question and the end of the chat frame.
    scored: int  # The likelihood covers this many tokens, which follow the line's dash.

    @property
    def tokens(self) -> int:
        return len(self.prefixes) * len(self.suffix)


@dataclass(frozen=True)
class Signals:
    verdict: float  # The logit of yes, minus that of no.
    likelihood: float  # Mean log-probability a token of the sentence as the card's next example.


class CardScorer:
    """`prompt` and `job` only tokenise, and may be called while another thread runs the model."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._encode = model.tokenizer.encode
        self._ending = self._encode(QUESTION) + model.tokenizer.tail
        answers = self._encode(YES)[:1] + self._encode(NO)[:1]
        if len(set(answers)) != 2:
            raise ModelError(f"model {model.name}: its tokenizer begins {YES} and {NO} alike")
        self._answers = torch.tensor(answers, device=model.device)

    def prompt(self, skill: skill_pb2.Skill) -> CardPrompt:
        """Tokenise a card, or raise ValueError if it leaves the model no room for a sentence."""
        ids = self._model.tokenizer.head + self._encode(card_heading(skill))
        last_example = len(ids)
        for example in skill.card.examples:
            last_example = len(ids)
            ids += self._encode(request_line(example))
        shortest_suffix = len(self._encode(request_line("a"))) + len(self._ending)
        self._model.check_fits(f"the card of {skill.id}", len(ids) + shortest_suffix)
        return CardPrompt(ids, last_example)

    def prefill(self, prompts: Sequence[CardPrompt]) -> list[CardPrefix]:
        return [
            CardPrefix(keys_values, prompt.last_example)
            for batch in _passes(prompts)
            for prompt, keys_values in zip(
                batch, self._model.keys_values([prompt.ids for prompt in batch]), strict=True
            )
        ]

    def job(self, sentence: str, prefixes: Sequence[CardPrefix]) -> RerankJob:
        """Tokenise a sentence, or raise ValueError if it does not fit after one of the cards."""
        line = self._encode(request_line(sentence))
        suffix = line + self._ending
        longest = max((prefix.tokens for prefix in prefixes), default=0)
        self._model.check_fits("the sentence and a card", longest + len(suffix))
        return RerankJob(tuple(prefixes), suffix, scored=len(line) - 1)

    def score(self, jobs: Sequence[RerankJob]) -> list[list[Signals]]:
        """Run all the jobs in one pass. Each gets signals for its prefixes, in their order."""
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

        model = self._model
        states = model.states([Segment(job.suffix, prefix.keys_values) for job, prefix in pairs])
        yes, no = model.logits(states[last_rows], self._answers).T
        per_token = model.log_probabilities(
            states[rows], torch.tensor(targets, device=model.device)
        )
        verdicts, likelihoods = iter((yes - no).tolist()), iter(per_token.tolist())
        return [
            [Signals(next(verdicts), fmean(islice(likelihoods, job.scored))) for _ in job.prefixes]
            for job in jobs
        ]


def _passes(prompts: Sequence[CardPrompt]) -> Iterator[list[CardPrompt]]:
    batch: list[CardPrompt] = []
    tokens = 0
    for prompt in prompts:
        if batch and tokens + prompt.tokens > _PREFILL_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(prompt)
        tokens += prompt.tokens
    if batch:
        yield batch
