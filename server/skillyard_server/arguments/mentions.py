"""Offers the names in a sentence to the fields that have choices."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from skillyard_server.arguments.choices import NUMBER, Mention, longest
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.offers import AMBIGUOUS, UNKNOWN, Offer
from skillyard_server.arguments.vocabulary import after, before, cue

_MAX_ELIDED = 32


def mentions_in(sentence: str, form: Form, entities: Sequence[Mention]) -> list[Mention]:
    """Mentions of the skill's choices and of the pack's entities, with overlaps settled."""
    found = [m for field in form.fields if field.choices for m in field.choices.find(sentence)]
    # The 高 of 温度过高 is no priority.
    words = {at for word in cue("no_choice").finditer(sentence) for at in range(*word.span())}
    return longest(m for m in [*found, *entities] if len(m.text) > 1 or m.start not in words)


def choice_offers(sentence: str, mentions: Iterable[Mention], form: Form) -> Iterator[Offer]:
    """`sentence` has the mentions in it, and may lack other values."""
    mentions = list(mentions)
    covered = {at for mention in mentions for at in range(*mention.span)}
    for mention in mentions:
        offer = Offer(*mention.span, _values(mention.text, form))
        if before("before_excluded", sentence, mention.start) and not form.writes:
            offer = replace(offer, values=dict.fromkeys(offer.values, AMBIGUOUS))
        yield offer
        yield from _elided(sentence, mention, form, covered)


def answer_offers(text: str, field: Field) -> Iterator[Offer]:
    """Asked for a device, a speaker may say only its number."""
    if field.choices and field.kind == Kind.CHOICE and cue("numbers_only").fullmatch(text):
        for number in NUMBER.finditer(text):
            trail = after("after_ordinal", text, number.end())
            value = _one(field.choices.numbered(number[0]))
            yield Offer(number.start(), (trail or number).end(), {field: value})


def _values(name: str, form: Form) -> dict[Field, Any]:
    """A field that knows the name wins over one that only knows names of its shape."""
    found = {
        field: longest(whole)[0].values
        for field in form.fields
        if field.choices and (whole := [m for m in field.choices.find(name) if m.text == name])
    }
    known = {field: values for field, values in found.items() if values}
    return {field: _one(values) for field, values in (known or found).items()}


def _one(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else AMBIGUOUS if values else UNKNOWN


def _elided(sentence: str, mention: Mention, form: Form, covered: set[int]) -> Iterator[Offer]:
    """The 3 of 3、5号机 and the 5 of "machines 3 and 5" borrow the rest of their name."""
    numbers = list(NUMBER.finditer(mention.text))
    if len(numbers) != 1:
        return
    head, tail = mention.text[: numbers[0].start()], mention.text[numbers[0].end() :]
    if bool(head) == bool(tail):
        return
    at = mention.start if tail else mention.end
    for _ in range(_MAX_ELIDED):
        item = before("item_before", sentence, at) if tail else after("item_after", sentence, at)
        if not item or not covered.isdisjoint(range(*item.span())):
            return
        number = NUMBER.search(sentence, *item.span())
        if not number:
            return
        values = _values(head + number[0] + tail, form)
        # After a comma, or after the name, the number may be another field's value.
        sure = tail and not re.search(",", item[0])
        if not sure and not any(f.parameter.repeated and v != UNKNOWN for f, v in values.items()):
            return
        trail = after("after_ordinal", sentence, number.end())
        yield Offer(number.start(), (trail or number).end(), values)
        at = item.start() if tail else item.end()
