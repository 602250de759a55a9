"""A sentence as the tagger sees it: a word at a time, or in Chinese a character at a time."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from skillyard.text.alignment import Aligned
from skillyard.text.sentence import Span
from skillyard_server.arguments.numerals import NUMERALS
from skillyard_server.models.interface import Tokens

MAX_WORDS = 200
WORD = re.compile(r"[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+|\d+|\S")


@dataclass(frozen=True)
class Words:
    spans: NDArray[np.intp]
    """[words, 2], in the normalized sentence."""
    features: list[tuple[str, ...]]
    states: NDArray[np.float32]
    """The mean of the encoder's states for each word's tokens."""

    @classmethod
    def of(cls, skill: str, said: Aligned, masked: Aligned, tokens: Tokens | None) -> Self | None:
        """`masked` is `said.text` as the encoder got it. None for a text that is too long."""
        spans = np.array([word.span() for word in WORD.finditer(said.text)], np.intp)
        if tokens is None or not 0 < len(spans) <= MAX_WORDS:
            return None
        places = np.array([masked.source(start, end) for start, end in tokens.spans])
        shares = (places[:, 0] < spans[:, 1:]) & (places[:, 1] > spans[:, :1])
        # The encoder's tokens say where a Chinese word of several characters begins and ends.
        joined = np.pad((shares[:-1] & shares[1:]).any(1), 1).astype(int).tolist()
        features: list[tuple[str, ...]] = [
            (
                f"word {said.text[start:end]}",
                f"shape {_shape(said.said(start, end))}",
                f"joined {joined[at]:d}{joined[at + 1]:d}",
                f"skill {skill}",
            )
            for at, (start, end) in enumerate(spans.tolist())
        ]
        means = (shares / shares.sum(1, keepdims=True).clip(1)).astype(np.float32)
        return cls(spans, features, means @ tokens.states.astype(np.float32))

    def within(self, span: Span) -> Span:
        """The first and the last of the words that a span of characters touches."""
        first = int(self.spans[:, 1].searchsorted(span[0], "right"))
        return first, int(self.spans[:, 0].searchsorted(span[1])) - 1


def _shape(word: str) -> str:
    if word.isdecimal():
        return "0" * min(len(word), 5)
    if word in NUMERALS:
        return "一"
    if word.lower() != word:
        return "AA" if word.isupper() else "Aa"
    return "a" if word.islower() else "字" if word.isalpha() else "."
