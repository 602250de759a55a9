"""How far labelled rows may move anything that is shared by all skills."""

from collections.abc import Collection

# As many rows as this, spread over the pack, are trusted by half.
_HALF = 150
_WIDELY_SPREAD = 20  # Skills.


def trust_in(labels: Collection[str | None], skills: int) -> float:
    """From 0 to 1, for rows with these `labels` in a pack of that many `skills`.

    A few rows are seldom a sample of the traffic. They are what somebody noticed: mostly mistakes,
    and often of one skill. So trust rises late, and rows of a single skill earn none.
    """
    odds = (len(labels) * spread_of(labels, min(skills, _WIDELY_SPREAD)) / _HALF) ** 4
    return odds / (1 + odds)


def spread_of(labels: Collection[str | None], enough: int) -> float:
    """From 0 for rows of one label, to 1 for rows with `enough` others."""
    return min(max(len(set(labels)) - 1, 0) / max(enough, 1), 1)
