"""Results on standard output."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from rich.cells import cell_len

from skillyard import Result
from skillyard_protos.v1.router_pb2 import Command
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.text import one_line

# What a terminal would obey, line breaks and tabs aside; and what turns the direction of a line.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(text: str) -> None:
    """A lone surrogate in a user's text has no UTF-8 form, and is shown as an escape."""
    print(text.encode(errors="backslashreplace").decode(), flush=True)


def show_json(value: object) -> None:
    show(inert(json.dumps(value, ensure_ascii=False, indent=2)))


def inert(text: str) -> str:
    """With its control codes spelt out, as JSON spells them."""
    return _CONTROLS.sub(lambda code: f"\\u{ord(code[0]):04x}", text.replace("\r\n", "\n"))


def explain_result(result: Result) -> None:
    for command in result.commands:
        for stage in command.stages:
            milliseconds = stage.duration.ToMicroseconds() / 1000
            status.say(inert(f"{stage.name:<10}{milliseconds:8.1f} ms  {stage.outcome}"))
        status.say(f"{confidences(command.message)}, arguments {command.arguments}")


def confidences(command: Command) -> str:
    """A command with no skill has no call, and an older SDK reports none."""
    call = f", call confidence {command.call_confidence:.2f}" * bool(command.call_confidence)
    return f"confidence {command.confidence:.2f}{call}"


def show_message(message: Message, text: str, *, as_json: bool) -> None:
    if as_json:
        show_json(json_of(message))
    elif text:
        show(text)


def json_of(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> str:
    cells = [[one_line(str(cell)) for cell in row] for row in (heads, *rows)]
    if len(cells) == 1:
        return empty
    widths = [max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True)]
    padded = (
        (c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)) for row in cells
    )
    return "\n".join("".join(row).rstrip() for row in padded)


def when(time: Timestamp) -> str:
    return f"{time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M:%S}"
