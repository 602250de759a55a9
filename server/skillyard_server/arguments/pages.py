"""Offers a skill's paging arguments the numbers that are plainly theirs: 第3页, 每页50条, 前5条."""

from collections.abc import Iterator

from skillyard_protos.values import from_value
from skillyard_server.arguments.codes import ends_at
from skillyard_server.arguments.fields import Field, Form
from skillyard_server.arguments.offers import INEXACT, Offer
from skillyard_server.arguments.quantities import Quantity, quantities
from skillyard_server.arguments.vocabulary import after, before

# The cues on both sides of a number, and the field that they give it to.
_PHRASES = {
    "nth_page": "page",
    "per_page": "size",
    "page": "page",
    "page_size": "size",
    "row_count": "size",
}


def page_offers(text: str, form: Form, answering: str) -> Iterator[Offer]:
    """`text` is the sentence, less the values that have been read already."""
    for quantity in quantities(text) if form.paging else ():
        if offer := _offer(text, quantity, form, answering):
            yield offer


def _offer(text: str, quantity: Quantity, form: Form, answering: str) -> Offer | None:
    figure = after("figure", text, quantity.start) if quantity.units else None
    start, end = quantity.start, figure.end() if figure else quantity.end
    said = quantity.terms[0].value
    if quantity.terms[1:] or not all(unit.plain and not unit.is_money for unit in quantity.units):
        return None
    rough = not quantity.exact or said.denominator > 1
    for phrase, role in _PHRASES.items():
        lead, trail = before(f"before_{phrase}", text, start), after(f"after_{phrase}", text, end)
        if lead and trail:
            # With no such field, the words are a value that the call has no use for.
            values = {
                field: INEXACT if rough else int(said) - (role == "page" and _starts_at_zero(field))
                for name, field in form.paging.items()
                if name == role
            }
            return Offer(lead.start(), max(trail.end(), quantity.end), values)
    for field in form.paging.values():
        if field.name == answering or ends_at(field.label, text, start):
            return Offer(start, quantity.end, {field: INEXACT if rough else int(said)})
    return None


def _starts_at_zero(field: Field) -> bool:
    rules = field.parameter.rules
    if rules.HasField("default_value"):
        return bool(from_value(rules.default_value) == 0)
    return rules.HasField("minimum") and rules.minimum == 0 and not rules.exclusive_minimum
