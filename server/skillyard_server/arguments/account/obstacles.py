"""Finds the words that keep a sentence from being a request for the skill, to be done now."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from skillyard.text.language import language_of
from skillyard.text.sentence import Span, masked
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_server.arguments.account.cards import Wordings, is_a_name
from skillyard_server.arguments.account.filters import denied_values, lacking_filters, other_values
from skillyard_server.arguments.account.markers import each_marker, marker
from skillyard_server.arguments.account.messages import is_told_by_another, message_field
from skillyard_server.arguments.account.prose import prose_field
from skillyard_server.arguments.account.reasons import request_end
from skillyard_server.arguments.account.roles import Role
from skillyard_server.arguments.fields import Kind
from skillyard_server.arguments.money import money_unit
from skillyard_server.arguments.offers import INEXACT
from skillyard_server.arguments.quantities import quantities
from skillyard_server.arguments.quantity_nouns import Noun, nouns_in
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.targets import listed_fields
from skillyard_server.arguments.vocabulary import cue

_UNKNOWN, _NO_REQUEST = pb.OBSTACLE_KIND_UNKNOWN_WORDS, pb.OBSTACLE_KIND_NO_REQUEST
_MARKERS = {
    "delegating": pb.OBSTACLE_KIND_DELEGATION,
    "postponing": pb.OBSTACLE_KIND_CONDITION,
    "undoing": pb.OBSTACLE_KIND_UNDOING,
    "excluding": _UNKNOWN,
    "forbidding": _NO_REQUEST,
    "reporting": _NO_REQUEST,
}
# A reason may tell of anything else: 订单已经取消了，暂停工单.
_IN_A_REASON = ("delegating", "postponing", "excluding")
_IN_A_GUESS = ("delegating", "postponing", "undoing")
_MAX_WORDS = 40  # Characters that are quoted back.

Found = tuple[pb.ObstacleKind.ValueType, Span]


@dataclass(frozen=True)
class Account:
    obstacle: pb.Obstacle | None
    named: bool
    """Whether the skill's own verb or subject is said."""
    whole: bool
    """Whether the request has no word that the card does not know."""
    asks: bool
    wording: str
    """As `Reading.wording`, and without the remarks and the text that have been judged here."""


def account_of(skill: Skill, reading: Reading, card: Wordings) -> Account:
    request, writes = _Request(reading, card), reading.form.writes
    marked, start, obstacle = request.marked, request.start, None
    # A job is costly, so one that only reads must be asked for as plainly as a write.
    obstacles = chain(
        () if writes else request.in_a_read(skill),
        request.in_a_command() if writes or skill.job else (),
    )
    if found := next(obstacles, None):
        obstacle = pb.Obstacle(kind=found[0], words=reading.said.said(*found[1])[:_MAX_WORDS])
    return Account(
        obstacle,
        named=any(at >= start for at, _ in (marked.actions if writes else marked.terms)),
        whole=Role.UNKNOWN not in marked.roles[start : request.end],
        asks=writes or bool(marker("asks").search(marked.text, start)),
        wording=masked(reading.wording, () if obstacle else request.judged()),
    )


def _has_money(outputs: Iterable[Parameter]) -> bool:
    return any(
        money_unit(p.rules.unit, (p.name, *p.rules.label.values()), p.rules.description)
        or _has_money(p.fields)
        for p in outputs
    )


class _Request:
    """The part of a sentence between the reasons before and after it."""

    def __init__(self, reading: Reading, card: Wordings) -> None:
        self._reading, self._card, self._lexicon = reading, card, card.lexicon
        self._text, self._form = reading.said.text, reading.form
        self.marked = card.lexicon.mark(reading, reading.settled)
        self.start = reading.reason
        self.end = request_end(self.marked, self.start) if self._form.writes else len(self._text)

    def judged(self) -> Iterator[Span]:
        """What the guard need not look at again."""
        text, prose = self.marked.text, prose_field(self._form)
        yield from ((0, self.start), (self.end, len(text)))
        for first, last in (o.span for o in self._reading.settled if prose in o.values):
            # With the 说 that brings it in, which would pass for a report's.
            yield len(marker("quoting").sub("", text[:first])), last
        for first in (found.start() for found in marker("status_word").finditer(text)):
            if self._lexicon.has(text[first : first + 2]):  # The 已 of a card's own 标成已读.
                yield first, first + 1

    def in_a_command(self) -> Iterator[Found]:
        marked, reason, request = self.marked, (0, self.start), (self.start, self.end)
        sends = message_field(self._form)
        yield from self._markers(_IN_A_REASON, reason)
        yield from self._markers((n for n in _MARKERS if n != "delegating" or not sends), request)
        if self.start and Role.VALUE not in marked.roles[slice(*request)]:
            yield from self._markers(["forbidding"], reason)  # It names what is not to be done.
        if sends and is_told_by_another(marked):
            yield _NO_REQUEST, (0, 0)
        yield from self._done_already()
        yield from self._unused()
        if other := self._card.of_another_sort(self._reading):
            yield _UNKNOWN, other
        yield from self._in_values()
        yield from ((_UNKNOWN, span) for _, span in self._other_measures(*request))
        yield from self._measures_of_the_reason()
        if self._knows_its_words():
            unknown = marked.runs(Role.UNKNOWN, *request)
            yield from ((_UNKNOWN, marked.word_at(s)) for s in unknown if not self._is_a_purpose(s))
            verbs = (last for first, last in marked.actions if self.start <= first < self.end)
            if all(marker("describing").match(marked.text, last) for last in verbs):
                yield _NO_REQUEST, (0, 0)

    def in_a_read(self, skill: Skill) -> Iterator[Found]:
        request = self.start, self.end
        yield from self._markers(["excluding"], request)
        yield from ((_UNKNOWN, span) for span in denied_values(self.marked, self._reading))
        yield from (found for found in self._unused() if not self._is_allowed(found[1]))
        yield from ((_UNKNOWN, span) for _, span in self._other_measures(*request))
        if self._knows_its_words():
            marked, reading, lexicon = self.marked, self._reading, self._lexicon
            yield from ((_UNKNOWN, span) for span in other_values(marked, reading, lexicon))
            for span in lacking_filters(marked, reading, lexicon, skill.restrictions):
                if not (marker("money").fullmatch(self._text, *span) and _has_money(skill.outputs)):
                    yield _UNKNOWN, span

    def _done_already(self) -> Iterator[Found]:
        """清洗约好了，明天做 has the skill's verb only in what it reports."""
        text, verbs = self.marked.text, self.marked.actions
        if not any(first >= self.start and last - first > 1 for first, last in verbs):
            told = (marker("done").match(text, last, self.start) for _, last in verbs)
            yield from ((_NO_REQUEST, found.span()) for found in told if found)

    def _is_allowed(self, span: Span) -> bool:
        return self._card.loose and is_a_name(self._text[slice(*span)])

    def _knows_its_words(self) -> bool:
        """Not without an example in the language. Nor if the words that are left may be an empty
        text's, which is then asked about."""
        given = {own for offer in self._reading.settled for own in offer.values}
        empty = {*self._form.of(Kind.TEXT)} - given - {prose_field(self._form)}
        wanted = any(own.required or self._reading.doubts.get(own, 0) > 0.5 for own in empty)
        return language_of(self._text) in self._lexicon.languages and not wanted

    def _markers(self, names: Iterable[str], span: Span, text: str = "") -> Iterator[Found]:
        """Those that are not the card's own words, as 取消 is of a skill that cancels."""
        text, roles = text or self.marked.text, self.marked.roles
        for name in names:
            found = [
                each for each in marker(name).finditer(text, span[0]) if each.start() < span[1]
            ]
            # The 其他 of 除了华北，其他区域 has been read with its 除了.
            if name == "excluding" and any(
                {*roles[slice(*m.span())]} == {Role.IDLE} for m in found
            ):
                continue
            for first, last in (each.span() for each in found):
                # One character says too little: a card's 已读 does not make 已把 its own.
                if not self._lexicon.has(text[first : max(last, first + 2)]):
                    yield _MARKERS[name], (first, last)

    def _unused(self) -> Iterator[Found]:
        """A read may be told what goes without saying: 今天的库存."""
        reading = self._reading
        spare = [o for o in reading.settled if not (o.values or o.span in reading.explained)]
        idle = [*each_marker("idle"), *each_marker("looking_up") * (not self._form.writes)]
        around = [
            found.span() for pattern in idle if spare for found in pattern.finditer(self._text)
        ]
        listed = [len(own) for own in listed_fields(reading).values()]
        for offer in spare:
            words = self._text[slice(*offer.span)]
            inside = any(first <= offer.start and offer.end <= last for first, last in around)
            # The 两批 of A和B两批都隔离.
            counts = any(
                q.terms[0].value in listed and not q.is_duration for q in quantities(words)
            )
            if not (inside or counts or self._lexicon.has(words)):
                yield pb.OBSTACLE_KIND_UNUSED_VALUE, offer.span

    def _in_values(self) -> Iterator[Found]:
        """A day that is over, for a booking; another measure; and what a guess has swallowed."""
        text, wording = self._text, self._form.wording
        books = cue("looks_ahead").search(wording) and not cue("takes_note").search(wording)
        for offer in self._reading.settled:
            kinds = {own.kind for own in offer.values if not own.is_named("prose_field")}
            if books and Kind.TIME in kinds and marker("past").match(text, offer.start):
                yield _NO_REQUEST, offer.span
            if INEXACT in offer.values.values():
                nouns = (noun for noun in nouns_in(text) if offer.start <= noun.start < offer.end)
                yield from ((_UNKNOWN, (offer.start, noun.end)) for noun in nouns)
            if offer.guessed and Kind.TEXT in kinds and offer.span not in self._reading.explained:
                yield from self._markers(_IN_A_GUESS, offer.span, text)

    def _other_measures(self, start: int, end: int) -> Iterator[tuple[Noun, Span]]:
        """湿度 where the card has 温度, and 水温 where it has 模温."""
        card = [name for own in self._form.fields for name in own.names]
        card += () if self._form.writes else [self._form.wording]
        measures = {each for text in card for noun in nouns_in(text) for each in noun.measures}
        for noun in nouns_in(self.marked.text) if measures else ():
            first = noun.start - len(noun.sort) * (noun.end - noun.start == 1)
            # Of the card's own measure, only the sort can differ.
            last = noun.start if noun.measures & measures else noun.end
            if start <= noun.start < end and Role.UNKNOWN in self.marked.roles[first:last]:
                yield noun, (first, noun.end)

    def _measures_of_the_reason(self) -> Iterator[Found]:
        """水温太高了，调到40 leaves it to its reason to say what is set. 压力不够，提到48赫兹 says
        it by its unit."""
        if any(at >= self.start for at, _ in {*self.marked.terms} - {*self.marked.actions}):
            return
        for offer, own in ((o, own) for o in self._reading.settled for own in o.values):
            if own.kind == Kind.NUMBER and not own.is_id:
                unit = None if self._text[offer.end - 1].isdigit() else own.unit
                others = self._other_measures(0, self.start)
                yield from ((_UNKNOWN, s) for noun, s in others if not unit or noun.may_be_in(unit))

    def _is_a_purpose(self, span: Span) -> bool:
        """What a person is given something for: 交给小王去送."""
        marked, settled = self.marked, self._reading.settled
        people = (o.end for o in settled if any(own.is_named("person_role") for own in o.values))
        led = any(marker("purpose").fullmatch(marked.text, end, span[1]) for end in people)
        return led and marked.is_a_verb(span) and any(at < span[0] for at, _ in marked.actions)
