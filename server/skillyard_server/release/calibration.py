"""A calibration. `calibrate` writes it to a file, and `up` takes that into a release."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from skillyard.steps.gate import DEFAULT_THRESHOLDS
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_server.labels import Label, RowsError
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Share
from skillyard_skills.pack import Pack
from skillyard_skills.storage.private_files import private_folder

if TYPE_CHECKING:
    from skillyard_server.release.release import Release


class Calibration(Fitted):
    """Labelled rows, what was fitted to them, and the bounds that were chosen."""

    execute: Share
    act: Share
    margin: Share
    rows: list[Label]
    learned: bool
    """Whether the rows rank too, or count only in the confidence."""

    @classmethod
    def of(cls, release: "Release", rows: Sequence[Label], *, learned: bool) -> Self:
        """Of a release that has just been fitted to `rows`."""
        bounds = release.thresholds
        return cls(
            **dict(release.fitted),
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
            private_folder(path.parent, path.parents[1])
            draft.touch(0o600)
            draft.write_text(self.text(indent=1), "utf-8")
            draft.replace(path)
        except OSError as error:
            raise RowsError(f"{path}: {error.strerror}") from error

    def refresh(self, fitted: Fitted, path: Path) -> None:
        """Keeps a new fit to these rows, if the file can be written, so that it happens once."""
        if fitted != self.fitted:
            with contextlib.suppress(RowsError):
                self.updated(**dict(fitted)).save(path)

    @property
    def bounds(self) -> Thresholds:
        clarify = min(DEFAULT_THRESHOLDS.clarify, self.act)
        return Thresholds(execute=self.execute, act=self.act, clarify=clarify, margin=self.margin)

    @property
    def fitted(self) -> Fitted:
        return Fitted(**{name: getattr(self, name) for name in Fitted.model_fields})

    def rows_of(self, pack: Pack) -> list[Label]:
        """Without those of skills that have been removed."""
        return [row for row in self.rows if row.skill is None or row.skill in pack.entries]
