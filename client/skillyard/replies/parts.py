"""The lines of a reply, of which a front end may draw some as tables and files."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Self

from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.v1.reply_pb2 import ReplyPart, Table

# Controls, and the marks that turn the direction of what follows them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class Drawn(str):
    """Text that stands for a table or a file. Whatever is made from it is plain text again."""

    __slots__ = ("part",)
    part: ReplyPart

    @classmethod
    def of(cls, text: str, *, table: Table | None = None, file: File | None = None) -> Self:
        line = cls(text)
        line.part = ReplyPart(text=text, table=table, file=file)
        return line


def parts_of(lines: Iterable[str]) -> list[ReplyPart]:
    """Empty if there is nothing to draw."""
    parts = list[ReplyPart]()
    for drawn, group in groupby(lines, lambda line: isinstance(line, Drawn)):
        own = list(group)
        parts += [line.part for line in own if isinstance(line, Drawn)]
        parts += [] if drawn else [ReplyPart(text="\n".join(own))]
    return parts if any(part.WhichOneof("shown") for part in parts) else []


def one_line(text: str) -> str:
    """Text from data never starts a line of the reply, and never steers a terminal."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def size_of(count: int) -> str:
    if count < 1024:
        return f"{count} B"
    return f"{count / 1024:.1f} KB" if count < 1 << 20 else f"{count / (1 << 20):.1f} MB"


def decoded_size(base64: str) -> int:
    return len(base64.rstrip("=")) * 3 // 4
