"""All that a build fitted. A build that is given it back fits nothing, and so ranks alike."""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from skillyard_server.ranking.calibration.confidence import DEFAULT_CONFIDENCE, Confidence
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS
from skillyard_skills.pack import Pack

FORMAT = 1
# It is stale once this share of the cards has changed, within these counts.
_STALE_SHARE, _STALE_AT_LEAST, _STALE_AT_MOST = 0.1, 2, 20


class Fitted(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    models: str
    skills: list[str]
    encoder_confidence: Confidence
    """For rankings that no language model took part in."""
    confidence: Confidence
    cards: list[str] = []
    """A digest of each skill's wording. The first calibrations have none, and no `weights`."""
    weights: Mapping[str, float] = {}
    """Of the signals, in a ranking that a language model took part in."""
    misrouted: float = 0.0
    """The share of wrong skills among the held-out rows that would be acted on."""
    tagger: str = Field(default="", repr=False)
    """As the tagger serialises itself; empty if there is none."""
    without_model: bool = False
    """The language model at a URL did not answer when this was fitted, so it takes no part."""

    @classmethod
    def uncalibrated(cls, models: str, pack: Pack, weights: Mapping[str, float]) -> Self:
        cards = _cards(pack)
        return cls(
            models=models,
            skills=list(cards),
            encoder_confidence=DEFAULT_CONFIDENCE,
            confidence=DEFAULT_CONFIDENCE,
            cards=list(cards.values()),
            weights=weights,
        )

    def updated(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def for_the_encoder_alone(self) -> Self:
        return self.updated(without_model=True, weights=ENCODER_WEIGHTS)

    def text(self) -> str:
        """Without what is unset, so that a stored text comes out as it was written."""
        fields = {"format": self.format} | self.model_dump(exclude_defaults=True)
        return to_json(fields).decode()

    def changed_cards(self, pack: Pack) -> int:
        """How many have been added, reworded or removed since."""
        then = zip(self.skills, self.cards, strict=False)
        return len({skill for skill, _ in _cards(pack).items() ^ then})

    def staleness(self, models: str, pack: Pack) -> str | None:
        """Why it must be fitted again, if it must."""
        if models != self.models:
            return f"it was fitted for {self.models}"
        if not self.weights:
            return "it was fitted by an earlier version"
        enough = min(max(_STALE_SHARE * len(self.skills), _STALE_AT_LEAST), _STALE_AT_MOST)
        changed = self.changed_cards(pack)
        return f"{changed} cards have changed since it was fitted" if changed >= enough else None


def _cards(pack: Pack) -> dict[str, str]:
    return {
        skill.id: hashlib.sha256(skill.card.SerializeToString(deterministic=True)).hexdigest()[:8]
        for skill in pack.routed_skills
    }
