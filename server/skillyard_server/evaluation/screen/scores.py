"""Scores a model on choices between two skills."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from skillyard.errors import InvalidRequestError
from skillyard_server.evaluation.similarity import SimilarPair
from skillyard_server.evaluation.text import one_line

PAIRS = 50
BAR = 0.85
# A model that is right 85% of the time passes 19 choices without a miss once in 20 tries.
_MIN_CHOICES = 20
_MISSES_SHOWN = 3


@dataclass(frozen=True)
class Choice:
    """A sentence of `skill`, with `distractor` as the only other candidate."""

    skill: str
    distractor: str
    text: str
    margins: Mapping[str, float]
    """By signal: how far `skill` is ahead. A tie is a miss."""


@dataclass(frozen=True)
class PairScore:
    skills: tuple[str, str]
    likeness: float
    """The cards' similarity, under its name in `--json`."""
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


def usable_pairs(pairs: Sequence[SimilarPair], sentences: Mapping[str, int]) -> list[SimilarPair]:
    """`sentences` counts each skill's unseen ones."""
    usable = [pair for pair in pairs if pair.first in sentences and pair.second in sentences]
    if 2 * len(usable) < len(pairs):
        raise unsupported(f"{len(usable)} of its {len(pairs)} closest pairs have unseen sentences")
    if (choices := sum(sentences[p.first] + sentences[p.second] for p in usable)) < _MIN_CHOICES:
        raise unsupported(f"it offers {choices} choices, and a verdict needs {_MIN_CHOICES}")
    return usable


def screening_of(models: str, pairs: Sequence[SimilarPair], choices: Sequence[Choice]) -> Screening:
    sides: defaultdict[tuple[str, str], list[Choice]] = defaultdict(list)
    for choice in choices:
        sides[choice.skill, choice.distractor].append(choice)
    tested = [pair for pair in pairs if (pair.first, pair.second) in sides]
    scores = {name: [_score(pair, sides, name) for pair in tested] for name in choices[0].margins}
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
    count = sum(pair.choices for pair in result.pairs)
    lines = [
        f"{'PASS' if result.passed else 'FAIL'}: {result.accuracy:.1%} right by {result.signal}, "
        f"against a bar of {result.bar:.0%} (chance is 50%)",
        f"Models: {result.models}",
        f"Pairs: {len(result.pairs)}. Choices on unseen sentences: {count}.",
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


def _score(
    pair: SimilarPair, sides: Mapping[tuple[str, str], Sequence[Choice]], signal: str
) -> PairScore:
    both = [sides[pair.first, pair.second], sides[pair.second, pair.first]]
    # The sides weigh alike, so that always choosing the skill with more sentences scores half.
    accuracy = fmean(fmean(choice.margins[signal] > 0 for choice in side) for side in both)
    missed = [choice.text for side in both for choice in side if not choice.margins[signal] > 0]
    return PairScore(
        (pair.first, pair.second), pair.similarity, accuracy, sum(map(len, both)), missed
    )
