"""Which currency a field holds, and which one a sentence speaks of."""

import re
from collections.abc import Sequence
from functools import cache

from skillyard.text.normalize import fold
from skillyard_server.arguments.quantity_nouns import nouns_in
from skillyard_server.arguments.units import Unit, currencies, unit_named
from skillyard_server.arguments.vocabulary import any_of, cue


def is_amount(labels: Sequence[str]) -> bool:
    """Whether a field of these labels may hold money."""
    return any(noun.may_be_in(unit_named("yuan")) for noun in nouns_in(";".join(labels)))


def money_unit(stated: str, labels: Sequence[str], description: str) -> Unit | None:
    """The money that a field's contract or words state. For an amount, 分 is no minute."""
    amount = is_amount(labels)
    texts = (*reversed(labels), fold(description) if amount else "")
    words = [fold(stated)] if stated else [m for t in texts for m in cue("stated_unit").findall(t)]
    for word in words:
        unit = unit_named(word)
        if amount and unit.dimension == "time" and word in currencies():
            return currencies()[word][0]
        if unit.is_money:
            return unit
    return None


@cache
def currency_names() -> re.Pattern[str]:
    """The spellings that say which currency it is, and may stand before a number."""
    names = [
        word
        for word, units in currencies().items()
        if units[0].plain and not cue("no_money_prefix").fullmatch(word)
    ]
    latin = [name for name in names if name.isascii() and name != "$"]
    others = any_of(name for name in names if name not in latin)
    return re.compile(f"(?<![a-z]){any_of(latin)}(?![a-z])|{others}")
