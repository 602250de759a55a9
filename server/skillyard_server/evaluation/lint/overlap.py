"""The lint rules that find cards which overlap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.evaluation.lint.findings import Finding
from skillyard_server.evaluation.similarity import SimilarPair
from skillyard_server.release.preprocessor import Preprocessor, exclusions_of

# Similarities. Reading and setting one value, which exclusions keep apart, come to about 0.92.
_SAME, _CLOSE, _RELATED = 0.95, 0.9, 0.6


@dataclass(frozen=True)
class RankedExample:
    """A card's own sentence, routed."""

    skill: str
    text: str
    beaten_by: str | None
    """The skill that came first or tied with it; None when it won."""


def overlap_findings(
    skills: Sequence[Skill],
    preprocessor: Preprocessor,
    examples: Sequence[RankedExample],
    nearest: Sequence[SimilarPair],
) -> Iterator[Finding]:
    """A skill's `examples` stand together."""
    shared = _shared_examples(skills, preprocessor)
    for skill, group in groupby(examples, lambda each: each.skill):
        yield from _losses(skill, group, shared)
    unguarded = {skill.id for skill in skills if not exclusions_of(skill)}
    yield from _overlaps(nearest, unguarded)
    for pair in nearest:
        if pair.first in unguarded:
            hint = f"; it is closest to {pair.second}" if pair.similarity >= _RELATED else ""
            fix = "Add `exclusions`: the similar requests that the skill must not take."
            yield Finding(pair.first, "no-exclusions", f"no exclusions{hint}", fix)


def _shared_examples(
    skills: Sequence[Skill], preprocessor: Preprocessor
) -> dict[tuple[str, str], str]:
    """For a skill and an example of it, another skill that has the same one."""
    holders: defaultdict[tuple[str, bytes], list[tuple[str, str]]] = defaultdict(list)
    for skill in skills:
        # Skills for different roles, places or hours may well answer the same sentence.
        access = skill.access.SerializeToString(deterministic=True)
        for text in skill.card.examples:
            holders[preprocessor.for_encoder(text), access].append((skill.id, text))
    return {
        (skill, text): other
        for group in holders.values()
        for skill, text in group
        for other, _ in group
        if other != skill
    }


def _losses(
    skill: str, examples: Iterable[RankedExample], shared: Mapping[tuple[str, str], str]
) -> Iterator[Finding]:
    winners = {c.text: shared.get((skill, c.text), c.beaten_by) for c in examples}
    lost = {text: winner for text, winner in winners.items() if winner}
    if len(lost) == len(winners):
        problem = f"none of its own sentences beats {', '.join(sorted(set(lost.values())))}"
        fix = "Merge the skills, or give this one examples that only it should take."
        yield Finding(skill, "never-wins", problem, fix, "error")
        return
    for text, winner in lost.items():
        if (skill, text) in shared:
            problem = f'"{text}" reads the same as an example of {winner}'
            yield Finding(skill, "shared-example", problem, "Keep it on one card only.", "error")
        else:
            fix = "Move the example to the other card, or add more like it to this one."
            yield Finding(skill, "overlap", f'its example "{text}" does not beat {winner}', fix)


def _overlaps(nearest: Sequence[SimilarPair], unguarded: set[str]) -> Iterator[Finding]:
    told: set[frozenset[str]] = set()
    for pair in nearest:
        both = frozenset((pair.first, pair.second))
        if both not in told and pair.similarity >= (_CLOSE if both & unguarded else _SAME):
            told.add(both)
            problem = f"reads much like {pair.second} (likeness {pair.similarity:.2f})"
            fix = "Put the difference in both cards' examples and exclusions, or merge the skills."
            yield Finding(pair.first, "overlap", problem, fix)
