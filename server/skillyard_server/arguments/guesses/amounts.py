"""Tells numbers apart by the words beside them."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.guesses.draft import Draft, is_clear
from skillyard_server.arguments.guesses.hints import Hint, Role
from skillyard_server.arguments.guesses.terms import is_han
from skillyard_server.arguments.numbers import number_offers
from skillyard_server.arguments.offers import INEXACT, Fault, Offer
from skillyard_server.arguments.packaging import Packed
from skillyard_server.arguments.quantities import quantities
from skillyard_server.arguments.units import Unit, spellings, unit_named
from skillyard_server.arguments.vocabulary import after, cue, taken

# On the tuning rows: a number beside its noun, and one that is placed by its order.
_NAMED_DOUBT, _ORDER_DOUBT = 0.04, 0.1
# The field states no unit: 2 hours may be 2 or 120.
_UNIT_DOUBTS, _UNIT_DOUBT = {"time": 0.4, "calendar": 0.2}, 0.08
_NAMED = 0.3
_TIE = 0.02
_MAX_NUMBERS = 12


@dataclass(frozen=True, eq=False)
class _Amount:
    span: tuple[int, int]
    values: Mapping[Field, Any]
    units: tuple[Unit, ...]
    unitless: Set[Field]
    """The fields that would take the number and not know its unit."""

    def put(self, draft: Draft, field: Field, doubt: float) -> None:
        if field in self.unitless:
            doubt = max(doubt, _UNIT_DOUBTS.get(self.units[0].dimension, _UNIT_DOUBT))
        draft.put(*self.span, field, self.values[field], doubt)


def with_described_units(form: Form, hints: Mapping[Field, Hint]) -> dict[Field, Field]:
    """Each number field, under a twin that has the unit that its description states."""
    twins = {}
    for field in (own for own in form.of(Kind.NUMBER) if own not in form.paging.values()):
        words = (m[0] for m in cue("described_unit").finditer(hints[field].description))
        unit = next((w for w in words if w in spellings() and not unit_named(w).plain), "")
        parameter = pb.Parameter()
        parameter.CopyFrom(field.parameter)
        parameter.rules.unit = parameter.rules.unit or ("" if field.unit else unit)
        twins[replace(field, parameter=parameter)] = field
    return twins


def guess_numbers(draft: Draft, twins: Mapping[Field, Field]) -> None:
    fields = [field for twin, field in twins.items() if _is_open(draft, field, twin)]
    if not fields:
        return
    text = draft.without(o for o in draft.offers if not _is_contested(draft, o, fields))
    amounts = list(_amounts(draft, _without_bounds(draft, text, fields), twins, fields))
    ranked = [
        (points, amount, field)
        for amount, labels in zip(amounts, _labels(draft, amounts, fields), strict=True)
        for field in amount.values
        if (points := _points(draft, labels, amount, field)) >= _NAMED
    ]
    ranked.sort(key=lambda match: -match[0])
    while ranked:
        (points, amount, field), *ranked = ranked
        rivals = (p for p, a, f in ranked if (a == amount) != (f == field))
        if field.parameter.repeated or all(points - other > _TIE for other in rivals):
            amount.put(draft, field, _NAMED_DOUBT)
            amounts.remove(amount)
            fields = [f for f in fields if f != field or f.parameter.repeated]
        ranked = [(p, a, f) for p, a, f in ranked if a != amount and f in fields]
    _by_order(draft, [a for a in amounts if a.values.keys() & fields], fields)


def _labels(
    draft: Draft, amounts: Sequence[_Amount], fields: Sequence[Field]
) -> Iterator[dict[str, float]]:
    """In "3 doors and 2 docks" the doors are spoken for, and say nothing about the 2."""
    spent: set[str] = set()
    for amount in amounts:
        trailing, labels = draft.labels(*amount.span, reach=0), draft.labels(*amount.span)
        labels = {key: weight for key, weight in labels.items() if key not in spent} | trailing
        leading = {key: weight for key, weight in labels.items() if key not in trailing}
        led = any(draft.naming(leading, field) > _NAMED for field in fields)
        spent = set() if led else set(trailing)
        yield labels


def _is_open(draft: Draft, field: Field, twin: Field) -> bool:
    """Two numbers that can only be for one field, as in 800到900, stay a question. One that a
    parser has placed is looked at again for its unit, or for a noun after it."""
    if any(isinstance(offer.values[field], Packed) for offer in draft.offers_for(field)):
        return False
    own = [offer for offer in draft.offers_for(field) if is_clear(offer)]
    if not own or own[0].guessed:
        return not own
    shared = {offer.span for offer in draft.reading.found if len(offer.values) > 1}
    if all(offer.span in shared for offer in own) and (own[1:] or draft.text.isascii()):
        return True
    return len(own) == 1 and twin.unit != field.unit


def _is_contested(draft: Draft, offer: Offer, fields: Sequence[Field]) -> bool:
    """An enum of 1 to 5 takes any such number, the 2 of "2 rooms" too."""
    if offer.guessed:
        return False
    words = draft.words(offer)
    if not offer.values:
        return [(q.start, q.end) for q in quantities(words)] == [(0, len(words))]
    member = all(f.choices and str(value).isdigit() for f, value in offer.values.items())
    return member or bool(offer.values.keys() & fields)


def _amounts(
    draft: Draft, text: str, twins: Mapping[Field, Field], fields: Sequence[Field]
) -> Iterator[_Amount]:
    """The parsers say what each number is, and what is vague to them stays so."""
    form = replace(draft.form, fields=tuple(twins))
    offers = [offer for offer in number_offers(text, form) if not offer.faint][:_MAX_NUMBERS]
    said = {quantity.start: quantity for quantity in quantities(text)} if offers else {}
    for offer in offers:
        values = {twins[t]: v for t, v in offer.values.items() if t in twins and v != INEXACT}
        unitless: set[Field] = set()
        quantity = said.get(offer.start)
        scaled = cue("maybe_scale").search(text, *offer.span)
        if quantity and quantity.units and not (quantity.is_money or scaled):
            # Without its unit it is a number for any field, unless it is vague for another reason.
            figure = after("figure", text, offer.start)
            bare = taken(text, figure.end(), quantity.end) if figure else text
            for other in number_offers(bare, form) if figure and not quantity.terms[1:] else ():
                for twin, value in other.values.items() if other.start == offer.start else ():
                    if not (twin.unit or twin.is_id or twins[twin] in values):
                        values[twins[twin]] = value
                        unitless.add(twins[twin])
        usable = {f: v for f, v in values.items() if f in fields and not isinstance(v, Fault)}
        yield _Amount(offer.span, usable, quantity.units if quantity else (), unitless)


def _points(draft: Draft, labels: Mapping[str, float], amount: _Amount, field: Field) -> float:
    hint, points = draft.hints[field], draft.naming(labels, field)
    (start, end), text = amount.span, draft.text
    if hint.role == Role.COUNT and after("after_count", text, end):
        points += _NAMED * bool(cue("heads").search(" ".join([*field.names, hint.description])))
    if draft.is_read(field) and draft.offers_for(field)[0].span == amount.span:
        points += _NAMED
    if any(unit.is_money for unit in amount.units):
        points += 2 * _NAMED * field.is_named("money_field")
    elif amount.units and not amount.units[0].plain and field not in amount.unitless:
        points += _NAMED
    # The 年 of 20年 is in 贷款年限.
    unit = cue("figure").sub("", text[start:end]).strip()
    return points + _NAMED * (is_han(unit) and any(unit in name for name in field.names))


def _without_bounds(draft: Draft, text: str, fields: Sequence[Field]) -> str:
    """Who asks for "at least 3 seats" gives a number of seats."""
    counts = [field for field in fields if draft.hints[field].role == Role.COUNT]
    for bound in cue("before_least_count").finditer(text) if counts else ():
        if (number := after("bare_count", text, bound.end())) and any(
            draft.naming(draft.labels(*number.span()), field) >= _NAMED for field in counts
        ):
            text = taken(text, *bound.span())
    return text


def _by_order(draft: Draft, amounts: Sequence[_Amount], fields: Sequence[Field]) -> None:
    """As many numbers as there are required fields left: the first is for the first."""
    needed = [f for f in fields if f.required and not f.is_id and not draft.is_read(f)]
    if len(needed) == 1 and needed[0].parameter.repeated:
        needed *= len(amounts)
    elif len(needed) == 1 and needed[0].unit:
        return  # A bare number may be in any unit.
    pairs = list(zip(needed, amounts, strict=False))
    if len(needed) == len(amounts) and all(field in amount.values for field, amount in pairs):
        for field, amount in pairs:
            amount.put(draft, field, _ORDER_DOUBT)
