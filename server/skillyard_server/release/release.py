"""One immutable whole: the skills, their index, the fitted head and the confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from skillyard.errors import NotFoundError
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.tagging.tagger import Tagger
from skillyard_server.models.interface import CardHandle, Embedding
from skillyard_server.ranking.calibration.fit import Outcome
from skillyard_server.ranking.calibration.row_evidence import RowEvidence
from skillyard_server.ranking.rerank.ranker import Ranker
from skillyard_server.release.confidence_cap import ConfidenceCap
from skillyard_server.release.fitted import Fitted
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import Pack


@dataclass(frozen=True)
class Release:
    id: str
    pack: Pack
    preprocessor: Preprocessor
    ranker: Ranker
    card_handles: Mapping[str, CardHandle]
    """Empty without a language model."""
    fitted: Fitted
    confidence_cap: ConfidenceCap
    thresholds: Thresholds
    embeddings: Mapping[tuple[str, bool], Embedding]
    """By text and whether it is a query, so that the next release encodes only what is new."""
    tagger: Tagger | None = None
    row_evidence: RowEvidence | None = None
    outcomes: Sequence[Outcome] = ()
    """How the labelled rows fared, each under a ranker and a confidence that had not seen it."""
    number: int = 0
    """In the registry; zero if it is not there."""
    code: int = 0
    """The registry's count of reloads when its contracts were read."""

    def skill(self, skill_id: str) -> Skill:
        if skill_id not in self.pack.entries:
            raise NotFoundError(f"there is no skill {skill_id!r}")
        return self.pack.entries[skill_id].skill

    def routed_skill(self, skill_id: str) -> Skill:
        if (skill := self.skill(skill_id)).internal:
            raise NotFoundError(f"there is no skill {skill_id!r} to call; it is internal")
        return skill
