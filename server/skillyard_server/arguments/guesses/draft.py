"""A reading while guesses are added to it."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from skillyard.text.sentence import QUOTED, overlap
from skillyard_server.arguments.fields import Field
from skillyard_server.arguments.guesses.hints import Hint
from skillyard_server.arguments.guesses.terms import Term, is_han, terms
from skillyard_server.arguments.offers import Fault, Offer
from skillyard_server.arguments.reading import Reading, blanked
from skillyard_server.arguments.vocabulary import REACH, before, cue

# How surely a word names a value: when it leads to it, follows it, or is only in its clause.
_LEADING, _TRAILING, _NEAR = 1.0, 0.85, 0.3
_COMMA_PENALTY = 0.35


class Draft:
    def __init__(self, reading: Reading, hints: Mapping[Field, Hint]) -> None:
        self.reading, self.hints = reading, hints
        self.form, self.said, self.text = reading.form, reading.said, reading.said.text
        self.offers = list(reading.settled)
        self.doubts: dict[Field, float] = {}

    def offers_for(self, field: Field) -> list[Offer]:
        return [offer for offer in self.offers if field in offer.values]

    def is_read(self, field: Field) -> bool:
        """Whether it has a value that nothing disputes."""
        own = self.offers_for(field)
        if not own or not all(map(is_clear, own)):
            return False
        return field.parameter.repeated or len({offer.values[field] for offer in own}) == 1

    def words(self, offer: Offer) -> str:
        return self.text[offer.start : offer.end]

    def is_quoted(self, offer: Offer) -> bool:
        return bool(offer.start and QUOTED.fullmatch(self.text, offer.start - 1, offer.end + 1))

    def side(self, start: int) -> str:
        """ "start" for what follows a word such as "from", "end" for "to"; else empty."""
        sides = (s for s in ("start", "end") if before(f"before_{s}_value", self.text, start))
        return next(sides, "")

    def without(self, offers: Iterable[Offer]) -> str:
        return blanked(self.text, offers)

    def put(self, start: int, end: int, field: Field, value: Any, doubt: float) -> None:
        """A guess takes its words, and its field, from whatever the parsers made of them."""
        same = any(o.span == (start, end) and o.values == {field: value} for o in self.offers)
        if same and self.is_read(field):
            return
        self.offers = [
            offer if offer.guessed or field.parameter.repeated else offer.without(field)
            for offer in self.offers
            if offer.guessed or not overlap(offer.span, (start, end))
        ]
        self.offers.append(Offer(start, end, {field: value}, guessed=True))
        self.doubts[field] = max(doubt, self.doubts.get(field, 0))

    def withdraw(self, offers: Iterable[Offer]) -> None:
        gone = list(offers)
        self.offers = [offer for offer in self.offers if offer not in gone]

    def labels(self, start: int, end: int, reach: int = REACH) -> dict[str, float]:
        """The terms beside a span, each with how surely it says what the span is. `reach` is
        how far back they are looked for."""
        text, found = self.text, dict[str, float]()
        first, last = (bisect_left(self.terms, (at,)) for at in (start - reach, end + REACH // 2))
        for term in self.terms[first:last]:
            if term.end <= start:
                gap, link, weight = text[term.end : start], "leading_gap", _LEADING
            elif term.start >= end:
                gap, link, weight = text[end : term.start], "trailing_gap", _TRAILING
            else:
                continue
            if cue(link).fullmatch(gap):
                # Of two labels, the nearer. In "3 seats, 2 bags" the seats are not the 2.
                weight -= len(gap) / 200 + _COMMA_PENALTY * ("," in gap)
            else:
                weight = _NEAR if cue("near_gap").fullmatch(gap) else 0
            if weight > found.get(term.key, 0):
                found[term.key] = weight
        return found

    def naming(self, labels: Mapping[str, float], field: Field) -> float:
        """How surely `labels` name the field: about 1 for its own name, right before the value."""
        own = self.hints[field].terms
        found = sorted((w * own[key] for key, w in labels.items() if key in own), reverse=True)
        return found[0] + sum(found[1:3]) / 3 if found else 0.0

    @cached_property
    def is_cased(self) -> bool:
        """Whether a name in this sentence would have a capital."""
        return self.said.original != self.said.original.lower() and not any(map(is_han, self.text))

    @cached_property
    def terms(self) -> list[Term]:
        return list(terms(self.text))


def is_clear(offer: Offer) -> bool:
    """Whether it gives one value to one field."""
    return len(offer.values) == 1 and not any(isinstance(v, Fault) for v in offer.values.values())
