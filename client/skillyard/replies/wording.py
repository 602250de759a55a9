"""Puts a skill, its values and its argument problems into one language."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from skillyard.replies.lines import item_field, lacking
from skillyard.replies.names import Names
from skillyard.replies.parts import decoded_size, one_line, size_of
from skillyard.text.language import language_of, languages
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_READ,
    PROBLEM_CODE_DOUBTFUL,
    PROBLEM_CODE_INEXACT,
    PROBLEM_CODE_MISSING,
    PROBLEM_CODE_NOT_ALLOWED,
    ArgumentProblem,
    Parameter,
    ProblemCode,
    Skill,
)
from skillyard_protos.values import enum_name, from_value

_MAX_LISTED_CHOICES = 10
# The time of an ISO 8601 moment. The speaker knows the zone, and rarely means seconds.
_MOMENT = re.compile(r"T(\d\d:\d\d)(?::00|(:\d\d))?(?:[+-]\d\d:\d\d)?(?=/|$)")


@dataclass(frozen=True)
class Wording:
    language: str
    names: Names = field(default_factory=dict)

    def say(self, phrase: str, /, **values: object) -> str:
        return self._phrases[phrase].format(**values)

    def name(self, skill: Skill) -> str:
        replies = skill.replies.get(self.language)
        return (replies and replies.name) or skill.card.name

    def call(
        self, skill: Skill, arguments: Mapping[str, Any], marks: Mapping[str, str] | None = None
    ) -> str:
        # For an empty one, the executor puts in the caller's own.
        implied = {name for name in skill.restrictions if arguments.get(name) in ("", [])}
        shown = [p for p in skill.inputs if p.name not in implied or skill.effect != EFFECT_READ]
        values = self.values(shown, arguments, marks)
        return (
            self.say("call", skill=self.name(skill), values=values) if values else self.name(skill)
        )

    def values(
        self,
        parameters: Sequence[Parameter],
        values: Mapping[str, Any],
        marks: Mapping[str, str] | None = None,
    ) -> str:
        """`marks` are words to put after some of the values, by name."""
        return self.say("and").join(
            self.say("value", label=self.label(p), value=self.with_unit(p, values[p.name]))
            + (marks or {}).get(p.name, "")
            for p in parameters
            if p.name in values
        )

    def spoken(self, parameter: Parameter, value: Any) -> Any:
        """The value's alias in this language, where it has one: 3号机 for M-03."""
        if parameter.repeated and isinstance(value, list):
            return [self.spoken(parameter, item) for item in value]
        if parameter.rules.format == "bytes" and isinstance(value, str):
            return size_of(decoded_size(value))
        if parameter.fields and isinstance(value, dict):  # In it, a choice stays as it is.
            inner = {p.name: p for p in parameter.fields if not p.rules.choices}
            return {k: self.spoken(inner[k], v) if k in inner else v for k, v in value.items()}
        if not parameter.rules.choices:
            return self.names.get((parameter.rules.entity, str(value)), value)
        values, names = _choices(parameter.rules.SerializeToString(), self.language)
        return (names[values.index(value)] or value) if value in values else value

    def problem(self, skill: Skill, problem: ArgumentProblem, phrase: str = "") -> str:
        parameter = next((p for p in skill.inputs if p.name == problem.field), Parameter())
        if problem.code == PROBLEM_CODE_NOT_ALLOWED:
            return self._not_allowed(parameter, problem)
        if problem.options and problem.code == PROBLEM_CODE_MISSING:  # The speaker's own values.
            own = Parameter(name=parameter.name, rules=parameter.rules)
            own.rules.ClearField("choices")
            own.rules.choices.extend(problem.options)
            return self._fault(phrase or "missing", own, problem)
        if problem.options:
            return self._which_one(problem)
        for line in problem.lines:
            if inner := lacking(parameter, values := from_value(line.value)):
                item = item_field(parameter)
                name = next(iter(line.aliases), self.spoken(item, values.get(item.name, "")))
                return self._in_a_line(inner, name, problem)
        if problem.code == PROBLEM_CODE_DOUBTFUL:
            guess, label = from_value(problem.actual), self.label(parameter)
            if guess is None:
                return self.say("doubtful_absence", label=label)
            return self.say("doubtful", label=label, actual=self.with_unit(parameter, guess))
        if problem.code == PROBLEM_CODE_MISSING and (part := problem.actual.string_value):
            return self.say("only_a_part", label=self.label(parameter), actual=part)
        return self._fault(phrase or enum_name(ProblemCode, problem.code), parameter, problem)

    def _not_allowed(self, parameter: Parameter, problem: ArgumentProblem) -> str:
        own = self.say("or").join(
            self.with_unit(parameter, from_value(option.value))
            if parameter.rules.choices or not option.aliases
            else option.aliases[0]
            for option in problem.options
        )
        actual, label = from_value(problem.actual), self.label(parameter)
        allowed = own and self.say("own_values", values=own)
        if actual in (None, ""):
            return self.say("own_value_needed", label=label, allowed=allowed)
        shown = self.with_unit(parameter, actual)
        return self.say("not_allowed", label=label, actual=shown, allowed=allowed)

    def _in_a_line(self, parameter: Parameter, item: str, problem: ArgumentProblem) -> str:
        inexact = item and problem.code == PROBLEM_CODE_INEXACT
        phrase = "unconverted" if inexact else enum_name(ProblemCode, problem.code)
        return self._fault(phrase, parameter, problem, item)

    def _fault(
        self, phrase: str, parameter: Parameter, problem: ArgumentProblem, item: str = ""
    ) -> str:
        expected, label = self.expected(parameter), self.label(parameter)
        return self.say(
            phrase,
            label=self.say("of_item", item=item, label=label) if item else label,
            actual=from_value(problem.actual),
            expected=expected and self.say("expected", expected=expected),
        )

    @property
    def _phrases(self) -> Mapping[str, str]:
        return languages().get(self.language, languages()["zh"]).replies

    def label(self, parameter: Parameter) -> str:
        return parameter.rules.label.get(self.language) or parameter.name

    def with_unit(self, parameter: Parameter, value: Any) -> str:
        if parameter.repeated and isinstance(value, list) and value:
            return self.say("or").join(self.with_unit(parameter, item) for item in value)
        if parameter.rules.format == "file" and isinstance(value, dict):
            return self._file(value)
        if parameter.fields and isinstance(value, dict):
            # A confirmation shows every value, also one that the contract does not name.
            known = {each.name for each in parameter.fields}
            fields = [*parameter.fields, *(Parameter(name=n) for n in value if n not in known)]
            return self.say("object", values=self.values(fields, value))
        value = self.spoken(parameter, value)
        if isinstance(value, bool):
            return self.say("yes" if value else "no")
        text = value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if parameter.rules.format in ("date-time", "interval"):
            text = _MOMENT.sub(r" \1\2", text).replace("/", self.say("until"))
        return text + self.unit(parameter)

    def unit(self, parameter: Parameter) -> str:
        """As it follows a number."""
        unit = parameter.rules.unit
        return unit and self._phrases.get(f"unit.{unit}", f" {unit}")

    def _file(self, file: Mapping[str, Any]) -> str:
        name, size = one_line(str(file.get("name") or file.get("id", ""))), file.get("size")
        if isinstance(content := file.get("content"), str) and content:
            size = decoded_size(content)
        known = str(size).isdecimal() and len(str(size)) < 20
        return self.say("sized", name=name, size=size_of(int(str(size)))) if known else name

    def _which_one(self, problem: ArgumentProblem) -> str:
        phrase = "which_one" if problem.options[1:] else "this_one"
        options = self.say("between").join(
            self.say("offer", number=number, skill=next(iter(o.aliases), from_value(o.value)))
            for number, o in enumerate(problem.options, 1)
        )
        return self.say(phrase, actual=from_value(problem.actual), options=options)

    def expected(self, parameter: Parameter) -> str:
        rules = parameter.rules
        if 0 < len(rules.choices) <= _MAX_LISTED_CHOICES:
            names = (self.with_unit(parameter, from_value(c.value)) for c in rules.choices)
            return self.say("or").join(names)
        low, high = (self.with_unit(parameter, f"{n:.15g}") for n in (rules.minimum, rules.maximum))
        bounds = [name for name in ("minimum", "maximum") if rules.HasField(name)]
        return self.say("range" if bounds[1:] else bounds[0], low=low, high=high) if bounds else ""


@lru_cache(maxsize=256)  # Each item of a list asks again, and a list of entities is long.
def _choices(rules: bytes, language: str) -> tuple[list[Any], list[str]]:
    """Their values, and each one's first alias in the language."""
    choices = FieldRules.FromString(rules).choices
    names = [next((a for a in c.aliases if language_of(a) == language), "") for c in choices]
    return [from_value(choice.value) for choice in choices], names
