"""A card's examples: each a sentence, perhaps with its true arguments."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_skills.pack.document import Document, Text
from skillyard_skills.pack.error import Faults
from skillyard_skills.pack.validation import problems_with, summary


def _moment(text: object) -> datetime:
    try:
        return datetime.fromisoformat(str(text).strip().upper())
    except ValueError:
        raise ValueError("expected an ISO 8601 time, such as 2026-03-18T10:00:00+08:00") from None


Moment = Annotated[datetime, BeforeValidator(_moment)]


class Example(Document):
    text: Text
    arguments: dict[str, Any] | None = None
    now: Moment | None = None
    """When it is said, for arguments such as "last month"."""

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
    faults, times = Faults(), times_of(examples)
    for example in examples:
        if example.now and example.now != times[example.text]:
            faults.add(*place, f"{key}: {example.text}", "it is given twice, with a different now")
        if example.arguments is None:
            continue
        try:
            arguments = true_values(inputs, example.arguments)
            if found.setdefault(example.text, arguments) != arguments:
                raise ValueError("it is given twice, with different arguments")
        except ValueError as error:
            faults.add(*place, f"{key}: {example.text}", error)
    faults.raise_any()
    return found


def true_values(inputs: Sequence[pb.Parameter], stated: Mapping[str, Any]) -> dict[str, Any]:
    """In their types. Raises ValueError, though not for one that is missing."""
    arguments = _typed(inputs, stated)
    if wrong := [p for p in problems_with(inputs, arguments) if p.code != pb.PROBLEM_CODE_MISSING]:
        raise ValueError(summary(wrong))
    return arguments


def times_of(examples: Sequence[Example]) -> dict[str, datetime]:
    return {example.text: example.now for example in examples if example.now}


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
