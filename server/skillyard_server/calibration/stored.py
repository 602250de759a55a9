"""A calibration as it is kept in the data folder."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skillyard.gate import DEFAULT_THRESHOLDS
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_server.calibration.confidence import DEFAULT_CONFIDENCE, Confidence
from skillyard_server.labels import Label, RowsError
from skillyard_server.settings import Share
from skillyard_skills.pack import Pack

if TYPE_CHECKING:
    from skillyard_server.release import Release

log = logging.getLogger("skillyard")

FORMAT = 1
STALE_AFTER = 20  # Skills added.


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    models: str
    skills: list[str]
    encoder_confidence: Confidence
    confidence: Confidence
    execute: Share
    act: Share
    margin: Share
    rows: list[Label]
    learned: bool
    """Whether the rows rank too, or only bear witness."""

    @classmethod
    def of(cls, release: "Release", models: str, rows: Sequence[Label], *, learned: bool) -> Self:
        """Of a release that has just been fitted to `rows`."""
        bounds = release.thresholds
        return cls(
            models=models,
            skills=sorted(release.pack.entries),
            encoder_confidence=release.encoder_confidence,
            confidence=release.confidence,
            execute=bounds.execute,
            act=bounds.act,
            margin=bounds.margin,
            rows=list(rows),
            learned=learned,
        )

    @classmethod
    def load(cls, path: Path) -> Self | None:
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValidationError) as error:
            raise RowsError(
                f"{path}: unreadable, or written by a newer Skillyard; calibrate again or delete it"
            ) from error

    def save(self, path: Path) -> None:
        draft = path.with_suffix(f".{os.getpid()}.draft")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(self.model_dump_json(indent=1), "utf-8")
            draft.replace(path)
        except OSError as error:
            raise RowsError(f"{path}: {error.strerror}") from error

    @property
    def bounds(self) -> Thresholds:
        clarify = min(DEFAULT_THRESHOLDS.clarify, self.act)
        return Thresholds(execute=self.execute, act=self.act, clarify=clarify, margin=self.margin)

    def staleness(self, models: str, pack: Pack) -> str | None:
        added = len(pack.entries.keys() - set(self.skills))
        if models != self.models:
            return f"it was fitted for {self.models}"
        if added >= STALE_AFTER or added > len(pack.entries) / 2:
            return f"{added} skills have been added since"
        return None

    def checked(self, models: str, pack: Pack) -> Self:
        """What still holds for these models and this pack. A stale calibration says so."""
        rows = [row for row in self.rows if row.skill is None or row.skill in pack.entries]
        still: dict[str, object] = {"rows": rows}
        if not (cause := self.staleness(models, pack)):
            return self.model_copy(update=still)
        log.warning("The calibration is stale: %s. Run `skillyard calibrate` again.", cause)
        still |= {"confidence": DEFAULT_CONFIDENCE, "encoder_confidence": DEFAULT_CONFIDENCE}
        return self.model_copy(update=still | {"act": max(self.act, DEFAULT_THRESHOLDS.act)})
