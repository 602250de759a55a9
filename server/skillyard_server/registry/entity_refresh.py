"""Fetches a table's rows from its read skill, through the executor."""

import asyncio
import time
from functools import partial
from typing import Any

from skillyard.errors import SkillyardError
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, ExecuteRequest
from skillyard_protos.values import from_struct, to_struct
from skillyard_server.registry.entity_store import EntityStore, Update
from skillyard_server.routing.executor import ExecutorLink
from skillyard_skills.entities.edits import replaced
from skillyard_skills.entities.reading import MAX_ROWS, table_of
from skillyard_skills.entities.records import rows_in
from skillyard_skills.entities.table import Row, Table, TableError
from skillyard_skills.pack import Pack
from skillyard_skills.pack.entities import refresh_arguments

_CALLER = "(refresh)"
_TIMEOUT = 600.0  # The card's own is shorter, as a rule.
_MAX_PAGES = 2000
_PAGE, _NEXT_PAGE = "page_token", "next_page_token"


async def fetched(pack: Pack, entity: str, executor: ExecutorLink) -> Table:
    """Raises TableError, whatever went wrong."""
    source = pack.sources[entity]
    assert source.refresh
    skill, rows = source.refresh.skill, list[Row]()
    try:
        arguments = refresh_arguments(source.refresh, pack.skills)
        for _ in range(_MAX_PAGES):
            result = await _result(pack, skill, arguments, executor)
            rows += await asyncio.to_thread(rows_in, result, source.columns)
            if not result.get(_NEXT_PAGE) or len(rows) > MAX_ROWS:
                placed = ((f"row {number}", row) for number, row in enumerate(rows, 1))
                return await asyncio.to_thread(table_of, placed)
            if arguments.get(_PAGE) == result[_NEXT_PAGE]:
                break
            arguments[_PAGE] = result[_NEXT_PAGE]
        raise TableError("its pages do not end")
    except (SkillyardError, TableError) as error:
        raise TableError(f"{skill}: {error}") from error


def store_refreshed(
    store: EntityStore, pack: Pack, entity: str, table: Table, *, force: bool
) -> Update:
    refresh = pack.sources[entity].refresh
    assert refresh
    edit = partial(replaced, new=table, force=force)
    return store.update(entity, refresh.skill, edit, refresh_error="", refresh_began=time.time())


async def _result(
    pack: Pack, skill: str, arguments: dict[str, Any], executor: ExecutorLink
) -> dict[str, Any]:
    # The pack's owner has named the skill, so a role that keeps speakers from it does not count.
    roles = [role for part in pack.parts(skill) for role in part.access.roles]
    call = ExecuteRequest(skill=skill, arguments=to_struct(arguments), caller=_CALLER, roles=roles)
    answer = await executor.execute(call, _TIMEOUT)
    if answer.outcome != OUTCOME_DONE or answer.fallback:
        raise TableError(answer.failure)
    if answer.incomplete:
        raise TableError("the system has more rows than one read follows")
    return await asyncio.to_thread(from_struct, answer.result)
