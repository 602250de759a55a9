"""The units in which a sentence is compared with a card: word stems, and pairs of characters."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from skillyard_server.arguments.vocabulary import cue, without

HAN = "\u3400-\u9fff"
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:'[a-z]{{1,2}}\b)?")
_TERM = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W\d_{HAN}]+)")


class Term(NamedTuple):
    start: int
    end: int
    key: str


def terms(text: str) -> Iterator[Term]:
    """`text` is normalized. Chinese has no spaces, so its pairs overlap."""
    for match in _TERM.finditer(text):
        word = match[1] or match[2]
        yield Term(match.start(), match.start() + len(word), stem(word))


def keys(text: str) -> frozenset[str]:
    """The terms of normalized `text` that are no function words."""
    return frozenset(term.key for term in terms(without(cue("function_word"), text)))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Director, directed and directs have one stem."""
    return cue("word_ending").sub("", word)


def is_han(text: str) -> bool:
    return "\u3400" <= text[:1] <= "\u9fff"
