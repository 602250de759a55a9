"""What the model is asked, and the schema of its answer. Both come from the contract."""

import json
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import from_value
from skillyard_server.arguments.completion.gaps import is_a_meaning
from skillyard_server.arguments.fields import Field, Form, in_words
from skillyard_server.models.interface import COPIED_FROM, Prompt, Schema

# Model-written. It is the same for every skill, so its examples cost a request nothing.
_INSTRUCTION = (files(__package__) / "instruction.txt").read_text("utf-8")
_PIECE = re.compile(r"[A-Za-z]+|\d+|.", re.DOTALL)  # A copy does not begin or end inside one.
_FIRST_SENTENCE = re.compile(r".{0,120}?(?:\.(?= [A-Z])|。|$)|.{120}")
_MAX_ITEMS = 16
_LEAST_CHANCE = 0.01  # From there on, a model lists arguments for form's sake.


def prompt_for(
    skill: pb.Skill, form: Form, said: str, refused: Sequence[pb.ArgumentProblem] = ()
) -> Prompt:
    """Whatever a user wrote is a JSON string here, so it cannot begin a line of its own.

    It asks for the arguments that are known too: kept from those, a model gives their words to
    others.
    """
    message = f"Request: {quoted(said)}\n"
    if refused:
        message = (
            f"# Refused, so correct or omit: {quoted([*map(_structured, refused)])}\n{message}"
        )
    words = {"type": "string", COPIED_FROM: _PIECE.findall(said)}
    answers = {field.name: _answer(field, words) for field in form.fields}
    schema = {"type": "object", "properties": answers, "additionalProperties": False}
    function = "".join(" ".join(line.split()) + "\n" for line in _function(skill, form))
    return Prompt((_INSTRUCTION, function), message, schema, _LEAST_CHANCE)


def quoted(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def record(parts: dict[str, Schema]) -> Schema:
    closed = {"required": [*parts], "additionalProperties": False}
    return {"type": "object", "properties": parts, **closed}


def _function(skill: pb.Skill, form: Form) -> Iterator[str]:
    """As Python, which is short, and in which a model expects arguments to be left out."""
    names = (field.name + "=None" * (not field.required) for field in form.fields)
    yield f"def {skill.id}({', '.join(names)})"
    if skill.card.description not in ("", in_words(skill.id)):
        yield f"# {_shortened(skill.card.description)}"
    for field in form.fields:
        rules = field.parameter.rules
        facts = [_shortened(rules.description)] if rules.description else [*field.labels[1:]]
        facts += ["a list"] * field.parameter.repeated
        if is_a_meaning(field):
            facts.append(f"one of {quoted(_values(field))}")
        if facts:
            yield f"# {field.name}: {'; '.join(facts)}"


def _shortened(text: str) -> str:
    first = _FIRST_SENTENCE.match(" ".join(text.split()))
    return first[0].rstrip(".。") if first else ""


def _values(field: Field) -> list[Any]:
    return [from_value(each.value) for each in field.parameter.rules.choices] or [True, False]


def _answer(field: Field, words: Schema) -> Schema:
    answer = words
    if is_a_meaning(field):
        answer = record({"words": words, "value": {"enum": _values(field)}})
    listed = {"type": "array", "items": answer, "maxItems": _MAX_ITEMS}
    return listed if field.parameter.repeated else answer


def _structured(problem: pb.ArgumentProblem) -> dict[str, Any]:
    return {
        "code": pb.ProblemCode.Name(problem.code).removeprefix("PROBLEM_CODE_"),
        "field": problem.field,
        "expected": problem.expected,
        "actual": from_value(problem.actual),
        "hint": problem.hint,
    }
