"""Finds the tables in a result. The executor keeps them as spreadsheets, and replies draw them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillyard_protos.v1.skill_pb2 import Parameter, Skill

TABLE = "table"


@dataclass(frozen=True)
class ResultTable:
    field: Parameter
    """The response's field that holds it."""
    columns: Sequence[Parameter]
    rows: Sequence[Mapping[str, Any]]


def tables_in(skill: Skill, result: Mapping[str, Any]) -> list[ResultTable]:
    """Lists of messages that are marked as tables, or that no template words."""
    worded = any(replies.done for replies in skill.replies.values())
    tables = []
    for output in skill.outputs:
        value = result.get(output.name)
        if output.repeated and output.fields:
            if isinstance(value, list) and (output.rules.format == TABLE or not worded):
                tables.append(ResultTable(output, output.fields, value))
        elif output.rules.json_schema and not worded and (rows := _only_list(value)):
            tables.append(ResultTable(output, _columns(output, rows), rows))
    return tables


def _only_list(value: Any) -> list[dict[str, Any]]:
    """A mounted tool's list of objects, bare or in its envelopes, if it has just one."""
    found, within = [], [value]
    for each in within:  # It grows as it is read.
        if isinstance(each, dict):
            within += each.values()
        elif isinstance(each, list) and each and all(isinstance(row, dict) for row in each):
            found.append(each)
    return found[0] if len(found) == 1 else []


def _columns(output: Parameter, rows: Sequence[Mapping[str, Any]]) -> list[Parameter]:
    """Those that the schema has titles for come first."""
    titled = json.loads(output.rules.json_schema).get("properties", {})
    held = {name for row in rows for name in row}
    columns = [Parameter(name=name) for name in dict.fromkeys([*titled, *sorted(held)])]
    for column in columns:
        if title := titled.get(column.name, {}).get("title"):
            column.rules.label.update(zh=title, en=title)
    return [column for column in columns if column.name in held]
