"""The word lists, read from one data file for each language."""

from functools import cache
from importlib.resources import files
from typing import Literal

import yaml

from skillyard.text.normalize import fold

Kind = Literal[
    "text_headers", "skill_headers", "argument_headers", "yes", "no", "technical", "vague"
]


@cache
def words(kind: Kind) -> frozenset[str]:
    """Every language's words of one kind, folded, since authors mix languages."""
    folder = files(__package__) / "languages"
    lists = (yaml.load(file.read_bytes(), yaml.BaseLoader)[kind] for file in folder.iterdir())
    return frozenset(fold(word) for each in lists for word in each)
