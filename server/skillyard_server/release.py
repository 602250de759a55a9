"""One immutable whole: the skills, their index, the fitted head and the confidence."""

from collections.abc import Mapping
from dataclasses import dataclass

from skillyard.errors import NotFoundError
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.calibration.ceiling import Ceiling
from skillyard_server.calibration.confidence import Confidence
from skillyard_server.reader import Reader
from skillyard_server.rerank.fusion import Weights
from skillyard_server.rerank.ranker import Ranker
from skillyard_server.rerank.scorer import CardPrefix
from skillyard_skills.pack import Pack


@dataclass(frozen=True)
class Release:
    id: str
    pack: Pack
    reader: Reader
    ranker: Ranker
    prefixes: Mapping[str, CardPrefix]
    """Empty without a language model."""
    weights: Weights
    confidence: Confidence
    ceiling: Ceiling
    thresholds: Thresholds

    def skill(self, skill_id: str) -> Skill:
        if skill_id not in self.pack.entries:
            raise NotFoundError(f"there is no skill {skill_id!r}")
        return self.pack.entries[skill_id].skill
