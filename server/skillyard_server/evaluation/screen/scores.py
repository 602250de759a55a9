"""Scores a model on choices between two skills."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from skillyard.errors import InvalidRequestError
from skillyard_server.evaluation.similarity import Pair
from skillyard_server.evaluation.text import one_line

PAIRS = 50
BAR = 0.85
# A model that is right 85% of the time passes 19 choices without a miss once in 20 tries.
_MIN_CHOICES = 20
_MISSES_SHOWN = 3


@dataclass(frozen=True)
class Duel:
    """A sentence of `skill`, with `rival` as the only other candidate."""

    skill: str
    rival: str
    text: str
    leads: Mapping[str, float]
    """By signal: how far `skill` is ahead. A tie is a miss."""


@dataclass(frozen=True)
class PairScore:
    skills: tuple[str, str]
    likeness: float
    accuracy: float
    choices: int
    missed: list[str]


@dataclass(frozen=True)
class Screening:
    models: str
    passed: bool
    bar: float
    signal: str
    """The best of `signals`, by which the model is judged."""
    accuracy: float
    signals: dict[str, float]
    pairs: list[PairScore]
    """The worst first."""
    untested: list[tuple[str, str]]
    """Confusable pairs in which a skill has no unseen sentence."""


def unsupported(cause: str) -> InvalidRequestError:
    return InvalidRequestError(
        f"this pack cannot support the test: {cause}; "
        "add examples or test sentences to its cards, or give a labelled FILE"
    )


def usable_pairs(pairs: Sequence[Pair], sentences: Mapping[str, int]) -> list[Pair]:
    """`sentences` counts each skill's unseen ones."""
    usable = [pair for pair in pairs if pair.first in sentences and pair.second in sentences]
    if 2 * len(usable) < len(pairs):
        raise unsupported(f"{len(usable)} of its {len(pairs)} closest pairs have unseen sentences")
    if (choices := sum(sentences[p.first] + sentences[p.second] for p in usable)) < _MIN_CHOICES:
        raise unsupported(f"it offers {choices} choices, and a verdict needs {_MIN_CHOICES}")
    return usable


def screening_of(models: str, pairs: Sequence[Pair], duels: Sequence[Duel]) -> Screening:
    sides: defaultdict[tuple[str, str], list[Duel]] = defaultdict(list)
    for duel in duels:
        sides[duel.skill, duel.rival].append(duel)
    tested = [pair for pair in pairs if (pair.first, pair.second) in sides]
    scores = {name: [_score(pair, sides, name) for pair in tested] for name in duels[0].leads}
    signals = {name: round(fmean(s.accuracy for s in each), 4) for name, each in scores.items()}
    best = max(signals, key=signals.__getitem__)
    return Screening(
        models=models,
        passed=signals[best] >= BAR,
        bar=BAR,
        signal=best,
        accuracy=signals[best],
        signals=signals,
        pairs=sorted(scores[best], key=lambda score: score.accuracy),
        untested=[(pair.first, pair.second) for pair in pairs if pair not in tested],
    )


def screening_text(result: Screening) -> str:
    choices = sum(pair.choices for pair in result.pairs)
    lines = [
        f"{'PASS' if result.passed else 'FAIL'}: {result.accuracy:.1%} right by {result.signal}, "
        f"against a bar of {result.bar:.0%} (chance is 50%)",
        f"Models: {result.models}",
        f"Pairs: {len(result.pairs)}. Choices on unseen sentences: {choices}.",
    ]
    if len(result.signals) > 1:
        lines.append("Signals: " + ", ".join(f"{n} {v:.1%}" for n, v in result.signals.items()))
    if failing := [pair for pair in result.pairs if pair.accuracy < result.bar]:
        lines += ["", "Pairs below the bar, and sentences that they miss"]
        for pair in failing:
            lines.append(f"  {pair.accuracy:4.0%} {' / '.join(pair.skills)}")
            lines += [f"         {one_line(text)}" for text in pair.missed[:_MISSES_SHOWN]]
    if result.untested:
        lines += ["", "Not tested, for want of unseen sentences"]
        lines += [f"  {' / '.join(skills)}" for skills in result.untested]
    return "\n".join(lines)


def _score(pair: Pair, sides: Mapping[tuple[str, str], Sequence[Duel]], signal: str) -> PairScore:
    both = [sides[pair.first, pair.second], sides[pair.second, pair.first]]
    # The sides weigh alike, so that always choosing the skill with more sentences scores half.
    accuracy = fmean(fmean(duel.leads[signal] > 0 for duel in side) for side in both)
    missed = [duel.text for side in both for duel in side if not duel.leads[signal] > 0]
    return PairScore(
        (pair.first, pair.second), pair.likeness, accuracy, sum(map(len, both)), missed
    )
