"""The labelled sets of a data folder."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard_server.labels import Label, RowsError, read_labels
from skillyard_skills.pack import Pack, load_pack

FILES = ("tools.json", "calibration.jsonl", "test.jsonl")


@dataclass(frozen=True)
class LabelledSet:
    name: str
    pack: Pack
    calibration: list[Label]
    test: list[Label]

    @classmethod
    def read(cls, folder: Path) -> Self:
        tools, *rows = (folder / name for name in FILES)
        pack = load_pack(tools)
        calibration, test = (read_labels(path, pack.entries, MAX_TEXT_LENGTH) for path in rows)
        if not any(row.skill for row in test):
            raise RowsError(f"{rows[1]}: holds no row that is in scope")
        return cls(folder.name, pack, calibration, test)

    @property
    def in_scope(self) -> list[Label]:
        return [row for row in self.test if row.skill]

    def subset(self, skills: int) -> Self:
        """That many skills, drawn with seed 0, with their rows and those out of scope."""
        kept = sorted(random.Random(0).sample(sorted(self.pack.entries), skills))
        labels = {None, *kept}
        return replace(
            self,
            pack=replace(self.pack, entries={skill: self.pack.entries[skill] for skill in kept}),
            calibration=[row for row in self.calibration if row.skill in labels],
            test=[row for row in self.test if row.skill in labels],
        )


def read_sets(data: Path, names: Sequence[str] = ()) -> list[LabelledSet]:
    """Those in `names`, or with no names every folder that has the three files."""
    found = {f.name: f for f in sorted(data.glob("*")) if all((f / n).is_file() for n in FILES)}
    if not found:
        raise RowsError(f"{data}: holds no folder with {', '.join(FILES)}")
    if unknown := [name for name in names if name not in found]:
        raise RowsError(f"{data}: has no set {unknown[0]!r}; it has {', '.join(found)}")
    return [LabelledSet.read(found[name]) for name in dict.fromkeys(names or found)]
