"""Fits the tagger, and finds on rows that it did not see where it helps and how sure it may be."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import scipy

from skillyard.text.normalize import Normalizer
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_struct, from_value
from skillyard_server.arguments.nesting import values_at
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.response import response
from skillyard_server.arguments.tagging.merging import Overrides, overrides_by_skill
from skillyard_server.arguments.tagging.samples import Tag, TrainingSample, digest
from skillyard_server.arguments.tagging.spans import Baseline, is_same
from skillyard_server.arguments.tagging.tagger import Tagger, TaggerMetadata
from skillyard_server.arguments.tagging.words import Words
from skillyard_server.models.logistic import fit_logistic
from skillyard_server.models.tagger_network import (
    END,
    INSIDE,
    START,
    Example,
    Floats,
    Weights,
    initial_weights,
)

# Each network goes without a fifth of the rows, and is tried on those. All five are served.
NETWORKS = 5
_MIN_STEPS, _STEPS_A_ROW, _MAX_STEPS = 100, 2, 1000
_MAX_FEATURES = 4000
_MAX_TRIALS = 2000
# A skill's own trials are joined by this many at the pack's rate, and must show a gain of a row.
_POOLED = 10
_BOUNDS = (0.7, 0.75, 0.8, 0.85)
# Where the calibration starts, and how hard it is held there.
_PRIOR, _PRIOR_WEIGHTS = np.array([-0.5, 0.6, -2.5]), np.array([1.0, 8.0, 0.5])
_SIGNS = ((None, None), (0, None), (None, 0))


@dataclass(frozen=True)
class Row:
    skill: Skill
    sample: TrainingSample
    baseline: Baseline
    words: Words


def fit(
    rows: Sequence[Row],
    variants: Sequence[tuple[TrainingSample, Words]],
    metadata: TaggerMetadata,
    earlier: Tagger | None,
    normalize: Normalizer,
    progress: Callable[[int, int], None],
) -> Tagger:
    """With an `earlier` tagger, it goes on from there for as long as the new rows call for."""
    known = earlier.metadata if earlier else TaggerMetadata(rows=[])
    uses = Counter(name for row in rows for word in row.words.features for name in word)
    # A word that comes once stands for those that never do.
    features = [name for name, n in uses.most_common(_MAX_FEATURES) if n > 1]
    tags = {Tag(own.name) for row in rows for own in row.sample.spans.values()}
    tags = tags.union(*(row.sample.implied for row in rows))
    read = [(row.sample, row.baseline) for row in rows]
    tagger = Tagger(
        metadata.model_copy(
            update=dict(
                features=list(dict.fromkeys([*known.features, *features])),
                tags=list(dict.fromkeys([*known.tags, *sorted(tags)])),
                overrides=Overrides.of(read, normalize),
                own_overrides=overrides_by_skill(read, normalize),
            )
        ),
        {},
    )
    steps = min(_MIN_STEPS + _STEPS_A_ROW * len({*metadata.rows} - {*known.rows}), _MAX_STEPS)
    done = count(1)
    networks = _networks(
        tagger, rows, variants, earlier, steps, lambda: progress(next(done), NETWORKS * steps)
    )
    tried = _tried(tagger.metadata, networks, rows[-_MAX_TRIALS:], normalize)
    return Tagger(tried, _together(networks))


def is_right(reading: Reading, sample: TrainingSample, normalize: Normalizer) -> bool:
    given = from_struct(response(reading).arguments)
    for own in sample.form.fields:
        default = values_at(from_value(own.parameter.rules.default_value), ())
        read, stated = (values_at(a, own.path) or default for a in (given, sample.row.arguments))
        same = (is_same(a, b, normalize) for a, b in zip(read, stated, strict=False))
        if len(read) != len(stated) or not all(same):
            return False
    return True


def _networks(
    tagger: Tagger,
    rows: Sequence[Row],
    variants: Sequence[tuple[TrainingSample, Words]],
    earlier: Tagger | None,
    steps: int,
    each_step: Callable[[], None],
) -> list[Weights]:
    from skillyard_server.models.tagger_training import batches_of, trained  # It imports torch.

    # The networks learn from states of mean 0 and spread 1, and are stored to take them raw.
    recent = np.concatenate([row.words.states for row in rows[-_MAX_TRIALS:]])
    mean, spread = recent.mean(0), recent.std(0) + 0.1 * recent.std()

    def examples(pairs: Iterable[tuple[TrainingSample, Words]]) -> list[tuple[set[int], Example]]:
        return [
            (_folds(sample), _example(tagger, sample, words, (words.states - mean) / spread))
            for sample, words in pairs
        ]

    real, made = examples((row.sample, row.words) for row in rows), examples(variants)
    networks: list[Weights] = []
    for fold in range(NETWORKS):
        start = initial_weights(len(mean), fold)
        if earlier:
            start = {name: weights[fold] for name, weights in earlier.networks.items()}
            start["bias"] = start["bias"] + mean @ start["projection"]
            start["projection"] = start["projection"] * spread[:, None]
        for table, names in (
            ("features", tagger.metadata.features),
            ("labels", tagger.metadata.tags),
        ):
            more = np.zeros((len(names) + 1 - len(start[table]), *start[table].shape[1:]))
            start[table] = np.concatenate([start[table], more], dtype=np.float32)
        seen, varied = ([e for folds, e in each if fold not in folds] for each in (real, made))
        batches = batches_of(seen, varied, fold)
        network = trained(start, batches, steps, fold, each_step) if seen else start
        network["projection"] = network["projection"] / spread[:, None]
        network["bias"] = network["bias"] - mean @ network["projection"]
        networks.append(network)
    return networks


def _example(tagger: Tagger, sample: TrainingSample, words: Words, states: Floats) -> Example:
    tags, rows = tagger.tags_of(sample.form)
    truth = np.zeros((len(states), len(tags), 3), bool)
    for at, (own, tag) in enumerate(tags):
        truth[:, at] = tag in sample.implied
        for span in (s for s, field in sample.spans.items() if field == own and not tag.value):
            first, last = words.within(span)
            truth[first, at, START] = truth[last, at, END] = True
            truth[first : last + 1, at, INSIDE] = True
    # A text that was not found counts neither for its argument nor against it. A number does
    # count: if the row has -20, the 20 in its sentence is not to be taken.
    lost = {own.name for own, value in sample.unsaid if isinstance(value, str)} & {*sample.unfound}
    labels = rows * np.array([own.name not in lost for own, _ in tags], bool)
    implied = np.array([bool(tag.value) for _, tag in tags], bool)
    # What a sentence implies may lie in a value, as a plumber does in a leak.
    if any(source.implied != sample.implied for source in sample.sources):
        labels[implied] = 0
    implied &= labels > 0
    return Example(states.astype(np.float16), tagger.features_of(words), labels, implied, truth)


def _tried(
    metadata: TaggerMetadata,
    networks: Sequence[Weights],
    rows: Sequence[Row],
    normalize: Normalizer,
) -> TaggerMetadata:
    wording = Counter(word for row in rows for word in row.sample.wording)
    # To a row that is tried, a word that only it has is strange.
    others = metadata.model_copy(update={"wording": [word for word, n in wording.items() if n > 1]})
    alone = [Tagger(others, _together([network])) for network in networks]
    gains, trials, misread = Counter[str](), [], []
    for row in rows:
        (fold,) = _folds(row.sample)
        tagged = alone[fold].tag(
            row.skill, row.baseline, row.words, *alone[fold].hidden([row.words])
        )
        right = is_right(tagged.reading, row.sample, normalize)
        anyway = is_right(row.baseline.guessed, row.sample, normalize)
        gains[row.skill.id] += right - anyway
        trials.append((tagged.evidence, right))
        if not (anyway or row.sample.unfound):
            misread.append(digest(row.skill.id, row.sample.said.text))
    pooled = _POOLED * gains.total() / (len(rows) + _POOLED)
    skills = sorted(skill for skill, gain in gains.items() if gain + pooled > 0)
    evidence, hits = np.array([each for each, _ in trials]), [right for _, right in trials]
    weights = fit_logistic(evidence, hits, _PRIOR, precision=_PRIOR_WEIGHTS, bounds=_SIGNS)
    calibration = [round(float(weight), 4) for weight in weights]
    risks = 1 - scipy.special.expit(evidence @ calibration)
    passing = ((bound, risks[risks <= 1 - bound]) for bound in _BOUNDS)
    return metadata.model_copy(
        update=dict(
            skills=skills,
            sentences=misread,
            wording=sorted(wording),
            calibration=calibration,
            misread={
                bound: round(float(own.sum()) / max(len(own), 1), 4) for bound, own in passing
            },
        )
    )


def _folds(sample: TrainingSample) -> set[int]:
    return {zlib.crc32(own.said.text.encode()) % NETWORKS for own in sample.sources or [sample]}


def _together(networks: Sequence[Weights]) -> Weights:
    return {name: np.stack([network[name] for network in networks]) for name in networks[0]}
