"""Reads a normalized sentence's shape: its commands, and whether each really is a command."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from skillyard.errors import InvalidRequestError
from skillyard.text.language import matches, patterns, without
from skillyard.text.normalize import Normalizer

MAX_COMMANDS = 8
_EDGES = " ,;"
_MASK = "\ufffc"
QUOTED = re.compile(
    r'"[^"]+"|「[^「」]+」|『[^『』]+』|《[^《》]+》'
    r"|(?<![a-z0-9])'(?:[^']|(?<=[a-z])'(?=[a-z]))+'(?![a-z0-9])"
)
_ONE_WORD = re.compile(r"[!-+\--:<-~]+")

Span = tuple[int, int]


@dataclass(frozen=True)
class Clause:
    text: str
    question: bool = False
    negated: bool = False
    """The speaker says not to."""
    doubtful: bool = False
    """A supposition, a condition, a report, a denial, or a part of a longer question."""
    said: str = ""
    """As the speaker worded it."""
    completed: str = ""
    """With what it leaves to the conversation put back in."""
    joined: bool = False
    """It could also be read as several commands."""
    shares_sentence: bool = False
    """Another command of the sentence may govern it."""
    reworded: bool = False

    @property
    def ranked(self) -> str:
        return self.completed or self.text


def clauses(sentence: str, *, split: bool = True) -> list[Clause]:
    sentence = corrected(sentence)
    spans = joined_by_connectives(sentence) if split else []
    texts = [sentence[start:end] for start, end in spans] or [sentence]
    if len(texts) > MAX_COMMANDS:
        raise InvalidRequestError(
            f"the text has {len(texts)} commands; the limit is {MAX_COMMANDS}"
        )
    return flagged(sentence, texts)


def corrected(sentence: str) -> str:
    """Without what its speaker takes back: 不是A，是B is B."""
    for correction in patterns("correction"):
        sentence = correction.sub("", sentence) or sentence
    return sentence


def flagged(sentence: str, texts: Sequence[str]) -> list[Clause]:
    """`texts` are the sentence's commands."""
    bare = _bare(_without_note(sentence), [_without_note(text) for text in texts])
    denials = [without("choice_question", text, "_") for text in bare]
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


def relaxed(clause: Clause, bare: Clause) -> Clause:
    """With only those marks that `bare`, the same command without its values, has too."""
    return replace(
        clause,
        question=clause.question and bare.question,
        negated=clause.negated and bare.negated,
        doubtful=clause.doubtful and (bare.doubtful or bare.question),
    )


def between(kind: str, text: str) -> list[Span]:
    """The spans of the text that lie between separators of one kind, and say something."""
    quotations = (quotation.span() for quotation in QUOTED.finditer(text))
    outside = _without_note(masked(text, quotations))
    cuts = sorted(cut.span() for separator in patterns(kind) for cut in separator.finditer(outside))
    spans, at = [], 0
    for start, end in [*cuts, (len(text), len(text))]:
        spans.append((at, start))
        at = max(at, end)
    return [(start, end) for start, end in spans if text[start:end].strip(_EDGES + ".!?")]


def joined_by_connectives(sentence: str) -> list[Span]:
    parts = ((start, end, sentence[start:end]) for start, end in between("connective", sentence))
    return [
        (end - len(part.lstrip(_EDGES)), start + len(part.rstrip(_EDGES)))
        for start, end, part in parts
    ]


def is_open_ended(sentence: str, span: Span) -> bool:
    """Whether a text may have run on into words about the command: 原因：缺料先缓缓. Nothing tells
    where it ends, unless it is quoted or is one Latin word or code."""
    quoted = any(q.start() < span[0] and span[1] < q.end() for q in QUOTED.finditer(sentence))
    return not (quoted or _ONE_WORD.fullmatch(sentence[slice(*span)]))


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def masked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        if hidden := len(text[start:end]):
            text = text[:start] + _MASK * hidden + text[end:]
    return text


def as_said(part: str, original: str, normalize: Normalizer) -> str:
    """The stretch of `original` that normalizes to `part`, or `part` itself if there is none."""
    whole = normalize.aligned(original)
    if whole.text == part:
        return original
    at = whole.text.find(part)
    stretch = whole.said(at, at + len(part)) if at >= 0 else part
    return stretch if normalize(stretch) == part else part


def _without_note(text: str) -> str:
    """What follows 备注： is a value. Its 不 denies nothing, and its 然后 begins no command."""
    for note in patterns("note"):
        text = note.sub(lambda found: _MASK * len(found[0]), text)
    return text


def _bare(sentence: str, texts: list[str]) -> list[str]:
    """The commands without their polite frames, and without words that only look like markers."""
    # A frame around the whole sentence closes in its last command.
    closing = sentence.rpartition(request_in(sentence))[2]
    requests = [*map(request_in, texts[:-1]), request_in(texts[-1]).removesuffix(closing)]
    return [without("neutral", request, "_").rstrip(" .!~,;" + _MASK) for request in requests]


def request_in(text: str) -> str:
    """Without the question that only makes it polite: 能帮我…吗."""
    for polite in patterns("polite"):
        if match := polite.fullmatch(text):
            return match["request"]
    return text
