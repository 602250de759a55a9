"""The rows of the whole-call table: a set, and what is learned before it is tested."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard_server.labels import Label, RowsError, lines_of, read_labels
from skillyard_skills.pack import Pack, load_pack

_LEARNED_FROM = CALIBRATION, FEW, NOTHING = "calibration", "few", "nothing"


@dataclass(frozen=True)
class Truth:
    text: str
    skill: str | None
    accepted: dict[str, list[Any]]
    """Each argument's right values."""


@dataclass(frozen=True)
class Trial:
    folder: Path
    learned_from: str

    @property
    def name(self) -> str:
        return f"{self.folder.name}:{self.learned_from}"

    @property
    def tools_file(self) -> Path:
        return self.folder / "tools.json"

    @property
    def test_file(self) -> Path:
        return self.folder / "test.jsonl"

    @property
    def learned_file(self) -> Path | None:
        return None if self.learned_from == NOTHING else self.folder / f"{self.learned_from}.jsonl"

    @cached_property
    def pack(self) -> Pack:
        return load_pack(self.tools_file)

    @cached_property
    def learned(self) -> list[Label]:
        file = self.learned_file
        return read_labels(file, self.pack.entries, MAX_TEXT_LENGTH) if file else []

    @cached_property
    def test(self) -> list[Truth]:
        return [_truth(json.loads(line)) for _, line in lines_of(self.test_file)]

    @cached_property
    def defaults(self) -> dict[str, dict[str, Any]]:
        """By skill, as the file writes them, so that the score owes nothing to our loader."""
        return {
            tool["name"]: {
                name: schema["default"]
                for name, schema in tool.get("parameters", {}).get("properties", {}).items()
                if "default" in schema
            }
            for tool in json.loads(self.tools_file.read_bytes())
        }


def trials_in(data: Path, names: Sequence[str] = ()) -> list[Trial]:
    """Of each set whose test rows state arguments. `names` are sets, or `SET:LEARNED_FROM`."""
    found = []
    for folder in sorted(data.glob("*")):
        cold = Trial(folder, NOTHING)
        is_a_set = cold.tools_file.is_file() and cold.test_file.is_file()
        if is_a_set and any(row.accepted for row in cold.test):
            files = [name for name in (CALIBRATION, FEW) if (folder / f"{name}.jsonl").is_file()]
            found += [Trial(folder, name) for name in files] or [cold]
    if not found:
        raise RowsError(f"{data}: holds no folder with tools.json and a test.jsonl with arguments")
    for name in names:
        if not any(name in (each.name, each.folder.name) for each in found):
            raise RowsError(f"{data}: has no {name!r}; it has {', '.join(t.name for t in found)}")
    chosen = [each for each in found if not names or {each.name, each.folder.name} & set(names)]
    return sorted(chosen, key=lambda each: _LEARNED_FROM.index(each.learned_from))


def _truth(row: dict[str, Any]) -> Truth:
    stated = {name: [value] for name, value in row.get("arguments", {}).items()}
    return Truth(row["text"], row["skill"], row.get("accepted") or stated)
