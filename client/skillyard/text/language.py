"""Loads words, patterns and replies from a package's `languages` folder, one file a language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import yaml

_HAN = re.compile(r"[\u3400-\u9fff]")
_WORD = re.compile(r"[A-Za-z]{2}")
_SHARED_WORDS = re.compile(r"\{([a-z]+)\}")


@dataclass(frozen=True)
class Language:
    variants: Mapping[str, str]
    synonyms: Mapping[str, str]
    words: Mapping[str, str]
    patterns: Mapping[str, list[str]]
    places: Mapping[str, int]
    replies: Mapping[str, str]


def read_yaml(file: Traversable) -> Any:
    """One of our own files. PyYAML's C parser, where it is built, is ten times as fast."""
    return yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def language_files(package: str) -> dict[str, Any]:
    paths = sorted((files(package) / "languages").iterdir(), key=lambda path: path.name)
    return {path.name.removesuffix(".yaml"): read_yaml(path) for path in paths}


@cache
def languages() -> dict[str, Language]:
    return {name: Language(**data) for name, data in language_files(__package__).items()}


@cache
def patterns(name: str) -> tuple[re.Pattern[str], ...]:
    """Every language's patterns of one kind, since speakers mix languages in a sentence."""
    # With ASCII classes, a Latin word has a boundary beside a Chinese character.
    return tuple(re.compile(source, re.ASCII) for source in pattern_sources(name, __package__))


def pattern_sources(name: str, package: str) -> list[str]:
    """In any package's pattern, {yes} stands for that entry of the SDK's `words`."""
    sources: list[str] = []
    for language, data in language_files(package).items():
        for source in data["patterns"].get(name, ()):
            for kind in _SHARED_WORDS.findall(source):
                source = source.replace(f"{{{kind}}}", f"(?:{languages()[language].words[kind]})")
            sources.append(source)
    if not sources:
        raise KeyError(name)
    return sources


def matches(name: str, text: str) -> bool:
    return any(pattern.search(text) for pattern in patterns(name))


def without(name: str, text: str, replacement: str = "") -> str:
    for pattern in patterns(name):
        text = pattern.sub(replacement, text)
    return text


def language_of(text: str) -> str:
    """Chinese, unless the text has Latin words and no Chinese character."""
    return "en" if _WORD.search(text) and not _HAN.search(text) else "zh"
