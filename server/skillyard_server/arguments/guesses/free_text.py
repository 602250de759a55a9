"""Matches the spans of a sentence to the fields that take free text or an id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from skillyard_server.arguments.choices import NUMBER
from skillyard_server.arguments.codes import is_anothers
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.guesses.candidates import candidates
from skillyard_server.arguments.guesses.cities import is_city, wants_region, with_region
from skillyard_server.arguments.guesses.draft import Draft, is_clear
from skillyard_server.arguments.guesses.hints import PROSE, SHAPED, TIMES, Role
from skillyard_server.arguments.guesses.spans import Shape, Span, shape_of
from skillyard_server.arguments.guesses.terms import WORD, is_han, keys
from skillyard_server.arguments.guesses.wording import CardWording, neighbours
from skillyard_server.arguments.names.words import Ordinary
from skillyard_server.arguments.texts import SHAPES, items
from skillyard_server.arguments.units import spellings
from skillyard_server.arguments.vocabulary import TAKEN, after, before, cue
from skillyard_skills.pack.patterns import matches

_NEVER = -9.0
_NO_WORDS = dict.fromkeys([*SHAPED, *TIMES], _NEVER)
_PLAIN = (Shape.WORDS, Shape.FAMILIAR, Shape.PHRASE)
# Points for a span's shape: for any field, and then for the roles that differ.
_FITS: dict[Shape, tuple[float, dict[Role, float]]] = {
    Shape.QUOTED: (
        3,
        dict.fromkeys([*_NO_WORDS, Role.VERSION], 0.5) | {Role.PLACE: 2, Role.CODE: 2},
    ),
    Shape.EMAIL: (0, {Role.EMAIL: 6, Role.PERSON: 4, Role.CODE: 2}),
    Shape.URL: (1, {Role.URL: 6, Role.PATH: 5}),
    Shape.PATH: (1.5, {Role.PATH: 5, Role.URL: 4.5, Role.PLACE: 0, Role.PERSON: 0}),
    Shape.CODE: (
        1.5,
        dict.fromkeys(TIMES, _NEVER) | {Role.CODE: 3.5, Role.PLACE: -1, Role.PERSON: 0},
    ),
    Shape.DIGITS: (-0.5, dict.fromkeys([Role.CODE, Role.PHONE, Role.VERSION, Role.COUNT], 3)),
    Shape.NAME: (2, _NO_WORDS | {Role.PLACE: 2.2, Role.PERSON: 2.2, Role.CODE: 1}),
    Shape.ADDRESS: (-1, {Role.PLACE: 4}),
    Shape.CLAUSE: (1.5, _NO_WORDS | {Role.CODE: -1, Role.MESSAGE: 2.5}),
    Shape.WORDS: (0.5, _NO_WORDS | {Role.CODE: -0.5, Role.QUERY: 1.5, Role.MESSAGE: 1.5}),
    Shape.FAMILIAR: (0, _NO_WORDS | {Role.CODE: -0.5, Role.QUERY: 1, Role.MESSAGE: 1}),
    Shape.PHRASE: (_NEVER, dict.fromkeys(PROSE, 2.2)),
}
# Points for the other evidence.
_NAMED = 3.0  # The field's name beside the span.
_LED = 1.5  # A word that goes with the role, as "in" does with a place.
_SIDED = 2.0  # From or to.
_KNOWN = 4.0  # A value that the card shows.
_BESIDE = 1.0  # Each neighbour that such a value has.
_CITY = 1.5
_PARSED = 3.0
_NEEDED = 1.5
_ORDER = 0.2
# What a guess takes: where names have capitals, where they have none, and for a required field.
_ENOUGH, _ENOUGH_UNCASED, _ENOUGH_IF_NEEDED = 2.8, 2.0, 1.2
# The share of wrong values among guesses with at least these points, on the tuning rows.
_DOUBTS = ((6.8, 0.03), (4.8, 0.1), (3.8, 0.18), (2.8, 0.5), (0, 0.65))
_UNRIVALLED_DOUBT = 0.18
_CLOSE, _CLOSE_DOUBT = 0.5, 0.5
_IN_A_CODE = re.compile("[a-z0-9.-]$")
_CUT_DOUBT, _PLACE_DOUBT = 0.5, 0.04
_REGION_DOUBT, _NO_REGION_DOUBT = 0.1, 0.9


@dataclass(frozen=True)
class _Match:
    points: float
    span: Span
    field: Field


def guess_texts(draft: Draft, wording: CardWording, fields: Sequence[Field]) -> None:
    """The best match first, then the best of those that are left."""
    spans, main = candidates(draft, wording, fields), _main_field(draft, fields)
    ranked = [m for span in spans for m in _matches(draft, wording, span, fields, main)]
    ranked.sort(key=lambda match: -match.points)
    while ranked:
        best, *others = ranked
        field, chosen = best.field, _listed(draft, best, spans)
        spans = [span for span in spans if not any(span.overlaps(*c.place) for c in chosen)]
        ranked = [match for match in others if match.field != field and match.span in spans]
        # Two ids for one field are asked about, unless another field wants one of them.
        own = (offer for offer in draft.offers_for(field) if is_clear(offer))
        ids = [o for o in own if not any(match.span.overlaps(*o.span) for match in ranked)]
        if len(ids) < 2 or not field.is_id or field.parameter.repeated:
            doubt = _doubt(best, others, spans)
            for span in (_completed(draft, span, field) for span in chosen):
                cut = _may_be_cut(draft, wording, span, field)
                for start, end in _items(draft, span, field):
                    item = replace(span, start=start, end=end)
                    _put(draft, item, field, max(doubt, _CUT_DOUBT * cut))


def guess_numbered_places(draft: Draft) -> None:
    """二车间, for a text that is called 车间. The 一 of 印一车间 is only a part of a name."""
    for field in (f for f in draft.form.of(Kind.TEXT) if f.is_target and not draft.offers_for(f)):
        text = draft.without(offer for offer in draft.offers if offer.values)
        spans = [
            (number.start(), label.end())
            for number in NUMBER.finditer(text)
            if (label := field.label.match(text, _after_sign(text, number.end())))
        ]
        if len(spans) == 1 and _opens_a_word(draft, spans[0][0]):
            draft.put(*spans[0], field, draft.said.said(*spans[0]), _PLACE_DOUBT)


def _opens_a_word(draft: Draft, at: int) -> bool:
    if _IN_A_CODE.search(draft.text, 0, at):
        return False
    known = any(before(name, draft.text, at) for name in ("function_word", "before_excluded"))
    of_the_card = at > 1 and draft.text[at - 2 : at] in draft.form.wording
    return known or of_the_card or Ordinary().explains(draft.text, at)


def _after_sign(text: str, at: int) -> int:
    sign = after("after_ordinal", text, at)
    return sign.end() if sign else at


def _main_field(draft: Draft, fields: Sequence[Field]) -> Field | None:
    """Where nothing is required, the field that a request is about, if one stands out."""
    if any(field.required for field in draft.form.fields):
        return None
    roles = {field: draft.hints[field].role for field in fields}
    plain = [f for f in fields if roles[f] not in {*_NO_WORDS, Role.CODE, Role.REMARK}]
    named = [f for f in plain if roles[f] == Role.QUERY or cue("main_field").fullmatch(f.labels[0])]
    return plain[0] if len(plain) == 1 else next(iter(named), None)


def _matches(
    draft: Draft, wording: CardWording, span: Span, fields: Sequence[Field], main: Field | None
) -> Iterator[_Match]:
    text, quoted = draft.text, span.shape == Shape.QUOTED
    words, start, end = text[span.start : span.end], span.start - quoted, span.end + quoted
    labels, beside = draft.labels(*span.place), set(neighbours(text, start, end))
    shapes = [span.shape, *filter(None, [shape_of(words) if quoted else None])]
    side = draft.side(start) or ("start" if after("after_start_value", text, end) else "")
    # The parser ends a value at a comma, and an address goes on.
    parsed = [
        field
        for offer in draft.offers
        if offer.start == span.start and (offer.end == span.end or span.shape == Shape.ADDRESS)
        for field in (offer.values if is_clear(offer) else ())
    ]
    for place, field in enumerate(fields):
        hint, named = draft.hints[field], draft.naming(labels, field)
        known = words in hint.samples or words in wording.values.get(field, ())
        known |= words in spellings() and field.is_named("unit_field")
        if pattern := field.parameter.rules.pattern:
            known = matches(pattern, draft.said.said(*span.place))
        points = max(_FITS[shape][1].get(hint.role, _FITS[shape][0]) for shape in shapes)
        points += _NAMED * named * (0.6 if span.shape in _PLAIN else 1)
        points += _LED * (_is_led(draft, start, field) or _is_in_a_line(draft, start, end, field))
        points += _KNOWN * known
        points += _CITY * (hint.role == Role.PLACE and is_city(words))
        points += _BESIDE * len(beside & wording.neighbours.get(field, set()))
        points += (_SIDED if hint.side == side else -_SIDED) if hint.side and side else 0
        # Other things being equal, values are said in the order of their fields.
        points -= _ORDER * abs(place / len(fields) - start / len(text))
        needed = field.required or field == main
        points += _NEEDED * needed
        if field in parsed:
            yield _Match(max(points, 0) + (1 if quoted else _PARSED), span, field)
        elif (pattern and not known) or (field.is_id and is_anothers(words, draft.form)):
            continue
        elif _may_take(field, hint.role, span, words) and (named > 0.5 or set(parsed) <= {*fields}):
            points += 0 if known else _own_merit(wording, hint.role, span, words)
            enough = _ENOUGH if draft.is_cased else _ENOUGH_UNCASED
            if points >= (_ENOUGH_IF_NEEDED if needed else enough):
                yield _Match(points, span, field)


def _may_take(field: Field, role: Role, span: Span, words: str) -> bool:
    if field.format in SHAPES:
        return bool(SHAPES[field.format].fullmatch(words))
    if span.shape in (Shape.QUOTED, Shape.CLAUSE):
        return True
    # What else a speaker says is not meant to be written down, unless a note is what is asked for.
    if role == Role.REMARK:
        return field.required and len(words) > 1 and span.shape != Shape.FAMILIAR
    return not (role == Role.CODE and is_han(words))


def _own_merit(wording: CardWording, role: Role, span: Span, words: str) -> float:
    if span.shape == Shape.PHRASE:
        return -1 if is_han(words) and role == Role.QUERY else 0  # It has function words in it.
    if span.shape in _PLAIN:
        return min(len(WORD.findall(words)), 4) / 10
    if span.shape == Shape.DIGITS:
        return -1.5 if len(words) < 3 else 0
    own = keys(words)
    return -2 if span.shape != Shape.QUOTED and own and own <= wording.sure else 0


def _is_led(draft: Draft, start: int, field: Field) -> bool:
    text, role = draft.text, draft.hints[field].role
    if role in (Role.PLACE, Role.PERSON, Role.QUERY) and before(f"before_{role}", text, start):
        return True
    called = role in (Role.NAME, Role.OTHER, Role.PERSON) and before("before_name", text, start)
    return bool(called)


def _is_in_a_line(draft: Draft, start: int, end: int, field: Field) -> bool:
    """An order line's product stands beside its quantity."""
    lined = field.parameter.repeated and field.path[1:]
    return any(
        other != field and other.path[:-1] == field.path[:-1]
        for offer in (draft.offers if lined else ())
        if 0 <= start - offer.end <= 1 or 0 <= offer.start - end <= 1
        for other in offer.values
    )


def _listed(draft: Draft, best: _Match, spans: Sequence[Span]) -> list[Span]:
    """The span, and for a list, the like ones that are joined to it."""
    if not best.field.parameter.repeated:
        return [best.span]
    text, chosen = draft.without(draft.offers), [best.span]

    def is_joined(first: Span, second: Span) -> bool:
        gap = text[first.end : second.start].replace(TAKEN, "")
        lined = all(_is_in_a_line(draft, *span.place, best.field) for span in (first, second))
        return first.end <= second.start and (lined or bool(cue("item_gap").fullmatch(gap)))

    alike = sorted((s for s in spans if s.shape == best.span.shape), key=lambda span: span.start)
    for span in alike:
        chosen += [span] if is_joined(chosen[-1], span) else []
    for span in reversed(alike):
        chosen[:0] = [span] if is_joined(span, chosen[0]) else []
    return chosen


def _items(draft: Draft, span: Span, field: Field) -> list[tuple[int, int]]:
    """With no spaces to part them, 张三和李四 is one span."""
    found, sure = items(draft.text, *span.place, [field])
    joined = span.shape in _PLAIN and is_han(draft.text[span.start])
    return found if joined and sure else [span.place]


def _completed(draft: Draft, span: Span, field: Field) -> Span:
    stated = draft.hints[field].role in (Role.REMARK, Role.MESSAGE) and span.trimmed[1]
    if stated and (particle := after("after_statement", draft.text, span.end)):
        return replace(span, end=particle.end(), trimmed=(span.trimmed[0], False))
    return span


def _may_be_cut(draft: Draft, wording: CardWording, span: Span, field: Field) -> bool:
    """Whether a character that came off may be the value's own, as the 有 of 有机肥 is."""
    text, (start, end) = draft.text, span.place
    words = text[start:end]
    if words in wording.values.get(field, ()) or is_city(words):
        return False
    shown = wording.neighbours.get(field, set())
    opening = span.trimmed[0] and ("before", text[start - 1]) not in shown
    closing = span.trimmed[1] and ("after", text[end]) not in shown
    if draft.hints[field].role in (Role.REMARK, Role.MESSAGE):
        # Any words may be its own, as the card's 通知 is in 另行通知.
        following = draft.without(draft.offers)[end:]
        closing |= is_han(following) and not after("function_word", text, end)
    whole = before("before_whole_value", text, start)
    led = whole or draft.side(start) or _is_led(draft, start, field)
    opening &= not (led or (field.parameter.repeated and before("list", text, start)))
    joins = field.parameter.repeated and after("list", text, end)
    return opening or (closing and not (joins or after("after_start_value", text, end)))


def _doubt(best: _Match, others: Sequence[_Match], left: Sequence[Span]) -> float:
    span, field = best.span, best.field
    # Where a capital or a quotation marks a value, at least its ends are not in doubt.
    earned = best.points + (span.shape not in _PLAIN) / 2
    doubt = next(doubt for points, doubt in _DOUBTS if earned >= points)
    rivals = [m for m in others if (m.span == span) != (m.field == field)]
    unrivalled = not left and not any(m.span == span for m in rivals)
    if unrivalled and field.required and span.shape != Shape.PHRASE:
        doubt = min(doubt, _UNRIVALLED_DOUBT)
    if not field.parameter.repeated and any(best.points - m.points < _CLOSE for m in rivals):
        doubt = max(doubt, _CLOSE_DOUBT)
    return doubt


def _put(draft: Draft, span: Span, field: Field, doubt: float) -> None:
    hint, said = draft.hints[field], draft.said.said(*span.place)
    value = with_region(said, hint) if wants_region(hint) else said
    if value != said:
        doubt = max(doubt, _REGION_DOUBT) if value else _NO_REGION_DOUBT
    elif draft.is_read(field) and any(o.span == span.place for o in draft.offers_for(field)):
        return  # The parser's value stands.
    draft.put(*span.place, field, value or said, doubt)
