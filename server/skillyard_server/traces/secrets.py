"""What makes a sentence likely to hold the value of a `sensitive` input."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence

from skillyard.errors import InvalidRequestError
from skillyard.text.normalize import fold
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.labels import Label
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

# Four digits or more, however they are said; or as many Latin letters, digits and signs.
_DIGITS = re.compile(r"[\d零〇幺一二三四五六七八九](?:[ -]?[\d零〇幺一二三四五六七八九]){3,}")
_WORD = re.compile(r"[a-z\d][a-z\d!#$%&*+=@^_~-]{3,}")
_HAN = re.compile(r"[\u3400-\u9fff]")


class Secrets:
    def __init__(self, skills: Mapping[str, Skill]) -> None:
        self._skills = skills
        self._labels = {
            fold(label)
            for skill in skills.values()
            for parameter in skill.inputs
            if parameter.rules.sensitive
            for label in filter(None, (parameter.name, *parameter.rules.label.values()))
        }

    def taken_by(self, skill: str) -> bool:
        """Or by one of its steps."""
        own = self._skills.get(skill, Skill())
        return any(p.rules.sensitive for p in own.inputs) or any(map(self.taken_by, own.steps))

    def named_in(self, text: str) -> bool:
        folded = fold(text)
        return any(label in folded for label in self._labels)

    def may_be_in(self, text: str, values: Iterable[str] = ()) -> bool:
        """Whether it has something like a password, beside the words that gave other `values`."""
        if not self._labels:
            return False
        text, known = fold(text), [fold(value) for value in values]
        chinese = bool(_HAN.search(text))  # There, a Latin word stands out with no digit too.
        words = (word for word in _WORD.findall(text) if chinese or re.search(r"\d", word))
        codes = (*_DIGITS.findall(text), *words)
        return any(all(code not in value for value in known) for code in codes)

    def in_a_row(self, text: str, skill: str | None) -> bool:
        """A row's skill accounts for its numbers."""
        return self.named_in(text) or (self.taken_by(skill) if skill else self.may_be_in(text))


def without_secrets(rows: Sequence[Label], pack: Pack) -> list[Label]:
    """Of labelled rows that are about to be stored."""
    secrets = Secrets({skill.id: skill for skill in pack.skills})
    kept = [row for row in rows if not secrets.in_a_row(row.text, row.skill)]
    if rows and not kept:
        raise InvalidRequestError("every row may hold a secret, so none is used")
    if left_out := len(rows) - len(kept):
        log.warning("%d rows may hold a secret, and are left out.", left_out)
    return kept
