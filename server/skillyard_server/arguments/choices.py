"""Finds entities and enum values in a sentence, by id or alias."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from skillyard.text.normalize import Normalizer
from skillyard_protos.v1.options_pb2 import Choice
from skillyard_protos.values import from_value
from skillyard_server.arguments.numerals import NUMERALS, value_of
from skillyard_server.arguments.vocabulary import any_of, table

NUMBER = re.compile(rf"[0-9]+|[{NUMERALS}]+")
_WORD = any_of(table("small") | table("scales")) + "(?![a-z])"
_WORDS = rf"(?<![a-z]){_WORD}(?:[ -]{_WORD}){{0,4}}"
# The whole run of figures, so that 13号机 and 1.3号机 never read as 3号机.
_SLOT = rf"(?<![0-9])([0-9]{{1,24}}(?:\.[0-9]{{1,24}}){{0,8}}|[{NUMERALS}]{{1,24}}|{_WORDS})"
# Between a name's first number and its last. With the full slot there, a run of numerals could be
# split in more ways than there is time for.
_WHOLE = rf"[0-9]{{1,24}}+|[{NUMERALS}]{{1,24}}+|(?>{_WORDS})"
_OR_ONE = rf"|[{NUMERALS}](?=[{NUMERALS}])|(?<![a-z]){_WORD}"  # The 二 of A一二三.
_MAX_SPLIT = 2
_JOINT = re.compile(r"(?<=[a-z0-9])[-_ ](?=[a-z0-9])")


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    values: tuple[Any, ...]
    """Empty for a name that has the form of a known one and is not known, such as 13号机."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


class Choices:
    """One list of choices. A number inside a name matches however it is written."""

    def __init__(self, choices: Iterable[Choice], normalize: Normalizer) -> None:
        # A name's form (its pattern, with a slot for each number) -> its numbers -> its values.
        forms: dict[str, dict[tuple[Any, ...], list[Any]]] = defaultdict(lambda: defaultdict(list))
        clues: dict[str, str] = {}
        for choice in choices:
            value = from_value(choice.value)
            spoken = [value] if isinstance(value, str) else []
            for name in filter(None, map(normalize, [*spoken, *choice.aliases])):
                values = forms[_form(name)][_numbers(NUMBER.findall(name))]
                clues[_form(name)] = max(NUMBER.split(_JOINT.sub("0", name)), key=len)
                if value not in values:
                    values.append(value)
        # A clue is a part that every mention holds as it is. It spares most of the searches.
        self._forms = [(clues[f], re.compile(f), dict(known)) for f, known in forms.items()]

    def numbered(self, number: str) -> tuple[Any, ...]:
        """The values with a name that has just this number, as 12号机 has 12."""
        key = _numbers([number])
        return tuple(dict.fromkeys(v for *_, known in self._forms for v in known.get(key, ())))

    def find(self, sentence: str) -> Iterator[Mention]:
        """Mentions may overlap; see `longest`."""
        for clue, form, known in self._forms:
            for match in form.finditer(sentence) if clue in sentence else ():
                values = tuple(known.get(_numbers(match.groups()), ()))
                if values or len(match[0]) > sum(map(len, match.groups())):
                    if len(match[0]) > 2 and re.match(r"[a-z] [a-z]", match[0]) and not values:
                        continue  # "A hundred" is no unknown A-100.
                    yield Mention(match[0], match.start(), match.end(), values)


def longest(mentions: Iterable[Mention]) -> list[Mention]:
    """Of overlapping mentions, the longest; of equal ones, a known one. In the sentence's order."""
    kept: list[Mention] = []
    covered: set[int] = set()
    for mention in sorted(mentions, key=lambda m: (m.start - m.end, not m.values)):
        if covered.isdisjoint(places := range(*mention.span)):
            kept.append(mention)
            covered.update(places)
    return sorted(kept, key=lambda mention: mention.start)


def _form(name: str) -> str:
    # A-01, a01 and a 01 are one name.
    pieces = [_SLOT.join(map(re.escape, NUMBER.split(word))) for word in _JOINT.split(name)]
    # Machines 3 and 5.
    if len(pieces) == 2 and pieces[0].isalpha() and len(pieces[0]) > 2 and pieces[1] == _SLOT:
        pieces[0] += "s?"
    before = r"(?<![a-z0-9])" if re.match(r"[a-z0-9]", name) else ""
    after = r"(?![a-z0-9])" if re.search(r"[a-z0-9]$", name) else ""
    first, *others = "[-_ ]?".join(pieces).split(_SLOT)
    middle = f"(?<![0-9])({_WHOLE}{_OR_ONE * (len(others) - 2 <= _MAX_SPLIT)})"
    slots = (middle if 0 < at < len(others) - 1 else _SLOT for at in range(len(others)))
    return before + first + "".join(map(str.__add__, slots, others)) + after


def _numbers(texts: Iterable[str]) -> tuple[Any, ...]:
    return tuple(text if (value := value_of(text)) is None else value for text in texts)
