"""Builds a release from a pack, and from labelled rows where there are any."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.labels import Label
from skillyard_server.models.interface import CardHandle, Models
from skillyard_server.observability.progress import Progress, silent
from skillyard_server.ranking.calibration.confidence import DEFAULT_CONFIDENCE
from skillyard_server.ranking.calibration.row_evidence import RowEvidence
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS
from skillyard_server.release import fitting
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.confidence_cap import ConfidenceCap
from skillyard_server.release.corpus import Caches, Corpus
from skillyard_server.release.fitted import Fitted
from skillyard_server.release.identity import release_id
from skillyard_server.release.release import Release
from skillyard_server.release.tagging import tagger_for
from skillyard_server.settings import Settings
from skillyard_server.storage.cache import Cache, user_cache
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")


class Builder:
    """What `previous`, a release on the same models, has encoded, cached or fitted is kept."""

    def __init__(
        self,
        pack: Pack,
        models: Models,
        thresholds: Thresholds,
        progress: Progress = silent,
        config: RankerConfig | None = None,
        previous: Release | None = None,
        caches: Caches | None = None,
    ) -> None:
        self._pack, self._models, self._thresholds = pack, models, thresholds
        self._corpus = Corpus(
            pack, models, config or RankerConfig(), progress, previous, caches or Caches()
        )
        self._previous = previous

    async def build(
        self, labels: Sequence[Label] = (), *, learn: bool = False, fitted: Fitted | None = None
    ) -> Release:
        """`labels` fit the confidence. With `learn`, the ranking learns from them too.

        Of an earlier `fitted`, what does not depend on the rows is kept.
        """
        return await self._release(labels, learn, fitted, calibrated=False)

    async def restore(self, stored: Calibration | None, fitted: Fitted | None = None) -> Release:
        """`fitted` was stored with these rows, and is by default their own. Unless it is stale,
        nothing is fitted."""
        if not stored:
            return await self.build(fitted=fitted)
        rows, fitted = stored.rows_of(self._pack), fitted or stored.fitted
        if cause := fitted.staleness(self._models.name, self._pack):
            log.warning("The calibration is fitted again from its %d rows: %s.", len(rows), cause)
        return await self._release(rows, stored.learned, fitted, calibrated=not cause)

    async def refit(self, stored: Calibration | None, fitted: Fitted) -> Release:
        """Weighs the signals again, and fits the confidence again. The tagger is kept."""
        rows, learn = (stored.rows_of(self._pack), stored.learned) if stored else ((), False)
        return await self.build(rows, learn=learn, fitted=fitted.updated(weights={}))

    async def _release(
        self, labels: Sequence[Label], learn: bool, fitted: Fitted | None, *, calibrated: bool
    ) -> Release:
        """With `calibrated`, the confidences of `fitted` hold for these `labels`."""
        pack, corpus, preprocessor = self._pack, self._corpus, self._corpus.preprocessor
        await corpus.index_names()
        rows = await corpus.read("Reading labelled rows", labels, row=True)
        await corpus.read_cards()
        cards = await self._card_handles()
        known = self._on_these_models(fitted)
        if not (fitted and calibrated and labels):
            fitted = await self._uncalibrated(known, cards, for_rows=bool(labels))
        taught, stored = labels if learn else (), known.tagger if known else ""
        preprocessor.extractor.accounts.learn(taught)
        stored, tagger = await tagger_for(pack, corpus, taught, stored)
        ranker = await corpus.ranker([*corpus.cards, *(rows if learn else ())], served=True)
        evidence = None
        if rows and not learn:
            evidence = RowEvidence(await corpus.ranker([*corpus.cards, *rows], served=True))
        release = Release(
            id="",
            pack=pack,
            preprocessor=preprocessor,
            ranker=ranker,
            card_handles=cards,
            fitted=fitted.updated(tagger=stored),
            confidence_cap=ConfidenceCap(preprocessor, self._thresholds),
            thresholds=self._thresholds,
            embeddings=corpus.embeddings,
            tagger=tagger,
            row_evidence=evidence,
        )
        if rows and not calibrated:
            release = await fitting.calibrated(corpus, release, rows)
        identity = release_id(pack, corpus.config, self._thresholds, release.fitted, labels, learn)
        return replace(release, id=identity)

    def _on_these_models(self, fitted: Fitted | None) -> Fitted | None:
        offered = fitted, self._previous.fitted if self._previous else None
        return next((f for f in offered if f and f.models == self._models.name), None)

    async def _uncalibrated(
        self, known: Fitted | None, cards: Mapping[str, CardHandle], *, for_rows: bool
    ) -> Fitted:
        """A confidence that is about to be fitted to rows gets weights for these very cards."""
        models, pack = self._models.name, self._pack
        if known and not (
            known.staleness(models, pack)
            or (for_rows and (known.changed_cards(pack) or known.without_model))
        ):
            return known.updated(
                encoder_confidence=DEFAULT_CONFIDENCE, confidence=DEFAULT_CONFIDENCE, misrouted=0.0
            )
        weights = await fitting.signal_weights(self._corpus, cards) if cards else ENCODER_WEIGHTS
        fitted = Fitted.uncalibrated(models, pack, weights or {})
        return fitted if weights else fitted.for_the_encoder_alone()

    async def _card_handles(self) -> dict[str, CardHandle]:
        if not (reranker := self._models.reranker):
            return {}

        async def prefill(skill: Skill) -> tuple[str, CardHandle]:
            card, old = self._corpus.preprocessor.for_model(skill), self._previous
            kept = old and old.card_handles.get(skill.id)
            if old and kept and old.preprocessor.for_model(old.skill(skill.id)) == card:
                return skill.id, kept
            return skill.id, await reranker.prefill(card)

        return dict(await self._corpus.each("Caching cards", prefill, self._corpus.skills))


def builder_for(
    pack: Pack,
    models: Models,
    settings: Settings,
    stored: Calibration | None,
    progress: Progress,
    previous: Release | None = None,
) -> Builder:
    bounds = settings.over(stored.bounds) if stored else settings.thresholds
    config = RankerConfig(hierarchy=settings.hierarchy, on_gpu=models.on_gpu and not settings.ray)
    caches = Caches()
    if models.fingerprint and not previous:
        # What speakers said stays in the data folder, and only if the rows are stored anyway.
        caches = Caches(user_cache(), Cache(settings.data_dir / "cache/rows" if stored else None))
    return Builder(pack, models, bounds, progress, config, previous, caches)
