"""A card's examples: each a sentence, perhaps with its true arguments."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import model_validator

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_skills.pack.document import Document, Text
from skillyard_skills.pack.error import Faults
from skillyard_skills.pack.validation import problems_with, summary


class Example(Document):
    text: Text
    arguments: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_sentence(cls, example: Any) -> Any:
        return example if isinstance(example, dict) else {"text": example}


def true_arguments(
    examples: Sequence[Example],
    inputs: Sequence[pb.Parameter],
    *place: object,
    key: str = "examples",
) -> dict[str, dict[str, Any]]:
    """By text. A sentence need not say every required argument. Errors start with `place`."""
    found: dict[str, dict[str, Any]] = {}
    faults = Faults()
    for example in examples:
        if example.arguments is None:
            continue
        arguments, where = _typed(inputs, example.arguments), f"{key}: {example.text}"
        wrong = [p for p in problems_with(inputs, arguments) if p.code != pb.PROBLEM_CODE_MISSING]
        if wrong:
            faults.add(*place, where, summary(wrong))
        elif found.setdefault(example.text, arguments) != arguments:
            faults.add(*place, where, "it is given twice, with different arguments")
    faults.raise_any()
    return found


def from_text(parameter: pb.Parameter, value: Any) -> Any:
    """Numbers and booleans that were written as text, as every scalar of a YAML card is."""
    if isinstance(value, list):
        return [from_text(parameter, item) for item in value]
    if isinstance(value, Mapping):
        return _typed(parameter.fields, value)
    if isinstance(value, str) and parameter.type and parameter.type != pb.VALUE_TYPE_STRING:
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value.lower())
    return value


def _typed(parameters: Sequence[pb.Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    known = {parameter.name: parameter for parameter in parameters}
    return {
        name: from_text(known[name], value) if name in known else value
        for name, value in values.items()
        if value is not None
    }
