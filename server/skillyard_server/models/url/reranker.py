"""The `Reranker` at a URL: the local model's prompt, one call a card, and the first token read.

A chat API does not score its prompt, so there is a `verdict` and no `likelihood`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.models.interface import Scores, Signals
from skillyard_server.models.reranker.prompt import NO, YES, card_heading, request_line
from skillyard_server.models.url.chat import ChatClient, Choice
from skillyard_server.models.url.errors import ModelUnavailableError
from skillyard_server.models.url.sender import Calls, Sender
from skillyard_server.settings import Settings

_OPTIONS = {"max_tokens": 1, "logprobs": True, "top_logprobs": 20}  # vLLM's and Ollama's most.
_LEAST_LOGPROB = -30.0  # vLLM writes -9999 for an impossible token.
_BARE_VERDICT = 5.0  # Of a Yes that comes with no probability.
_PROBE_SKILLS = ("Tell the time", "Play a song", "Book a taxi")


@dataclass(frozen=True)
class CardText:
    heading: str
    examples: tuple[str, ...] = ()

    def without_last_example(self) -> "CardText":
        return CardText(self.heading, self.examples[:-1])

    def message(self, sentence: str) -> str:
        return (self.heading + "".join(map(request_line, [*self.examples, sentence]))).rstrip("\n")


class UrlReranker:
    def __init__(self, client: ChatClient, settings: Settings) -> None:
        cards = [CardText(card_heading(Skill(card=Card(name=name)))) for name in _PROBE_SKILLS]
        self.sender = Sender("reranking", client, _calls("What time is it?", cards), settings)

    async def prefill(self, skill: Skill) -> CardText:
        """Nothing is sent. The card comes first in each call, for a server that caches prefixes."""
        return CardText(card_heading(skill), tuple(skill.card.examples))

    async def score(self, text: str, cards: Sequence[Any], timeout: float | None = None) -> Scores:
        return await self.sender.send(_calls(text, cards), timeout)


def _calls(text: str, cards: Sequence[CardText]) -> Calls[list[Signals]]:
    return Calls([card.message(text) for card in cards], _OPTIONS, _signals)


def _signals(choices: list[Choice]) -> list[Signals]:
    verdicts = [_verdict(choice) for choice in choices]
    # That says nothing of the sentence, and would raise a calibrated confidence.
    if len(verdicts) >= len(_PROBE_SKILLS) and 0 < min(verdicts) == max(verdicts):
        raise ModelUnavailableError("nonsense", f"it gives every card the same {YES}")
    return [{"verdict": verdict} for verdict in verdicts]


def _verdict(choice: Choice) -> float:
    """The log-odds of Yes. A word that is not listed is as likely as the last that is, at most."""
    listed = [
        (
            _word(each.token),
            max(-math.inf if each.logprob is None else each.logprob, _LEAST_LOGPROB),
        )
        for each in choice.first_tokens
    ]
    if len(listed) < 2:
        listed = [(_word(choice.text), 0.0), ("", -_BARE_VERDICT)]
    if not any(word in (YES, NO) for word, _ in listed):
        raise ModelUnavailableError("nonsense", f"it answers neither {YES} nor {NO}")
    least = min(logprob for _, logprob in listed)
    yes, no = (max((p for word, p in listed if word == one), default=least) for one in (YES, NO))
    return yes - no


def _word(token: str) -> str:
    """Ġ and ▁ are tokenizers' spaces."""
    return token.strip(" \n.Ġ▁").capitalize()
