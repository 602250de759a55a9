"""Finds ids, and gives them as the speaker wrote them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillyard.text.alignment import Aligned
from skillyard.text.sentence import overlap
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.choices import Mention
from skillyard_server.arguments.code_patterns import Code, codes_in, shape_of
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.measures import without_false_units
from skillyard_server.arguments.money import currency_names
from skillyard_server.arguments.names.named import Named
from skillyard_server.arguments.numerals import DIGITS, NUMERALS, POWERS, value_of
from skillyard_server.arguments.offers import INEXACT, Offer
from skillyard_server.arguments.quantities import quantities
from skillyard_server.arguments.vocabulary import REACH, after, before, cue, taken
from skillyard_skills.pack.patterns import matches

_TOKEN = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+|(?<=\d)\.\d+)*")
# As a phone number is written. Two plain groups are a range, and a date is too short.
_DASHED = r"(?<![\d.-])(?=(?:-?[0-9]){9})(?:0[0-9]+|[0-9]+-[0-9]+)(?:-[0-9]+)+(?![.:]?\d)"
_DIGITS = re.compile(rf"{_DASHED}|(?<![\d.])[0-9]+(?![.,]?\d)|[{NUMERALS}]+")
_GROUP = re.compile(r" [0-9]{3}")
_LAST_WORD = re.compile(r"(?:[a-z]{3,}|[\u3400-\u9fff]{2})$")
# In digits. A date has eight.
_PADDED, _LONG, _MAX_DIGITS = 4, 9, 64


def with_codes(
    texts: Sequence[Offer], said: Aligned, mentions: Sequence[Mention], form: Form, answering: str
) -> tuple[list[Offer], list[Mention]]:
    """The texts and the codes that fit a pattern, and the mentions that are no part of those codes.
    A code inside a text counts only if there is no other, and one inside a name is none."""
    # The 5 of 工单编号5 is the order's, though some machine has that id too.
    ids = [field for field in form.of(Kind.CODE, Kind.NUMBER) if field.is_id]
    mentions = [
        m
        for m in mentions
        if not (m.text.isdigit() and any(_follows_own_noun(said.text, m, field) for field in ids))
    ]
    names = [mention.span for mention in mentions if mention.values]
    codes = [
        offer
        for offer in _pattern_offers(said, form, answering)
        if not any(start <= offer.start and offer.end <= end for start, end in names)
        or (offer.values and offer.span in names)
    ]
    own = {offer.span for offer in codes if offer.values}
    texts = [text for text in texts if text.span not in own]
    inside = [code for code in codes if any(overlap(code.span, text.span) for text in texts)]
    faint = [replace(code, faint=True) for code in inside if code.values and not answering]
    apart = [m for m in mentions if not any(overlap(m.span, code.span) for code in codes)]
    return [*texts, *faint, *(code for code in codes if code not in inside)], apart


def _follows_own_noun(text: str, mention: Mention, field: Field) -> bool:
    return isinstance(mention, Named) and _is_beside_noun(text, *mention.span, field)


def _pattern_offers(said: Aligned, form: Form, answering: str) -> Iterator[Offer]:
    text, fields = said.text, [field for field in form.fields if field.code_pattern]
    ids = [field for field in form.fields if field.is_id or field.code_pattern]
    # Another skill's pattern says whose a code is only if it spells out some letters.
    others = {p.rules.pattern for p in form.codes if shape_of(p.rules.pattern).words}
    others -= {p.rules.pattern for p in form.codes if any(_is_called(f, p) for f in ids)}
    if not (patterns := tuple(sorted(others | {field.code_pattern for field in fields}))):
        return
    cased = "".join(
        c.upper() if c.isascii() and said.original[start].isupper() else c
        for c, start in zip(text, said.starts, strict=True)
    )
    for code in codes_in(cased, patterns):
        start, end = code.start, code.end
        named = [f for f in ids if f.name == answering or _is_beside_noun(text, start, end, f)]
        own = [field for field in fields if field.code_pattern in code.spellings]
        own = [f for f in own if f in named or not _may_be_another_value(text, code, f, form)]
        if own:
            values = {field: code.spellings[field.code_pattern] for field in own}
            written = said.said(start, end)
            values |= {field: written for field in own if _is_as_written(field, written)}
            yield (offer := Offer(start, end, values, guessed=code.cut).only(named))
            yield from _elided(text, offer)
        elif not named and others & code.spellings.keys():
            yield Offer(start, end, {})


def _elided(text: str, whole: Offer) -> Iterator[Offer]:
    """The 043 of RW0318-042和043 borrows the rest of its code."""
    at = whole.end
    while item := after("code_after", text, at):
        tail, at = item["figures"], item.end()
        lasts = {f: re.search("(?<![0-9])[0-9]+$", code) for f, code in whole.values.items()}
        values = {f: m.string[: m.start()] + tail for f, m in lasts.items() if m and m.start()}
        values = {f: code for f, code in values.items() if len(code) == len(whole.values[f])}
        if not values or any(q.units for q in quantities(text[at - 1 : at + 4])[:1]):
            return
        yield Offer(*item.span("figures"), values, guessed=True)


def is_anothers(words: str, form: Form) -> bool:
    """Whether they are a code of a kind that some skill's pattern describes."""
    shapes = (shape_of(parameter.rules.pattern) for parameter in form.codes)
    return any(shape.words and shape.spelling(words) for shape in shapes)


def _is_called(field: Field, parameter: pb.Parameter) -> bool:
    return not field.code_pattern and field.path[-1] == parameter.name.rpartition(".")[2]


def _is_as_written(field: Field, written: str) -> bool:
    whole = re.fullmatch(r"[\w/.-]+", written, re.ASCII)
    return bool(whole) and matches(field.code_pattern, written)


def _may_be_another_value(text: str, code: Code, field: Field, form: Form) -> bool:
    """Figures that fit a pattern may still be an amount, a year or an hour."""
    spelling = code.spellings[field.code_pattern]
    if not spelling[0].isdigit():
        return bool(after("no_code", text, code.start)) and not shape_of(field.code_pattern).words
    tail = without_false_units(text[code.start : code.end + 8], form)
    # The 两个 of 1408两个 is an amount of its own.
    counted = text[code.end : code.end + 1] not in {*DIGITS} and any(
        not q.start and q.units and q.end >= code.end - code.start for q in quantities(tail)
    )
    if not spelling.isdigit():
        return counted and bool(form.of(Kind.NUMBER))
    if counted or len(spelling) < 3 or matches(field.code_pattern, "1"):
        return True
    valued = before("before_value", text, code.start) or ends_at(form.labels, text, code.start)
    dated = after("after_date_number", text, code.end)
    return bool(dated or (valued and form.of(Kind.NUMBER) and len(spelling) < _LONG))


def code_offers(text: str, original: Aligned, form: Form, answering: str) -> Iterator[Offer]:
    """Ids: WO-1023 or 00420017 wherever it stands, and a number beside the field's noun."""
    fields = [f for f in form.of(Kind.CODE, Kind.NUMBER, Kind.TEXT) if f.is_id or _pattern(f)]
    fields = [field for field in fields if field not in form.paging.values()]  # As pageNo is no id.
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        said = original.said(start, end)
        mixed = re.search(r"\d", token[0]) and not token[0].isdigit()
        values = _by_pattern(said, fields) if mixed else {}
        # 工单20260318-0042 leaves out the letters that every order has.
        whole = {
            field: code
            for field in fields
            if not values and (code := _with_prefix(token[0], field))
            if field.name == answering or _is_beside_noun(text, start, end, field)
        }
        if whole and not any(q.units for q in quantities(text[start : end + 4])[:1]):
            yield Offer(start, end, whole, guessed=True)
            text = taken(text, start, end)
        elif values or _is_code(text, token, form, fields):
            yield Offer(start, end, values or _by_name(text, token, said, fields, form))
            text = taken(text, start, end)
    for nth in cue("nth_thing").finditer(text):
        # It may as well be a place in a list, so it is a guess.
        if owners := [f for f in fields if f.is_id and f.noun.match(text, nth.end())]:
            yield Offer(*nth.span(), {f: _id(nth["number"], f) for f in owners}, guessed=True)
            text = taken(text, *nth.span())
    yield from _numbered(text, form, fields, answering)


def _numbered(text: str, form: Form, fields: Sequence[Field], answering: str) -> Iterator[Offer]:
    names = [f for f in form.of(Kind.TEXT) if not (f.format or f.is_named("prose_field"))]
    numbers = [n for n in _DIGITS.finditer(text) if fields or (names and _is_serial(n[0]))]
    amounts = quantities(without_false_units(text, form)) if numbers else []
    counted = [range(q.start, q.end) for q in amounts if q.units]
    listed: Offer | None = None
    for number in numbers:
        start, end = number.span()
        if any(start in span for span in counted) or after("after_date_number", text, end):
            continue
        if cue("iso_date").match(number[0]):
            continue
        serial = _is_serial(number[0])
        owners = [f for f in (*fields, *names * serial) if _is_beside_noun(text, start, end, f)]
        if listed and cue("list").fullmatch(text, listed.end, start):
            owners = owners or list(listed.values)
        owners = owners or [f for f in fields if f.name == answering and f.kind != Kind.NUMBER]
        guessed = False
        if serial and not owners and not ends_at(form.labels, text, start):
            owners = list(_by_pattern(number[0], fields)) or [f for f in fields if f.is_id]
            guessed = not _follows_subject(text, start, form)
        if owners:
            vague = _is_rough(text, number) or before("before_no_id", text, start)
            # 1834 5678 may be one id or two.
            grouped = _GROUP.match(text, end) and not any(end + 1 in span for span in counted)
            values = {
                field: INEXACT if vague or grouped else _id(number[0], field) for field in owners
            }
            listed = Offer(start, end, values, guessed=guessed)
            yield listed


def _with_prefix(figures: str, field: Field) -> str | None:
    if not (field.code_pattern and figures[0].isdigit()):
        return None
    shape = shape_of(field.code_pattern)
    return shape.spelling(shape.prefix.lower() + figures) if shape.prefix else None


def _is_rough(text: str, number: re.Match[str]) -> bool:
    """工单20多 names no order. Only a round number is rough, so 订单17多收了 names one."""
    trail = after("after_inexact", text, number.end())
    if trail and cue("after_round").fullmatch(trail[0]):
        return number[0][-1] in "0" + POWERS and not _is_serial(number[0])
    return bool(trail)


def _is_serial(number: str) -> bool:
    """Whether it looks like an id and not like an amount: it is padded with zeros, or very long."""
    if len(number) < _PADDED or not (number.isascii() or set(number) <= set(DIGITS)):
        return False
    return len(number) >= _LONG or value_of(number[0]) == 0


def _follows_subject(text: str, start: int, form: Form) -> bool:
    """Whether it follows a word of the card, as in 查包裹00420017."""
    lead = before("before_id", text, start)
    word = _LAST_WORD.search(text, max(0, start - REACH), lead.start() if lead else start)
    return bool(word and word[0] in form.wording)


def _pattern(field: Field) -> str:
    return "" if field.kind == Kind.NUMBER else field.parameter.rules.pattern


def _by_pattern(said: str, fields: Sequence[Field]) -> dict[Field, object]:
    """Dictation gives no capitals, so a code has them where only then it fits."""
    return {
        field: spelling
        for field in fields
        for spelling in (said.upper(), said)
        if _pattern(field) and matches(_pattern(field), spelling)
    }


def _by_name(
    text: str, token: re.Match[str], said: str, fields: Sequence[Field], form: Form
) -> dict[Field, object]:
    """A code that fits no pattern is a patterned field's, and its fault, only beside its noun."""
    digits = re.fullmatch(rf"([a-z]+)[-_]?([0-9]{{1,{_MAX_DIGITS}}})", token[0])
    return {
        field: int(digits[2]) if digits and field.kind == Kind.NUMBER else said
        for field in fields
        if field.kind != Kind.NUMBER or (digits and _is_its_prefix(digits[1], field, form))
        if not _pattern(field) or _is_beside_noun(text, *token.span(), field)
    }


def _is_its_prefix(letters: str, field: Field, form: Form) -> bool:
    """Whether a numeric id is written after these letters: order17, or WO-17 if the card has such
    a code. Otherwise the code is some other thing's, and its digits are not this id."""
    if field.noun.fullmatch(letters) or cue("id_suffix").fullmatch(letters):
        return True
    shown = f"{form.card} {field.parameter.rules.description.lower()}"
    return bool(re.search(rf"(?<![a-z0-9]){letters}[-_]?[0-9]", shown))


def _is_code(text: str, token: re.Match[str], form: Form, fields: Sequence[Field]) -> bool:
    """Letters and then digits. Digits first is a quantity (5kg), except beside an id's noun."""
    word = token[0]
    if not re.search(r"\d", word) or word.isdigit():
        return False
    named = (f for f in fields if f.kind != Kind.NUMBER and _is_beside_noun(text, *token.span(), f))
    if word[0].isalpha():
        priced = currency_names().match(word) and any(not f.is_id for f in form.of(Kind.NUMBER))
        return any(named) if priced else not after("no_code", text, token.start())
    return any(named) and not (form.of(Kind.TIME) and cue("iso_date").fullmatch(word))


def ends_at(noun: re.Pattern[str], text: str, start: int) -> bool:
    """Whether it leads up to a value at `start`, with at most a word such as 是 between."""
    lead = before("before_id", text, start)
    link = before("label_link", text, start)
    ends = {start, len(text[:start].rstrip()), *(each.start() for each in (lead, link) if each)}
    return any(match.end() in ends for match in noun.finditer(text, max(0, start - REACH), start))


def _is_beside_noun(text: str, start: int, end: int, field: Field) -> bool:
    noun = field.noun
    lead, trail = before("before_id", text, start), after("after_id", text, end)
    at = lead.start() if lead else start
    follows = any(match.end() == at for match in noun.finditer(text, max(0, at - 32), at))
    return follows or bool(trail and noun.match(text, trail.end()))


def _id(said: str, field: Field) -> object:
    if field.parameter.type == pb.VALUE_TYPE_STRING and said.isascii():
        return said
    if said.isascii():
        return int(said) if said.isdigit() and len(said) <= _MAX_DIGITS else INEXACT
    if (value := value_of(said)) is None:
        return INEXACT
    if field.parameter.type != pb.VALUE_TYPE_STRING:
        return int(value)
    # 零零七 keeps its zeros.
    return str(value).zfill(len(said) if value_of(said[0]) == 0 else 0)
