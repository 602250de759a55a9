"""What the speed benchmarks share: their flags, and how they print."""

import argparse
import json
from collections.abc import Mapping

Table = Mapping[str, Mapping[str, float | None]]
Figure = float | Mapping[str, float] | None


def parser_for(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"scripts/bench {name}", description=description)
    parser.add_argument("--json", action="store_true", help="end with one line of JSON")
    return parser


def report(options: argparse.Namespace, table: Table, **figures: Figure) -> None:
    """A Markdown table with a row for each key, then the figures."""
    columns = list(next(iter(table.values())))
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name, row in table.items():
        print(f"| {name} | " + " | ".join(_shown(row[column]) for column in columns) + " |")
    for name, value in figures.items():
        print(f"{name.replace('_', ' ')}: {_shown(value)}")
    if options.json:
        print(json.dumps({**figures, "table": table}))


def _shown(value: Figure) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_shown(each)}" for name, each in value.items())
    if value is None or value != value:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
