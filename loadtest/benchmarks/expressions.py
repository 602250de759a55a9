"""How often `skillyard route --skill` reads a number, a date or a duration right, asks, or errs."""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from skillyard_server.arguments.times.calendars import DAY, plus_months

_FIELDS = {
    "number": {"type": "number"},
    "duration": {"type": "number", "x-unit": "second"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "interval": {"type": "string", "format": "interval"},
}
_LANGUAGES = {"zh": "Chinese", "en": "English"}
_FRACTION_OR_POWER = re.compile(
    r"分\s*之|[/／^¼-¾⅐-⅞]|\d[eE][-－+]?\d"
    r"|\b(?:over|out of|half|halves|quarters?|thirds?|firsts|seconds|\w+ths?)\b"
)
_X_TO_Y = re.compile(r"[到至和~～–—-]|\b(?:to|and|through|till?|until)\b")


@dataclass(frozen=True)
class Row:
    language: str
    line: int
    """In its file, from 1."""
    given: dict[str, Any]

    @property
    def kind(self) -> str:
        kind = str(self.given.get("kind", "number"))
        return "interval" if kind.endswith("range") else kind

    def verdict(self, got: Any) -> str:
        return "asked" if got is None else "right" if self._agrees(got) else "wrong"

    def _agrees(self, got: Any) -> bool:
        given = self.given
        if self.kind in ("number", "duration"):
            return math.isclose(got, given["value" if self.kind == "number" else "seconds"])
        start, *end = (datetime.fromisoformat(t).replace(tzinfo=None) for t in got.split("/"))
        if start != datetime.fromisoformat(given["start"]):
            return False
        return not end or end[0] in self._ends()

    def _ends(self) -> list[datetime]:
        """The source ends "X to Y" where Y starts. We include Y, a day or a longer period."""
        end = datetime.fromisoformat(self.given["end"])
        if self.given["kind"] != "daterange" or not _X_TO_Y.search(self.given["span"]):
            return [end]
        return [end, end + DAY, *(plus_months(end, months) for months in (1, 3, 12))]


def rows_in(folder: Path) -> Iterator[Row]:
    for language in _LANGUAGES:
        for name in ("number", "time"):
            lines = (folder / f"{name}-{language}.jsonl").read_text("utf-8-sig").splitlines()
            for number, line in enumerate(lines, 1):
                if line.strip():
                    row = Row(language, number, json.loads(line))
                    if name == "time" or not _FRACTION_OR_POWER.search(row.given["span"]):
                        yield row


def values_read(rows: Sequence[Row], effect: str) -> Iterator[tuple[Row, Any]]:
    """Each row goes to a tool whose one argument is of the row's kind."""
    tools = [
        {
            "name": kind,
            "description": f"Takes a {kind}",
            "effect": effect,
            "parameters": {"properties": {"value": field}, "required": ["value"]},
        }
        for kind, field in _FIELDS.items()
    ]
    program = str(Path(sys.executable).with_name("skillyard"))
    with tempfile.TemporaryDirectory() as folder:
        pack, file = Path(folder, "tools.json"), Path(folder, "rows.jsonl")
        pack.write_text(json.dumps(tools))
        for kind in dict.fromkeys(row.kind for row in rows):
            own = [row for row in rows if row.kind == kind]
            file.write_text("".join(json.dumps(row.given) + "\n" for row in own))
            command = [program, "route", str(file), "--skills", str(pack), "--skill", kind]
            output = subprocess.check_output(command, encoding="utf-8")
            for row, line in zip(own, output.splitlines(), strict=True):
                yield row, json.loads(line)["arguments"].get("value")


def table(results: Sequence[tuple[Row, Any]]) -> Iterator[str]:
    yield "| Language | Rows | Count | Right | Asked | Wrong |\n|---|---|---|---|---|---|"
    for language, name in _LANGUAGES.items():
        own = [(row, row.verdict(got)) for row, got in results if row.language == language]
        parts = {"all": own, "odd lines": [pair for pair in own if pair[0].line % 2]}
        parts |= {kind: [pair for pair in own if pair[0].kind == kind] for kind in _FIELDS}
        for part, pairs in parts.items():
            if counts := Counter(verdict for _, verdict in pairs):
                shares = (f"{counts[v] / len(pairs):.1%}" for v in ("right", "asked", "wrong"))
                yield f"| {name} | {part} | {len(pairs)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench expressions", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with {number,time}-{zh,en}.jsonl")
    parser.add_argument("--effect", choices=["read", "write"], default="read")
    parser.add_argument("--misses", action="store_true", help="list them, for even lines only")
    options = parser.parse_args()
    results = list(values_read(list(rows_in(options.data)), options.effect))
    print(*table(results), sep="\n")
    for row, got in results if options.misses else ():
        if row.line % 2 == 0 and row.verdict(got) != "right":
            print(row.verdict(got), got, json.dumps(row.given, ensure_ascii=False))


if __name__ == "__main__":
    main()
