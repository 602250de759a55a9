"""The weight of labelled rows against the defaults, in anything that all skills share."""

from collections.abc import Collection

# As many rows as this, spread over the pack, have a weight of a half.
_HALF = 150
_WIDELY_SPREAD = 20  # Skills.


def weight_of_rows(labels: Collection[str | None], skills: int) -> float:
    """From 0 to 1, for rows with these `labels` in a pack of that many `skills`.

    A few rows are seldom a sample of the traffic. They are what somebody noticed: mostly mistakes,
    and often of one skill. So the weight rises late, and rows of a single skill earn none.
    """
    odds = (len(labels) * spread_of(labels, min(skills, _WIDELY_SPREAD)) / _HALF) ** 4
    return odds / (1 + odds)


def spread_of(labels: Collection[str | None], enough: int) -> float:
    """From 0 for rows of one label, to 1 for rows with `enough` others."""
    return min(max(len(set(labels)) - 1, 0) / max(enough, 1), 1)
