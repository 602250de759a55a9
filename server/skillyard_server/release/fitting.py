"""Fits a release's signal weights to its cards' examples, and its confidence to labelled rows."""

import asyncio
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from skillyard_server.arguments.fields import in_words
from skillyard_server.labels import Label
from skillyard_server.models.interface import CardHandle, Signals
from skillyard_server.models.url.errors import ModelUnavailableError
from skillyard_server.ranking.calibration.fit import fit, held_out, wrong_share
from skillyard_server.ranking.calibration.row_evidence import RowEvidence
from skillyard_server.ranking.calibration.weights import MIN_TRIALS, fit_weights, usual_weights
from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS, Weights, add_model_signals, fuse
from skillyard_server.ranking.rerank.ranker import CANDIDATES, Ranker
from skillyard_server.ranking.row_weight import weight_of_rows
from skillyard_server.release.corpus import Corpus
from skillyard_server.release.release import Release

# A labelled row, and the signals of its candidates.
Row = tuple[Sample, dict[str, Signals]]

# At start-up, each costs one rerank and the keys and values of one card.
_GPU_TRIALS, _CPU_TRIALS = 60, 20
_FOLDS = 10
_ENOUGH_SCORED = 0.8  # Of the rows. A model at a URL may fail on an odd sentence every time.
_ENOUGH_CROSS_FITTED = 2000  # More rows would not move the confidence's few coefficients.


async def signal_weights(corpus: Corpus, cards: Mapping[str, CardHandle]) -> Weights | None:
    """Every card loses its last example, and some of those examples are routed. Where too few
    cards have one, their names stand in.

    None if the language model does not answer.
    """
    last = [Label(s.card.examples[-1], s.id) for s in corpus.skills if s.card.examples]
    names = [Label(in_words(s.card.name or s.id), s.id) for s in corpus.skills]
    by_example = len(last) >= MIN_TRIALS
    samples = await corpus.read("Reading examples", last if by_example else names)
    held = {(sample.skill, sample.text) for sample in samples if by_example}
    ranker = await corpus.ranker([s for s in corpus.cards if (s.skill, s.text) not in held])
    most = _GPU_TRIALS if corpus.models.on_gpu or corpus.models.settings.model_url else _CPU_TRIALS
    shortened = {skill: card.without_last_example() for skill, card in cards.items()}
    rows = _among_rivals(ranker, samples, most)
    if (scored := await _reranked(corpus, "Weighing signals", rows, shortened)) is None:
        return None
    trials = [(str(sample.skill), signals) for sample, signals in scored]
    return fit_weights(trials) if by_example else usual_weights(trials)


def _among_rivals(ranker: Ranker, samples: Sequence[Sample], most: int) -> list[Row]:
    """In groups of skills that are recalled together, so that the trials share their cards."""
    own, rows = {str(sample.skill): sample for sample in samples}, dict[str, Row]()
    for seed in sorted(samples, key=lambda sample: zlib.crc32(str(sample.skill).encode())):
        if len(rows) < most and seed.skill not in rows:
            recalled = ranker.recall(ranker.query(seed), CANDIDATES)
            group = list(dict.fromkeys([str(seed.skill), *recalled]))[:CANDIDATES]
            for skill in (skill for skill in group if skill in own and skill not in rows):
                rows[skill] = own[skill], ranker.signals(ranker.query(own[skill]), group)
    return list(rows.values())


async def calibrated(corpus: Corpus, release: Release, samples: list[Sample]) -> Release:
    """With its confidences fitted to these rows."""
    bounds, rows = release.thresholds, await _cross_fitted(corpus, release, samples)
    weight = weight_of_rows([sample.skill for sample in samples], len(corpus.skills))
    ranked = [(fuse(signals, ENCODER_WEIGHTS), sample.skill) for sample, signals in rows]
    fitted = release.fitted.updated(encoder_confidence=fit(ranked, weight))
    outcomes = held_out(ranked, weight)
    if release.card_handles and not fitted.without_model:
        sure = [corpus.models.cascades and o.confidence >= bounds.act for o in outcomes]
        doubtful = [row for row, skipped in zip(rows, sure, strict=True) if not skipped]
        scored = await _reranked(corpus, "Calibrating", doubtful, release.card_handles)
        if scored is None:
            fitted = fitted.for_the_encoder_alone()
        else:
            ranked = [(fuse(signals, fitted.weights), sample.skill) for sample, signals in scored]
            outcomes = [*compress(outcomes, sure), *held_out(ranked, weight)]
            fitted = fitted.updated(confidence=fit(ranked, weight))
    fitted = fitted.updated(misrouted=wrong_share(outcomes, bounds.act))
    return replace(release, fitted=fitted, outcomes=outcomes)


async def _cross_fitted(corpus: Corpus, release: Release, samples: list[Sample]) -> list[Row]:
    """Each row's signals, from a ranker that learned neither it nor copies of it."""
    rows: list[Row] = []
    folds = [(zlib.crc32(sample.text.encode()) % _FOLDS, sample) for sample in samples]
    for fold in sorted({own for own, _ in folds}):
        corpus.progress("Cross-fitting", len(rows), len(samples))
        ranker = await corpus.ranker([*corpus.cards, *(s for own, s in folds if own != fold)])
        unseen = [sample for own, sample in folds if own == fold]
        if release.row_evidence:  # The cards alone rank.
            for sample, signals in _recalled(release.ranker, unseen):
                RowEvidence(ranker).add_to(signals, sample)
                rows.append((sample, signals))
        else:
            rows += await asyncio.to_thread(_recalled, ranker, unseen)
            if len(rows) >= _ENOUGH_CROSS_FITTED:
                break
    corpus.progress("Cross-fitting", len(samples), len(samples))
    return rows


def _recalled(ranker: Ranker, samples: Sequence[Sample]) -> list[Row]:
    queries = map(ranker.query, samples)
    return [(q.sample, ranker.signals(q, list(ranker.recall(q, CANDIDATES)))) for q in queries]


async def _reranked(
    corpus: Corpus, job: str, rows: list[Row], cards: Mapping[str, CardHandle]
) -> list[Row] | None:
    """The rows that now have the language model's signals too, or None if they are too few."""

    async def rerank(row: Row) -> bool:
        assert corpus.models.reranker
        try:
            await add_model_signals(row[1], corpus.models.reranker, row[0].said, cards)
        except ModelUnavailableError:
            return False
        return True

    scored = list(compress(rows, await corpus.each(job, rerank, rows)))
    return scored if len(scored) >= _ENOUGH_SCORED * len(rows) else None
