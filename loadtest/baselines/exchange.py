"""What passes between the benchmark and semantic-router. Both environments import this file."""

from dataclasses import dataclass
from typing import Literal

# A sentence and its skill, which is None when it is out of scope.
Row = tuple[str, str | None]


@dataclass(frozen=True)
class Setting:
    aggregation: Literal["max", "mean", "sum"]
    top_k: int | None
    """None for every utterance."""
    descriptions: bool
    """Whether a card's description counts as one more utterance."""
    bm25: str | None = None
    """For hybrid routing, the model whose tokenizer splits the text."""

    def __str__(self) -> str:
        parts = [f"{self.aggregation} of " + (f"top {self.top_k}" if self.top_k else "all")]
        parts += ["descriptions"] if self.descriptions else []
        parts += [f"BM25 on the tokens of {self.bm25}"] if self.bm25 else []
        return ", ".join(parts)


@dataclass(frozen=True)
class Card:
    skill: str
    description: str
    examples: list[str]


@dataclass(frozen=True)
class Job:
    cards: list[Card]
    calibration: list[Row]
    sentences: list[str]
    vectors: dict[str, bytes]
    """float32, as bytes, since the two environments need not have the same numpy."""
    tokens: dict[str, dict[str, list[int]]]
    """By tokenizer, then by text."""
    settings: list[Setting]
    learn: bool


@dataclass(frozen=True)
class Answers:
    """One setting's answer to each of a job's sentences."""

    skills: list[str | None]
    scores: list[float]
    probabilities: list[float]
