"""How well some words name a skill, by its card."""

import re

from skillyard.steps.turn import Turn
from skillyard.text.terms import is_covered, shared
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill

NAME_WEIGHT = 2
_HEAD = re.compile(r"[a-z]+$|..$")


def names_of(turn: Turn, skill: Skill) -> list[str]:
    names = (skill.card.name, *(replies.name for replies in skill.replies.values()), skill.id)
    return [own for name in names if (own := turn.catalog.normalize(name.replace("_", " ")))]


def topic_of(turn: Turn, skill: Skill) -> str:
    """Without its examples, whose values say nothing of what it is."""
    return " ".join([*names_of(turn, skill), turn.catalog.normalize(skill.card.description)])


def examples_of(turn: Turn, skill: Skill) -> list[str]:
    return [*map(turn.catalog.normalize, skill.card.examples)]


def is_named_in(turn: Turn, text: str, skill: Skill) -> bool:
    return bool(shared(text, topic_of(turn, skill)))


def score(turn: Turn, words: str, skill: Skill) -> int:
    card = " ".join([topic_of(turn, skill), *examples_of(turn, skill)])
    return NAME_WEIGHT * shared(words, " ".join(names_of(turn, skill))) + shared(words, card)


def is_plainly(turn: Turn, subject: str, skill: Skill) -> bool:
    """退款 names 订单退款 beyond doubt, and 订单 does not. A read is easily made again."""
    if skill.effect == EFFECT_READ:
        return is_covered(subject, topic_of(turn, skill))
    names = names_of(turn, skill)
    has_head = any((head := _HEAD.search(name)) and shared(subject, head[0]) for name in names)
    return has_head and is_covered(subject, " ".join(names))
