"""`skillyard route`"""

import json
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from skillyard import AsyncClient, Command, InvalidRequestError
from skillyard_protos.v1 import router_pb2
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, PACK, ROWS, command
from skillyard_server.cli.flags import Chosen, Roles
from skillyard_server.cli.output import show
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.retries import ROW_TIMEOUT, retry_when_overloaded, rows_at_once
from skillyard_server.labels import lines_of, parse_row
from skillyard_server.labels.now import parse_now
from skillyard_server.observability.progress import in_order


@command("target", *PACK, *MODELS, *ROWS)
async def route(
    context: Context,
    file: Annotated[Path, Argument(help="JSON Lines: `text`, and perhaps `now` and `scope`.")],
    skill: Chosen = None,
    role: Roles = None,
    now: Annotated[
        str | None, Option(metavar="ISO8601", help="The speaker's present time.")
    ] = None,
) -> None:
    """Print one JSON line of decisions for each row. Never executes."""
    context = context.for_measuring()
    moment = None if now is None else parse_now(now)
    lines = [line for _, line in lines_of(file)]
    async with context.client(
        executing=False, skill=skill, roles=role, timeout=ROW_TIMEOUT
    ) as client:
        done, at_once = 0, rows_at_once(context.settings)
        async for row in in_order(partial(_routed, client, skill, moment), lines, at_once):
            show(json.dumps(row, ensure_ascii=False))
            done += 1
            status.progress("Routing", done, len(lines))


async def _routed(
    client: AsyncClient, skill: str | None, now: datetime | None, line: str
) -> dict[str, Any]:
    text = None
    try:
        row = parse_row(line)
        text = row["text"]
        moment = parse_now(row["now"]) if row.get("now") else now
        route = retry_when_overloaded(client.route)
        result = await route(text, skill=skill, now=moment, scope=_scope_of(row))
    except InvalidRequestError as error:
        nothing = _described(Command(router_pb2.Command()))
        return nothing | {"text": text, "decision": "invalid", "error": str(error)}
    steps = [_described(command) for command in result.commands]
    return steps[0] | {"text": text} | ({"steps": steps} if len(steps) > 1 else {})


def _scope_of(row: dict[str, Any]) -> dict[str, str]:
    """JSON may have a line's number as a number, and null for what is not known."""
    scope = row.get("scope") or {}
    if not isinstance(scope, dict) or any(isinstance(v, dict | list) for v in scope.values()):
        raise InvalidRequestError('expected an object such as {"车间": "二车间"} under "scope"')
    return {name: str(value) for name, value in scope.items() if value is not None}


def _described(command: Command) -> dict[str, Any]:
    return {
        "text": command.text,
        "decision": command.decision,
        "skill": command.skill,
        "confidence": round(command.confidence, 4),
        "call_confidence": round(command.call_confidence, 4),
        "candidates": [{"skill": c.skill, "score": round(c.score, 4)} for c in command.candidates],
        "arguments": command.arguments,
    }
