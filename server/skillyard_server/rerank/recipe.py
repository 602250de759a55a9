"""What goes into the ranker. The benchmark leaves out one part at a time to see what it adds."""

from dataclasses import dataclass, replace
from typing import Any, Self

SIGNALS = ("sentence", "sketch", "keywords", "head", "descriptions")


@dataclass(frozen=True)
class Recipe:
    # The shares of the three views.
    sentence: float = 0.35
    sketch: float = 0.45
    keywords: float = 0.2
    head: bool = True
    """Without it, candidates keep the order of their centres."""
    descriptions: bool = True
    hierarchy: bool = False
    """Choose groups first, and skills among them."""

    def without(self, signal: str) -> Self:
        changes: dict[str, Any] = {signal: False}
        if signal in (views := SIGNALS[:3]):
            rest = 1 - getattr(self, signal)
            changes = {view: getattr(self, view) / rest for view in views} | {signal: 0.0}
        return replace(self, **changes)
