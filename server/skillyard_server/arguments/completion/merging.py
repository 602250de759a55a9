"""Joins what the model pointed to with what the parsers and the guesses read."""

from collections.abc import Sequence
from dataclasses import replace

from skillyard.text.sentence import overlap
from skillyard_server.arguments.completion.asking import Answers
from skillyard_server.arguments.completion.gaps import Parsed, is_a_meaning
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.reading import Reading

# The doubts were set on SmolLM3-3B's answers to the open sets' tuning rows; see docs/models.md.
_LEAST_DOUBT, _MOST_DOUBT = 0.15, 0.8
_BENEFIT = 0.2  # By how much more than a guess a value may be doubted, and still replace it.
_WEAK_GUESS = 0.45  # An optional text with more doubt is dropped, unless the model gives it too.
_LEFT_OUT = 0.2  # The most doubt of a write's empty field that the model has left out too.
# No rule shows that 书房 is not the bedroom. A write is confirmed anyway; this has a read ask too.
_UNPROVEN = 0.5


def merged(parsed: Parsed, answers: Answers) -> Reading:
    reading = parsed.reading
    weak = [offer for offer in reading.settled if _is_weak(parsed, offer, answers)]
    reading = replace(reading, settled=[offer for offer in reading.settled if offer not in weak])
    for field, chance in answers.chances.items():
        offers = [offer for offer in answers.offers if field in offer.values]
        rivals = [
            offer
            for offer in reading.settled
            if offer not in parsed.firm and not any(offer is own for own in answers.offers)
            if field in offer.values or _overlaps(offer, offers)
        ]
        reading = _with(reading, field, offers, rivals, _doubt(parsed, field, offers, chance))
    if not reading.form.writes:  # It would run unseen, without a filter that may have been said.
        return reading
    kept = {own for offer in reading.settled for own in offer.values}
    kept |= {own for offer in weak for own in offer.values if not _overlaps(offer, answers.offers)}
    doubts = {own: d if own in kept else min(d, _LEFT_OUT) for own, d in reading.doubts.items()}
    return replace(reading, doubts=doubts)


def _with(
    reading: Reading, field: Field, offers: list[Offer], rivals: list[Offer], doubt: float
) -> Reading:
    """With the model's `offers` for a field, unless a guess among their `rivals` is surer."""
    guesses, doubts = [offer for offer in rivals if offer.guessed], dict(reading.doubts)
    guessed = {own for guess in guesses for own in guess.values}
    if [guess.values for guess in guesses] == [offer.values for offer in offers]:
        return replace(reading, doubts=doubts | {field: min(doubt, doubts.get(field, 0)) / 2})
    if any(doubts.get(own, 0) + _BENEFIT < doubt for own in guessed):
        return reading
    # A value that a parser noticed is still there when its field has gone to other words.
    loose = [
        offer.without(field) for offer in rivals if not (offer.guessed or _overlaps(offer, offers))
    ]
    return replace(
        reading,
        settled=[*(offer for offer in reading.settled if offer not in rivals), *loose, *offers],
        doubts={own: d for own, d in doubts.items() if own not in guessed} | {field: doubt},
        explained=[*reading.explained, *(offer.span for offer in offers)],
    )


def _is_weak(parsed: Parsed, offer: Offer, answers: Answers) -> bool:
    return offer.guessed and any(
        own.kind == Kind.TEXT and not (own.required or own in answers.chances)
        for own in offer.values
        if parsed.reading.doubts.get(own, 0) > _WEAK_GUESS
    )


def _doubt(parsed: Parsed, field: Field, offers: list[Offer], chance: float) -> float:
    doubt = max(_MOST_DOUBT - chance, _LEAST_DOUBT)
    unseen = is_a_meaning(field) and not parsed.reading.form.writes
    named = all(parsed.is_a_name_of(field, offer) for offer in offers)
    return max(doubt, _UNPROVEN) if unseen and not named else doubt


def _overlaps(offer: Offer, others: Sequence[Offer]) -> bool:
    return any(overlap(offer.span, other.span) for other in others)
