"""Which characters a text must have for a rule to match it.

A sentence has the clues of few of the 200 rules, and the others are neither compiled nor tried.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain

Clues = list[frozenset[str]]
"""A text that matches has some character of each."""

_TOKEN = re.compile(
    r"(?P<opening>\((?:\?(?:P<\w+>|<?[:=!>]))?(?!\?))|<(?:\w+=)?(?P<placeholder>\w+)>"
    r"|(?P<optional>(?:[?*]|\{0?,\d*\})[?+]?)|(?P<repeated>(?:\+|\{[1-9][\d,]*\})[?+]?)"
    r"|\[(?P<members>[^\]\\^-]+)\]|\[(?:\\.|[^\]\\])+\]|\(\?P=\w+\)|\\u....|\\.|."
)
_DIGITS = frozenset("0123456789")


def clues_of(source: str, of_placeholder: Callable[[str], Clues]) -> Clues:
    """`source` is a pattern with ASCII classes. What this cannot read gives no clue."""
    return _group(_TOKEN.finditer(source), of_placeholder)


def _group(tokens: Iterator[re.Match[str]], of_placeholder: Callable[[str], Clues]) -> Clues:
    """Reads up to the group's closing bracket."""
    branches: list[list[Clues]] = [[]]
    for token in tokens:
        said, parts = token[0], branches[-1]
        if said == ")":
            break
        if said == "|":
            branches.append([])
        elif token["opening"]:
            inner = _group(tokens, of_placeholder)
            parts.append([] if said.endswith("!") else inner)
        elif token["placeholder"]:
            parts.append(of_placeholder(token["placeholder"]))
        elif token["optional"]:
            parts[-1] = []
        elif not token["repeated"]:
            members = _DIGITS if said == r"\d" else token["members"] or said * said.isalnum()
            parts.append([frozenset(members)] if members else [])
    each = [list(dict.fromkeys(chain(*parts))) for parts in branches]
    if len(each) == 1:
        return each[0]
    return [frozenset(chain(*(min(own, key=len) for own in each)))] if all(each) else []
