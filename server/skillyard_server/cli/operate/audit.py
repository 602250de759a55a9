"""`skillyard audit`"""

import asyncio
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from skillyard import InvalidRequestError
from skillyard_protos.v1 import audit_pb2 as pb
from skillyard_protos.v1.executor_pb2 import Outcome
from skillyard_protos.values import enum_name, from_struct
from skillyard_server.cli.flags import Moment, period_of
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import table, when
from skillyard_server.cli.saving import new_file
from skillyard_skills.executor.spreadsheets import MAX_ROWS, spreadsheet

audit = typer.Typer(name="audit", help="Find out who changed what.", no_args_is_help=True)

_LISTED = 1000
_HEADINGS = (
    *("Time", "Caller", "Skill", "Arguments", "Outcome", "Approver", "Failure"),
    *("Result", "Before", "Entities", "Approval", "Approver's reason", "Job", "Step of"),
    *("Trace", "Record"),
)
_ON_A_SCREEN = 7


@audit.command()
@operation
async def search(
    operator: Operator,
    entity: Annotated[str, Option(metavar="ID", help="A thing's id, name or alias.")] = "",
    caller: Annotated[str, Option(metavar="NAME", help="Who asked.")] = "",
    skill: str = "",
    since: Moment = None,
    until: Moment = None,
    limit: Annotated[
        int | None, Option(min=1, help="At most this many. Default: 1000, and all with --xlsx.")
    ] = None,
    xlsx: Annotated[Path | None, Option(help="Write them to this new spreadsheet.")] = None,
) -> None:
    """List writes, newest first."""
    request = pb.SearchAuditRequest(
        entity=entity, caller=caller, skill=skill, **period_of(since, until)
    )
    if xlsx is None:
        found = await operator.listed(request, limit or _LISTED)
        rows = (_row(record)[:_ON_A_SCREEN] for record in found)
        operator.show_list(found, table(_HEADINGS[:_ON_A_SCREEN], rows, "No write matches."))
        return
    with new_file(xlsx) as file:
        found = await operator.listed(request, limit or MAX_ROWS + 1)
        if len(found) > MAX_ROWS:
            raise InvalidRequestError(
                f"a sheet has room for {MAX_ROWS:,} writes; narrow it with --since and --until"
            )
        file.write(await asyncio.to_thread(lambda: spreadsheet(_HEADINGS, [*map(_row, found)])))
    written = {"path": str(xlsx), "count": len(found)}
    operator.show_value(written, f"Wrote {len(found)} writes to {xlsx}.")


def _row(record: pb.AuditRecord) -> tuple[str, ...]:
    return (
        when(record.time),
        record.caller,
        record.skill,
        _json(from_struct(record.arguments)),
        enum_name(Outcome, record.outcome),
        record.approver,
        record.failure,
        _json(from_struct(record.result)),
        _json(dict(record.present)),
        ", ".join(record.entities),
        record.approval_id,
        record.approval_reason,
        record.job_id,
        record.called,
        record.trace_id,
        record.id,
    )


def _json(values: Mapping[str, object]) -> str:
    return json.dumps(values, ensure_ascii=False) if values else ""
