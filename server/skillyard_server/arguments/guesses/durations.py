"""Spreads a duration over fields such as hours, minutes and seconds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.guesses.draft import Draft
from skillyard_server.arguments.quantities import Quantity, quantities
from skillyard_server.arguments.units import Unit, unit_named
from skillyard_server.arguments.vocabulary import after, before, cue
from skillyard_skills.pack.validation import check

_DOUBT, _ROUGH_DOUBT = 0.02, 0.5


def duration_groups(form: Form) -> list[dict[Unit, Field]]:
    """Fields such as hours, minutes and seconds, whose names differ only in the unit."""
    groups: dict[str, dict[Unit, Field]] = defaultdict(dict)
    for field in form.of(Kind.NUMBER):
        if field.unit and field.unit.dimension == "time" and not field.parameter.repeated:
            groups[cue("named_unit").sub("", field.labels[0])][field.unit] = field
    return [groups[name] for name in sorted(groups, key=len) if len(groups[name]) > 1]


def guess_durations(draft: Draft, groups: Sequence[dict[Unit, Field]]) -> None:
    """With two groups, the one with the longer names is for a duration that describes a noun."""
    fields = {field for group in groups for field in group.values()}
    text = draft.without(o for o in draft.offers if o.values and not o.values.keys() & fields)
    left = list(groups)
    said = [quantity for quantity in quantities(text) if quantity.is_duration and quantity.exact]
    for quantity in said if len(said) <= len(groups) else ():
        group = left.pop(-1 if after("after_attribute", text, quantity.end) else 0)
        loose = before("before_rough", text, quantity.start) or after(
            "after_rough", text, quantity.end
        )
        for field, amount in _parts(quantity, group).items():
            value = int(amount) if amount.denominator == 1 else float(amount)
            draft.put(quantity.start, quantity.end, field, value, _ROUGH_DOUBT if loose else _DOUBT)


def _parts(quantity: Quantity, group: Mapping[Unit, Field]) -> dict[Field, Fraction]:
    """As it was said if each term has a field that takes it; else from the largest unit down."""
    parts = {group[u]: term.value for term in quantity.terms for u in term.units if u in group}
    whole = all(
        value.denominator == 1 and not any(check(f.parameter, int(value)))
        for f, value in parts.items()
    )
    if len(parts) == len(quantity.terms) and whole:
        return parts
    if (rest := quantity.measured_in(unit_named("second"))) is None:
        return {}
    *larger, smallest = sorted(group, key=lambda unit: -unit.factor)
    parts = {}
    for unit in larger:
        count, rest = divmod(rest, unit.factor)
        parts[group[unit]] = Fraction(count)
    parts[group[smallest]] = rest / smallest.factor
    return {field: amount for field, amount in parts.items() if amount}
