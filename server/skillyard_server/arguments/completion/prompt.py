"""What the model is asked, and the grammar of its answer. Both come from the contract."""

import json
from collections.abc import Sequence
from typing import Any

from llguidance import LLMatcher

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import from_struct, from_value
from skillyard_server.arguments.completion.gaps import Gap, TextGap

_INSTRUCTION = (
    "A user's request calls a skill. Find these arguments in the request, and answer in JSON. "
    'For each, copy into "words" the shortest words of the request that give it in full. '
    "Answer null for an argument that the request does not give. Never guess."
)
_CORRECTION = "Correct what was refused, or answer null for it."
_TYPES = {
    pb.VALUE_TYPE_STRING: "string",
    pb.VALUE_TYPE_INTEGER: "integer",
    pb.VALUE_TYPE_NUMBER: "number",
    pb.VALUE_TYPE_BOOLEAN: "boolean",
}
_MAX_ITEMS = 16


def message(gaps: Sequence[Gap], refused: Sequence[pb.ArgumentProblem] = ()) -> str:
    """Whatever a user wrote is a JSON string here, so it cannot begin a line of its own."""
    reading = gaps[0].reading
    known = from_struct(reading.found.arguments)
    known = {name: known[name] for name in known if all(g.parameter.name != name for g in gaps)}
    lines = [
        _INSTRUCTION,
        f"Skill: {_json([reading.skill.card.name, reading.skill.card.description])}",
        f"Known already: {_json(known)}",
        f"Arguments: {_json({gap.parameter.name: _described(gap) for gap in gaps})}",
        f"Request: {_json(reading.said)}",
    ]
    if refused:
        lines += [f"Refused: {_json([*map(_structured, refused)])}", _CORRECTION]
    return "\n".join(lines)


def grammar(gaps: Sequence[Gap]) -> str:
    """Ranges are left out. A grammar that held them would clamp 8500 to 850."""
    fields = {gap.parameter.name: {"anyOf": [{"type": "null"}, _answer(gap)]} for gap in gaps}
    spacing = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    return LLMatcher.grammar_from_json_schema(_record(fields) | {"x-guidance": spacing})


def _answer(gap: Gap) -> dict[str, Any]:
    fields: dict[str, Any] = {"words": {"type": "string", "maxLength": len(gap.reading.said)}}
    if gap.choices:
        fields["value"] = {"enum": [from_value(choice.value) for choice in gap.choices]}
    elif not isinstance(gap, TextGap):
        fields["value"] = {"type": _TYPES[gap.parameter.type]}
    if gap.parameter.repeated:
        return {"type": "array", "items": _record(fields), "minItems": 1, "maxItems": _MAX_ITEMS}
    return _record(fields)


def _record(fields: dict[str, Any]) -> dict[str, Any]:
    closed = {"required": [*fields], "additionalProperties": False}
    return {"type": "object", "properties": fields, **closed}


def _described(gap: Gap) -> dict[str, Any]:
    rules = gap.parameter.rules
    facts = {
        "called": sorted(rules.label.values()),
        "type": _TYPES[gap.parameter.type] + " list" * gap.parameter.repeated,
        "unit": rules.unit,
        "format": rules.format,
        "choices": {from_value(choice.value): [*choice.aliases] for choice in gap.choices},
    }
    return {name: fact for name, fact in facts.items() if fact}


def _structured(problem: pb.ArgumentProblem) -> dict[str, Any]:
    return {
        "code": pb.ProblemCode.Name(problem.code).removeprefix("PROBLEM_CODE_"),
        "field": problem.field,
        "expected": problem.expected,
        "actual": from_value(problem.actual),
        "hint": problem.hint,
    }


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
