"""Whether the noun beside a number names what a field holds. 单价 is no 金额, nor 水温 a 模温."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from skillyard.text.normalize import fold
from skillyard_server.arguments.units import Unit
from skillyard_server.arguments.vocabulary import REACH, after, cue, languages

_NUMBER = re.compile(r"\d")


@dataclass(frozen=True)
class Noun:
    start: int
    end: int
    measures: frozenset[tuple[str, str]]
    """Each thing that it may name, as its dimension and its name."""
    sort: str
    """The 水 of 水温. Empty for the measure in general."""

    def may_be_in(self, unit: Unit) -> bool:
        wanted = "money" if unit.is_money else unit.dimension
        return any(dimension == wanted for dimension, _ in self.measures)


@lru_cache(maxsize=4096)
def nouns_in(text: str) -> tuple[Noun, ...]:
    """The longest, where several overlap."""
    spans: dict[tuple[int, int], set[tuple[str, str]]] = {}
    for measure, pattern in _patterns().items():
        for match in pattern.finditer(text):
            spans.setdefault(match.span(), set()).add(measure)
    nouns, covered = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= covered:
            sort = "" if cue("no_sort").match(text, max(start - 1, 0)) else text[start - 1 : start]
            nouns.append(Noun(start, end, frozenset(spans[start, end]), sort))
            covered = end
    return tuple(nouns)


def noun_beside(text: str, start: int, end: int, units: tuple[Unit, ...]) -> Noun | None:
    """The one that says what the number there is. The 温 of 保温30分钟 does not."""
    fitting = (n for n in _beside(text, start, end) if not units or any(map(n.may_be_in, units)))
    return next(fitting, None)


def names_another(noun: Noun, labels: str, description: str, unit: Unit | None, card: str) -> bool:
    """Whether `noun` is not the field's own. The texts are the field's, and its skill's card."""
    own = nouns_in(labels) or nouns_in(fold(description))
    if unit and not any(each.may_be_in(unit) for each in own):
        # Its words name no measure, so its unit decides.
        return not noun.may_be_in(unit) and not _has(card, noun)
    if alike := [each for each in own if each.measures & noun.measures]:
        sorted_ = noun.end - noun.start == 1 and noun.sort and all(each.sort for each in alike)
        return bool(sorted_) and noun.sort not in labels + description + card
    # A card that speaks of 单价 alone may call its field 金额.
    return bool(own) and not (_has(card, noun) and not any(_has(card, each) for each in own))


def _has(text: str, noun: Noun) -> bool:
    return any(each.measures & noun.measures for each in nouns_in(text))


def _beside(text: str, start: int, end: int) -> Iterator[Noun]:
    link = after("after_measured", text, end)
    for noun in nouns_in(text):
        near = 0 <= start - noun.end < REACH
        if near and cue("before_measured").fullmatch(text, noun.end, start):
            yield noun
        elif link and link.end() in (noun.start, noun.start - (noun.end - noun.start == 1)):
            # In "5 width 3", the noun is the next number's.
            later = _NUMBER.search(text, noun.end)
            if not (later and cue("before_measured").fullmatch(text, noun.end, later.start())):
                yield noun


@cache
def _patterns() -> dict[tuple[str, str], re.Pattern[str]]:
    sources: dict[tuple[str, str], list[str]] = {}
    for language in languages():
        for dimension, measures in language["measures"].items():
            for name, source in measures.items():
                sources.setdefault((dimension, name), []).append(source)
    return {measure: re.compile("|".join(each), re.ASCII) for measure, each in sources.items()}
