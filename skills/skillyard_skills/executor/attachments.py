"""Lists a result's files, and keeps each of its tables whole as a spreadsheet."""

import asyncio
import logging
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, takewhile
from typing import Any

from skillyard_protos.tables import TABLE, ResultTable, tables_in
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_protos.values import as_integer, from_struct, from_value
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.at_most_once import journaled
from skillyard_skills.executor.calls import CheckedCall, Origin, Run
from skillyard_skills.executor.files import MAX_FILE_BYTES, files_in, is_a_file, safe_name
from skillyard_skills.executor.redaction import without_bytes
from skillyard_skills.executor.spreadsheets import XLSX, spreadsheet
from skillyard_skills.journal.files import Files

log = logging.getLogger("skillyard.executor")

_SHOWN_ROWS, _SHOWN_BYTES = 1000, 1 << 20
_SECONDS = 1200.0  # In place of a deadline. Half is kept back, to answer in time.
_HAN = re.compile(r"[\u3400-\u9fff]")


@dataclass(frozen=True)
class Attached:
    files: Files
    inner: Run

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        answer, origin = await self.inner(call), call.origin
        if answer.outcome == pb.OUTCOME_DONE:
            await self._attach(origin, answer.fallback or call.entry.skill.id, answer)
        for step in answer.steps:
            await self._attach_long(origin, step)
        return answer

    async def _attach_long(self, origin: Origin, step: pb.Step) -> None:
        """A step's result travels with its composite's, and has the same limit."""
        if step.response.result.ByteSize() > _SHOWN_BYTES:
            await self._attach(origin, step.skill, step.response)
        for inner in step.response.steps:
            await self._attach_long(origin, inner)

    async def _attach(self, origin: Origin, skill_id: str, answer: pb.ExecuteResponse) -> None:
        skill = origin.pack.entries[skill_id].skill
        if not any(is_a_file(p) or p.fields or p.rules.json_schema for p in skill.outputs):
            return
        result = from_struct(answer.result)
        for field, file in files_in(skill.outputs, result):
            described = {key: value for key, value in file.items() if key != "content"}
            answer.attachments.add(field=field, file=File(**described))
        tables = [table for table in tables_in(skill, result) if table.rows and origin.language]
        for table in tables:
            label = f"-{_label(table.field, origin.language)}" if tables[1:] else ""
            name = f"{_name(skill, origin.language)}{label}.xlsx".replace("/", "_")
            try:
                async with asyncio.timeout(min(origin.deadline - time.monotonic(), _SECONDS) / 2):
                    kept = await journaled(partial(self._keep, origin, table, safe_name(name)))
            except (RefusedError, ValueError, TimeoutError) as error:  # The result stands, whole.
                log.warning("a table of %s was not kept: %r", skill.id, error)
                continue
            answer.attachments.add(field=table.field.name, file=kept, row_count=len(table.rows))
            if table.field.rules.format == TABLE:
                rows = answer.result.fields[table.field.name].list_value.values
                sizes = accumulate(row.ByteSize() for row in rows[:_SHOWN_ROWS])
                del rows[len([*takewhile(lambda size: size <= _SHOWN_BYTES, sizes)]) :]

    def _keep(self, origin: Origin, table: ResultTable, name: str) -> File:
        columns = [_Column(origin, column) for column in table.columns]
        plain = (without_bytes(table.columns, row) for row in table.rows)
        rows = ([column.cell(row.get(column.field.name)) for column in columns] for row in plain)
        content = spreadsheet([column.heading for column in columns], rows)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"its spreadsheet has more than {MAX_FILE_BYTES >> 20} MiB")
        return self.files.add(
            origin.identity, File(name=name, media_type=XLSX, content=content), TABLE
        )


class _Column:
    def __init__(self, origin: Origin, field: Parameter) -> None:
        self.field, self._language, rules = field, origin.language, field.rules
        label = _label(field, origin.language)
        self.heading = f"{label} ({rules.unit})" if rules.unit else label
        self._choices = {from_value(choice.value): choice.aliases for choice in rules.choices}
        self._table = origin.pack.tables.get(rules.entity)

    def cell(self, value: Any) -> Any:
        """A thing or a choice is written by its name."""
        if isinstance(value, list):
            return [*map(self.cell, value)]
        if not isinstance(value, str | int):
            return value
        if self._table and (row := self._table.rows.get(str(value))):
            return self._in_language([row.name, *row.aliases]) or row.name or value
        return self._in_language(self._choices.get(value, ())) or as_integer(self.field, value)

    def _in_language(self, names: Sequence[str]) -> str:
        return next((n for n in names if bool(_HAN.search(n)) == (self._language == "zh")), "")


def _label(field: Parameter, language: str) -> str:
    return field.rules.label.get(language) or field.name


def _name(skill: Skill, language: str) -> str:
    return (replies.name if (replies := skill.replies.get(language)) else "") or skill.card.name
