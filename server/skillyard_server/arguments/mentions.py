"""Offers the names in a sentence to the fields that have choices, or take a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from skillyard.text.sentence import overlap
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.choices import NUMBER, Choices, Mention, longest
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.names import words
from skillyard_server.arguments.names.finder import Things
from skillyard_server.arguments.names.named import MAX_OPTIONS, Named, Scope, Strength
from skillyard_server.arguments.offers import AMBIGUOUS, UNKNOWN, Offer
from skillyard_server.arguments.vocabulary import after, before, cue

_MAX_ELIDED = 32


def mentions_in(
    sentence: str,
    form: Form,
    entities: Sequence[Mention],
    named: Sequence[Named] = (),
    answering: str = "",
) -> list[Mention]:
    """Mentions of the skill's choices, of the pack's lists (`entities`) and of its tables
    (`named`), with overlaps settled."""
    lists = [f.choices for f in form.fields if isinstance(f.choices, Choices)]
    found = [mention for choices in lists for mention in choices.find(sentence)]
    tables, asked = _tables(form.fields), _tables(f for f in form.fields if f.name == answering)
    own = [n for n in named if n.table in tables]
    own = [n for n in own if n.strength > Strength.WEAK or (n.table in asked and n.values)]
    others = [n for n in named if n.table not in tables and n.strength == Strength.SURE]
    names = _without_shared_words([*own, *others], [mention for mention in found if mention.values])
    # The 高 of 温度过高 is no priority.
    idle = {at for word in cue("no_choice").finditer(sentence) for at in range(*word.span())}
    apart = [Mention(sentence[start:end], start, end, ()) for n in own for start, end in n.apart]
    every = [*names, *found, *entities, *apart]
    kept = longest(m for m in every if len(m.text) > 1 or m.start not in idle)
    return longest([*kept, *_misheard(sentence, form, kept)])


def to_mask(sentence: str, entities: Sequence[Mention], named: Sequence[Named]) -> list[Mention]:
    """What is a name whichever skill is meant. In 2号线15号, only the line is. A list
    of a table's rows reads as one of them."""
    listed = [mention.span for mention in entities if mention.values]
    kept = [
        own
        for own in _without_shared_words([own for own in named if own.masked])
        if own.strength == Strength.SURE
        or own.group
        or not any(overlap(own.span, s) for s in listed)
    ]
    found: list[Mention] = []
    for mention in longest([*kept, *entities]):
        last = found[-1] if found else None
        alike = (
            isinstance(last, Named) and isinstance(mention, Named) and last.table == mention.table
        )
        joints = (words.cue(name) for name in ("list", "range", "loose_list"))
        if last and alike and any(j.fullmatch(sentence, last.end, mention.start) for j in joints):
            found[-1] = replace(last, end=mention.end)
        else:
            found.append(mention)
    return found


def _without_shared_words(named: Sequence[Named], choices: Sequence[Mention] = ()) -> list[Named]:
    """A full name gives up the attributes beside it, if they are another name's or a choice."""
    found = []
    for own in named:
        if core := own.core:
            rivals = [m for m in (*named, *choices) if not overlap(m.span, core.span)]
            for rival in (m for m in rivals if overlap(m.span, own.span)):
                narrowed = own.rows and not isinstance(rival, Named)
                own = core.fitting(own.rows) if narrowed else core
        found.append(own)
    return found


def choice_offers(sentence: str, mentions: Iterable[Mention], form: Form) -> Iterator[Offer]:
    """`sentence` has the mentions in it, and may lack other values."""
    mentions = list(mentions)
    covered = {at for mention in mentions for at in range(*mention.span)}
    for mention in mentions:
        offer = _offer(mention, form)
        excluded = before("before_excluded", sentence, mention.start) or words.after(
            "after_excluded", sentence, mention.end
        )
        if excluded and not form.writes:
            offer = replace(offer, values=dict.fromkeys(offer.values, AMBIGUOUS))
        yield offer
        if isinstance(mention, Named):
            yield from _inside(mention, form) if offer.values else ()
        else:
            yield from _elided(sentence, mention, form, covered)
    yield from _excluded_numbers(sentence, form, covered)


def with_weak_names(offers: Sequence[Offer], named: Sequence[Named], form: Form) -> list[Offer]:
    """Words that may be a name, such as 锡膏, count where no other parser has a value for them,
    and the call needs one, or is a read that they narrow."""
    kept = list(offers)
    weak = (n for n in named if n.strength == Strength.WEAK)
    for mention in sorted(weak, key=lambda n: (not n.listed, -len(n.text), not n.values)):
        firm = [offer for offer in kept if offer.values and not offer.faint]
        if any(overlap(mention.span, offer.span) for offer in firm):
            continue
        offer, filled = _offer(mention, form), {field for own in firm for field in own.values}
        another = mention.values and not mention.asks
        narrows = not form.writes and mention.is_an_ending and mention.text not in form.wording
        wanted = [
            field
            for field in offer.values
            if mention.listed or narrows or field.required or len(form.fields) == 1
            if mention.listed or field not in filled or (field.parameter.repeated and another)
        ]
        if wanted and not any(o.faint and o.values.keys() & wanted for o in kept):
            kept = [own for own in kept if not overlap(mention.span, own.span)]
            kept.append(offer.only(wanted))
    return kept


def answer_offers(text: str, field: Field, scope: Scope) -> Iterator[Offer]:
    """Asked for a device, a speaker may say only its number."""
    choices = field.choices
    if choices and field.kind == Kind.CHOICE and cue("numbers_only").fullmatch(text):
        for number in NUMBER.finditer(text):
            end = (after("after_ordinal", text, number.end()) or number).end()
            if isinstance(choices, Things):
                named = choices.numbered(number[0], signed=end > number.end()).within(scope)
                value, guessed = _of_rows(named, field), named.guessed
            else:
                value, guessed = _one(choices.numbered(number[0])), False
            yield Offer(number.start(), end, {field: value}, guessed=guessed)


def typed(row_id: str, field: Field) -> Any:
    is_numeric = field.parameter.type in (pb.VALUE_TYPE_INTEGER, pb.VALUE_TYPE_NUMBER)
    return int(row_id) if is_numeric and row_id.isdecimal() else row_id


def _tables(fields: Iterable[Field]) -> set[str]:
    return {field.choices.table for field in fields if isinstance(field.choices, Things)}


def _offer(mention: Mention, form: Form) -> Offer:
    values = _values(mention.heard or mention.text, form)
    if not isinstance(mention, Named):
        return Offer(*mention.span, values, guessed=bool(mention.heard))
    takers = [field for field in form.fields if _tables([field]) == {mention.table}]
    values = {field: value for field, value in values.items() if value != UNKNOWN or not takers}
    values |= {field: _of_rows(mention, field) for field in takers}
    return Offer(*mention.span, values, guessed=mention.guessed and len(mention.values) == 1)


def _of_rows(named: Named, field: Field) -> Any:
    if len(named.values) == 1 and not named.asks:
        return typed(named.values[0], field)
    if not named.values:
        return UNKNOWN
    # A question that listed only some of them would hide the others.
    return replace(AMBIGUOUS, options=named.values if len(named.values) <= MAX_OPTIONS else ())


def _inside(mention: Named, form: Form) -> Iterator[Offer]:
    """7号线的18号 names the line too, if the call needs one."""
    for field in form.fields:
        if isinstance(field.choices, Choices) and field.required:
            for inner in longest(field.choices.find(mention.text)):
                if len(inner.values) == 1 and 1 < len(inner.text) < len(mention.text):
                    start, end = (mention.start + at for at in inner.span)
                    yield Offer(start, end, {field: inner.values[0]}, faint=True)


def _misheard(sentence: str, form: Form, found: Sequence[Mention]) -> Iterator[Mention]:
    """八号现, where the sentence names no line."""
    for field in form.fields:
        if isinstance(choices := field.choices, Choices):
            if any(field in _values(mention.text, form) for mention in found):
                continue
            for mention in choices.find_by_sound(sentence):
                if not any(overlap(mention.span, other.span) for other in found):
                    yield from [mention] if _may_be_misheard(sentence, mention, form) else ()


def _may_be_misheard(sentence: str, mention: Mention, form: Form) -> bool:
    """The 先 of 8号先查 is a word of its own. The 现 of 8号现今天 is none."""
    wrong = [c for c in mention.text if c not in mention.heard and not NUMBER.match(c)]
    if len(wrong) * 2 > len(mention.text) or mention.text in form.card:
        return False
    if len(mention.text) < 3 and NUMBER.search(mention.text):
        return False  # 一半 is no 一般.
    following = sentence[mention.end - 1 : mention.end + 1]
    if words.cue("ordinary").fullmatch(following) or (following in form.wording and following[1:]):
        return False
    return not any(map(words.cue("opening").match, wrong))


def _values(name: str, form: Form) -> dict[Field, Any]:
    """A field that knows the name wins over one that only knows names of its shape."""
    found = {
        field: longest(whole)[0].values
        for field in form.fields
        if isinstance(field.choices, Choices)
        if (whole := [m for m in field.choices.find(name) if m.text == name])
    }
    known = {field: values for field, values in found.items() if values}
    return {field: _one(values) for field, values in (known or found).items()}


def _one(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else AMBIGUOUS if values else UNKNOWN


def _elided(sentence: str, mention: Mention, form: Form, covered: set[int]) -> Iterator[Offer]:
    """The 3 of 3、5号机, the 5号 of 3号机和5号 and the 5 of "machines 3 and 5" borrow the rest of
    their name."""
    numbers = list(NUMBER.finditer(mention.text))
    if len(numbers) != 1:
        return
    head, tail = mention.text[: numbers[0].start()], mention.text[numbers[0].end() :]
    if head and not tail:
        ways = ["item_after"]
    elif after("after_ordinal", tail, 0):
        ways = ["ordinal_after"] if head else ["item_before", "ordinal_after"]
    else:
        ways = ["item_before"] if tail and not head else []
    for way in ways:
        back = way == "item_before"
        at = mention.start if back else mention.end
        for _ in range(_MAX_ELIDED):
            item = before(way, sentence, at) if back else words.after(way, sentence, at)
            if not item or not covered.isdisjoint(range(*item.span())):
                break
            found = list(NUMBER.finditer(sentence, *item.span()))
            number = found[0 if back else -1]
            values = _values(head + number[0] + tail, form)
            trail = after("after_ordinal", sentence, number.end())
            # After a comma, or after the name, the number may be another field's value.
            sure = "," not in item[0] if back else trail and not form.of(Kind.TIME)
            listed = (
                f for f in values if f.parameter.repeated or not (back or form.of(Kind.NUMBER))
            )
            if not sure and not any(values[field] != UNKNOWN for field in listed):
                break
            is_first = back and not trail and not before(way, sentence, item.start())
            if is_first and form.of(Kind.NUMBER) and before("before_value", sentence, item.start()):
                break  # 调到90和5号机.
            covered.update(range(*number.span()))
            yield Offer(number.start(), (trail or number).end(), values)
            at = item.start() if back else item.end()


def _excluded_numbers(sentence: str, form: Form, covered: set[int]) -> Iterator[Offer]:
    """除了3号都, where a list of machines is wanted."""
    lists = [field for field in form.of(Kind.CHOICE) if field.parameter.repeated]
    if len(lists) == 1 and isinstance(choices := lists[0].choices, Choices):
        for listed in words.cue("excluded_numbers").finditer(sentence):
            for number in NUMBER.finditer(sentence, *listed.span()):
                if number.start() not in covered:
                    end = (after("after_ordinal", sentence, number.end()) or number).end()
                    yield Offer(number.start(), end, {lists[0]: _one(choices.numbered(number[0]))})
