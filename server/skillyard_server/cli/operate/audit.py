"""`skillyard audit`"""

import asyncio
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from skillyard import InvalidRequestError
from skillyard_protos.v1 import audit_pb2 as pb
from skillyard_server.cli.flags import Moment, period_of
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import table
from skillyard_server.cli.saving import new_file
from skillyard_server.results.audit_sheet import HEADINGS, audit_row, audit_sheet
from skillyard_skills.executor.spreadsheets import MAX_ROWS

audit = typer.Typer(name="audit", help="Find out who changed what.", no_args_is_help=True)

_LISTED = 1000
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
        rows = (audit_row(record)[:_ON_A_SCREEN] for record in found)
        heads = HEADINGS["en"][:_ON_A_SCREEN]
        operator.show_list(found, table(heads, rows, "No write matches."))
        return
    with new_file(xlsx) as file:
        found = await operator.listed(request, limit or MAX_ROWS + 1)
        if len(found) > MAX_ROWS:
            raise InvalidRequestError(
                f"a sheet has room for {MAX_ROWS:,} writes; narrow it with --since and --until"
            )
        file.write(await asyncio.to_thread(audit_sheet, found))
    written = {"path": str(xlsx), "count": len(found)}
    operator.show_value(written, f"Wrote {xlsx}. Records: {len(found)}.")
