"""Finds the words with which a question asks for less, or more, than a read would answer."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

import rjieba

from skillyard.text.sentence import Span
from skillyard_server.arguments.account.lexicon import Lexicon
from skillyard_server.arguments.account.markers import any_action, marker
from skillyard_server.arguments.account.roles import Marked, Role
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.guesses.terms import is_han
from skillyard_server.arguments.names.finder import Things
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.targets import listed_fields

# Parts of speech, as jieba tags them.
_NOUNS = ("n", "vn", "j", "b", "s", "f")
_ADJECTIVES = ("a", "b")
_SAMPLE = 30  # Rows of a table.
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")


def denied_values(marked: Marked, reading: Reading) -> Iterator[Span]:
    """不是东区的工单 and 没修好的工单 would be answered with the very rows that they leave out."""
    for name in ("other_than", "lacking"):
        starts = {m.end(): m.start() for m in marker(name).finditer(marked.text, reading.reason)}
        for offer in (offer for offer in reading.settled if offer.start in starts):
            filters = any(own.is_a_choice and not own.required for own in offer.values)
            if filters or name == "other_than":
                yield starts[offer.start], offer.end


def other_values(marked: Marked, reading: Reading, lexicon: Lexicon) -> Iterator[Span]:
    """销售部 is in no list, and looks like the 研发部 that a token or the context would supply."""
    given = {own for offer in reading.settled for own in offer.values}
    heads = tuple(head for own in reading.form.fields if own not in given for head in _heads(own))
    at, before = 0, (0, 0)
    for word, tag in rjieba.tag(marked.text) if heads else ():
        span, at = (at, at + len(word)), at + len(word)
        # jieba keeps 销售部 whole, and parts 西北 from 区.
        start, before = before[0] if word in heads else span[0], span
        head = max((each for each in heads if word.endswith(each)), key=len, default="")
        stem = set(marked.roles[start : at - len(head)])
        is_a_name = Role.UNKNOWN in stem or (stem == {Role.OWN} and len(head) == 1)
        is_a_noun = head and (word == head or tag.startswith(_NOUNS))
        if is_a_noun and is_a_name and not lexicon.has(marked.text[start:at]):
            yield start, at


def _heads(own: Field) -> set[str]:
    """The ending that most of its values have, and that of a label which says where."""
    names = [each for choice in own.parameter.rules.choices for each in choice.aliases[:1]]
    names += [choice.value.string_value for choice in own.parameter.rules.choices]
    if isinstance(own.choices, Things):
        names += [row.name for row in islice(own.choices.index.by_id.values(), _SAMPLE)]
    endings = Counter(name[-1] for name in names if name[1:] and is_han(name[-1]))
    heads = {end for end, count in endings.items() if count > max(1, endings.total() / 3)}
    for label in own.names if own.kind in (Kind.CHOICE, Kind.TEXT) else ():
        if places := marker("place_head").findall(label):
            heads |= {label, *places}
    return heads


def lacking_filters(
    marked: Marked, reading: Reading, lexicon: Lexicon, restricted: Collection[str]
) -> Iterator[Span]:
    """Any other unknown word is taken for the speaker's way to say what the card says."""
    text, roles, start = marked.text, marked.roles, reading.reason
    given = {own for offer in reading.settled for own in offer.values}
    empty = [f for f in reading.form.fields if f.is_a_choice and not (f.required or f in given)]
    filters = bool(empty)
    # 参数全部复位 is no look-up of the parameters.
    single = any(own.is_target and own.required for own in given) or listed_fields(reading)
    verbs = [] if single and marker("asks").search(text) else [any_action()]
    spans = [m.span() for each in (lexicon.excluded, *verbs) for m in each.finditer(text, start)]
    # The 待 of 招待费 is no status.
    states = (found.span() for found in marker("status_word").finditer(text, start))
    spans += (span for span in states if marked.word_at(span)[0] == span[0])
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
    # Nobody is asked for a value that their token supplies, so it is a filter too.
    filters |= any(f.name in restricted and f not in given for f in reading.form.fields)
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
