"""How a card asks for its skill, and the words around the values in its examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from skillyard.text.normalize import Normalizer, whole_word
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.fields import Field, Form, in_words
from skillyard_server.arguments.guesses.terms import WORD, is_han, terms
from skillyard_server.arguments.nesting import values_at
from skillyard_server.arguments.vocabulary import REACH, cue, taken, without

Examples = Mapping[str, Mapping[str, Any]]
"""The true arguments of those of a card's examples that have them, by the example's text."""


@dataclass(frozen=True)
class CardWording:
    name: frozenset[str]
    """Terms of the skill's name."""
    sure: frozenset[str]
    """Terms of the name and description, and those of the examples that are no values."""
    likely: frozenset[str]
    """Terms that only one example has, so that they may be its value."""
    values: Mapping[Field, set[str]]
    """Those of the examples, normalized."""
    neighbours: Mapping[Field, set[tuple[str, str]]]
    """The words beside them; see `neighbours`."""

    @classmethod
    def of(
        cls, card: pb.Card, form: Form, examples: Examples, normalize: Normalizer
    ) -> "CardWording":
        name = frozenset(_keys(normalize(in_words(card.name))))
        sure = _keys(form.wording) | name
        counts: Counter[str] = Counter()
        values: dict[Field, set[str]] = defaultdict(set)
        beside: dict[Field, set[tuple[str, str]]] = defaultdict(set)
        for example in card.examples:
            rest = text = normalize(example)
            for field in form.fields:
                stated = values_at(examples.get(example), field.path)
                for value in (normalize(each) for each in stated if isinstance(each, str)):
                    if value and (place := re.search(whole_word(value), text)):
                        values[field].add(value)
                        beside[field].update(neighbours(text, *place.span()))
                        rest = taken(rest, *place.span())
            counts.update(dict.fromkeys(_keys(rest), 2 if example in examples else 1))
        sure |= {key for key, count in counts.items() if count > 1}
        return cls(
            name, frozenset(sure), frozenset(counts.keys() - sure), dict(values), dict(beside)
        )

    def has_all_of(self, text: str) -> bool:
        """Whether normalized `text` says nothing that any request for the skill might not."""
        return _keys(text) <= self.sure


def neighbours(text: str, start: int, end: int) -> Iterator[tuple[str, str]]:
    """The word before a span and the word after it, each with its side."""
    for word in WORD.findall(text, max(0, start - REACH), start)[-1:]:
        yield "before", word
    if following := WORD.search(text, end):
        yield "after", following[0]


def _keys(text: str) -> set[str]:
    """Its terms, and each Chinese character that has no other beside it."""
    text = without(cue("function_word"), text)
    found = list(terms(text))
    paired = {at for term in found for at in range(term.start, term.end)}
    alone = {c for at, c in enumerate(text) if is_han(c) and at not in paired}
    return {term.key for term in found} | alone
