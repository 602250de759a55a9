"""Gathers the spans that a draft leaves free for its text fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillyard.text.normalize import whole_word
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.guesses.draft import Draft
from skillyard_server.arguments.guesses.hints import PROSE, TIMES, Role
from skillyard_server.arguments.guesses.spans import (
    Shape,
    Span,
    addresses,
    leftovers,
    marked_spans,
    phrases,
    shape_of,
)
from skillyard_server.arguments.guesses.terms import is_han, stem
from skillyard_server.arguments.guesses.wording import CardWording
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.vocabulary import TAKEN, after, cue, without

# Whatever a parser found inside one of these is a part of it.
_WHOLE = (Shape.QUOTED, Shape.URL, Shape.EMAIL, Shape.PATH)
_MAX_SPANS = 60
_LABEL = 0.5


def candidates(draft: Draft, wording: CardWording, fields: Sequence[Field]) -> list[Span]:
    hints = [draft.hints[field] for field in fields]
    own = [offer for offer in draft.offers if offer.values.keys() & fields]
    kept = _kept(draft, fields)
    found = _marked(draft, wording, draft.without(kept), own)
    # The 三 of 十三香 counts nothing, if no field wants it.
    numerals = [
        o for o in draft.offers if not o.values and cue("numeral_word").fullmatch(draft.words(o))
    ]
    marks = [Offer(span.start, span.end, {}) for span in found if span.shape != Shape.NAME]
    rest = draft.without([*(offer for offer in draft.offers if offer not in numerals), *marks])
    found += (Span(*o.span, shape_of(draft.words(o)) or Shape.WORDS) for o in own)
    for field, hint in zip(fields, hints, strict=True):
        for value in (*hint.samples, *wording.values.get(field, ())):
            if value in rest and (place := re.search(whole_word(value), rest)):
                found.append(Span(*place.span(), Shape.WORDS))
    for _, word in (each for own in wording.neighbours.values() for each in own):
        rest = rest.replace(word, TAKEN) if cue("opening_particle").fullmatch(word) else rest
    if {"start", "end"} <= {hint.side for hint in hints if hint.role not in TIMES}:
        rest = without(cue("between_places"), rest)
    left = [
        _with_figure(draft, span)
        for span in unexplained(draft, wording, rest)
        if all(span.place != offer.span for offer in numerals)
        # The 领 of 领3个 is all that is said of the card's 领用.
        if span.end - span.start > 1 or rest[span.start] not in draft.form.wording
    ]
    if any(hint.role == Role.PLACE for hint in hints) and not draft.is_cased:
        found += addresses(rest, [span for span in left if not is_han(rest[span.start])])
    if any(hint.role in PROSE for hint in hints):
        bare = [s for s in (*found, *left) if s.shape not in (Shape.QUOTED, Shape.FAMILIAR)]
        left += phrases(draft.without([*kept, *own]), bare)
    places: dict[tuple[int, int], Span] = {}
    for span in [*found, *_clauses(draft, fields), *left]:
        places.setdefault(span.place, span)
    return list(places.values())[:_MAX_SPANS]


def unexplained(draft: Draft, wording: CardWording, rest: str) -> list[Span]:
    """The words of `rest` that the card does not account for."""
    labels = {key for hint in draft.hints.values() for key, w in hint.terms.items() if w >= _LABEL}
    if any(hint.role == Role.PHONE for hint in draft.hints.values()):
        rest = without(cue("phone"), rest)
    return leftovers(rest, wording.sure | labels, wording.likely)


def runs_on(draft: Draft, offer: Offer) -> bool:
    """After a label the parser takes the whole clause, and an English one is more than a name."""
    words = draft.words(offer)
    if not offer.values or draft.is_quoted(offer):
        return False
    # After a colon come whole order lines, with their quantities.
    if all(f.kind == Kind.TEXT and f.parameter.repeated and f.path[1:] for f in offer.values):
        return True
    if any(map(is_han, words)):
        return False
    for field in offer.values:
        prose = draft.hints[field].role in PROSE or field.is_named("prose_field")
        if field.kind != Kind.TEXT or prose:
            return False
    return " " in words and bool(cue("function_word").search(words) or ". " in words)


def _with_figure(draft: Draft, span: Span) -> Span:
    """A second number, right after a count, opens the name: 3瓶84消毒液, 5个40瓦灯泡."""
    ending = {offer.end: offer for offer in draft.offers if offer.end}
    figure = ending.get(span.start)
    count = ending.get(figure.start) if figure and draft.words(figure)[0].isdigit() else None
    if figure and count and any(field.kind == Kind.NUMBER for field in count.values):
        return replace(span, start=figure.start)
    return span


def _marked(draft: Draft, wording: CardWording, text: str, own: Sequence[Offer]) -> list[Span]:
    # The verb of "Invite Ana" has a capital, and is no part of the name.
    verb, _, _ = text.partition(" ")
    first = len(verb) + 1 if stem(verb) in wording.name else 0
    # The 5 of 5个 is no id.
    counts = [o for o in draft.offers if o.values and not shape_of(draft.words(o)) and o not in own]
    return [
        replace(span, start=max(span.start, first))
        for span in marked_spans(text, draft.said)
        if span.end > first
        if span.shape != Shape.DIGITS or not any(span.overlaps(*offer.span) for offer in counts)
    ]


def _kept(draft: Draft, fields: Sequence[Field]) -> list[Offer]:
    """The offers whose words no text may have. A name may hold a number, as Apollo 13 does."""
    kept = [offer for offer in draft.offers if offer.guessed]
    whole = [span for span in marked_spans(draft.without(kept), draft.said) if span.shape in _WHOLE]
    for offer in draft.offers:
        around = [span for span in whole if span.overlaps(*offer.span)]
        if not offer.values:
            kept += [] if around or shape_of(draft.words(offer)) else [offer]
        elif all(f not in fields and (f.kind != Kind.NUMBER or f.is_id) for f in offer.values):
            kept += [offer] if all(span.place == offer.span for span in around) else []
    return kept


def _clauses(draft: Draft, fields: Sequence[Field]) -> Iterator[Span]:
    """What follows a part of a label, as after the 正文是 of a field called 邮件正文."""
    text = draft.without(offer for offer in draft.offers if offer.guessed)
    for start, end, key in draft.terms:
        for hint in (draft.hints[f] for f in fields if not draft.is_read(f)):
            if hint.terms.get(key, 0) > _LABEL and (is_han(text[start]) or hint.role in PROSE):
                link = after("label_link", text, end)
                if link and (clause := after("clause", text, link.end())):
                    yield Span(*clause.span(), Shape.CLAUSE)
