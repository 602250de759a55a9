"""Words, patterns and replies, read from one data file for each language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

_HAN = re.compile(r"[\u3400-\u9fff]")
_WORD = re.compile(r"[A-Za-z]{2}")


@dataclass(frozen=True)
class Language:
    variants: Mapping[str, str]
    synonyms: Mapping[str, str]
    patterns: Mapping[str, list[str]]
    places: Mapping[str, int]
    replies: Mapping[str, str]


@cache
def languages() -> dict[str, Language]:
    return {
        file.name.removesuffix(".yaml"): Language(**yaml.safe_load(file.read_bytes()))
        for file in sorted((files(__package__) / "languages").iterdir(), key=lambda f: f.name)
    }


@cache
def patterns(name: str) -> tuple[re.Pattern[str], ...]:
    """Every language's patterns of one kind, since speakers mix languages in a sentence."""
    sources = (source for language in languages().values() for source in language.patterns[name])
    # With ASCII classes, a Latin word has a boundary beside a Chinese character.
    return tuple(re.compile(source, re.ASCII) for source in sources)


def matches(name: str, text: str) -> bool:
    return any(pattern.search(text) for pattern in patterns(name))


def without(name: str, text: str, replacement: str = "") -> str:
    for pattern in patterns(name):
        text = pattern.sub(replacement, text)
    return text


def language_of(text: str) -> str:
    """Chinese, unless the text has Latin words and no Chinese character."""
    return "en" if _WORD.search(text) and not _HAN.search(text) else "zh"
