"""Holds out, for each skill, sentences that the models are not shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.labels import Label
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import Pack

_MAX_SENTENCES = 20  # For one skill. Each costs a rerank for every pair that the skill is in.
_MAX_SPLITS = 3  # Each costs a release.


@dataclass(frozen=True)
class Split:
    pack: Pack
    sentences: Mapping[str, Sequence[str]]
    """By skill. None of them is on a card of `pack`."""


def held_out_splits(pack: Pack, labels: Sequence[Label]) -> list[Split]:
    """Test sentences and labelled rows; a skill with neither lends one example to each split."""
    reading = Preprocessor(pack).for_encoder
    shown = {reading(text) for skill in pack.routed_skills for text in skill.card.examples}
    tests = [Label(text, skill) for skill, e in pack.routed.items() for text in e.positives]
    given: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for label in [*labels, *tests]:
        if label.skill and (read := reading(label.text)) not in shown:
            given[label.skill].setdefault(read, label.text)
    # Examples that read the same leave a card together, and a card always keeps one.
    spare = {
        skill.id: list(distinct.values())
        for skill in pack.routed_skills
        if skill.id not in given
        and len(distinct := {reading(text): text for text in skill.card.examples}) > 1
    }
    splits = []
    for at in range(_MAX_SPLITS):
        entries = dict(pack.entries)
        sentences = {s: [*texts.values()][:_MAX_SENTENCES] for s, texts in given.items() if not at}
        for skill, texts in spare.items():
            if at < len(texts):
                copy = Skill()
                copy.CopyFrom(entries[skill].skill)
                kept = [text for text in copy.card.examples if reading(text) != reading(texts[at])]
                copy.card.examples[:] = kept
                entries[skill], sentences[skill] = replace(entries[skill], skill=copy), [texts[at]]
        if sentences:
            splits.append(Split(replace(pack, entries=entries), sentences))
    return splits
