"""Fills a skill's parameters from the entities and numbers in a sentence."""

from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from itertools import chain
from typing import Any

from skillyard.normalize import Normalizer
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.router_pb2 import (
    ORIGIN_DEFAULT,
    ORIGIN_SAID,
    ExtractArgumentsResponse,
    Source,
    Span,
)
from skillyard_protos.values import EXACT_INTEGERS, to_struct
from skillyard_server.arguments.choices import Choices, Mention, longest
from skillyard_server.arguments.quantities import TAKEN, Quantity, quantities
from skillyard_server.arguments.vocabulary import cue, unit_named
from skillyard_skills.validation import check, defaults, problem

_NUMERIC = (pb.VALUE_TYPE_INTEGER, pb.VALUE_TYPE_NUMBER)
_LABEL_REACH = 12


class Extractor:
    def __init__(self, skills: Sequence[pb.Skill], normalize: Normalizer) -> None:
        self._normalize = normalize
        self._lists: dict[bytes, Choices] = {}
        self._list_of: dict[tuple[str, str], Choices] = {}
        users: dict[Choices, set[str]] = {}
        entities = []
        for skill in skills:
            for parameter in (p for p in skill.inputs if p.rules.choices):
                key = b"".join(choice.SerializeToString() for choice in parameter.rules.choices)
                if key not in self._lists:
                    self._lists[key] = Choices(parameter.rules.choices, normalize)
                choices = self._list_of[skill.id, parameter.name] = self._lists[key]
                users.setdefault(choices, set()).add(skill.id)
                aliased = any(choice.aliases for choice in parameter.rules.choices)
                if parameter.rules.entity or (aliased and len(users[choices]) > 1):
                    entities.append(choices)
        self._entities = list(dict.fromkeys(entities))

    def entities(self, sentence: str) -> list[Mention]:
        """Mentions of the pack's entities. A list with aliases that skills share counts as one."""
        return longest(mention for choices in self._entities for mention in choices.find(sentence))

    def without_values(self, skill: pb.Skill, sentence: str) -> str:
        _, mentions = self._mentions(skill, sentence)
        for mention in mentions:
            sentence = _taken(sentence, *mention.span)
        for quantity in quantities(sentence, (p.rules.unit for p in skill.inputs)):
            sentence = _taken(sentence, quantity.start, quantity.end)
        return sentence

    def extract(
        self, skill: pb.Skill, sentence: str, now: datetime, answering: str = "", original: str = ""
    ) -> ExtractArgumentsResponse:
        """`sentence` is `original`, normalized. `answering` names the field that was asked for."""
        reading = _Reading(skill, sentence)
        found, mentions = self._mentions(skill, sentence)
        for mention in mentions:
            owners = {
                name: [m for m in own if m.span == mention.span] for name, own in found.items()
            }
            reading.take_mention(
                mention, {name: longest(same)[0] for name, same in owners.items() if same}
            )
        labels = {
            p.name: [*map(self._normalize, [p.name, *p.rules.label.values()])] for p in skill.inputs
        }
        reading.take_numbers(labels, answering)
        return reading.response()

    def _mentions(
        self, skill: pb.Skill, sentence: str
    ) -> tuple[dict[str, list[Mention]], list[Mention]]:
        """What each parameter's choices match, and what is left once overlaps are settled."""
        found = {
            p.name: list(self._list_of[skill.id, p.name].find(sentence))
            for p in skill.inputs
            if p.rules.choices
        }
        return found, longest([*chain(*found.values()), *self.entities(sentence)])


class _Reading:
    """What one sentence offers to one skill's parameters."""

    def __init__(self, skill: pb.Skill, sentence: str) -> None:
        self._skill = skill
        self._parameters = {parameter.name: parameter for parameter in skill.inputs}
        self._rest = sentence
        self._offers: dict[str, list[tuple[Span, Any]]] = {name: [] for name in self._parameters}
        self._faults: dict[str, pb.ArgumentProblem] = {}
        self._unused: list[str] = []
        self._numbers: list[Quantity] = []

    def take_mention(self, mention: Mention, owners: dict[str, Mention]) -> None:
        self._rest = _taken(self._rest, *mention.span)
        if not owners:
            self._unused.append(mention.text)
        for name, own in owners.items():
            if not own.values:
                self._fault(pb.PROBLEM_CODE_UNKNOWN_CHOICE, name, own.text)
            elif len(owners) > 1 or len(own.values) > 1:
                self._fault(pb.PROBLEM_CODE_AMBIGUOUS, name, own.text)
            else:
                self._offers[name].append(
                    (Span(text=own.text, start=own.start, end=own.end), own.values[0])
                )

    def take_numbers(self, labels: dict[str, list[str]], answering: str) -> None:
        numeric = [p for p in self._skill.inputs if p.type in _NUMERIC]
        for quantity in quantities(self._rest, (p.rules.unit for p in numeric)):
            self._numbers.append(quantity)
            if quantity.old:
                continue
            fitting = [p for p in numeric if _fits(quantity, p)]
            fitting = [p for p in fitting if p.name == answering] or fitting
            if len(fitting) > 1:
                before = self._rest[max(0, quantity.start - _LABEL_REACH) : quantity.start]
                near = {p.name: max(before.rfind(word) for word in labels[p.name]) for p in fitting}
                fitting = [p for p in fitting if near[p.name] == max(near.values())]
            if len(fitting) == 1 and quantity.value is not None and _is_plain(quantity, fitting[0]):
                value = _convert(quantity, quantity.value, fitting[0])
                span = Span(text=quantity.text, start=quantity.start, end=quantity.end)
                self._offers[fitting[0].name].append((span, value))
            elif not fitting:
                self._unused.append(quantity.text)
            else:
                code = pb.PROBLEM_CODE_AMBIGUOUS if fitting[1:] else pb.PROBLEM_CODE_INEXACT
                for parameter in fitting:
                    self._fault(code, parameter.name, quantity.text)

    def response(self) -> ExtractArgumentsResponse:
        arguments, sources, fallback = {}, {}, defaults(self._skill.inputs)
        for name, parameter in self._parameters.items():
            offers = self._offers[name]
            values = list(dict.fromkeys(value for _, value in offers))
            if len(values) > 1 and not parameter.repeated:
                self._fault(
                    pb.PROBLEM_CODE_AMBIGUOUS, name, ", ".join(span.text for span, _ in offers)
                )
            value = (values if parameter.repeated else values[0]) if values else fallback.get(name)
            if fault := next(check(parameter, value), None):
                self._faults.setdefault(name, fault)
            if name not in self._faults and value is not None:
                arguments[name] = value
                origin = ORIGIN_SAID if offers else ORIGIN_DEFAULT
                sources[name] = Source(origin=origin, spans=[span for span, _ in offers])
        problems = [*self._faults.values()]
        problems += [
            problem(pb.PROBLEM_CODE_UNUSED, pb.Parameter(), t) for t in self._ignored()[:1]
        ]
        rest = self._rest
        for quantity in self._numbers:
            rest = _taken(rest, quantity.start, quantity.end)
        return ExtractArgumentsResponse(
            arguments=to_struct(arguments), problems=problems, sources=sources, rest=rest
        )

    def _ignored(self) -> list[str]:
        """What the call would drop. 10分钟后停3号机 must not stop it now."""
        times = [match[0] for match in cue("time").finditer(self._rest)]
        if self._skill.effect == pb.EFFECT_READ:
            return times + self._unused if any(p.rules.format for p in self._skill.inputs) else []
        # 除了3号机都停掉 names the one device that is to be left alone.
        scopes = [m[0] for m in cue("scope").finditer(self._rest)] if TAKEN in self._rest else []
        return times + scopes + self._unused

    def _fault(self, code: pb.ProblemCode.ValueType, name: str, actual: str) -> None:
        self._faults.setdefault(name, problem(code, self._parameters[name], actual))


def _taken(text: str, start: int, end: int) -> str:
    return text[:start] + TAKEN * (end - start) + text[end:]


def _fits(quantity: Quantity, parameter: pb.Parameter) -> bool:
    unit = unit_named(parameter.rules.unit)
    return quantity.unit is None or quantity.unit.dimension == unit.dimension


def _is_plain(quantity: Quantity, parameter: pb.Parameter) -> bool:
    """False where a unit that we do not know may follow the number, as in 1.2k or 8公斤."""
    return bool(quantity.unit) or quantity.closed or not parameter.rules.unit


def _convert(quantity: Quantity, value: Fraction, parameter: pb.Parameter) -> int | float:
    if quantity.unit:
        value = quantity.unit.to(unit_named(parameter.rules.unit), value)
    return int(value) if value.denominator == 1 and abs(value) < EXACT_INTEGERS else float(value)
