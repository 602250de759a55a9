"""Gives a release its tagger: the one that it had, or one fitted to its rows."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from skillyard_server.arguments.tagging import learning
from skillyard_server.arguments.tagging.samples import (
    TrainingSample,
    digest,
    sample_of,
    variants,
    with_implied,
)
from skillyard_server.arguments.tagging.spans import Baseline
from skillyard_server.arguments.tagging.tagger import Tagger, TaggerMetadata
from skillyard_server.arguments.tagging.words import MAX_WORDS, Words
from skillyard_server.labels import Label
from skillyard_server.observability.progress import in_thread, with_progress
from skillyard_server.release.corpus import Corpus
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

_MAX_ROWS = 6000
_VARIANTS_A_ROW, _MAX_VARIANTS = 30, 3000
# While fewer of the rows than this share have changed, the earlier tagger is a good start.
_LITTLE_CHANGE = 0.1
_NAMED = 10
_AT_ONCE = 16


async def tagger_for(
    pack: Pack, corpus: Corpus, labels: Sequence[Label], stored: str
) -> tuple[str, Tagger | None]:
    """`stored` is as `Fitted` holds a tagger. Returns the one to store, and that one parsed."""
    fit = partial(_fitted, pack, corpus, labels, stored)
    text = await (fit() if stored else corpus.learned(labels, fit))
    return text, Tagger.parse(text) if text else None  # Rounded, as it will be after a restart.


async def _fitted(pack: Pack, corpus: Corpus, labels: Sequence[Label], stored: str) -> str:
    """Empty if the parsers need no tagger."""
    preprocessor, normalize = corpus.preprocessor, corpus.preprocessor.normalize
    rows = _training_rows(pack, labels)
    contracts = {
        skill.id: [(p.name, p.type, p.repeated) for p in skill.inputs] for skill in pack.skills
    }
    keys = [digest(normalize(r.text), r.skill, r.arguments, contracts[str(r.skill)]) for r in rows]
    earlier = Tagger.parse(stored) if stored else None
    changed = {*keys} ^ {*(earlier.metadata.rows if earlier else ())}
    if not changed:
        return stored
    read = await asyncio.to_thread(_read, pack, preprocessor, rows)
    samples = [sample for sample, _ in read]
    _report(samples)
    if all(learning.is_right(u.guessed, own, normalize) or own.unfound for own, u in read):
        return ""
    if len(changed) > _LITTLE_CHANGE * len(rows):
        earlier = None
    new = [own for own, key in zip(samples, keys, strict=True) if not earlier or key in changed]
    wanted = min(_VARIANTS_A_ROW * len(new), _MAX_VARIANTS)
    made = list(variants(new, samples, wanted, normalize))

    async def words_of(sample: TrainingSample) -> Words | None:
        masked = preprocessor.masked(sample.said.text)
        embedding = await corpus.models.encoder.embed(masked.text)
        return Words.of(str(sample.row.skill), sample.said, masked, embedding.tokens)

    words = await with_progress(
        "Reading arguments", words_of, [*samples, *made], _AT_ONCE, corpus.progress
    )
    real = [
        learning.Row(pack.entries[str(sample.row.skill)].skill, sample, baseline, own)
        for (sample, baseline), own in zip(read, words, strict=False)
        if own
    ]
    if long := len(samples) - len(real):
        log.warning("%d rows have over %d words, and teach no arguments.", long, MAX_WORDS)
    if not any(row.sample.spans or row.sample.implied for row in real):
        return ""
    varied = [(sample, own) for sample, own in zip(made, words[len(samples) :], strict=True) if own]
    work = partial(learning.fit, real, varied, TaggerMetadata(rows=keys), earlier, normalize)
    return (await in_thread("Learning arguments", work, corpus.progress)).text()


def _training_rows(pack: Pack, labels: Sequence[Label]) -> list[Label]:
    """The rows and examples that state their arguments. Of two for one sentence, the later."""
    examples = [
        Label(text, skill, arguments, entry.example_times.get(text))
        for skill, entry in pack.routed.items()
        for text, arguments in entry.example_arguments.items()
    ]
    rows = {
        (row.skill, row.text): row
        for row in [*labels, *examples]
        if row.skill and row.arguments is not None and pack.entries[row.skill].skill.inputs
    }
    return list(rows.values())[-_MAX_ROWS:]


def _read(
    pack: Pack, preprocessor: Preprocessor, rows: Sequence[Label]
) -> list[tuple[TrainingSample, Baseline]]:
    now = datetime.now(UTC).astimezone()
    baseline = [
        Baseline.of(
            preprocessor.extractor,
            pack.entries[str(row.skill)].skill,
            preprocessor.normalize.aligned(row.text),
            row.now or now,
        )
        for row in rows
    ]
    samples = [
        sample_of(*pair, preprocessor.normalize) for pair in zip(rows, baseline, strict=True)
    ]
    return list(zip(with_implied(samples), baseline, strict=True))


def _report(samples: Sequence[TrainingSample]) -> None:
    if lost := [sample for sample in samples if sample.unfound]:
        log.warning(
            "%d of %d rows have a value that is not in their text or their contract. "
            "The rest of each row is learned:\n%s",
            len(lost),
            len(samples),
            "\n".join([*map(_named, lost[:_NAMED]), *["  …"] * (len(lost) > _NAMED)]),
        )


def _named(sample: TrainingSample) -> str:
    secret = any(own.parameter.rules.sensitive for own in sample.form.fields)
    text = "a sensitive sentence" if secret else repr(sample.row.text[:80])
    return f"  {sample.row.skill}, {', '.join(sample.unfound)}: {text}"
