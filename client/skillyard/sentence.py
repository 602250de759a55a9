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
    """A supposition, a condition, a report, a denial, or a part of a longer question."""


def clauses(sentence: str, *, split: bool = True) -> list[Clause]:
    for correction in patterns("correction"):
        sentence = correction.sub("", sentence) or sentence
    texts = _split(sentence) if split else [sentence]
    if len(texts) > MAX_COMMANDS:
        raise InvalidRequestError(
            f"the text has {len(texts)} commands; the limit is {MAX_COMMANDS}"
        )
    bare = _bare(sentence, texts)
    denials = [_without("choice_question", text) for text in bare]
    asks = [matches("lookup", text) or matches("question", text) for text in bare]
    # A "don't", an "if" or a "he said" can govern any command of its sentence, before or after it.
    doubtful = any(
        matches("doubtful", text)
        or matches("negated", text)
        or (matches("report", text) and not question)
        for text, question in zip(denials, asks, strict=True)
    )
    # So can a "should I" or a final 吗.
    wondering = any(matches("question", text) and not matches("lookup", text) for text in bare)
    return [
        Clause(text, question, matches("negated", denial), doubtful or (wondering and not question))
        for text, question, denial in zip(texts, asks, denials, strict=True)
    ]


def _split(sentence: str) -> list[str]:
    texts = [sentence]
    for connective in patterns("connective"):
        texts = [part for text in texts for part in connective.split(text)]
    return [text.strip(_EDGES) for text in texts if text.strip(_EDGES + ".!?")] or [sentence]


def _bare(sentence: str, texts: list[str]) -> list[str]:
    """The commands without their polite frames, and without words that only look like markers."""
    # A frame around the whole sentence closes in its last command.
    closing = sentence.rpartition(_request(sentence))[2]
    requests = [*map(_request, texts[:-1]), _request(texts[-1]).removesuffix(closing)]
    return [_without("neutral", request).rstrip(" .!~") for request in requests]


def _request(text: str) -> str:
    for polite in patterns("polite"):
        if match := polite.fullmatch(text):
            return match["request"]
    return text


def _without(name: str, text: str) -> str:
    for pattern in patterns(name):
        text = pattern.sub("_", text)
    return text
