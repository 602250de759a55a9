"""Makes a reply show as it is written in a front end that renders Markdown.

A reply holds speakers' and systems' words, so none of it may become a picture, a link or HTML.
"""

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.v1.reply_pb2 import ReplyPart, Table

_RUN = re.compile(r"[!-~]+")
_MARKUP = re.compile(
    r"[*`~$\\]|(?<![A-Za-z\d])_|_(?![A-Za-z\d])"  # Emphasis, code, formulas and escapes.
    r"|<[^\d=]|&#?\w+;"  # HTML.
    r"|\][(\[:]|!\[|\[\^|://|(?i:www\.)|\S@\S"  # Links, and what is made one.
)
_RULE = re.compile(r"[-=|:+\s]+")  # It would make a heading or a table of the line above.
_OPENING = re.compile(r"\s+|(?:[-+]|\d+[.)])(?:\s+|$)")  # Of code, or of a list that renumbers.
_NO_BREAK_SPACE = "\u00a0"


def as_markdown(reply: str) -> str:
    """It adds only backticks and spaces, so it also reads well where nothing renders it."""
    return "  \n".join(map(_line, reply.splitlines()))


def parts_as_markdown(parts: Iterable[ReplyPart], link: Callable[[File], str]) -> str:
    """`link` gives the Markdown to put after a file's line."""
    blocks = []
    for are_tables, run in groupby(parts, lambda part: part.HasField("table")):
        if are_tables:
            blocks += [_table(part.table) for part in run]
        else:
            lines = (
                as_markdown(p.text) + (link(p.file) if p.HasField("file") else "") for p in run
            )
            blocks.append("  \n".join(lines))
    return "\n\n".join(blocks)  # Without the empty line, the next would be one more row.


def _table(table: Table) -> str:
    rows = [
        [_cell(column.heading) for column in table.columns],
        ["---:" if column.numeric else "---" for column in table.columns],
        *(map(_cell, row.cells) for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(text: str) -> str:
    """No bar is put in code or after a backslash, where renderers differ on whether it counts."""
    return r"\|".join(_RUN.sub(_run, piece) for piece in " ".join(text.split()).split("|"))


def _line(line: str) -> str:
    if not line.strip():
        return ""
    if _RULE.fullmatch(line):
        return _code(line.strip())
    line = _RUN.sub(_run, line.rstrip())
    if opening := _OPENING.match(line):
        marker = opening[0].rstrip()
        return (
            marker + _NO_BREAK_SPACE * max(len(opening[0]) - len(marker), 1) + line[opening.end() :]
        )
    return line


def _run(run: re.Match[str]) -> str:
    # Not backslashes: they would spoil a path, and many front ends take \[ and \( for a formula.
    opens = not run.start() and run[0][0] in "#>"
    return _code(run[0]) if opens or _MARKUP.search(run[0]) else run[0]


def _code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, space = "`" * (longest + 1), " " * bool(longest)
    return f"{fence}{space}{text}{space}{fence}"
