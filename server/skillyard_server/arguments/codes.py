"""Finds ids, and gives them as the speaker wrote them."""

import re
from collections.abc import Iterator, Sequence

from skillyard.text.alignment import Aligned
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.money import currency_names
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


def code_offers(text: str, original: Aligned, form: Form, answering: str) -> Iterator[Offer]:
    """Ids: WO-1023 or 00420017 wherever it stands, and a number beside the field's noun."""
    fields = [f for f in form.of(Kind.CODE, Kind.NUMBER, Kind.TEXT) if f.is_id or _pattern(f)]
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        said = original.said(start, end)
        mixed = re.search(r"\d", token[0]) and not token[0].isdigit()
        values = _by_pattern(said, fields) if mixed else {}
        if values or _is_code(text, token, form, fields):
            yield Offer(start, end, values or _by_name(text, token, said, fields))
            text = taken(text, start, end)
    yield from _numbered(text, form, fields, answering)


def _numbered(text: str, form: Form, fields: Sequence[Field], answering: str) -> Iterator[Offer]:
    names = [f for f in form.of(Kind.TEXT) if not (f.format or f.is_named("prose_field"))]
    numbers = [n for n in _DIGITS.finditer(text) if fields or (names and _is_serial(n[0]))]
    counted = [range(q.start, q.end) for q in quantities(text) if q.units] if numbers else []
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
        if serial and not owners and not _ends_at(form.labels, text, start):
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
    text: str, token: re.Match[str], said: str, fields: Sequence[Field]
) -> dict[Field, object]:
    """A code that fits no pattern is a patterned field's, and its fault, only beside its noun."""
    digits = re.fullmatch(rf"[a-z]+[-_]?([0-9]{{1,{_MAX_DIGITS}}})", token[0])
    return {
        field: int(digits[1]) if digits and field.kind == Kind.NUMBER else said
        for field in fields
        if digits or field.kind != Kind.NUMBER
        if not _pattern(field) or _is_beside_noun(text, *token.span(), field)
    }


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


def _ends_at(noun: re.Pattern[str], text: str, start: int) -> bool:
    lead = before("before_id", text, start)
    link = before("label_link", text, start)
    ends = {start, *(each.start() for each in (lead, link) if each)}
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
