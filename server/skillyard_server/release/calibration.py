"""A calibration. `calibrate` stores it in the registry, and `up` takes it into a release."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from skillyard.steps.gate import DEFAULT_THRESHOLDS
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_server.labels import Label
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Share
from skillyard_skills.pack import Pack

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

    @property
    def bounds(self) -> Thresholds:
        clarify = min(DEFAULT_THRESHOLDS.clarify, self.act)
        return Thresholds(execute=self.execute, act=self.act, clarify=clarify, margin=self.margin)

    @property
    def fitted(self) -> Fitted:
        return Fitted(**{name: getattr(self, name) for name in Fitted.model_fields})

    def rows_of(self, pack: Pack) -> list[Label]:
        """Without those of skills that have been removed, or made internal."""
        routed = pack.routed
        return [row for row in self.rows if row.skill is None or row.skill in routed]
