"""Scores whole calls, in percent. Skillyard and the CRF go through the same function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from loadtest.baselines.crf import Crf, share_of_spans
from loadtest.calls.routed import Answer
from loadtest.calls.sets import Trial
from loadtest.routing.figures import figures_of
from skillyard_server.evaluation.calls import are_accepted
from skillyard_server.labels import Label

# The call runs, or is put up for a yes, with no other question.
_ACTING = ("execute", "execute_logged", "confirm")
_SPANS_FOR_A_CRF = 0.9


@dataclass(frozen=True)
class Scores:
    exact: float
    """Of the in-scope rows: the right skill and all the right arguments, whatever the decision."""
    done: float
    """Of the in-scope rows: exact, and acted on at once."""
    wrong: float
    """Of all the rows that are acted on: not exact."""
    top1: float
    coverage: float


def exact_rows(trial: Trial, answers: Sequence[Answer]) -> list[bool]:
    return [
        truth.skill is not None
        and (answer.skill, answer.steps) == (truth.skill, 1)
        and are_accepted(truth.accepted, answer.arguments, trial.defaults.get(truth.skill, {}))
        for truth, answer in zip(trial.test, answers, strict=True)
    ]


def scores_of(trial: Trial, answers: Sequence[Answer]) -> Scores:
    exact = exact_rows(trial, answers)
    acted = [right for right, each in zip(exact, answers, strict=True) if each.decision in _ACTING]
    in_scope = sum(truth.skill is not None for truth in trial.test)
    labels, sure = [Label(t.text, t.skill) for t in trial.test], [a.confidence for a in answers]
    ranking = figures_of(labels, [answer.first for answer in answers], sure, sure)
    return Scores(
        exact=100 * sum(exact) / in_scope,
        done=100 * sum(acted) / in_scope,
        wrong=100 * acted.count(False) / max(len(acted), 1),
        top1=ranking.top1,
        coverage=ranking.coverage,
    )


def crf_exact(trial: Trial, answers: Sequence[Answer]) -> float | None:
    """The better of its two forms, on our first candidate, even where we declined.

    None where it would be no fair peer: with no rows, or with many values that are not spans.
    """
    if share_of_spans(trial.learned) < _SPANS_FOR_A_CRF:
        return None

    def exact(crf: Crf) -> float:
        theirs = [
            replace(a, skill=a.first, arguments=crf.arguments(t.text, a.first or ""), steps=1)
            for t, a in zip(trial.test, answers, strict=True)
        ]
        return scores_of(trial, theirs).exact

    return max(exact(Crf(trial.learned, per_skill=per_skill)) for per_skill in (False, True))
