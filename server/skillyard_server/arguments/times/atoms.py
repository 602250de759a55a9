"""Finds the smallest parts of a time, such as 下周三 or 3pm, by each language's rules."""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any

from skillyard.text.language import language_files
from skillyard_server.arguments.numerals import said_whole
from skillyard_server.arguments.quantities import Quantity, Term, quantities
from skillyard_server.arguments.times.clues import Clues, clues_of
from skillyard_server.arguments.times.shifts import shift_words
from skillyard_server.arguments.units import spellings
from skillyard_server.arguments.vocabulary import any_of, table
from skillyard_skills.pack.calendar import Calendar

Slots = Mapping[str, Any]
"""What a time says, in the order in which it was said.

By the calendar: year, half, quarter, month, third and fortnight (of a month), week, day, weekday,
weekend, workweek and nth (weekday of a month). `one` and `other` are a month and a day, in either
order. 前三季度 runs `through` three quarters.
By the clock: period, meridiem, hour, minute, second and minutes_to. The hour of 03:00 is `padded`.
Counted from the present one: years, quarters, months, weeks, days and shifts. `relative` is last or
next. `shift` has the site's shifts that may be meant, and `fiscal` its fiscal year.
Within a period: its `nth_day`, its `brink` (月初, 月底), or all of it `so_far`. A brink with no
period is `of` the present one. 去年同期 is so many `years_off`, and 上月同期 `months_off`.
A `span` of time goes with a direction: an offset from now, a distance `beyond` another date, a
rolling period that ends or starts now, the edge of a longer period, or the length of one.
Words that name no one time are `vague`, and a `bare` number is one end of a range.
"""

_PLACEHOLDER = re.compile(r"<(?:(\w+)=)?(\w+)>")


class Needs(IntEnum):
    """What it takes for words to count as a time."""

    NOTHING = 0
    FIELD = 1
    """A skill that takes a time: 5号."""
    NO_NUMBERS = 2
    """Such a skill, if it takes no number: 2019."""
    COMPANY = 3
    """Another part of a time beside it: the "at 8" of "tomorrow at 8"."""


@dataclass(frozen=True)
class Atom:
    start: int
    end: int
    slots: Slots
    needs: Needs


@dataclass(frozen=True)
class _Rule:
    source: str
    clues: Clues
    groups: Mapping[str, tuple[str, Slots]]
    """For each group, its slot and the table of its words."""
    fixed: Slots
    needs: Needs

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source, re.ASCII)

    def read(self, match: re.Match[str]) -> Atom:
        slots = dict(self.fixed)
        for group, (slot, words) in self.groups.items():
            if (said := match[group]) is not None:
                slots |= {slot: words[said]} if words else _slots(slot, said)
        if "unit" in slots:
            term = Term(Fraction(slots.pop("count", None) or 1), slots.pop("unit"))
            slots["span"] = Quantity(*match.span(), (term,), exact=True)
        if None in slots.values():
            slots = {slot: value for slot, value in slots.items() if value is not None}
            slots["vague"] = 1
        return Atom(*match.span(), slots, self.needs)


def atoms(text: str, unwanted: Set[str], calendar: Calendar) -> Iterator[Atom]:
    """From the left, the longest each time. Rules that fill an `unwanted` slot are left out."""
    ahead = [
        (match, rule)
        for match, rule in _first_matches(text, calendar)
        if unwanted.isdisjoint(rule.fixed) and unwanted.isdisjoint(rule.groups)
    ]
    while ahead:
        match, rule = min(ahead, key=lambda pair: (pair[0].start(), -pair[0].end(), pair[1].needs))
        yield rule.read(match)
        at = match.end()
        again = ((m if m.start() >= at else r.pattern.search(text, at), r) for m, r in ahead)
        ahead = [(found, rule) for found, rule in again if found]


@lru_cache(maxsize=256)  # A sentence is read for several skills.
def _first_matches(text: str, calendar: Calendar) -> list[tuple[re.Match[str], _Rule]]:
    languages = language_files(__package__)
    spoken = (name for name, data in languages.items() if re.search(data["script"], text))
    lacks = set(text).isdisjoint
    rules = (r for name in spoken for r in grammar(name, calendar) if not any(map(lacks, r.clues)))
    return [(match, rule) for rule in rules if (match := rule.pattern.search(text))]


def compile_rules(calendar: Calendar) -> list[re.Pattern[str]]:
    return [r.pattern for name in language_files(__package__) for r in grammar(name, calendar)]


@lru_cache(maxsize=32)
def grammar(language: str, calendar: Calendar) -> list[_Rule]:
    """Of two rules that read the same words, the site's wins."""
    languages = language_files(__package__)
    data = languages[language]
    tables = data["tables"] | {
        "shift": shift_words(calendar.shifts, languages.values()),
        "any_shift": dict.fromkeys(data["any_shift"], calendar.shifts),
        "fiscal": dict.fromkeys(data["fiscal"], calendar.fiscal_year),
    }
    return _rules(data | {"tables": tables}, "site_rules") + _common_rules(language)


@cache
def _common_rules(language: str) -> list[_Rule]:
    return _rules(language_files(__package__)[language], "rules")


def _rules(language: Any, kind: str) -> list[_Rule]:
    tables = language["tables"]
    bodies = {**_shared_fragments(), **language["fragments"]}
    bodies |= {name: any_of(words) for name, words in tables.items()}

    @cache
    def clues(name: str) -> Clues:
        return [] if name == "free" else clues_of(bodies[name], clues)  # Long, and only forbids.

    return [
        _rule(tables, bodies, clues_of(source, clues), source, *fixed)
        for source, *fixed in language[kind]
    ]


@cache
def _shared_fragments() -> dict[str, str]:
    times = {
        word: units[0]
        for word, units in spellings().items()
        if units[0].dimension in ("time", "calendar")
    }
    return {
        "time_unit": any_of(times),
        "clock_unit": any_of(w for w, u in times.items() if u.factor in (60, 3600) and len(w) > 1),
        "number_word": any_of([*table("small"), "hundred"]) + r"\b",
        "ordinal_word": any_of(table("ordinals")),
        # No more figures, and no unit.
        "free": rf"(?![\d%]|[.,]\d{{1,3}}(?!\d)| ?{any_of(spellings().keys() - {'a'})}(?![a-z'/]))",
    }


def _rule(
    tables: Any, bodies: Mapping[str, str], clues: Clues, source: str, fixed: Slots | None = None
) -> _Rule:
    """`bodies` are the patterns that placeholders stand for."""
    groups: dict[str, tuple[str, Slots]] = {}
    numbers = count()

    def group(slot: str, words: Slots) -> str:
        name = f"{slot}{next(numbers)}" if slot in groups else slot
        groups[name] = slot, words
        return f"(?P<{name}>"

    def expanded(match: re.Match[str]) -> str:
        slot, name = match.groups()
        if match.string.endswith("(?P", 0, match.start()):
            return match[0] if name == "mark" else group(name, {})[3:]
        opening = group(slot, tables.get(name, {})) if slot else "(?:"
        return f"{opening}{_PLACEHOLDER.sub(expanded, bodies[name])})"

    source = _PLACEHOLDER.sub(expanded, source)
    slots = dict(fixed or {})
    needs = Needs[slots.pop("needs", "nothing").upper()]
    return _Rule(source, clues, groups, slots, needs)


def _slots(slot: str, said: str) -> Slots:
    if slot == "unit":
        return {slot: spellings()[said]}
    if slot == "span":
        whole = (q for q in quantities(said) if q.end - q.start == len(said))
        return {slot: next((q for q in whole if q.exact and q.is_duration), None)}
    padded = slot in ("hour", "bare") and said.startswith("0")
    return {slot: said_whole(said)} | ({"padded": 1} if padded else {})
