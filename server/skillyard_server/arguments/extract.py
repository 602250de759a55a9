"""Fills a skill's parameters from a sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property, lru_cache, partial

from skillyard.text.alignment import Aligned
from skillyard.text.normalize import Normalizer
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.router_pb2 import ExtractArgumentsResponse
from skillyard_server.arguments.account.accounts import Accounts
from skillyard_server.arguments.account.markers import marker
from skillyard_server.arguments.account.messages import MAX_OPENING, message_field
from skillyard_server.arguments.choices import Choices, Mention, longest
from skillyard_server.arguments.codes import code_offers, with_codes
from skillyard_server.arguments.fields import Field, Form, code_pattern_of, in_words, paging_fields
from skillyard_server.arguments.guesses.guesser import Guesser
from skillyard_server.arguments.guesses.wording import Examples
from skillyard_server.arguments.lines import in_lines
from skillyard_server.arguments.mentions import (
    answer_offers,
    choice_offers,
    mentions_in,
    with_weak_names,
)
from skillyard_server.arguments.names.finder import Names, Things
from skillyard_server.arguments.names.named import NO_SCOPE, Scope
from skillyard_server.arguments.nesting import Path, leaves
from skillyard_server.arguments.numbers import number_offers
from skillyard_server.arguments.numerals import NUMERALS
from skillyard_server.arguments.offers import Offer, settle
from skillyard_server.arguments.pages import page_offers
from skillyard_server.arguments.reading import Reading, blanked
from skillyard_server.arguments.response import response
from skillyard_server.arguments.switches import switch_offers
from skillyard_server.arguments.targets import gathered
from skillyard_server.arguments.texts import text_offers
from skillyard_server.arguments.times.offers import is_no_part_of_a_date, time_offers
from skillyard_server.arguments.vocabulary import TAKEN, cue
from skillyard_skills.entities.table import Table
from skillyard_skills.pack.calendar import Calendar

# Where a value stands does not depend on the time.
ANY_TIME = datetime(2001, 1, 1, tzinfo=UTC)
_OPENING = re.compile(r"(?<![\w.])[\u3400-\u9fff]{2}")


class Extractor:
    def __init__(
        self,
        skills: Sequence[pb.Skill],
        normalize: Normalizer,
        examples: Mapping[str, Examples],
        calendar: Calendar,
        tables: Mapping[str, Table],
    ) -> None:
        """`examples` are by skill."""
        self.normalize, self._examples = normalize, examples
        shifts = tuple(replace(shift, name=normalize(shift.name)) for shift in calendar.shifts)
        self._calendar = replace(calendar, shifts=shifts)
        self._codes = [p for skill in skills for _, p in _leaves(skill) if code_pattern_of(p)]
        self._skills = skills
        self.accounts = Accounts(examples, self._parse_example, normalize)
        self._guessers: dict[str, Guesser] = {}
        self._forms: dict[str, Form] = {}
        self._latest: Reading | None = None
        lists: dict[bytes, Choices] = {}
        self.names = Names(skills, tables, normalize)
        self._list_of: dict[tuple[str, str], Choices | Things] = {
            (skill.id, p.name): Things(self.names, p.rules.entity)
            for skill in skills
            for _, p in _leaves(skill)
            if p.rules.entity in self.names.labels
        }
        users: dict[Choices, set[str]] = {}
        entities = []
        for skill in skills:
            for parameter in (p for _, p in _leaves(skill) if p.rules.choices):
                key = b"".join(choice.SerializeToString() for choice in parameter.rules.choices)
                if key not in lists:
                    lists[key] = Choices(parameter.rules.choices, normalize)
                choices = self._list_of[skill.id, parameter.name] = lists[key]
                users.setdefault(choices, set()).add(skill.id)
                aliased = any(choice.aliases for choice in parameter.rules.choices)
                if parameter.rules.entity or (aliased and len(users[choices]) > 1):
                    entities.append(choices)
        self._entities = list(dict.fromkeys(entities))
        self.entities = lru_cache(maxsize=256)(self._find_entities)

    def _find_entities(self, sentence: str) -> Sequence[Mention]:
        """Mentions of the pack's entity lists. An enum with aliases that skills share is one."""
        return longest(mention for choices in self._entities for mention in choices.find(sentence))

    def extract(
        self,
        skill: pb.Skill,
        text: str,
        now: datetime,
        answering: str = "",
        scope: Scope = NO_SCOPE,
    ) -> ExtractArgumentsResponse:
        return response(self.read(skill, text, now, answering, scope))

    def read(
        self,
        skill: pb.Skill,
        text: str,
        now: datetime,
        answering: str = "",
        scope: Scope = NO_SCOPE,
    ) -> Reading:
        """`answering` names the field that was asked for. A naive `now` is local time."""
        parsed = self.parse(skill, self.normalize.aligned(text), now, answering, scope)
        if answering:
            return self.guesser(skill).answer(parsed, now, answering)
        return self.guess(skill, parsed, now)

    def guess(self, skill: pb.Skill, parsed: Reading, now: datetime) -> Reading:
        return self.accounts.with_prose(skill, parsed, self.guesser(skill)(parsed, now))

    def guesser(self, skill: pb.Skill) -> Guesser:
        if skill.id not in self._guessers:
            examples = self._examples.get(skill.id, {})
            self._guessers[skill.id] = Guesser(
                skill.card, self.form(skill), examples, self.normalize
            )
        return self._guessers[skill.id]

    def parse(
        self,
        skill: pb.Skill,
        said: Aligned,
        now: datetime,
        answering: str = "",
        scope: Scope = NO_SCOPE,
    ) -> Reading:
        """What the parsers read, before any guess."""
        reading = self._parse(skill, said, now, answering, scope, reasons=not answering)
        self._latest = None if answering else reading
        return reading

    def message_start(self, sentence: str) -> int:
        """Where the text begins that a normalized sentence dictates to some skill; or zero."""
        sentence = sentence[: 2 * MAX_OPENING]  # The rest could only be more of the text.
        if not marker("dictating").search(sentence):
            return 0
        starts = (self.accounts.message_start(s, self.form(s), sentence) for s in self._dictated_to)
        return next(filter(None, starts), 0)

    @cached_property
    def _dictated_to(self) -> list[pb.Skill]:
        return [skill for skill in self._skills if skill.effect and message_field(self.form(skill))]

    def _parse_example(self, skill: pb.Skill, text: str) -> Reading:
        return self._parse(
            skill, self.normalize.aligned(text), ANY_TIME, "", NO_SCOPE, reasons=False
        )

    def _parse(
        self,
        skill: pb.Skill,
        said: Aligned,
        now: datetime,
        answering: str,
        scope: Scope,
        *,
        reasons: bool,
    ) -> Reading:
        form = self.form(skill)
        anywhere = self.names.find(said.text)
        named = [each.within(scope) for each in anywhere]
        mentions = mentions_in(said.text, form, self.entities(said.text), named, answering)
        beside = partial(_offers_beside, form, said, mentions, now, answering, scope)
        offers = beside(text_offers(said, form, mentions, answering, cache(lambda: beside([]))))
        offers = with_weak_names(offers, named, form)
        reading = Reading(form, said, offers, settle(said.text, offers, form, answering))
        reading = self.accounts.without_asides(skill, reading) if reasons else reading
        reading = gathered(reading, [*named, *mentions])
        narrowed = {n.span for n, was in zip(named, anywhere, strict=True) if n.rows != was.rows}
        by_scope = any(offer.values and offer.span in narrowed for offer in reading.settled)
        settled = in_lines(said.text, reading.settled, form)
        return replace(reading, settled=settled, by_scope=by_scope)

    def locate(self, skill: pb.Skill, text: str) -> Reading:
        """For where the values stand. A sentence that has just been parsed is not parsed again."""
        latest = self._latest
        if latest and latest.form is self.form(skill) and latest.said.original == text:
            return latest
        return self.parse(skill, self.normalize.aligned(text), ANY_TIME)

    def form(self, skill: pb.Skill) -> Form:
        if skill.id not in self._forms:
            fields = (
                Field.of(path, p, self._list_of.get((skill.id, p.name)), self.normalize)
                for path, p in _leaves(skill)
            )
            wording = self.normalize(f"{skill.card.name} {skill.card.description}")
            writes = skill.effect != pb.EFFECT_READ
            card = self.normalize(" ".join([wording, *skill.card.examples]))
            says_all = bool(cue("all").search(card))
            form = Form(skill.inputs, tuple(fields), writes, wording.replace("_", " "), says_all)
            form = replace(form, calendar=self._calendar, card=card, codes=self._codes)
            texts = (skill.card.name, skill.card.description, *skill.card.examples)
            words = self._label_words | self._openings(texts)
            makes = any(cue("new_record").match(self.normalize(in_words(t))) for t in texts[:2])
            form = replace(form, makes_a_record=makes)
            paging = paging_fields(form.fields, skill.effect)
            form = replace(form, present=set(skill.present), words=words, paging=paging)
            self._forms.setdefault(skill.id, form)  # Two threads must get the same fields.
        return self._forms[skill.id]

    @cached_property
    def _label_words(self) -> set[str]:
        rules = (p.rules for skill in self._skills for _, p in _leaves(skill))
        return self._openings(list({label for own in rules for label in own.label.values()}))

    def _openings(self, texts: Sequence[str]) -> set[str]:
        return {word for text in texts for word in _OPENING.findall(self.normalize(text))}


def _offers_beside(
    form: Form,
    original: Aligned,
    mentions: Sequence[Mention],
    now: datetime,
    answering: str,
    scope: Scope,
    texts: Sequence[Offer],
) -> list[Offer]:
    """Each reader sees what those before it left, so the 3 of 3号机 is never a number."""
    sentence = original.text
    offers, mentions = with_codes(texts, original, mentions, form, answering)
    text = blanked(sentence, offers)
    inside = [mention for mention in mentions if TAKEN in text[mention.start : mention.end]]
    # 描述:3号机漏油 names the device, if nothing else does.
    offers += [
        Offer(offer.start, offer.end, offer.values, faint=True)
        for offer in choice_offers(sentence, inside, form)
        if not answering and any(field.is_target for field in offer.values)
    ]
    outside = (m for m in mentions if TAKEN not in text[m.start : m.end])
    named = list(choice_offers(text, outside, form))
    # A short name may be part of a time, as the 周 of a report's period is of 上周.
    long = [o for o in named if o.end - o.start > 1 and not sentence[o.start : o.end].isalpha()]
    long += [o for o in named if not o.values or any(f.is_target for f in o.values)]
    long += [o for o in named if is_no_part_of_a_date(sentence[o.start : o.end], form)]
    long += [o for o in named if not form.writes and _is_a_grain(sentence, o)]
    text = blanked(text, long)
    for field in (field for field in form.fields if field.name == answering):
        offers += answer_offers(text, field, scope)
    offers += code_offers(blanked(text, [*offers, *named]), original, form, answering)
    # Before times, to which the 最近 of 最近5条 is a vague period.
    offers += page_offers(blanked(text, [*offers, *named]), form, answering)
    spans = {(offer.start, offer.end) for offer in named}
    times = [
        offer
        for offer in time_offers(blanked(text, offers), form, now)
        if not any(start <= offer.start and offer.end <= end for start, end in spans)
    ]
    text = blanked(sentence, times)
    offers += times + [offer for offer in named if TAKEN not in text[offer.start : offer.end]]
    offers += number_offers(blanked(sentence, offers), form, answering)
    return [*offers, *switch_offers(blanked(sentence, offers), form, answering)]


def _is_a_grain(sentence: str, offer: Offer) -> bool:
    """The 每月 of 今年每月 is a choice. That of 每月3号 is part of a time."""
    following = sentence[offer.end : offer.end + 1]
    dated = following and (following.isdigit() or following in NUMERALS)
    return bool(cue("grain").fullmatch(sentence, *offer.span)) and not dated


def _leaves(skill: pb.Skill) -> list[tuple[Path, pb.Parameter]]:
    return [leaf for parameter in skill.inputs for leaf in leaves(parameter)]
