"""Checks a call's ids against the entity tables, and names the things in a call and its answer."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_UNKNOWN_CHOICE, ArgumentProblem, Parameter
from skillyard_protos.values import entity_ids, from_struct, to_value
from skillyard_skills.pack import Pack
from skillyard_skills.pack.entities import entities_of

_MAX_PROBLEMS = 50
_MAX_NAMED = 1000
_HINT = "Give a row's id, and not its name. Routing the speaker's own words finds the id."

# A skill's inputs or outputs, and their values.
_Values = tuple[Sequence[Parameter], Mapping[str, Any]]


def unknown_ids(
    pack: Pack, inputs: Sequence[Parameter], arguments: Mapping[str, Any]
) -> list[ArgumentProblem]:
    problems = (
        ArgumentProblem(
            code=PROBLEM_CODE_UNKNOWN_CHOICE,
            field=path,
            expected=f"an id in the table {entity}",
            actual=to_value(id),
            hint=_HINT,
        )
        for path, entity, id in entity_ids(inputs, arguments)
        if entity in pack.tables and id not in pack.tables[entity].rows
    )
    return list(islice(problems, _MAX_PROBLEMS))


def named(
    pack: Pack, skill: str, arguments: Mapping[str, Any], answer: pb.ExecuteResponse | None = None
) -> list[pb.EntityName]:
    """A result may hold an id that its table lacks as yet, which then has no name."""
    found: dict[tuple[str, str], pb.EntityName] = {}
    for parameters, values in _values(pack, skill, arguments, answer) if pack.tables else ():
        for _, entity, id in entity_ids(parameters, values):
            row = pack.tables[entity].rows.get(id) if entity in pack.tables else None
            if row and len(found) < _MAX_NAMED:
                names = [row.name, *row.aliases]
                found[entity, id] = pb.EntityName(entity=entity, id=id, names=names)
    return list(found.values())


def names_of(pack: Pack, parameters: Sequence[Parameter], entity: str, id: str) -> list[str]:
    """In its table, or among the choices that one of the parameters has from its list."""
    if entity in pack.tables:
        return [row.name, *row.aliases] if (row := pack.tables[entity].rows.get(id)) else []
    within = list(parameters)
    for parameter in within:  # It grows as it is read.
        within += parameter.fields
    choices = (c for p in within if p.rules.entity == entity for c in p.rules.choices)
    return next(([*choice.aliases] for choice in choices if choice.value.string_value == id), [])


def _values(
    pack: Pack, skill: str, arguments: Mapping[str, Any], answer: pb.ExecuteResponse | None
) -> Iterator[_Values]:
    if skill not in pack.entries:  # A repeated answer may be an earlier release's.
        return
    yield pack.entries[skill].skill.inputs, arguments
    if answer is None:
        return
    for suggestion in answer.suggestions:
        yield from _values(pack, suggestion.skill, from_struct(suggestion.arguments), None)
    answering = pack.entries.get(answer.fallback or skill)
    if answering and any(entities_of(answering.skill.outputs)):
        yield answering.skill.outputs, from_struct(answer.result)
    for step in answer.steps:
        yield from _values(pack, step.skill, from_struct(step.arguments), step.response)
