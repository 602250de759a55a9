"""Cue words and word tables, read from one data file for each language."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from skillyard.text.language import language_files, pattern_sources

# Stands in a sentence for a character that has been accounted for, as `masked` writes it.
TAKEN = "\ufffc"
# How far back a cue may begin. It bounds the work that a long sentence can ask of a pattern.
REACH = 48


@cache
def cue(name: str) -> re.Pattern[str]:
    """One pattern for every language's cues of one kind."""
    # With ASCII classes, a Latin word has a boundary beside a Chinese character.
    return re.compile("|".join(pattern_sources(name, __package__)), re.ASCII)


def before(name: str, text: str, position: int) -> re.Match[str] | None:
    """The cue that ends at `position`."""
    return _ending(name).search(text, max(0, position - REACH), position)


def after(name: str, text: str, position: int) -> re.Match[str] | None:
    """The cue that starts at `position`."""
    return cue(name).match(text, position)


def taken(text: str, start: int, end: int) -> str:
    return text[:start] + TAKEN * (end - start) + text[end:]


def without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: TAKEN * len(match[0]), text)


@cache
def table(name: str) -> dict[str, int]:
    """Number words of one kind, with their values."""
    return {
        word: value
        for language in languages()
        for word, value in language["numbers"].get(name, {}).items()
    }


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, which prefers the longest."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=len, reverse=True))) + ")"


def languages() -> Iterable[Any]:
    return language_files(__package__).values()


@cache
def _ending(name: str) -> re.Pattern[str]:
    return re.compile(f"(?:{cue(name).pattern})$", re.ASCII)
