"""Tells the text that a command passes on from the words that are about the command."""

import re

from skillyard.text.answers import is_blank, is_free_text, labels_of, refuses, without_labels
from skillyard.text.language import matches, patterns, without
from skillyard.text.sentence import Clause, clauses, is_open_ended, masked
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Skill

_OPENING = re.compile(r"[a-z]+|.")


def without_dictation(
    clause: Clause, found: pb.ExtractArgumentsResponse, skill: Skill, catalog: Catalog
) -> str:
    """The server's `wording`, also without the markers of a guess after the skill's own words."""
    text, wording = clause.text, found.wording or clause.text
    guessed = sorted(
        (span.start, span.end)
        for source in found.sources.values()
        for span in source.spans
        if source.origin == pb.ORIGIN_MODEL
    )
    if not guessed:
        return wording
    start, name = guessed[0][0], catalog.normalize(skill.card.name)
    lead, told = without("courtesy", text[:start]), text[start:]
    if lead and _takes_back(text.partition(name)[2] or told, f"{name} {lead}"):
        return text  # However sure the guess, it may have swallowed this.
    followed = guessed[-1][1] < len(text.rstrip(".!"))
    if clause.question or followed or any(matches("afterthought", w) for w in (told, lead + told)):
        return wording
    if matches("dictating", lead):
        examples = (without("courtesy", catalog.normalize(each)) for each in skill.card.examples)
        opens_alike = _opening(lead) in map(_opening, (name, *examples))
        # The 说 of 发个公告说 would pass for a report if the sentence seemed to end there.
        return wording[:start] + "_" if opens_alike else wording
    if lead != name or clause.negated:
        return wording
    states = (m.span() for pattern in patterns("state") for m in pattern.finditer(told))
    bare = text[:start] + masked(told, states)
    return wording if clauses(bare, split=False)[0].doubtful else bare


def holds_only_values(
    text: str, found: pb.ExtractArgumentsResponse, skill: Skill, catalog: Catalog
) -> bool:
    """As a form does that was filled in for the skill: 3号机，转速800."""
    labels = (catalog.normalize(label) for p in skill.inputs for label in labels_of(p))
    texts = (found.sources.get(p.name, pb.Source()) for p in skill.inputs if is_free_text(p))
    if any(is_open_ended(text, (s.start, s.end)) for source in texts for s in source.spans):
        return False
    return is_blank(without_labels(found.rest, labels))


def _takes_back(told: str, wording: str) -> bool:
    endings = (told[at:] for at in range(len(told)))
    return matches("retraction", told) or any(refuses(ending, wording) for ending in endings)


def _opening(text: str) -> list[str]:
    return _OPENING.findall(text)[:1]
