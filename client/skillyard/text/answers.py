"""Reads short answers, such as a yes, a choice or a bare value, from their text alone."""

import re
from collections.abc import Iterable, Sequence

from skillyard.text.language import languages, matches, patterns, without
from skillyard.text.normalize import Normalizer, whole_word
from skillyard_protos.v1.skill_pb2 import VALUE_TYPE_STRING, Parameter, Skill

_NOTHING = re.compile(r"[\ufffc\s,;:.!~、]*")
_PAUSE = re.compile(r"[,;.!]+ ?")
_DIGITS = "一二三四五六七八九"
_SMALL_NUMBER = re.compile(f"([{_DIGITS}]?)十([{_DIGITS}]?)|[{_DIGITS}]")


def choice_in(text: str, offers: Sequence[Skill], normalize: Normalizer) -> int | None:
    """The number of the offer that the text picks, by its place or by a part of its name."""
    if (place := place_in(text, len(offers))) is not None:
        return place
    words = without("pointing", text)
    names = [[normalize(name) for name in (o.id, o.card.name, *_other_names(o))] for o in offers]
    part = re.compile(whole_word(words))
    exact = [number for number, own in enumerate(names, 1) if {text, words} & set(own)]
    partial = [number for number, own in enumerate(names, 1) if any(map(part.search, own))]
    fitting = exact or (partial if len(words) > 1 else [])
    return fitting[0] if len(fitting) == 1 else 0 if fitting else None


def place_in(text: str, count: int) -> int | None:
    """The place, from 1, that the text picks in a list of `count`. It may lie outside the list."""
    for pattern in patterns("place"):
        if match := pattern.fullmatch(text):
            places = {w: n for each in languages().values() for w, n in each.places.items()}
            number = places.get(match["place"]) or int(with_digits(match["place"]))
            return count if number < 0 else number
    return None


def with_digits(text: str) -> str:
    """Chinese numbers under a hundred as digits, so that 三车间 and 3车间 compare equal."""

    def digits(number: re.Match[str]) -> str:
        tens, ones = (number[1] or "一", number[2]) if "十" in number[0] else ("", number[0])
        return str(sum(n * (_DIGITS.index(d) + 1) for n, d in ((10, tens), (1, ones)) if d))

    return _SMALL_NUMBER.sub(digits, text)


def is_only_an_answer(text: str) -> bool:
    return text.isdecimal() or is_a_yes_or_no(text)


def is_a_yes_or_no(text: str) -> bool:
    return any(matches(kind, text) for kind in ("affirmative", "negative", "cancellation"))


def without_yes(text: str) -> str:
    """What follows the 好的， with which a text opens; or all of it."""
    opening, *rest = _PAUSE.split(text, 1)
    return rest[0] if rest and rest[0] and matches("affirmative", opening) else text


def is_own_verb(verb: str, wording: str) -> bool:
    return matches("wanting", verb) or bool(re.search(whole_word(verb), wording))


def says_nothing_else(rest: str, labels: Iterable[str]) -> bool:
    """Whether what is left of a sentence beside its values could not make it mean anything else."""
    return is_blank(without("padding", without_labels(rest, labels), " "))


def without_labels(rest: str, labels: Iterable[str]) -> str:
    for label in sorted(labels, key=len, reverse=True):
        rest = re.sub(whole_word(label), " ", rest)
    return rest


def is_blank(rest: str) -> bool:
    return bool(_NOTHING.fullmatch(rest))


def labels_of(parameter: Parameter) -> list[str]:
    inner = (label for field in parameter.fields for label in labels_of(field))
    return [parameter.name, *parameter.rules.label.values(), *inner]


def is_free_text(parameter: Parameter) -> bool:
    rules = parameter.rules
    return parameter.type == VALUE_TYPE_STRING and not (
        rules.choices or rules.entity or rules.format
    )


def refuses(text: str, wording: str) -> bool:
    """不修了 takes back a command whose `wording` has 修. 不亮了 says what is broken."""
    found = (pattern.search(text) for pattern in patterns("refusal"))
    return any(match and re.search(whole_word(match["verb"]), wording) for match in found)


def _other_names(skill: Skill) -> list[str]:
    return [replies.name for replies in skill.replies.values() if replies.name]
