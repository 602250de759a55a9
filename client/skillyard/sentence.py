"""Reads a normalized sentence's shape: its commands, and whether each really is a command."""

from dataclasses import dataclass

from skillyard.errors import InvalidRequestError
from skillyard.language import matches, patterns

MAX_COMMANDS = 8
_EDGES = " ,;"


@dataclass(frozen=True)
class Clause:
    text: str
    question: bool = False
    negated: bool = False
    """The speaker says not to."""
    doubtful: bool = False
    """A supposition, a condition, a report or a denial."""


def clauses(sentence: str, *, split: bool = True) -> list[Clause]:
    for correction in patterns("correction"):
        sentence = correction.sub("", sentence) or sentence
    texts = _split(sentence) if split else [sentence]
    if len(texts) > MAX_COMMANDS:
        raise InvalidRequestError(
            f"the text has {len(texts)} commands; the limit is {MAX_COMMANDS}"
        )
    bare = [_bare(text) for text in texts]
    # A "don't" or an "if" can govern any command of its sentence, before or after it.
    denials = [_without("choice_question", text) for text in bare]
    doubtful = any(matches("doubtful", text) or matches("negated", text) for text in denials)
    return [
        Clause(text, matches("question", plain), matches("negated", denial), doubtful)
        for text, plain, denial in zip(texts, bare, denials, strict=True)
    ]


def _split(sentence: str) -> list[str]:
    texts = [sentence]
    for connective in patterns("connective"):
        texts = [part for text in texts for part in connective.split(text)]
    return [text.strip(_EDGES) for text in texts if text.strip(_EDGES + ".!?")] or [sentence]


def _bare(text: str) -> str:
    """The text without its polite frame, and without words that only look like markers."""
    for polite in patterns("polite"):
        if match := polite.fullmatch(text):
            text = match["request"]
            break
    return _without("neutral", text).rstrip(" .!~")


def _without(name: str, text: str) -> str:
    for pattern in patterns(name):
        text = pattern.sub("_", text)
    return text
