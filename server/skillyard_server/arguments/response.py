"""Turns settled offers into checked arguments and problems."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.router_pb2 import (
    ORIGIN_DEFAULT,
    ORIGIN_MODEL,
    ORIGIN_SAID,
    ExtractArgumentsResponse,
    Source,
    Span,
)
from skillyard_protos.values import to_struct
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.offers import Fault, Offer
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.vocabulary import TAKEN, after, cue
from skillyard_skills.validation import check, defaults, problem


def response(reading: Reading) -> ExtractArgumentsResponse:
    sentence, rest, offers, form = reading.said.text, reading.rest, reading.settled, reading.form
    arguments: dict[str, Any] = {}
    sources, problems = {}, []
    fallback = defaults([field.parameter for field in form.fields])
    for field in form.fields:
        own = sorted((offer for offer in offers if field in offer.values), key=lambda o: o.start)
        if fault := _fault(sentence, field, own) if own else _unread(rest, field, form):
            problems.append(fault)
            continue
        values = list(dict.fromkeys(offer.values[field] for offer in own))
        value = (values if field.parameter.repeated else values[0]) if own else None
        value = fallback.get(field.name) if value is None else value
        if fault := next(check(field.parameter, value), None):
            problems.append(fault)
        elif value is not None:
            arguments[field.name] = value
            spans = [Span(text=sentence[o.start : o.end], start=o.start, end=o.end) for o in own]
            said = ORIGIN_MODEL if any(offer.guessed for offer in own) else ORIGIN_SAID
            sources[field.name] = Source(origin=said if own else ORIGIN_DEFAULT, spans=spans)
    settled = arguments.keys() | {fault.field for fault in problems}
    if target := _missing_target(form, settled):
        problems.append(problem(pb.PROBLEM_CODE_MISSING, target.parameter))
    if ignored := next(_ignored(sentence, rest, offers, form), None):
        problems.append(problem(pb.PROBLEM_CODE_UNUSED, pb.Parameter(), ignored))
    return ExtractArgumentsResponse(
        arguments=to_struct(arguments),
        problems=problems,
        sources=sources,
        rest=rest,
        doubts={field.name: doubt for field, doubt in reading.doubts.items() if doubt},
        doubt=1 - math.prod(1 - doubt for doubt in reading.doubts.values()),
    )


def _fault(sentence: str, field: Field, offers: Sequence[Offer]) -> pb.ArgumentProblem | None:
    words = [sentence[offer.start : offer.end] for offer in offers]
    for offer, said in zip(offers, words, strict=True):
        if isinstance(value := offer.values[field], Fault):
            return problem(value.code, field.parameter, said)
        if len(offer.values) > 1:
            return problem(pb.PROBLEM_CODE_AMBIGUOUS, field.parameter, said)
    if field.parameter.repeated:
        # 3号机到5号机 means more than its two ends.
        gaps = (sentence[a.end : b.start] for a, b in pairwise(offers))
        several = any(cue("range").fullmatch(gap) for gap in gaps)
    else:
        several = len({offer.values[field] for offer in offers}) > 1
    if several:
        return problem(pb.PROBLEM_CODE_AMBIGUOUS, field.parameter, ", ".join(words))
    return None


def _unread(rest: str, field: Field, form: Form) -> pb.ArgumentProblem | None:
    """优先级设为特急 gives an optional field a value, so its default must not stand in."""
    if field.required or field.kind not in (Kind.CHOICE, Kind.NUMBER, Kind.TIME, Kind.DURATION):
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
    if not settled:
        targets = targets or form.of(Kind.CHOICE)
    if not form.writes or any(field.name in settled for field in targets):
        return None
    return next(iter(targets), None)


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
            yield from (match[0] for match in cue("all").finditer(rest) if not form.sweeps)
