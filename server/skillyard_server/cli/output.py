"""Results on standard output."""

import json

from skillyard import Result
from skillyard_server.cli.terminal import status


def show(text: str) -> None:
    """A lone surrogate in a user's text has no UTF-8 form, and is shown as an escape."""
    print(text.encode(errors="backslashreplace").decode(), flush=True)


def show_json(value: object) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=2))


def show_result(result: Result, *, explain: bool) -> None:
    """With `explain`, each step goes to standard error first."""
    for command in result.commands if explain else ():
        for stage in command.stages:
            milliseconds = stage.duration.ToMicroseconds() / 1000
            status.say(f"{stage.name:<10}{milliseconds:8.1f} ms  {stage.outcome}")
        status.say(f"confidence {command.confidence:.2f}, arguments {command.arguments}")
    show(result.reply)
