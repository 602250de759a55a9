"""What learning does to sentences that it has not learned.

The rows themselves always fare better once learned, and a pack may have no test sentences. So the
new rows and the cards' examples are each ranked by both releases without them.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1.router_pb2 import DECISION_CLARIFY, DECISION_EXECUTE, DECISION_REJECT
from skillyard_server.ranking.calibration.row_evidence import RowEvidence
from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS, fuse
from skillyard_server.ranking.rerank.ranker import CANDIDATES
from skillyard_server.ranking.row_weight import weight_of_rows
from skillyard_server.release.release import Release

_FOLDS = 5
_ENOUGH = 2000  # Sentences.
_LISTED = 20
# In `Trial.loss`. Any row that is learned costs other skills' examples a little.
_TOLERANCE, _EXAMPLES_TOLERANCE = 0.01, 0.05
_SKILL_LOSS, _SKILL_TOLERANCE = 3.0, 0.5  # In sum, and for each of its sentences.
_BROKEN = 0.2


@dataclass(frozen=True)
class Trial:
    sample: Sample
    before: pb.Answer
    after: pb.Answer

    @property
    def loss(self) -> float:
        """Confidence lost in the right skill, and gained in a wrong one: from -2 to 2."""
        before, after = (
            answer.confidence if answer.skill == self.sample.skill else -answer.confidence
            for answer in (self.before, self.after)
        )
        return before - after


def harm_of_learning(
    before: Release, after: Release, step: Callable[[int, int], None]
) -> pb.Comparison:
    """Only the regressions and their sentences. Both releases have the same cards."""
    trials = list(_trials(before, after, step))
    examples = [trial for trial in trials if not trial.sample.row]
    regressions = [_regression(trials)] if _is_worse(trials, _TOLERANCE, deviations=2) else []
    labels = [sample.skill for sample in after.ranker.samples if sample.row]
    # Rows that show the traffic may make up for what a rare skill loses. A few rows may not.
    if weight_of_rows(labels, len(after.pack.routed)) < 0.5:
        if not regressions and _is_worse(examples, _EXAMPLES_TOLERANCE, deviations=1):
            regressions.append(_regression(examples))
        regressions += _of_skills(trials)
    broken = sorted((t for t in trials if regressions and t.loss > _BROKEN), key=lambda t: -t.loss)
    changes = [
        pb.SentenceChange(
            row=pb.LabelledRow(text=trial.sample.said, skill=trial.sample.skill or ""),
            verdict="broken",
            before=trial.before,
            after=trial.after,
        )
        for trial in broken[:_LISTED]
    ]
    return pb.Comparison(regressions=regressions, changes=changes)


def _trials(before: Release, after: Release, step: Callable[[int, int], None]) -> Iterator[Trial]:
    known = {(sample.text, sample.skill) for sample in before.ranker.samples if sample.row}
    # A card's last text is its description, which nobody says.
    last = {sample.skill: sample for sample in after.ranker.samples if not sample.row}
    samples = [
        s
        for s in after.ranker.samples
        if ((s.text, s.skill) not in known if s.row else s.skill and s is not last[s.skill])
    ]
    folds = [samples[fold::_FOLDS] for fold in range(min(_FOLDS, len(samples)))]
    folds = folds[: math.ceil(_FOLDS * _ENOUGH / max(len(samples), 1))]
    for done, fold in enumerate(folds):
        step(done, len(folds))
        yield from map(Trial, fold, _answers(before, fold), _answers(after, fold))
    step(len(folds), len(folds))


def _answers(release: Release, samples: Sequence[Sample]) -> Iterator[pb.Answer]:
    """By the encoder alone, which is all that rows teach."""
    texts, bounds = {sample.text for sample in samples}, release.thresholds
    ranker = release.ranker.without(texts)
    row_evidence = release.row_evidence and RowEvidence(release.row_evidence.ranker.without(texts))
    for sample in samples:
        query = ranker.query(sample)
        signals = ranker.signals(query, list(ranker.recall(query, CANDIDATES)))
        if row_evidence:
            row_evidence.add_to(signals, sample)
        ranking = fuse(signals, ENCODER_WEIGHTS)
        confidence = release.fitted.encoder_confidence(ranking.evidence)
        unsure = DECISION_CLARIFY if confidence >= bounds.clarify else DECISION_REJECT
        decision = DECISION_EXECUTE if confidence >= bounds.act else unsure
        yield pb.Answer(skill=ranking.first, decision=decision, confidence=confidence)


def _is_worse(trials: Sequence[Trial], tolerance: float, deviations: float) -> bool:
    """By more than the `tolerance`, and than chance would make it."""
    losses = [trial.loss for trial in trials]
    if len(losses) < 2:
        return False
    return fmean(losses) > tolerance + deviations * stdev(losses) / math.sqrt(len(losses))


def _of_skills(trials: Sequence[Trial]) -> Iterator[pb.Regression]:
    by_skill = defaultdict(list)
    for trial in trials:
        by_skill[trial.sample.skill].append(trial)
    for skill, own in by_skill.items():
        loss = sum(trial.loss for trial in own)
        if skill and loss >= max(_SKILL_LOSS, _SKILL_TOLERANCE * len(own)):
            yield _regression(own, skill)


def _regression(trials: Sequence[Trial], skill: str = "") -> pb.Regression:
    lost = sum(trial.loss > _BROKEN for trial in trials)
    return pb.Regression(
        kind=pb.REGRESSION_KIND_HELD_OUT, skill=skill, lost=lost, total=len(trials)
    )
