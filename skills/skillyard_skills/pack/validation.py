"""Checks values against a contract. The server and the executor use the same checks."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from sys import float_info
from typing import Any

from google.protobuf.struct_pb2 import Value

from skillyard_protos.limits import MAX_TARGETS
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.values import EXACT_INTEGERS, as_integer, from_value, to_value
from skillyard_skills.pack.formats import BYTES, FILE, FORMATS, file_fault, is_base64
from skillyard_skills.pack.patterns import matches, size_of

_TYPE_NAMES = {
    pb.VALUE_TYPE_UNSPECIFIED: "a value",
    pb.VALUE_TYPE_STRING: "a string",
    pb.VALUE_TYPE_INTEGER: "a whole number",
    pb.VALUE_TYPE_NUMBER: "a number",
    pb.VALUE_TYPE_BOOLEAN: "true or false",
}
_CONTENTS = {BYTES: "bytes in base64", FILE: "a file, as {id} or as {name, content}"}
_HINTS = {
    pb.PROBLEM_CODE_MISSING: "Give a value. If none was stated, ask for it.",
    pb.PROBLEM_CODE_WRONG_TYPE: "Send the expected type. Nothing is converted.",
    pb.PROBLEM_CODE_OUT_OF_RANGE: "Check the unit, or ask for another value. Never clamp it.",
    pb.PROBLEM_CODE_UNKNOWN_CHOICE: "Use a listed value exactly, not an alias. If none fits, ask.",
    pb.PROBLEM_CODE_AMBIGUOUS: "Ask which one is meant.",
    pb.PROBLEM_CODE_TOO_MANY: f"Name at most {MAX_TARGETS} at a time.",
    pb.PROBLEM_CODE_INEXACT: "Ask for the exact value, in the field's unit.",
    pb.PROBLEM_CODE_UNUSED: "The skill has no place for this. Say the command again without it.",
    pb.PROBLEM_CODE_NOT_ALLOWED: "The caller's token does not allow this value.",
}
_ROUNDED = "A number this long loses digits in transit. Send its digits as a string."
_HALF = "The text has a lone surrogate, as when an emoji is cut in two."
_MAX_LISTED_CHOICES = 20
_MAX_PROBLEMS = 50
_MAX_MATCHING_STEPS = 25_000_000
# The levels of a contract that are read and checked. An argument is on the first.
MAX_DEPTH = 4


def defaults(parameters: Sequence[pb.Parameter]) -> dict[str, Any]:
    """A required argument is empty only if its caller says so, and never by default."""
    stated = ((p, from_value(p.rules.default_value)) for p in parameters)
    return {p.name: as_integer(p, v) for p, v in stated if not _is_lacking(p, v)}


def is_always_given(parameter: pb.Parameter) -> bool:
    return parameter.rules.required or parameter.rules.HasField("default_value")


def is_inverted(rules: FieldRules) -> bool:
    return rules.HasField("minimum") and rules.HasField("maximum") and rules.minimum > rules.maximum


def problems_with(
    parameters: Sequence[pb.Parameter], values: Mapping[str, Any]
) -> list[pb.ArgumentProblem]:
    faults = (fault for p in parameters for fault in check(p, values.get(p.name)))
    return list(islice(chain(_unknown_fields(parameters, values), faults), _MAX_PROBLEMS))


def check(parameter: pb.Parameter, value: Any) -> Iterator[pb.ArgumentProblem]:
    """`value` is None when the argument is absent. A nested value's problem names its path."""
    if _is_lacking(parameter, value) and not parameter.rules.allow_empty:
        value = None
    if not _is_unicode(value):
        fault = problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, "half a character", _HALF)
        fault.expected = "valid Unicode"
        return iter([fault])
    if (size := _pattern_size(parameter)) and size * len(str(value)) > _MAX_MATCHING_STEPS:
        hint = f"Its pattern can be checked on {_MAX_MATCHING_STEPS // size} characters at most."
        return iter([problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, "a longer value", hint)])
    return islice(_problems(parameter, as_integer(parameter, value)), _MAX_PROBLEMS)


def check_said(parameter: pb.Parameter, value: Any) -> Iterator[pb.ArgumentProblem]:
    """For what was read from a sentence, where an empty value means that none was found."""
    return check(parameter, None if _is_lacking(parameter, value) else value)


def _is_lacking(parameter: pb.Parameter, value: Any) -> bool:
    return value is None or (parameter.rules.required and value in ("", []))


def _is_unicode(value: Any) -> bool:
    try:
        json.dumps(value, ensure_ascii=False, skipkeys=True, default=repr).encode()
    except UnicodeEncodeError:
        return False
    return True


def _pattern_size(parameter: pb.Parameter) -> int:
    return max([size_of(parameter.rules.pattern), *map(_pattern_size, parameter.fields)])


def _problems(parameter: pb.Parameter, value: Any) -> Iterator[pb.ArgumentProblem]:
    if value is None:
        if parameter.rules.required:
            yield problem(pb.PROBLEM_CODE_MISSING, parameter)
        return
    if parameter.repeated and not isinstance(value, list):
        yield problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, value)
        return
    choices = _choices(parameter.SerializeToString()) if parameter.rules.choices else ()
    for index, item in enumerate(value if parameter.repeated else [value]):
        if not _has_type(item, parameter):
            yield problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, item)
        elif parameter.rules.format == FILE:
            if hint := file_fault(item):  # The content may be long, so it is not sent back.
                yield problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, "something else", hint)
        elif parameter.rules.format == BYTES and not is_base64(item):
            yield problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, "other text")
        elif parameter.type == pb.VALUE_TYPE_INTEGER and _is_rounded(item):
            yield problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, item, _ROUNDED)
        elif choices and item not in choices:
            yield problem(pb.PROBLEM_CODE_UNKNOWN_CHOICE, parameter, item)
        elif isinstance(item, int | float) and not _in_range(item, parameter.rules):
            yield problem(pb.PROBLEM_CODE_OUT_OF_RANGE, parameter, item)
        elif value and isinstance(item, str) and (hint := _text_fault(item, parameter.rules)):
            yield problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, item, hint)
        elif parameter.fields:
            place = parameter.name + f"[{index}]" * parameter.repeated
            for fault in _problems_inside(parameter, item):
                fault.field = f"{place}.{fault.field}"
                yield fault


@lru_cache(maxsize=256)  # Each object of a list asks again, and a list of entities is long.
def _choices(serialized: bytes) -> list[Any]:
    parameter = pb.Parameter.FromString(serialized)
    return [as_integer(parameter, from_value(c.value)) for c in parameter.rules.choices]


def _problems_inside(
    parameter: pb.Parameter, values: Mapping[str, Any]
) -> Iterator[pb.ArgumentProblem]:
    if parameter.closed:
        yield from _unknown_fields(parameter.fields, values)
    for field in parameter.fields:
        yield from _problems(field, values.get(field.name))


def _unknown_fields(
    parameters: Sequence[pb.Parameter], values: Mapping[str, Any]
) -> Iterator[pb.ArgumentProblem]:
    names = [parameter.name for parameter in parameters]
    for name, value in values.items():
        if name not in names:
            yield pb.ArgumentProblem(
                code=pb.PROBLEM_CODE_UNKNOWN_FIELD,
                field=str(name).encode(errors="backslashreplace").decode(),
                expected="no such field",
                actual=_shown(value),
                hint=f"Leave it out. The fields are: {', '.join(names) or 'none'}.",
            )


def problem(
    code: pb.ProblemCode.ValueType, parameter: pb.Parameter, actual: Any = None, hint: str = ""
) -> pb.ArgumentProblem:
    return pb.ArgumentProblem(
        code=code,
        field=parameter.name,
        expected=_expected(parameter),
        actual=_shown(actual),
        hint=hint or _HINTS.get(code, ""),
    )


def summary(problems: Sequence[pb.ArgumentProblem]) -> str:
    def actual(problem: pb.ArgumentProblem) -> str:
        value = from_value(problem.actual)
        return "nothing" if value is None else repr(value)

    return "; ".join(f"{p.field}: expected {p.expected}, got {actual(p)}" for p in problems)


def _shown(value: Any) -> Value:
    try:
        return to_value(value)
    except ValueError:  # A handler's Decimal or datetime has no JSON form.
        return to_value(repr(value))


def _has_type(value: Any, parameter: pb.Parameter) -> bool:
    number = isinstance(value, int | float) and not isinstance(value, bool)
    number = number and abs(value) <= float_info.max
    match parameter.type:
        case pb.VALUE_TYPE_STRING:
            return isinstance(value, str)
        case pb.VALUE_TYPE_INTEGER:
            return number and value == int(value)
        case pb.VALUE_TYPE_NUMBER:
            return number
        case pb.VALUE_TYPE_BOOLEAN:
            return isinstance(value, bool)
        case _:
            return isinstance(value, Mapping) or not parameter.fields


def _is_rounded(number: float) -> bool:
    return isinstance(number, float) and abs(number) >= EXACT_INTEGERS


def _in_range(value: float, rules: FieldRules) -> bool:
    low = value < rules.minimum or (rules.exclusive_minimum and value == rules.minimum)
    high = value > rules.maximum or (rules.exclusive_maximum and value == rules.maximum)
    return not ((rules.HasField("minimum") and low) or (rules.HasField("maximum") and high))


def _text_fault(text: str, rules: FieldRules) -> str | None:
    if rules.pattern and not matches(rules.pattern, text):
        return "Check the spelling, or ask for it again. Never change it to make it fit."
    return FORMATS[rules.format].fault(text) if rules.format in FORMATS else None


def _expected(parameter: pb.Parameter) -> str:
    rules = parameter.rules
    words = [_TYPE_NAMES[parameter.type]]
    if rules.format in FORMATS and parameter.type == pb.VALUE_TYPE_STRING:
        words = [FORMATS[rules.format].expected]
    if rules.format in _CONTENTS:
        words = [_CONTENTS[rules.format]]
    if parameter.fields:
        words = ["an object with " + ", ".join(field.name for field in parameter.fields)]
    if rules.choices:
        shown = [str(from_value(c.value)) for c in rules.choices[:_MAX_LISTED_CHOICES]]
        words = ["one of " + ", ".join(shown + ["…"] * (len(rules.choices) > len(shown)))]
    if rules.HasField("minimum"):
        words.append(f"{'>' if rules.exclusive_minimum else '>='} {rules.minimum:.15g}")
    if rules.HasField("maximum"):
        words.append(f"{'<' if rules.exclusive_maximum else '<='} {rules.maximum:.15g}")
    if rules.pattern:
        words.append(f"matching {rules.pattern}")
    if rules.unit:
        words.append(f"in {rules.unit}")
    return ("a list, each item " if parameter.repeated else "") + ", ".join(words)
