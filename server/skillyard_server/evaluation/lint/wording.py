"""The lint rules that read only the cards, and need no model."""

import re
from collections.abc import Iterator
from functools import cache

from skillyard.text.normalize import fold, whole_word, word_list
from skillyard_protos.v1.skill_pb2 import EFFECT_UNSPECIFIED, Skill
from skillyard_server.evaluation.lint.findings import Finding
from skillyard_server.evaluation.text import length_of
from skillyard_skills.pack.model import Entry, Pack

MIN_EXAMPLES = 3
_MIN_DESCRIPTION, _MAX_DESCRIPTION, _MAX_CARD = 3, 80, 250
_IDENTIFIER = r"[a-z][a-z0-9]*(?:_[a-z0-9]+)+"


def wording_findings(entry: Entry) -> Iterator[Finding]:
    yield from _effect(entry.skill)
    if entry.skill.internal:  # No model reads its card.
        if entry.positives or entry.negatives:
            problem = "it is internal, so its test sentences are never tried"
            fix = "Move the sentences to a card that uses the skill."
            yield Finding(entry.skill.id, "internal-test", problem, fix)
        return
    for rule in (_examples, _vague_exclusions, _technical_words, _length):
        yield from rule(entry.skill)
    examples = set(map(fold, entry.skill.card.examples))
    for text in entry.positives:
        if fold(text) in examples:
            fix = "Reword the test sentence, or it tests nothing."
            yield Finding(entry.skill.id, "seen-test", f'"{text}" is also an example', fix)
    for text in entry.negatives:
        if fold(text) in examples:
            problem = f'"{text}" is both an example and a negative test'
            yield Finding(entry.skill.id, "contradiction", problem, "Remove one of them.", "error")


def unused_findings(pack: Pack) -> Iterator[Finding]:
    reached = list(pack.routed)
    for skill in reached:  # It grows as it is read.
        entry = pack.entries[skill]
        used = {*entry.skill.steps, *filter(None, [entry.policy.fallback])}
        reached += used.difference(reached) if used else ()
    for skill in pack.entries.keys() - reached:
        fix = "Make it a step or a fallback, or remove `internal`."
        yield Finding(skill, "unused-internal", "it is internal, and nothing uses it", fix)


def _effect(skill: Skill) -> Iterator[Finding]:
    if skill.effect == EFFECT_UNSPECIFIED:
        problem = "no stated effect, so every call needs confirming"
        yield Finding(
            skill.id, "no-effect", problem, "Set `effect` to read, write or irreversible."
        )


def _examples(skill: Skill) -> Iterator[Finding]:
    if (count := len(set(map(fold, skill.card.examples)))) < MIN_EXAMPLES:
        problem = f"distinct examples: {count}" if count else "no examples"
        fix = f"Give at least {MIN_EXAMPLES} `examples`, each worded as a different speaker would."
        yield Finding(skill.id, "few-examples", problem, fix)


def _vague_exclusions(skill: Skill) -> Iterator[Finding]:
    for text in skill.card.exclusions:
        if not length_of(_any_of(word_list(__package__, "vague")).sub(" ", fold(text))):
            fix = "Name the request that the skill must not take, in a speaker's words."
            yield Finding(skill.id, "vague-exclusion", f'"{text}" names nothing', fix)


def _technical_words(skill: Skill) -> Iterator[Finding]:
    description, said = fold(skill.card.description), fold(" ; ".join(skill.card.examples))
    found = [
        *_any_of(word_list(__package__, "technical")).findall(description),
        *re.findall(_IDENTIFIER, description),
    ]
    # A word that the examples use too is this skill's speakers' own.
    if foreign := [word for word in dict.fromkeys(found) if word not in said]:
        fix = "Say what the speaker gets, in the speaker's words."
        yield Finding(skill.id, "technical", f"the description says {', '.join(foreign)}", fix)


def _length(skill: Skill) -> Iterator[Finding]:
    card = skill.card
    described = length_of(card.description)
    whole = sum(
        map(length_of, [card.description, *card.examples, *card.exclusions, *card.mistakes])
    )
    if described < _MIN_DESCRIPTION:
        problem = f'the description is only "{card.description}"' if described else "no description"
        yield Finding(skill.id, "length", problem, "Say in one sentence what is done, and to what.")
    if described > _MAX_DESCRIPTION:
        fix = f"Cut the description to {_MAX_DESCRIPTION} Chinese characters or words."
        yield Finding(skill.id, "length", f"the description has {described}", fix)
    elif whole > _MAX_CARD:
        fix = f"Cut the card to {_MAX_CARD} Chinese characters or words; give more rows to --learn."
        yield Finding(skill.id, "length", f"the card has {whole}", fix)


@cache
def _any_of(vocabulary: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(whole_word, sorted(vocabulary, key=len, reverse=True))))
