"""Keeps an amount with its currency: the field's own, or one that another field takes."""

from collections.abc import Iterator, Sequence

from skillyard.text.normalize import fold
from skillyard_protos.values import from_value
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.money import currency_names, is_amount
from skillyard_server.arguments.offers import UNKNOWN, Offer
from skillyard_server.arguments.quantities import Quantity
from skillyard_server.arguments.units import Unit, currencies, unit_named


def is_foreign(units: Sequence[Unit], field: Field, form: Form) -> bool:
    """Whether money that may be in any of `units` is in another currency than the field's.

    A contract that states none is taken to be in dollars if it is in English, and else in yuan.
    """
    if not field.unit and _currency_field(form):
        return False
    english = "".join([*field.labels, form.wording]).isascii()
    own = field.unit or unit_named("dollar" if english else "yuan")
    return all(unit.dimension != own.dimension for unit in units)


def speaks_of_foreign(text: str, field: Field, form: Form) -> bool:
    """用美元付500 gives an amount in yuan no value."""
    if not (field.unit.is_money if field.unit else is_amount(field.labels)):
        return False
    named = set(currency_names().findall(text))
    return any(is_foreign(currencies()[name], field, form) for name in named)


def currency_offers(text: str, quantity: Quantity, form: Form) -> Iterator[Offer]:
    """The $ of $500 is a value too, where there is a field for it. No default may stand in."""
    if not (quantity.is_money and (field := _currency_field(form))):
        return
    codes = [unit.dimension for unit in quantity.units]
    sign = currency_names().search(text, quantity.start, quantity.end)
    start, end = sign.span() if sign else (quantity.start, quantity.end)
    listed = {
        currencies().get(fold(name), [Unit(name.upper())])[0].dimension: from_value(choice.value)
        for choice in field.parameter.rules.choices
        for name in (str(from_value(choice.value)), *choice.aliases)
    }
    value = next((listed[code] for code in codes if code in listed), UNKNOWN)
    yield Offer(start, end, {field: value if listed else codes[0]}, guessed=not listed)


def _currency_field(form: Form) -> Field | None:
    """Of two, the one that an amount is given in."""
    named = [f for f in form.of(Kind.CHOICE, Kind.TEXT, Kind.CODE) if f.is_named("currency_field")]
    named.sort(key=lambda field: field.side == "end" or field.is_named("destination_field"))
    return next(iter(named), None)
