"""Counts what a dialogue came to, so that a run shows what it has covered."""

from collections import Counter

from loadtest.simulation.claims import Says, claims_in
from loadtest.simulation.history import History
from loadtest.simulation.meaning import approval_given_by, tracked_in
from skillyard.text.language import languages

_LOST = [each.replies["fault.interrupted"] for each in languages().values()]


def counts_in(history: History) -> Counter[str]:
    told = [claim for _, claim in tracked_in(history)]
    approvals = {claim.id for claim in told if claim.id.startswith("A")}
    given = (approval_given_by(entry.cause.message) for entry in history.changes)
    claims = (claim for turn in history.turns for claim in claims_in(turn.reply))

    def ended(how: str) -> int:
        return len({c.id for c in told if c.says == Says.ENDED and c.phrase.endswith(how)})

    return Counter(
        {
            "turns": len(history.turns),
            "writes": len(history.writes),
            "audit records": len(history.audit),
            "approvals": len(approvals),
            "approved runs": len({each.id for each in given if each}),
            **{f"approvals {how}": ended(how) for how in ("refused", "withdrawn", "expired")},
            "jobs": len(history.begun),
            "jobs cancelled": ended("cancelled"),
            "jobs lost to a kill": len(
                {c.command for c in claims for lost in _LOST if lost in c.line}
            ),
        }
    )
