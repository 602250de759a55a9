"""Turns settled offers into checked arguments and problems."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from skillyard.text.language import language_of
from skillyard_protos.limits import MAX_TARGETS
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import Choice
from skillyard_protos.v1.router_pb2 import (
    ORIGIN_DEFAULT,
    ORIGIN_MODEL,
    ORIGIN_SAID,
    ExtractArgumentsResponse,
    Source,
    Span,
    Targets,
)
from skillyard_protos.values import to_struct, to_value
from skillyard_server.arguments.changes import changes_in, from_stated_values, unmeasured
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.mentions import typed
from skillyard_server.arguments.names.finder import Things
from skillyard_server.arguments.nesting import Part, assembled
from skillyard_server.arguments.offers import Fault, Offer
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.targets import listed_fields
from skillyard_server.arguments.vocabulary import TAKEN, after, cue
from skillyard_skills.pack.validation import check_said, defaults, problem


def response(reading: Reading) -> ExtractArgumentsResponse:
    """Sources, problems and doubts name the whole argument, since that is what is asked for."""
    sentence, rest = reading.said.text, reading.unexplained
    offers, form = reading.settled, reading.form
    arguments: dict[str, Any] = {}
    sources, problems, changes = {}, [], list(changes_in(sentence, offers))
    fallback, listed = defaults(form.parameters), listed_fields(reading)
    for parameter in form.parameters:
        fields = [field for field in form.fields if field.path[0] == parameter.name]
        own = sorted((o for o in offers if o.values.keys() & fields), key=lambda o: o.start)
        faults = (
            _of_a_list(sentence, field, listed.get(field, ()))
            or _fault(sentence, field, own)
            or _unread(rest, field, own, form)
            for field in fields
        )
        fault = next(filter(None, faults), None)
        if not fault:
            value = (
                assembled(parameter, _parts(own, fields)) if own else fallback.get(parameter.name)
            )
            fault = next(check_said(parameter, value), None)
        if fault and fields and not own and (change := unmeasured(rest, fields[0], form)):
            fault = problem(pb.PROBLEM_CODE_INEXACT, parameter, change.words)
            changes.append(change)
        if fault:
            fault = _in_a_line(sentence, fault, fields, own)
            fault.field = parameter.name
            problems.append(fault)
        elif value is not None:
            arguments[parameter.name] = value
            sources[parameter.name] = _source(sentence, parameter, fields, own)
    if targets := _targets(sentence, listed):
        ((field, own),) = listed.items()
        sources[targets.field] = _source(sentence, field.parameter, [field], own)
    settled = arguments.keys() | {fault.field for fault in problems}
    if (target := _missing_target(form, settled)) and target.name not in reading.optional:
        problems.append(problem(pb.PROBLEM_CODE_MISSING, target.parameter))
        problems[-1].field = target.path[0]
    if ignored := next(_ignored(sentence, rest, offers, form), None):
        problems.append(problem(pb.PROBLEM_CODE_UNUSED, pb.Parameter(), ignored))
    trust: dict[str, float] = {}
    for field, doubt in reading.doubts.items():
        trust[field.path[0]] = trust.get(field.path[0], 1.0) * (1 - doubt)
    return ExtractArgumentsResponse(
        arguments=to_struct(arguments),
        problems=problems,
        sources=sources,
        targets=targets,
        rest=reading.rest,
        wording=reading.wording,
        by_scope=reading.by_scope,
        changes=[*changes, *from_stated_values(reading, arguments)],
        doubts={name: 1 - share for name, share in trust.items() if share < 1},
        doubt=1 - math.prod(trust.values()),
    )


def _source(
    sentence: str, parameter: pb.Parameter, fields: Sequence[Field], offers: Sequence[Offer]
) -> Source:
    spans = [
        Span(text=sentence[o.start : o.end], start=o.start, end=o.end) for o in offers if o.end
    ]
    # Outside a line item, which object a value belongs in is a guess.
    guessed = any(o.guessed or (parameter.fields and o.line is None) for o in offers)
    said = ORIGIN_MODEL if guessed else ORIGIN_SAID
    rows = [(f, o.values[f]) for o in offers for f in fields if f in o.values]
    names = {str(v): shown for f, v in rows for shown in _choice(sentence, f, v).aliases}
    return Source(origin=said if offers else ORIGIN_DEFAULT, spans=spans, names=names)


def _choice(sentence: str, field: Field, value: Any) -> Choice:
    """A row of a table has its name as the alias."""
    if not isinstance(field.choices, Things):
        return Choice(value=to_value(value))
    name = field.choices.index.shown(str(value), language_of(sentence))
    return Choice(value=to_value(value), aliases=[name])


def _targets(sentence: str, listed: Mapping[Field, Sequence[Offer]]) -> Targets | None:
    """With two lists, nothing says which thing of one goes with which of the other."""
    if len(listed) != 1:
        return None
    ((field, offers),) = listed.items()
    values = list(dict.fromkeys(offer.values[field] for offer in offers))
    if len(values) < 2 or _of_a_list(sentence, field, offers):
        return None
    return Targets(field=field.name, choices=[_choice(sentence, field, v) for v in values])


def _of_a_list(sentence: str, field: Field, offers: Sequence[Offer]) -> pb.ArgumentProblem | None:
    """What keeps a list from being the targets."""
    for offer in offers:
        if isinstance(value := offer.values[field], Fault):
            return _fault(sentence, field, [offer])
        if fault := next(check_said(field.parameter, value), None):
            return fault
    if len({offer.values[field] for offer in offers}) <= MAX_TARGETS:
        return None
    said = sentence[offers[0].start : offers[-1].end]
    return problem(pb.PROBLEM_CODE_TOO_MANY, field.parameter, said)


def _parts(offers: Sequence[Offer], fields: Sequence[Field]) -> list[Part]:
    """A name that is said twice counts once. An amount, or a line's field, may well come again."""
    parts: list[Part] = []
    for offer in offers:
        for field, value in offer.values.items():
            amount = field.kind == Kind.NUMBER and not (field.is_id or field.choices)
            again = field.parameter.repeated and (amount or len(field.path) > 1)
            if field in fields and (again or Part(field.path, value) not in parts):
                parts.append(Part(field.path, value, offer.line))
    return parts


def _fault(sentence: str, field: Field, offers: Sequence[Offer]) -> pb.ArgumentProblem | None:
    offers = [offer for offer in offers if field in offer.values]
    words = [sentence[offer.start : offer.end] for offer in offers]
    for offer, said in zip(offers, words, strict=True):
        if isinstance(value := offer.values[field], Fault):
            fault = problem(value.code, field.parameter, said)
            options = (typed(row_id, field) for row_id in value.options)
            fault.options.extend(_choice(sentence, field, option) for option in options)
            return fault
        if len(offer.values) > 1:
            return problem(pb.PROBLEM_CODE_AMBIGUOUS, field.parameter, said)
    if field.parameter.repeated:
        # 3号机到5号机 means more than its two ends.
        gaps = (sentence[a.end : b.start] for a, b in pairwise(offers))
        several = any(cue("range").fullmatch(gap) for gap in gaps)
    else:
        several = len({offer.values[field] for offer in offers}) > 1
    if several:
        return problem(pb.PROBLEM_CODE_AMBIGUOUS, field.parameter, ", ".join(dict.fromkeys(words)))
    return None


def _in_a_line(
    sentence: str, fault: pb.ArgumentProblem, fields: Sequence[Field], offers: Sequence[Offer]
) -> pb.ArgumentProblem:
    """With the lines as far as they go, so that an answer need only give what one of them lacks."""
    numbers = [offer.line for offer in offers if offer.line is not None]
    if not offers or len(numbers) < len(offers) or any(len(f.path) != 2 for f in fields):
        return fault
    lines, faults = [], []
    for number in sorted(set(numbers)):
        own, values, names = [offer for offer in offers if offer.line == number], {}, list[str]()
        for field in fields:
            said = [offer.values[field] for offer in own if field in offer.values]
            if lack := _fault(sentence, field, own) or next(
                check_said(field.parameter, said), None
            ):
                if not field.required:
                    return fault
                faults.append(lack)
            elif said:
                values[field.path[1]] = said[0]
                names += _choice(sentence, field, said[0]).aliases
        lines.append(Choice(value=to_value(values), aliases=names))
    if faults:
        fault = fault if fault.options else faults[0]
        fault.lines.extend(lines)
    return fault


def _unread(
    rest: str, field: Field, offers: Sequence[Offer], form: Form
) -> pb.ArgumentProblem | None:
    """优先级设为特急 gives an optional field a value, so its default must not stand in."""
    if field.required or field.kind not in (Kind.CHOICE, Kind.NUMBER, Kind.TIME, Kind.DURATION):
        return None
    if any(field in offer.values for offer in offers):
        return None
    for label in field.label.finditer(rest):
        link = after("label_link", rest, label.end())
        if link or (form.writes and field.kind == Kind.CHOICE and not field.is_target):
            at = link.end() if link else label.end()
            said = after("unread_value", rest, at)
            if said and not after("after_noun", rest, at):
                code = pb.PROBLEM_CODE_UNKNOWN_CHOICE if field.choices else pb.PROBLEM_CODE_INEXACT
                return problem(code, field.parameter, said[0].strip())
    return None


def _missing_target(form: Form, settled: set[str]) -> Field | None:
    """A write with its target left out might act on everything, whatever the contract allows."""
    targets = [field for field in form.fields if field.is_target and field.kind != Kind.SWITCH]
    targets = [field for field in targets if field not in form.paging.values()]
    main = [field for field in targets if not _is_a_detail(field, form)]
    if main or any(field.required for field in form.fields):
        targets = main
    if not settled:
        targets = targets or form.of(Kind.CHOICE)
    if not form.writes or any(field.path[0] in settled for field in targets):
        return None
    return next(iter(targets), None)


def _is_a_detail(field: Field, form: Form) -> bool:
    """An optional id of something that the write does not act on, such as a caller's phone, or
    the machine of a new order."""
    if form.makes_a_record and not field.required and any(own.required for own in form.fields):
        return True
    if field.required or field.parameter.rules.entity or not field.is_id:
        return False
    nouns = [noun for name in field.names if (noun := cue("id_suffix").sub("", name))]
    acted_on = any(map(cue("target_field").search, nouns)) or field.noun.search(form.wording)
    return field.is_named("phone_role") or bool(nouns and not acted_on)


def _ignored(sentence: str, rest: str, offers: Sequence[Offer], form: Form) -> Iterator[str]:
    """What the call would drop. 10分钟后停3号机 must not stop it now."""
    said = {field for offer in offers for field in offer.values}
    open_ = any(not field.required and field not in said for field in form.fields)
    if not (form.writes or open_ or form.of(Kind.TIME)):
        return
    for offer in offers:
        words = sentence[offer.start : offer.end]
        # The 2.5 of a skill about PM2.5 is its subject.
        subject = words in form.wording and cue("term").fullmatch(words)
        if not (offer.values or subject or cue("filler").fullmatch(words)):
            yield words
    if form.writes:
        yield from (match[0] for match in cue("time").finditer(rest))
        # 除了3号机都停掉 names the one device that is to be left alone.
        if TAKEN in rest and any(field.choices for field in said):
            yield from (match[0] for match in cue("scope").finditer(rest))
            yield from (match[0] for match in cue("all").finditer(rest) if not form.says_all)
