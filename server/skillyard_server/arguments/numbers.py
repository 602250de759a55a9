"""Offers a sentence's quantities to the fields that take a number or a duration."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from skillyard_server.arguments.changes import with_changes
from skillyard_server.arguments.codes import ends_at
from skillyard_server.arguments.currency_fields import (
    currency_offers,
    is_foreign,
    speaks_of_foreign,
)
from skillyard_server.arguments.fields import Field, Form, Kind, pattern_for
from skillyard_server.arguments.measures import (
    is_paced,
    own_spellings,
    pace_before,
    without_false_units,
)
from skillyard_server.arguments.numerals import NUMERALS
from skillyard_server.arguments.offers import INEXACT, Offer
from skillyard_server.arguments.packaging import Packed, packed
from skillyard_server.arguments.quantities import Quantity, Term, quantities
from skillyard_server.arguments.quantity_nouns import Noun, names_another, noun_beside
from skillyard_server.arguments.units import Unit, unit_named
from skillyard_server.arguments.vocabulary import TAKEN, after, before, cue, taken, without

# Its zeros say that it is an id, and counts nothing.
_PADDED = re.compile(r"0[0-9]{3,}")
_REMARK = re.compile("[(（,，;；:：]")
_LAST_WORD = re.compile(r"(?:[a-z]+|[\u3400-\u9fff]{2})$")


def number_offers(text: str, form: Form, answering: str = "") -> Iterator[Offer]:
    """`text` is the sentence, less the values that have been read already."""
    offers, misnamed = [], []
    for offer, quantity in _offers(text, form, answering):
        noun = noun_beside(text, quantity.start, quantity.end, quantity.units)
        own = {f: v for f, v in offer.values.items() if not (noun and _is_not(noun, f, form))}
        if noun and offer.values and not own and not offer.faint:
            start, end = min(noun.start - len(noun.sort), offer.start), max(noun.end, offer.end)
            misnamed.append(Offer(start, end, offer.values))
        else:
            offers.append(replace(offer, values=own))
            offers += currency_offers(text, quantity, form) if own else ()
    # With no other number for the field, it is asked for. With one, these words are left over.
    given = {field for offer in offers if not offer.faint for field in offer.values}
    offers += [
        replace(offer, values={field: INEXACT for field in offer.values if field not in given})
        for offer in misnamed
    ]
    return iter(sorted(with_changes(text, offers, form), key=lambda offer: offer.start))


def _offers(text: str, form: Form, answering: str) -> Iterator[tuple[Offer, Quantity]]:
    fields = [f for f in form.of(Kind.NUMBER, Kind.DURATION) if f not in form.paging.values()]
    context, labels = _context(text, form)
    plain = without_false_units(text, form)
    found = quantities(plain, own_spellings(form))
    abroad = [field for field in fields if found and speaks_of_foreign(text, field, form)]
    for quantity in found:
        start, end = quantity.start, quantity.end
        top = before("before_top", text, start) if fields and not quantity.is_duration else None
        named = bool(top or before("before_value", text, start)) or start in labels
        closed = bool(after("after_bare", context, end) or after("range", text, end))
        closed |= _is_the_cards(text[end : end + 2], form) or plain[end : end + 1] == TAKEN
        if _is_part_of_a_word(text, quantity, named, closed, form):
            continue
        pace = pace_before(text, start)
        opening = pace or top
        lead, trail = _lead(context, quantity, form), _trail(context, quantity)
        side, bound_end = _bound(context, quantity)
        values = {}
        for field in fields:
            unasked = field.is_a_category and not (field.required or field.name == answering)
            if unasked and not _is_meant_for(text, quantity, field, form):
                continue
            value = _value_for(_in_myriads(text, quantity, field), field, form, named)
            value = packed(text, quantity, field, form, value)
            if value is None:
                continue
            # A unit that we do not know may follow the number, as in 8盎司.
            unknown_unit = field.unit and not quantity.units and not closed and not side
            bounded = side and side != field.side and not field.is_named("threshold_field")
            scaled = not field.unit and cue("maybe_scale").search(text, start, end)
            doubtful = (lead and not side) or trail or unknown_unit or bounded or scaled
            padded = _PADDED.fullmatch(text, start, end) and not field.is_id
            foreign = field in abroad and not quantity.units
            if pace and (own_pace := is_paced(field, pace)) is not None:
                doubtful = not own_pace or trail or bool(bounded)
            values[field] = INEXACT if doubtful or padded or foreign else value
        # A field that takes its unit needs no row to convert it.
        needy = [f for f, v in values.items() if isinstance(v, Packed) and v.plainly is None]
        values = {f: v for f, v in values.items() if f not in needy} or values
        if quantity.is_money:
            # Of an amount in dollars and one in yuan, $5 can only be the first.
            priced = [field for field in values if field.unit]
            others = [field for field in priced if is_foreign(quantity.units, field, form)]
            values = {f: v for f, v in values.items() if f not in others or others == priced}
        faint = bool(cue("article").fullmatch(text, start, end)) and not (
            trail or (lead and values)
        )
        if any(field.is_in_a_line for field in values):
            faint &= TAKEN not in text[max(start - 1, 0) : end + 1]  # 3个螺栓和一个垫片
        asked = cue("asked_amount").match(text, start) or before("before_asked_amount", text, start)
        faint |= bool(asked) and not (values or form.writes)
        exactly = after("after_exact", text, bound_end)
        start = opening.start() if opening and values else start
        end = closing.end() if (closing := trail or exactly) else bound_end
        yield Offer(start, end, values, faint), quantity


def _is_meant_for(text: str, quantity: Quantity, field: Field, form: Form) -> bool:
    """Whether a category takes the number: 状态2 or 3级, but not the 2 of 查2条工单."""
    if form.writes and not quantity.units and before("before_value", text, quantity.start):
        return True
    heads = [*field.names, _REMARK.split(field.parameter.rules.description.lower())[0]]
    words = {word[0] for head in heads if (word := _LAST_WORD.search(head.strip()))}
    figure = after("figure", text, quantity.start)
    following = text[figure.end() if figure else quantity.end :].lstrip()
    return ends_at(pattern_for(words), text, quantity.start) or any(
        following.startswith(word if word.isascii() else tuple(word)) for word in words
    )


def _lead(context: str, quantity: Quantity, form: Form) -> re.Match[str] | None:
    """The words before it that make it rough, or a change. Goods are not changed by a complaint,
    nor by the 加 of a skill that adds them."""
    if any(unit.is_of_goods and unit.dimension != "length" for unit in quantity.units):
        context = without(cue("complaint"), context)
        if cue("adding").search(form.wording):
            context = without(cue("adding"), context)
    return before("before_inexact", context, quantity.start)


def _trail(context: str, quantity: Quantity) -> re.Match[str] | None:
    """The same after it. The 来 of 15件来料不良 and the 前 of 5个前盖 open the next word."""
    trail = after("after_inexact", context, quantity.end)
    if trail and quantity.units and not quantity.is_duration:
        counted = all(unit.dimension == "count" for unit in quantity.units)
        if cue("after_count_only" if counted else "before_unit_only").fullmatch(trail[0]):
            return None
    return trail


def _is_the_cards(word: str, form: Form) -> bool:
    return len(word) == 2 and word.isalpha() and not word.isascii() and word in form.wording


def _in_myriads(text: str, quantity: Quantity, field: Field) -> Quantity:
    """3w is 3万, for a field that can take no watts."""
    unit = field.unit
    if not (unit and (unit.is_money or unit.dimension == "count")):
        return quantity
    if quantity.terms[1:] or not cue("myriad").search(text, quantity.start, quantity.end):
        return quantity
    whole = Term(quantity.terms[0].value * 10_000, (Unit(unit.dimension),))
    return replace(quantity, terms=(whole,))


def _value_for(quantity: Quantity, field: Field, form: Form, named: bool) -> Any:
    """None when the quantity is not of the field's kind."""
    if field.kind == Kind.DURATION:
        if not quantity.is_duration:
            return None if quantity.units else INEXACT
        return _iso_duration(quantity) if quantity.exact else INEXACT
    said = quantity.terms[0].value
    value: Fraction | None = said
    if quantity.units and field.unit:
        dimensions = {unit.dimension for unit in quantity.units}
        if field.unit.dimension == "time" and "calendar" in dimensions:
            # A month has no fixed length.
            seconds = unit_named("second").to(field.unit, quantity.nominal_seconds)
            value = None if form.writes else seconds
        elif field.unit.dimension in dimensions:
            value = quantity.measured_in(field.unit)
        else:
            return INEXACT if field.unit.is_money and quantity.is_money else None
    elif quantity.units:
        if field.is_id:
            return None  # 关闭3个工单 names no order.
        if quantity.is_money:
            main = Unit(quantity.terms[-1].units[0].dimension)
            value = None if is_foreign(quantity.units, field, form) else quantity.measured_in(main)
        elif not any(unit.plain for unit in quantity.units) or quantity.terms[1:]:
            # The contract does not say whether it wants the 2 of 2小时, or 120.
            if not (field.required or named or len(form.fields) == 1):
                return None
            value = None if form.writes or quantity.terms[1:] else value
    elif field.unit and (field.unit.power > 1 or (field.unit.is_money and not field.unit.plain)):
        # Who says 500 may not know that the contract counts in 分 or in 万元. 5万 is plain enough.
        value = said / field.unit.power if quantity.scaled and field.unit.power > 1 else None
    if value is None or not quantity.exact:
        return INEXACT
    if value.denominator == 1:
        return int(value)
    # A conversion may have no end, as a third of an hour has not. What was said must fit whole.
    whole = value == said or quantity.is_money
    return INEXACT if whole and Fraction(repr(float(value))) != value else float(value)


def _is_not(noun: Noun, field: Field, form: Form) -> bool:
    labels, description = ";".join(field.labels), field.parameter.rules.description
    return names_another(noun, labels, description, field.unit, form.wording)


def _context(text: str, form: Form) -> tuple[str, set[int]]:
    """The text without words that only look like cues, as 高度 does; and where labels end."""
    context, ends = without(cue("no_change"), text), set()
    if any(field.is_in_a_line for field in form.goods):
        context = without(cue("line_joint"), context)
    for label in form.labels.finditer(text):
        ends |= {label.end(), label.end() + 1}
        if not before("before_comparative", text, label.start()):
            context = taken(context, *label.span())
    return context, ends


def _is_part_of_a_word(
    text: str, quantity: Quantity, named: bool, closed: bool, form: Form
) -> bool:
    """The 三 of 张三 and the 万 of 万能 count nothing."""
    said = text[quantity.start : quantity.end]
    if len(said) > 1 or said not in NUMERALS + "半几":
        return False
    if form.of(Kind.NUMBER) and after("lone_number", text, quantity.start):
        return False
    if after("after_ordinal", text, quantity.end) or after("after_inexact", text, quantity.end):
        return False
    alone = quantity.start == 0 or text[quantity.start - 1] in TAKEN + " ,;:、"
    alone |= _is_the_cards(text[max(quantity.start - 2, 0) : quantity.start], form)
    return not (named or (alone and closed))


def _bound(context: str, quantity: Quantity) -> tuple[str, int]:
    """ "start" for 80度以上, "end" for 不超过80度; and where the phrase ends."""
    for side, name in (("end", "most"), ("start", "least")):
        if trail := after(f"after_at_{name}", context, quantity.end):
            return side, trail.end()
        if before(f"before_at_{name}", context, quantity.start):
            return side, quantity.end
    return "", quantity.end


def _iso_duration(quantity: Quantity) -> Any:
    months, seconds = quantity.part_in("month"), quantity.part_in("second")
    if months.denominator > 1 or min(months, seconds) < 0:
        return INEXACT
    years, months = divmod(months, 12)
    days, seconds = divmod(seconds, 86400)
    hours, seconds = divmod(seconds, 3600)
    minutes, seconds = divmod(seconds, 60)
    date, time = (
        "".join(f"{float(count):.15g}{letter}" for count, letter in parts if count)
        for parts in (
            [(years, "Y"), (months, "M"), (days, "D")],
            [(hours, "H"), (minutes, "M"), (seconds, "S")],
        )
    )
    return f"P{date}T{time}" if time else f"P{date or 'T0S'}"
