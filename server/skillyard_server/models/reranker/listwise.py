"""All candidates in one prompt, and one label token read.

Nothing can be cached: each card's keys depend on the cards before it. So a request pays for every
card, and this mode is there to compare the pointwise one with.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from string import ascii_uppercase

import torch

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.models.attention import Segment
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import MAX_CANDIDATES
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.prompt import card_heading, request_line

_INSTRUCTION = "Here are some skills, each under a letter, and then a request from a user.\n"
_QUESTION = "Which skill does the request ask for? Answer with its letter."
_LABELS = ascii_uppercase[:MAX_CANDIDATES]

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class ListedCard:
    skill: str
    heading: Tokens
    examples: tuple[Tokens, ...]

    @property
    def tokens(self) -> int:
        return len(self.heading) + sum(map(len, self.examples))

    def without_last_example(self) -> "ListedCard":
        return ListedCard(self.skill, self.heading, self.examples[:-1])


@dataclass(frozen=True)
class ListJob:
    ids: Tokens
    places: tuple[int, ...]
    """Each candidate's place in the prompt."""

    @property
    def tokens(self) -> int:
        return len(self.ids)


class ListScorer:
    def __init__(self, model: LanguageModel) -> None:
        self._model, self._encode = model, model.tokenizer.encode
        labels = [self._encode(letter)[-1] for letter in _LABELS]
        if len(set(labels)) != len(labels):
            raise ModelError(f"model {model.name}: its tokenizer has no token for each letter")
        self._labels = torch.tensor(labels, device=model.device)

    def card(self, skill: Skill) -> ListedCard:
        heading = card_heading(skill, instruction="").lstrip()
        examples = tuple(self._encode(request_line(text)) for text in skill.card.examples)
        return ListedCard(skill.id, self._encode(heading), examples)

    def job(self, sentence: str, cards: Sequence[ListedCard]) -> ListJob:
        # In order of id, or a model that favours the first letter would only echo the recall.
        listed = sorted(cards, key=lambda card: card.skill)
        parts = [self._model.tokenizer.head, self._encode(_INSTRUCTION)]
        for letter, card in zip(_LABELS, listed, strict=False):
            parts += [self._encode(f"\n{letter}\n"), card.heading, *card.examples]
        parts += [self._encode(f"\nThe request:\n{request_line(sentence)}{_QUESTION}")]
        ids = tuple(chain(*parts, self._model.tokenizer.tail))
        self._model.check_fits("the sentence and its candidates' cards", len(ids))
        return ListJob(ids, tuple(map(listed.index, cards)))

    def score(self, jobs: Sequence[ListJob]) -> list[list[dict[str, float]]]:
        """Each candidate's `verdict` is the log-probability of its letter among those offered."""
        states = self._model.states([Segment(job.ids) for job in jobs])
        ends = [end - 1 for end in accumulate(job.tokens for job in jobs)]
        logits = self._model.logits(states[ends], self._labels).cpu()
        return [
            [{"verdict": value} for value in row[list(job.places)].log_softmax(0).tolist()]
            for job, row in zip(jobs, logits, strict=True)
        ]
