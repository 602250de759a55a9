"""What labelled rows say about a candidate. It counts in the confidence, and never in the order."""

from collections.abc import Mapping
from dataclasses import dataclass

from skillyard_server.models.interface import Signals
from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.rerank.ranker import Ranker


@dataclass(frozen=True)
class RowEvidence:
    """Cards cannot tell a near miss from a hit. Rows on the same topic can."""

    ranker: Ranker
    """Of the cards and the rows together."""

    def add_to(self, signals: Mapping[str, Signals], sample: Sample) -> None:
        seen = self.ranker.signals(self.ranker.query(sample), list(signals))
        for skill, own in signals.items():
            rivals = (other["head"] for name, other in seen.items() if name != skill)
            own["rows"], own["rows_no_skill"] = seen[skill]["head"], seen[skill]["no_skill"]
            own["rows_rival"] = max(rivals, default=0.0)
            own["rows_clearance"] = seen[skill]["clearance"]
