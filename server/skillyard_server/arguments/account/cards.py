"""What a card's examples, and labelled rows, show of how its skill is asked for."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillyard.text.normalize import Normalizer
from skillyard.text.sentence import Span, masked
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.account.lexicon import Lexicon, words_in
from skillyard_server.arguments.account.markers import marker
from skillyard_server.arguments.account.prose import prose_field
from skillyard_server.arguments.fields import Form, Kind, in_words
from skillyard_server.arguments.guesses.terms import is_han
from skillyard_server.arguments.names.finder import Things
from skillyard_server.arguments.nesting import values_at
from skillyard_server.arguments.quantities import quantities
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.vocabulary import TAKEN, cue
from skillyard_skills.entities.table import Row

Stated = Mapping[str, Mapping[str, Any] | None]
"""Sentences that ask for one skill, each with its true arguments if they are known."""


@dataclass(frozen=True)
class Wordings:
    lexicon: Lexicon
    beside_prose: Lexicon
    """Only the words that are surely no part of a free text."""
    inline: bool
    """Whether an example has its free text with no pause or label beside it."""
    loose: bool
    """Whether an example names a thing that no argument holds."""
    sorts: Mapping[str, Collection[str]]
    """By column, the values of its examples' things, if it names them all: 类型: 风机."""

    def of_another_sort(self, reading: Reading) -> Span | None:
        """Where a thing is named that the card is not for, as a heater for a fan's skill."""
        for span, row in _rows(reading):
            for column, own in self.sorts.items():
                sort = row.attributes.get(column)
                if sort and not self.lexicon.has(sort) and not any(each in sort for each in own):
                    return span
        return None


def wordings_of(
    card: pb.Card,
    form: Form,
    readings: Sequence[tuple[Reading, Mapping[str, Any] | None]],
    normalize: Normalizer,
) -> Wordings:
    sure, unsure, inline, loose, prose = list[str](), list[str](), False, False, prose_field(form)
    for reading, arguments in readings:
        text = masked(reading.said.text, (offer.span for offer in reading.settled))
        for own in form.of(Kind.TEXT):
            for value in (normalize(str(each)) for each in values_at(arguments, own.path)):
                if value and value in text:
                    inline |= own is prose and not re.search("[,;:]", text)
                    text = text.replace(value, TAKEN)
        read = arguments is not None or any(prose in offer.values for offer in reading.settled)
        (unsure if prose and not read else sure).append(text)
        spare = (reading.said.text[slice(*o.span)] for o in reading.settled if not o.values)
        loose |= any(map(is_a_name, spare))
    ruled_out = [*card.exclusions, *(m[0] for m in cue("exclusion").finditer(card.description))]
    exclusions = [cue("not_for").sub("", normalize(text)) for text in ruled_out]
    names = [normalize(in_words(card.name)), normalize(cue("exclusion").sub("", card.description))]
    lexicon = Lexicon(form, names, [*sure, *unsure], exclusions)
    # Such an example may hold a text, whose words are not the card's. Those of two examples are.
    counts = Counter(word for text in unsure for word in set(words_in(text)))
    # 打车费 and 餐费 show a text that stands with no label, and so 招待费 is one too.
    endings = Counter(word[-1] for word in counts if word[1:] and counts[word] == 1)
    inline |= any(is_han(end) and count > 1 for end, count in endings.items())
    shared = ",".join(word for word, count in counts.items() if count > 1)
    beside_prose = Lexicon(form, [*names, shared], sure, ()) if unsure else lexicon
    rows = [row for reading, _ in readings for _, row in _rows(reading)]
    return Wordings(lexicon, beside_prose, inline, loose, _sorts(rows, names[1], normalize))


def _sorts(rows: Sequence[Row], description: str, normalize: Normalizer) -> dict[str, set[str]]:
    if len(rows) < 2 or marker("and_others").search(description):
        return {}
    found = {name: {row.attributes.get(name, "") for row in rows} for name in rows[0].attributes}
    return {
        name: values
        for name, values in found.items()
        if all(value[1:] and normalize(value) in description for value in values)
    }


def is_a_name(value: str) -> bool:
    """As opposed to an amount or a time."""
    amount = any(found.end - found.start == len(value) for found in quantities(value))
    return not (amount or marker("timely").search(value))


def _rows(reading: Reading) -> Iterator[tuple[Span, Row]]:
    for offer in reading.settled:
        for own, value in offer.values.items():
            if isinstance(own.choices, Things) and (row := own.choices.index.by_id.get(str(value))):
                yield offer.span, row
