"""Skills as the tool definitions that agents read."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from skillyard.steps.meta import is_meta
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import enum_name, from_value
from skillyard_skills.pack.formats import BYTES

Json = dict[str, Any]

_MAX_OPENAI_NAME = 64
_RESTRICTED = "Only the caller's own values are allowed. Leave it out for their own."


def callable_skills(skills: Iterable[pb.Skill]) -> list[pb.Skill]:
    return [
        skill for skill in skills if not (is_meta(skill) or skill.internal or skill.access.disabled)
    ]


def runs_unconfirmed(skill: pb.Skill) -> bool:
    """As in a dialogue, a composite that writes is confirmed, whatever its steps' effects."""
    single_write = skill.effect == pb.EFFECT_WRITE and skill.kind != pb.KIND_COMPOSITE
    return skill.effect == pb.EFFECT_READ or single_write


def mcp_tool(skill: pb.Skill) -> Json:
    """To MCP, all is destructive that does more than add, and a write may overwrite a value.

    A composite is not idempotent, since one step may write what another has read.
    """
    reads, repeatable = skill.effect == pb.EFFECT_READ, runs_unconfirmed(skill)
    again = repeatable and not (skill.job or skill.HasField("approval"))  # Each call files one.
    hints = {"readOnlyHint": reads, "idempotentHint": again, "destructiveHint": not reads}
    about = {"name": skill.id, "title": skill.card.name, "description": _description(skill)}
    # By its hints alone, a tools file could not tell such a write from a deletion.
    effect = {"effect": "write"} if repeatable and not reads else {}
    return about | {"inputSchema": input_schema(skill), "annotations": hints} | effect


def openai_tools(skills: Sequence[pb.Skill]) -> list[Json]:
    """A name that OpenAI would refuse is changed, and the description then gives the skill's id."""
    tools, taken = [], {skill.id for skill in skills}
    for number, skill in enumerate(skills, 1):
        name, description = skill.id, _description(skill)
        if (legal := re.sub(r"[^A-Za-z0-9_-]", "_", name)[:_MAX_OPENAI_NAME]) != name:
            while (name := legal) in taken:
                legal = f"{number}_{legal}"[:_MAX_OPENAI_NAME]
            taken.add(name)
            description += f"\nSkill: {skill.id}"
        function = {"name": name, "description": description, "parameters": input_schema(skill)}
        tools.append({"type": "function", "function": function})
    return tools


def input_schema(skill: pb.Skill) -> Json:
    schema = _object(skill.inputs)
    schema["required"] = [name for name in schema["required"] if name not in skill.restrictions]
    for name in skill.restrictions.keys() & schema["properties"].keys():
        held = schema["properties"][name]
        held["description"] = f"{held.get('description', '')} {_RESTRICTED}".strip()
    for each in schema["properties"].values():  # References are relative to the root.
        schema |= {key: each.pop(key) for key in ("$defs", "definitions") if key in each}
    return schema


def _object(parameters: Sequence[pb.Parameter]) -> Json:
    properties = {parameter.name: _property(parameter) for parameter in parameters}
    required = [p.name for p in parameters if p.rules.required]
    return {"type": "object", "properties": properties, "required": required}


def _description(skill: pb.Skill) -> str:
    card = skill.card
    return "\n".join(filter(None, [card.description or card.name, *card.exclusions]))


def _property(parameter: pb.Parameter) -> Json:
    rules = parameter.rules
    if rules.json_schema:
        return dict(json.loads(rules.json_schema, object_hook=_told_of_its_table))
    item: Json = {"type": enum_name(pb.ValueType, parameter.type)} if parameter.type else {}
    if parameter.fields:
        item = _object(parameter.fields)
    for name, exclusive in (
        ("minimum", rules.exclusive_minimum),
        ("maximum", rules.exclusive_maximum),
    ):
        if rules.HasField(name):  # type: ignore[arg-type]
            item[f"exclusive{name.title()}" if exclusive else name] = getattr(rules, name)
    aliases = {str(from_value(c.value)): list(c.aliases) for c in rules.choices if c.aliases}
    enum = [from_value(choice.value) for choice in rules.choices]
    stated = {"enum": enum, "format": rules.format, "pattern": rules.pattern, "x-aliases": aliases}
    if rules.format == BYTES:
        stated |= {"format": "", "contentEncoding": "base64"}
    item |= {key: value for key, value in stated.items() if value}
    table = "" if rules.choices else rules.entity
    schema = {"type": "array", "items": item} if parameter.repeated else item
    label = " / ".join(label for _, label in sorted(rules.label.items(), reverse=True))
    label += f" ({rules.unit})" * bool(rules.unit)
    default = from_value(rules.default_value)
    more = {
        "description": ": ".join(filter(None, [label, rules.description])),
        "x-unit": rules.unit,
        "default": default,
    }
    schema |= {key: value for key, value in more.items() if value not in (None, "")}
    return _told_of_its_table(schema | {"x-entity": table}) if table else schema


def _told_of_its_table(schema: Json) -> Json:
    """The table itself stays here, so its name would mean nothing in another tools file."""
    if not isinstance(schema.get("x-entity"), str):
        return schema
    note = f"By id in the table {schema.pop('x-entity')}, and not by name. Never guess an id."
    return schema | {"description": f"{schema.get('description') or ''} {note}".strip()}
