"""`skillyard ask`"""

import asyncio
import sys

from skillyard import Result
from skillyard.language import matches
from skillyard.normalize import check_text, fold
from skillyard_server.cli.source import Source
from skillyard_server.cli.terminal import status

_TIMEOUT = 60.0


async def ask(
    source: Source, text: str, skill: str | None, roles: list[str], *, yes: bool, explain: bool
) -> int:
    """The status is 1 when a skill failed or its outcome is unknown."""
    check_text(text, sys.maxsize if source.target else source.settings.max_text_length)
    async with source.client(executing=True, skill=skill, timeout=_TIMEOUT, roles=roles) as client:
        result = await client.ask(text, skill=skill)
        _show(result, explain)
        while result.needs_confirmation:
            result = await client.answer(result, "yes" if yes or await _agreed() else "no")
            _show(result, explain)
    return int(any(command.outcome in ("failed", "unknown") for command in result.commands))


def _show(result: Result, explain: bool) -> None:
    for command in result.commands if explain else ():
        for stage in command.stages:
            status.say(
                f"{stage.name:<10}{stage.duration.ToMicroseconds() / 1000:8.1f} ms  {stage.outcome}"
            )
        status.say(f"confidence {command.confidence:.2f}, arguments {command.arguments}")
    print(result.reply, flush=True)


async def _agreed() -> bool:
    """Anything but a plain yes is a no, the end of input included."""
    print("[y/N] ", end="", file=sys.stderr, flush=True)
    line = await asyncio.to_thread(sys.stdin.buffer.readline) if sys.stdin else b""
    if not line:
        status.say("no answer; --yes confirms without asking")
    return matches("affirmative", fold(line.decode(errors="replace")))
