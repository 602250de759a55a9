"""Several things for one argument: lists, ranges, groups, "all" and "all but"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from skillyard.text.sentence import Span, overlap
from skillyard_protos.values import from_value
from skillyard_server.arguments import vocabulary
from skillyard_server.arguments.choices import Choices, Mention
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.mentions import typed
from skillyard_server.arguments.names.finder import Things
from skillyard_server.arguments.names.named import Named
from skillyard_server.arguments.names.words import after, before, cue
from skillyard_server.arguments.numerals import value_of
from skillyard_server.arguments.offers import AMBIGUOUS, TOO_MANY, Fault, Offer
from skillyard_server.arguments.reading import Reading, blanked
from skillyard_skills.pack.patterns import matches

# That one sentence can give a list argument.
MAX_ITEMS = 200
# No table says which codes of a range exist.
_MAX_CODES = 20
_LAST_FIGURES = re.compile(r"(.*?)([0-9]{1,9})")


def gathered(reading: Reading, mentions: Sequence[Mention]) -> Reading:
    """With an offer for each thing of a range or a group. The words that join or count the
    things are found, and so are not left over."""
    offered = {offer.span for offer in reading.settled if offer.values}
    used = (m for m in mentions if isinstance(m, Named) and m.span in offered)
    covered = [span for named in used for span in named.apart]
    settled = [
        o for o in reading.settled if o.values or not any(overlap(o.span, s) for s in covered)
    ]
    for field in filter(_may_be_several, reading.form.fields):
        gatherer = _Gatherer(reading, field, mentions)
        own = sorted((o for o in settled if [*o.values] == [field]), key=lambda o: o.start)
        offers = gatherer(own, settled)
        if offers != own or gatherer.covered:
            covered += gatherer.covered
            rest = (offer for offer in settled if offer not in own)
            settled = [o for o in rest if not any(overlap(o.span, s) for s in gatherer.covered)]
            settled = sorted([*settled, *offers], key=lambda offer: offer.start)
    heard = {m.span for m in mentions if m.heard or isinstance(m, Named)}
    explained = [offer.span for offer in settled if offer.guessed and offer.span in heard]
    if not (covered or explained) and settled == reading.settled:
        return reading
    found = [*reading.found, *(Offer(*span, {}) for span in covered)]
    return replace(reading, found=found, settled=settled, explained=explained)


def listed_fields(reading: Reading) -> dict[Field, list[Offer]]:
    """The fields that take one value, and for which the sentence has one list of several."""
    found = {}
    for field in filter(_may_be_several, reading.form.fields):
        own = sorted((o for o in reading.settled if field in o.values), key=lambda o: o.start)
        if len(own) > 1 and not field.parameter.repeated and _is_a_thing(field, reading.form):
            one_list = len(_runs(reading.said.text, own, field)) == 1
            alone = all(len(offer.values) == 1 for offer in own)
            if one_list and alone and not _share_an_amount(reading, field, own):
                found[field] = own
    return found


def _share_an_amount(reading: Reading, field: Field, own: Sequence[Offer]) -> bool:
    """两袋面粉和砂糖 may be two of each, two in all, or two of the first."""
    amounts = {amount for amount, name in reading.form.goods.items() if name is field}
    beside = (o for o in reading.settled if o.end == own[0].start or o.start == own[-1].end)
    return any(amounts & offer.values.keys() for offer in beside)


def _may_be_several(field: Field) -> bool:
    listable = field.choices or field.kind == Kind.CODE or field.parameter.rules.pattern
    return bool(listable or field.is_id) and len(field.path) == 1


def _is_a_thing(field: Field, form: Form) -> bool:
    """A write for two priorities makes no sense. A read for two of anything does no harm."""
    named = field.is_target or field.is_named("person_role") or field.parameter.rules.pattern
    return bool(named) or not form.writes


def _runs(
    text: str, offers: Sequence[Offer], field: Field, ranges: bool = False
) -> list[list[Offer]]:
    """The lists among a field's offers."""
    runs = [[offer] for offer in offers[:1]]
    for first, second in pairwise(offers):
        gap = text[first.end : second.start]
        if gap and not cue("list").fullmatch(gap):  # 工单A和工单B.
            gap = field.noun.sub("", field.label.sub("", gap))
        loose = cue("loose_list").fullmatch(gap) and (gap or field.is_target or not field.choices)
        spanned = ranges and cue("range").fullmatch(gap)
        if second.start < first.end or loose or spanned or cue("list").fullmatch(gap):
            runs[-1].append(second)
        else:
            runs.append([second])
    return runs


def _plural(field: Field, text: str, at: int) -> re.Match[str] | None:
    return re.compile("|".join(rf"{re.escape(name)}e?s\b" for name in field.names)).match(text, at)


def _codes_between(first: str, last: str, pattern: str) -> list[str]:
    """1408到1410. Empty unless they differ only in their last figures."""
    low, high = map(_LAST_FIGURES.fullmatch, (first, last))
    if not (low and high) or low[1] != high[1] or len(first) != len(last):
        return []
    counts = range(int(low[2]), int(high[2]) + 1)
    if not 1 < len(counts) <= _MAX_CODES:
        return []
    codes = (f"{low[1]}{count:0{len(low[2])}}" for count in counts)
    return [code for code in codes if matches(pattern, code)]


class _Gatherer:
    """For one field."""

    def __init__(self, reading: Reading, field: Field, mentions: Sequence[Mention]) -> None:
        self._text, self._form, self._field = reading.said.text, reading.form, field
        table = field.choices.table if isinstance(field.choices, Things) else None
        self._mentions = {
            m.span: m for m in mentions if (m.table if isinstance(m, Named) else None) == table
        }
        self._taken = [o.span for o in reading.settled if o.values]
        self._several = field.parameter.repeated or _is_a_thing(field, reading.form)
        self.covered: list[Span] = []

    def __call__(self, own: Sequence[Offer], settled: Sequence[Offer]) -> list[Offer]:
        if not own:
            spoken_for = any(self._field in offer.values for offer in settled)
            return [] if spoken_for else self._all(blanked(self._text, settled))
        *runs, last = _runs(self._text, own, self._field, ranges=True)
        whole, spared, spared_marks = self._with_exceptions(last)
        runs.append(whole)
        left_out = [(run, marks) for run in runs if (marks := self._exclusion(run))]
        left_out += [(spared, spared_marks)] if spared else []
        if left_out and not cue("besides").search(self._text, left_out[0][0][0].end):
            kept = [run for run in runs if all(run is not other for other, _ in left_out)]
            if len(left_out) == 1 and (rest := self._all_but(kept, *left_out[0])):
                return rest
        if left_out or not self._several:
            # Without the word, the call would be for the very thing that is to be left out.
            self.covered.clear()
            marked = [offer for run, _ in left_out for offer in run]
            return [self._with(o, AMBIGUOUS) if o in marked else o for o in own]
        if self._is_everything(own):
            self.covered.append(own[0].span)
            return []
        return [offer for run in runs for offer in self._expanded(run)]

    def _with_exceptions(self, run: list[Offer]) -> tuple[list[Offer], list[Offer], list[Span]]:
        """Of 1到5号,3号除外: the range or group, what is left out, and the word for that."""
        text, end = self._text, run[-1].end
        mark = after("after_excluded", text, end) or after("after_spared", text, end)
        for at in range(1, len(run)) if mark else ():
            named, comma = self._named(run[at - 1]), (run[at - 1].end, run[at].start)
            spanned = at > 1 and cue("range").fullmatch(text, run[at - 2].end, run[at - 1].start)
            if mark and text[slice(*comma)] in ", " and (spanned or (named and named.group)):
                return run[:at], run[at:], [mark.span()]
        return run, [], []

    def _named(self, offer: Offer) -> Named | None:
        mention = self._mentions.get(offer.span)
        return mention if isinstance(mention, Named) else None

    def _with(self, offer: Offer, value: Any) -> Offer:
        return replace(offer, values={self._field: value})

    def _is_everything(self, own: Sequence[Offer]) -> bool:
        """所有设备, for a filter."""
        named = self._named(own[0])
        whole = named and named.group and named.rows == named.index.everything
        return bool(whole) and len(own) == 1 and self._is_a_filter

    @property
    def _is_a_filter(self) -> bool:
        field = self._field
        given = field.required or field.parameter.rules.HasField("default_value")
        return not given and not self._form.writes

    def _expanded(self, run: Sequence[Offer]) -> list[Offer]:
        offers = self._members(run[0])
        for first, second in pairwise(run):
            if not cue("range").fullmatch(self._text, first.end, second.start):
                offers += self._members(second)
            elif values := self._between(first, second):
                whole = replace(second, start=first.start, guessed=first.guessed or second.guessed)
                offers[-1:] = [self._with(whole, value) for value in values]
            else:
                return list(run)
        groups = any(named and named.group for named in map(self._named, run))
        if len(offers) > 1 or groups:
            self.covered += [(a.end, b.start) for a, b in pairwise(run) if a.end < b.start]
            self._cover_the_words_for_each(run[-1].end, len(offers))
        return offers

    def _members(self, offer: Offer) -> list[Offer]:
        named = self._named(offer)
        if not named or not named.group or not named.rows:
            return [offer]
        offer = replace(offer, guessed=named.guessed)
        return [self._with(offer, value) for value in self._ids(named, named.rows)]

    def _ids(self, named: Named, rows: int) -> list[Any]:
        if rows.bit_count() > MAX_ITEMS:
            return [TOO_MANY]
        index = named.index
        return [typed(index.rows[at].id, self._field) for at in index.members(rows, MAX_ITEMS)]

    def _between(self, first: Offer, last: Offer) -> Sequence[Any]:
        low, high = first.values[self._field], last.values[self._field]
        if isinstance(low, Fault) or isinstance(high, Fault):
            return ()
        if isinstance(self._field.choices, Choices):
            return self._field.choices.between(low, high)
        if pattern := self._field.code_pattern:
            return _codes_between(low, high, pattern)
        one, other = self._named(first), self._named(last)
        if not (one and other):
            return ()
        start, end = (named.rows.bit_length() - 1 for named in (one, other))
        rows = one.index.between(start, end, (one.id_key, other.id_key), MAX_ITEMS)
        return [typed(one.index.rows[at].id, self._field) for at in rows]

    def _cover_the_words_for_each(self, end: int, count: int) -> None:
        """都, 分别, and 这两台 if there are two."""
        self.covered += [
            word.span()
            for word in cue("each").finditer(self._text, end)
            if self._is_free(word.span())
        ]
        counted = after("count", self._text, end + (self._text[end : end + 1] == ","))
        if counted and value_of(counted["count"] or counted["pointed"]) == count:
            self.covered.append(counted.span())

    def _is_free(self, span: Span) -> bool:
        return not any(overlap(span, taken) for taken in self._taken)

    def _exclusion(self, run: Sequence[Offer]) -> list[Span]:
        lead = before("before_excluded", self._text, run[0].start)
        if not self._form.writes:
            lead = lead or vocabulary.before("before_excluded", self._text, run[0].start)
        trail = after("after_excluded", self._text, run[-1].end)
        return [mark.span() for mark in (lead, trail) if mark]

    def _all_but(
        self, kept: Sequence[Sequence[Offer]], run: Sequence[Offer], marks: Sequence[Span]
    ) -> list[Offer]:
        """Empty if the argument cannot say it."""
        field = self._field
        if not self._several or not (kept or field.parameter.repeated):
            return []
        out = [offer.values[field] for offer in self._expanded(list(map(self._as_said, run)))]
        if kept:
            offers = [offer for own in kept for offer in self._expanded(own)]
        else:
            whole = Offer(min(run[0].start, marks[0][0]), max(run[-1].end, marks[-1][1]), {})
            offers = [self._with(whole, value) for value in self._beside(run[0])]
        values = [offer.values[field] for offer in offers]
        if any(isinstance(v, Fault) for v in (*out, *values)) or not set(out) <= set(values):
            return []
        if len(_runs(self._text, self._expanded(list(map(self._as_said, run))), field)) > 1:
            return []
        self.covered += [*marks, (run[0].start, run[-1].end)]
        for words in (cue("others"), cue("each"), cue("every"), field.label):
            self.covered += [
                m.span() for m in words.finditer(self._text) if self._is_free(m.span())
            ]
        return [offer for offer in offers if offer.values[field] not in out]

    def _as_said(self, offer: Offer) -> Offer:
        """A read's offer is marked as a fault where it follows a word such as 除了."""
        mention = self._mentions.get(offer.span)
        if not mention or len(mention.values) != 1:
            return offer
        (value,) = mention.values
        return self._with(offer, typed(value, self._field) if self._named(offer) else value)

    def _beside(self, offer: Offer) -> list[Any]:
        """What "all" is, in "all but this"."""
        if named := self._named(offer):
            return self._ids(named, named.peers | named.rows)
        return [value for value, is_all in self._choices() if not is_all]

    def _choices(self) -> Iterator[tuple[Any, bool]]:
        """Each value, and whether it stands for all of them."""
        for choice in self._field.parameter.rules.choices:
            value = from_value(choice.value)
            names = (str(value).lower(), *choice.aliases)
            yield value, any(map(cue("all_member").fullmatch, names))

    def _all(self, rest: str) -> list[Offer]:
        """全部区域. A bare 所有 will do where the skill has no other choices."""
        field = self._field
        if not isinstance(field.choices, Choices):
            return []
        for word in cue("every").finditer(rest):
            noun = field.label.match(rest, word.end()) or _plural(field, rest, word.end())
            bare = len(self._form.of(Kind.CHOICE)) == 1 and not self._form.writes
            if not noun and not (bare and vocabulary.cue("all").match(word[0])):
                continue
            whole = Offer(word.start(), (noun or word).end(), {})
            choices = list(self._choices())
            values = [value for value, is_all in choices if is_all][:1]
            listed = field.parameter.repeated or (
                noun and not (self._form.writes or self._is_a_filter)
            )
            if not values and listed:
                values = (
                    [value for value, _ in choices] if len(choices) <= MAX_ITEMS else [TOO_MANY]
                )
            if values or self._is_a_filter:
                self.covered.append(whole.span)
                self._cover_the_words_for_each(whole.end, len(values))
                return [self._with(whole, value) for value in values]
        return []
