"""Finds ids, and gives them as the speaker wrote them."""

import re
from collections.abc import Iterator, Sequence

from skillyard.text.alignment import Aligned
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.fields import Field, Form, Kind, pattern_for
from skillyard_server.arguments.numerals import NUMERALS, value_of
from skillyard_server.arguments.offers import INEXACT, Offer
from skillyard_server.arguments.quantities import quantities
from skillyard_server.arguments.vocabulary import after, before, cue, taken

_TOKEN = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+|(?<=\d)\.\d+)*")
_DIGITS = re.compile(rf"(?<![\d.])[0-9]+(?![.,]?\d)|[{NUMERALS}]+")


def code_offers(text: str, original: Aligned, form: Form, answering: str) -> Iterator[Offer]:
    """Ids: WO-1023 wherever it stands, and a number beside the field's noun, as in 工单17."""
    fields = [field for field in form.of(Kind.CODE, Kind.NUMBER) if field.is_id]
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        digits = re.fullmatch(r"[a-z]+[-_]?([0-9]{1,15})", token[0])
        if _is_code(text, token, form, fields):
            values: dict[Field, object] = {f: int(digits[1]) for f in fields} if digits else {}
            values |= {f: original.said(start, end) for f in fields if f.kind == Kind.CODE}
            yield Offer(start, end, values)
            text = taken(text, start, end)
    counted = {q.start for q in quantities(text) if q.units} if fields else set()
    listed: Offer | None = None
    for number in _DIGITS.finditer(text) if fields else ():
        start, end = number.span()
        owners = [field for field in fields if _is_beside_noun(text, start, end, field)]
        if listed and cue("list").fullmatch(text, listed.end, start):
            owners = owners or list(listed.values)
        owners = owners or [f for f in fields if f.name == answering and f.kind == Kind.CODE]
        if owners and start not in counted and not after("after_date_number", text, end):
            vague = after("after_inexact", text, end) or before("before_no_id", text, start)
            listed = Offer(start, end, {f: INEXACT if vague else _id(number[0], f) for f in owners})
            yield listed


def _is_code(text: str, token: re.Match[str], form: Form, fields: Sequence[Field]) -> bool:
    """Letters and then digits. Digits first is a quantity (5kg), except beside an id's noun."""
    word = token[0]
    if not re.search(r"\d", word) or word.isdigit():
        return False
    if word[0].isalpha():
        return not after("no_code", text, token.start())
    named = (f for f in fields if f.kind == Kind.CODE and _is_beside_noun(text, *token.span(), f))
    return any(named) and not (form.of(Kind.TIME) and cue("iso_date").fullmatch(word))


def _is_beside_noun(text: str, start: int, end: int, field: Field) -> bool:
    noun = pattern_for(cue("id_suffix").sub("", name) for name in field.names)
    lead, trail = before("before_id", text, start), after("after_id", text, end)
    at = lead.start() if lead else start
    follows = any(match.end() == at for match in noun.finditer(text, max(0, at - 32), at))
    return follows or bool(trail and noun.match(text, trail.end()))


def _id(said: str, field: Field) -> object:
    if field.parameter.type == pb.VALUE_TYPE_STRING and said.isascii():
        return said
    if (value := value_of(said)) is None:
        return INEXACT
    if field.parameter.type != pb.VALUE_TYPE_STRING:
        return int(value) if value < 10**15 else float(value)
    # 零零七 keeps its zeros.
    return str(value).zfill(len(said) if value_of(said[0]) == 0 else 0)
