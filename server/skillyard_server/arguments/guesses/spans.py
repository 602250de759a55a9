"""Finds the stretches of a sentence that could be a free-text value."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import groupby

from skillyard.text.alignment import Aligned
from skillyard.text.sentence import QUOTED, masked, overlap
from skillyard_server.arguments.guesses.terms import HAN, WORD, is_han, terms
from skillyard_server.arguments.texts import SHAPES
from skillyard_server.arguments.vocabulary import TAKEN, after, before, cue, taken, without


class Shape(StrEnum):
    QUOTED = auto()
    EMAIL = auto()
    URL = auto()
    PATH = auto()
    CODE = auto()
    DIGITS = auto()
    NAME = auto()
    """Capitalised words."""
    ADDRESS = auto()
    """Names with commas between them."""
    CLAUSE = auto()
    """All that follows a label."""
    WORDS = auto()
    """What is left between function words and the card's own."""
    FAMILIAR = auto()
    """Such words, where one of the card's examples has them too."""
    PHRASE = auto()
    """From the first such words of a sentence to the last."""


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    shape: Shape
    trimmed: tuple[bool, bool] = (False, False)
    """For each end, whether a lone Chinese character came off it, which may be half of a word."""

    @property
    def place(self) -> tuple[int, int]:
        return self.start, self.end

    def overlaps(self, start: int, end: int) -> bool:
        return overlap(self.place, (start, end))


_EDGE = r"(?<![\w.@/\\-])"
_SHAPED = {
    Shape.URL: SHAPES["uri"],
    Shape.EMAIL: SHAPES["email"],
    Shape.PATH: re.compile(
        rf"{_EDGE}(?:(?:[a-z]:|~|\.\.?)?[/\\][\w./\\-]*\w|[a-z_][\w-]*(?:[/\\][\w.-]*\w)+"
        r"|[\w-]{2,}(?:\.[\w-]+)*\.[a-z][a-z0-9]{1,4}(?![\w-]))",
        re.ASCII,
    ),
    Shape.DIGITS: re.compile(rf"{_EDGE}\+?\d+(?:[-.]\d+)*(?![\w-])", re.ASCII),
    Shape.CODE: re.compile(rf"{_EDGE}(?=[a-z-]*[\d_]|[a-z]+-[a-z]+-)\w+(?:[-.:]\w+)*", re.ASCII),
}
_TOKEN = re.compile(rf"[^\W_{HAN}]+(?:['&-][^\W_{HAN}]+|(?<=\b\w)\.(?:\w\.)*)*")
_RUN_TOGETHER = re.compile(r"\w+\.[A-Z][a-z]*")
_COMMA = re.compile(", ?")
_SENTENCE = re.compile(rf"(?:[^;!?.{TAKEN}]|\.(?=\S))+")


def marked_spans(text: str, said: Aligned) -> Iterator[Span]:
    """Those that their writing marks out. `text` is the sentence, less what is not free."""
    for quote in QUOTED.finditer(text):
        start, end = quote.start() + 1, quote.end() - 1
        if TAKEN not in quote[0]:
            yield Span(start, end, Shape.QUOTED)
        text = taken(text, *quote.span())
    rest = text
    for shape, pattern in _SHAPED.items():
        for match in pattern.finditer(rest):
            # "Leeds.Then" lacks a space, and is no file.
            if shape != Shape.PATH or not _RUN_TOGETHER.fullmatch(said.said(*match.span())):
                yield Span(*match.span(), shape)
                rest = taken(rest, *match.span())
                text = text if shape in (Shape.DIGITS, Shape.CODE) else taken(text, *match.span())
    names = list(_names(text, said))
    yield from names
    yield from addresses(text, names)


def shape_of(text: str) -> Shape | None:
    """The shape of a whole value, such as a quoted one."""
    return next((shape for shape, pattern in _SHAPED.items() if pattern.fullmatch(text)), None)


def _names(text: str, said: Aligned) -> Iterator[Span]:
    for run in _capitalised_runs(text, said):
        start, end = run[0].start(), run[-1].end()
        owned = before("owning", text, end)
        acronym = end - start > 1 and said.said(start, end).isupper()
        # Any word has a capital at the start of a sentence.
        plain = len(run) == 1 and not owned and before("before_sentence", text, start)
        if acronym or not (plain or all(cue("function_word").fullmatch(word[0]) for word in run)):
            yield Span(start, owned.start() if owned else end, Shape.NAME)


def _capitalised_runs(text: str, said: Aligned) -> list[list[re.Match[str]]]:
    """A run may hold a particle or a short number: Bank of China, Apollo 13."""
    runs: list[list[re.Match[str]]] = []
    for token in _TOKEN.finditer(text):
        gap = text[runs[-1][-1].end() : token.start()] if runs else ""
        named = _is_capitalised(token, said)
        joined = runs and cue("inside_name").fullmatch(text, runs[-1][-1].end(), token.start())
        if (named and joined) or (gap == " " and re.fullmatch(r"\d{1,3}", token[0])):
            runs[-1].append(token)
        elif named:
            runs.append([token])
    return runs


def _is_capitalised(token: re.Match[str], said: Aligned) -> bool:
    written = said.said(*token.span())
    if written == written.lower() or cue("no_name").fullmatch(token[0]):
        return False
    opening = before("before_sentence", token.string, token.start())
    return not (opening and cue("function_word").fullmatch(token[0]))


def addresses(text: str, names: list[Span]) -> Iterator[Span]:
    """Lyon, France; and 12 High Street, Leeds."""
    at = 0
    while at < len(names):
        first = last = names[at]
        at += 1
        while at < len(names) and _COMMA.fullmatch(text, last.end, names[at].start):
            last, at = names[at], at + 1
        number = before("house_number", text, first.start)
        street = number and cue("street").search(text, first.start, first.end)
        if street or last != first:
            start = number.start() if number and street else first.start
            yield Span(start, last.end, Shape.ADDRESS)


def leftovers(text: str, wording: Set[str], likely: Set[str]) -> list[Span]:
    """The runs of words that are neither function words nor in `wording`. What is only `likely`
    to be wording comes off their edges, as long as something is left."""
    rest = _less(without(cue("no_name"), without(cue("function_word"), text)), wording)
    runs: list[tuple[int, int]] = []
    for word in WORD.finditer(rest):
        joined = runs and cue("inside_words").fullmatch(rest, runs[-1][1], word.start())
        runs.append((runs.pop()[0] if joined else word.start(), word.end()))
    spans = []
    for run in runs:
        start, end = _trimmed(rest, *run, wording)
        core, offset = _less(rest[start:end], likely), start
        first = start + len(core) - len(core.lstrip(TAKEN + " "))
        first, last = _trimmed(rest, first, start + len(core.rstrip(TAKEN + " ")), wording)
        if last - first > 1:
            start, end, shape = first, last, Shape.WORDS
        elif end - start > (not is_han(rest[start:end])):
            shape = Shape.FAMILIAR if likely and TAKEN in core else Shape.WORDS
        else:
            continue
        opening = start > run[0] and core[start - offset - 1 : start - offset] != TAKEN
        closing = end < run[1] and core[end - offset : end - offset + 1] != TAKEN
        spans.append(Span(start, end, shape, (opening, closing)))
    return spans


def _less(text: str, keys: Set[str]) -> str:
    spans = ((start, end) for start, end, key in terms(text) if key in keys)
    # The "web" of e-commerce-web is no word of its own.
    return masked(text, ((a, b) for a, b in spans if "-" not in text[max(a - 1, 0) : b + 1]))


def _trimmed(text: str, start: int, end: int, wording: Set[str]) -> tuple[int, int]:
    """A Chinese particle is one at the edge of a value, and may be a part of it inside."""
    while start < end and _comes_off(text, start, "opening_particle", wording):
        start += 1
    while start < end and _comes_off(text, end - 1, "closing_particle", wording):
        end -= 1
    return start, end


def _comes_off(text: str, at: int, particle: str, wording: Set[str]) -> bool:
    return bool(after(particle, text, at)) or (is_han(text[at]) and text[at] in wording)


def phrases(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """For each sentence with several of the spans, the stretch that holds them all."""
    ends = [sentence.end() for sentence in _SENTENCE.finditer(text)]
    ordered = sorted(spans, key=lambda span: span.start)
    for _, group in groupby(ordered, key=lambda span: sum(end <= span.start for end in ends)):
        first, *others = group
        last = max(others, key=lambda span: span.end, default=first)
        if last.end > first.end:
            yield Span(first.start, last.end, Shape.PHRASE, (first.trimmed[0], last.trimmed[1]))
