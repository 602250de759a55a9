"""Adds guesses to what the parsers read, and says how far each field is to be doubted."""

from dataclasses import replace
from datetime import datetime

from skillyard.text.normalize import Normalizer
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.guesses.amounts import guess_numbers, with_described_units
from skillyard_server.arguments.guesses.candidates import runs_on, unexplained
from skillyard_server.arguments.guesses.date_formats import Layout
from skillyard_server.arguments.guesses.dates import YEARLESS_DOUBT, guess_dates
from skillyard_server.arguments.guesses.draft import Draft
from skillyard_server.arguments.guesses.durations import duration_groups, guess_durations
from skillyard_server.arguments.guesses.free_text import guess_numbered_places, guess_texts
from skillyard_server.arguments.guesses.hints import Role, hints_for
from skillyard_server.arguments.guesses.members import (
    guess_member,
    guess_named_members,
    guess_switch,
    is_open,
    member_terms,
)
from skillyard_server.arguments.guesses.spans import Shape, marked_spans
from skillyard_server.arguments.guesses.terms import keys
from skillyard_server.arguments.guesses.wording import CardWording, Examples
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.quantities import quantities
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.vocabulary import cue

# How often an optional text was wrongly left empty on the tuning rows, by what was left over: a
# name or a quotation; other words; or mere talk, and what could only be a remark.
_LEFT_MARKED, _LEFT_WORDS, _LEFT_TALK = 0.6, 0.75, 0.05
_OVERRUN = 0.5
# A text with more values than this is data, and not worth the time.
_MAX_OFFERS = 40


class Guesser:
    """For one skill."""

    def __init__(
        self, card: pb.Card, form: Form, examples: Examples, normalize: Normalizer
    ) -> None:
        hints = self._hints = hints_for(form.fields, normalize)
        wording = self.wording = CardWording.of(card, form, examples, normalize)
        self._layouts = {f: own for f in form.fields if (own := Layout.of(f, hints[f]))}
        self._texts = [f for f in form.of(Kind.TEXT, Kind.CODE) if not f.code_pattern]
        self._numbers = with_described_units(form, hints)
        self._durations = duration_groups(form)
        self._members = {
            field: members
            for field in form.fields
            if field.choices and (members := member_terms(field, hints[field], wording, normalize))
        }

    def __call__(self, reading: Reading, now: datetime) -> Reading:
        if reading.message:
            return reading
        draft = Draft(reading, self._hints)
        overruns = [offer for offer in draft.offers if runs_on(draft, offer)]
        # If one item of an unsure list ran on, the others are no better.
        lists = {field for offer in overruns for field in offer.values}
        draft.withdraw(o for o in draft.offers if o.guessed and o.values.keys() & lists)
        for offer in overruns:
            _uncover(draft, offer)
        if len(draft.offers) <= _MAX_OFFERS:
            self._guess(draft, now)
        if any(offer.guessed for offer in draft.offers):
            # The 一封 of 写一封信 is no number that was left over.
            idle = (offer for offer in draft.offers if not offer.values)
            draft.withdraw(o for o in idle if cue("function_word").fullmatch(draft.words(o)))
        else:
            # A call with no guess in it is not confirmed, so it must be just what was parsed.
            draft.offers = list(reading.settled)
            draft.doubts = {field: _OVERRUN for offer in overruns for field in offer.values}
        self._doubt_absence(draft)
        return replace(reading, settled=draft.offers, doubts=draft.doubts)

    def answer(self, reading: Reading, now: datetime, asked: str) -> Reading:
        """An answer is not guessed at. One that is a clear date is laid out as its field asks."""
        for field, layout in self._layouts.items():
            if field.name == asked and layout.pattern:
                draft = Draft(reading, self._hints)
                guess_dates(draft, {field: layout}, now)
                if len(draft.offers) == 1 and draft.doubts.get(field, 1) <= YEARLESS_DOUBT:
                    return replace(reading, settled=[replace(draft.offers[0], guessed=False)])
        return reading

    def _guess(self, draft: Draft, now: datetime) -> None:
        """What has the more definite shape goes first, and free text has what is left."""
        if self._layouts:
            guess_dates(draft, self._layouts, now)
        if self._durations:
            guess_durations(draft, self._durations)
        for field, members in self._members.items():
            if field.required and not draft.offers_for(field):
                guess_member(draft, field, members)
        guess_numbered_places(draft)
        guess_numbers(draft, self._numbers)
        # A parser is surer of an id than a guess could be.
        read = {*draft.doubts, *(f for f in draft.form.of(Kind.CODE) if draft.is_read(f))}
        if texts := [field for field in self._texts if field not in read]:
            guess_texts(draft, self.wording, texts)
            guess_numbers(draft, self._numbers)  # Now without those that are a part of a name.
        for field, members in self._members.items():
            if is_open(draft, field):
                guess_member(draft, field, members)
        for field in draft.form.of(Kind.SWITCH):
            if not (field.required or draft.offers_for(field)):
                guess_switch(draft, field, self.wording.name)

    def _doubt_absence(self, draft: Draft) -> None:
        """Words that nothing accounts for may be the value of an optional text."""
        empty = [f for f in self._texts if not (f.required or draft.offers_for(f))]
        if not empty:
            return
        rest, wording = draft.without(draft.offers), self.wording
        marked = [
            span
            for span in marked_spans(rest, draft.said)
            if span.shape == Shape.QUOTED or not keys(rest[span.start : span.end]) <= wording.sure
        ]
        if not (left := marked or unexplained(draft, wording, rest)):
            return
        field = max(empty, key=lambda f: self._claim(draft, f, left[0].start, left[0].end))
        # Where names have capitals, lower-case words beside a value that was read are seldom one.
        talk = draft.is_cased and any(o.values for o in draft.offers)
        if self._hints[field].role == Role.REMARK or (talk and not marked):
            draft.doubts[field] = _LEFT_TALK
        else:
            draft.doubts[field] = _LEFT_MARKED if marked else _LEFT_WORDS

    def _claim(self, draft: Draft, field: Field, start: int, end: int) -> float:
        unlikely = field in self._layouts or self._hints[field].role in (Role.REMARK, Role.CODE)
        return draft.naming(draft.labels(start, end), field) - unlikely


def _uncover(draft: Draft, overrun: Offer) -> None:
    """Gives up a text that ran on, and brings out the numbers and members that it hid."""
    draft.withdraw([overrun])
    words = " " * overrun.start + draft.words(overrun)
    draft.offers += (Offer(found.start, found.end, {}) for found in quantities(words))
    guess_named_members(draft, words)
