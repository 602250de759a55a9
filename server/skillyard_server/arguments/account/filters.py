"""Finds the words with which a question asks for less, or more, than a read would answer."""

import re
from collections.abc import Iterator

import rjieba

from skillyard.text.sentence import Span
from skillyard_server.arguments.account.lexicon import Lexicon
from skillyard_server.arguments.account.markers import any_action, marker
from skillyard_server.arguments.account.roles import Marked, Role
from skillyard_server.arguments.guesses.terms import is_han
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.targets import listed_fields

# Parts of speech, as jieba tags them.
_NOUNS = ("n", "vn", "j", "b", "s", "f")
_ADJECTIVES = ("a", "b")
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")


def denied_values(marked: Marked, reading: Reading) -> Iterator[Span]:
    """不是东区的工单 and 没修好的工单 would be answered with the very rows that they leave out."""
    for name in ("other_than", "lacking"):
        starts = {m.end(): m.start() for m in marker(name).finditer(marked.text, reading.reason)}
        for offer in (offer for offer in reading.settled if offer.start in starts):
            filters = any(own.is_a_choice and not own.required for own in offer.values)
            if filters or name == "other_than":
                yield starts[offer.start], offer.end


def lacking_filters(marked: Marked, reading: Reading, lexicon: Lexicon) -> Iterator[Span]:
    """Any other unknown word is taken for the speaker's way to say what the card says."""
    text, roles, start = marked.text, marked.roles, reading.reason
    given = {own for offer in reading.settled for own in offer.values}
    empty = [f for f in reading.form.fields if f.is_a_choice and not (f.required or f in given)]
    filters = bool(empty)
    # 参数全部复位 is no look-up of the parameters.
    single = any(own.is_target and own.required for own in given) or listed_fields(reading)
    verbs = [] if single and marker("asks").search(text) else [any_action()]
    for pattern in (lexicon.excluded, marker("status_word"), *verbs):
        spans = (found.span() for found in pattern.finditer(text, start))
        yield from (span for span in spans if Role.UNKNOWN in roles[slice(*span)])
    # 我们车间的产量 speaks of a filter, and gives it no value.
    for own in empty:
        labels = (found.span() for found in own.label.finditer(reading.rest, start))
        yield from (marked.word_at(span) for span in labels if not lexicon.shows_beside(text, span))
    for name in ["other_question", *["reshaping"] * (not single), *["mine"] * filters]:
        found = marker(name).finditer(text, start)
        yield from (each.span() for each in found if not lexicon.has(each[0]))
    if not any(map(is_han, text)):
        names = (
            reading.said.target(*m.span()) for m in _CAPITALISED.finditer(reading.said.original)
        )
        yield from (span for span in names if span[0] >= start and roles[span[0]] == Role.UNKNOWN)
        return
    starts = {first for first, _ in marked.terms}
    for (first, last), tag in _unknown_words(marked):
        if first < start:
            # In 华中卖得不好，销售额多少, only the reason says what is asked about.
            yield from [(first, last)] * (tag == "ns" and filters)
            continue
        # With a character of the card's, as 油箱 has of 油位, it is likely the same thing.
        foreign = filters or (set(roles[first:last]) == {Role.UNKNOWN} and last - first > 1)
        link = marker("narrowing").match(text, last)
        led = any(word.end() == first for word in marker("leading").finditer(text, start, first))
        # 安全库存 and 额定转速 are other figures than 库存 and 转速.
        narrows = link.end() in starts if link else tag.startswith(_ADJECTIVES) and last in starts
        if (tag.startswith(_NOUNS) and foreign) or narrows or led:
            yield first, last


def _unknown_words(marked: Marked) -> Iterator[tuple[Span, str]]:
    at = 0
    for word, tag in rjieba.tag(marked.text):
        span, at = (at, at + len(word)), at + len(word)
        if Role.UNKNOWN in marked.roles[slice(*span)]:
            yield span, tag
