"""What one requester's pipeline is made of, so that a turn can put its own part in."""

from dataclasses import dataclass

from skillyard.pipeline import Decide, Keep, Pipeline
from skillyard.pipeline.tracing import Record
from skillyard.transport.backend import Backend
from skillyard.transport.catalog import Catalog


@dataclass(frozen=True)
class PipelineParts:
    backend: Backend
    decide: Decide
    record: Record | None
    catalogs: list[Catalog]

    def pipeline(self, keep: Keep | None = None) -> Pipeline:
        return Pipeline(
            self.backend, record=self.record, catalogs=self.catalogs, decide=self.decide, keep=keep
        )
