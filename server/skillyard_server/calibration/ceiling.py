"""Upper bounds on confidence, for mistakes that similarity cannot see."""

import re

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import EFFECT_WRITE, Skill
from skillyard_server.arguments.numerals import NUMERALS
from skillyard_server.arguments.vocabulary import cue
from skillyard_server.reader import Reader, summary_of

_WORDS = re.compile(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_JUST_UNDER = 0.001


class Ceiling:
    def __init__(self, reader: Reader, bounds: Thresholds) -> None:
        self._reader = reader
        self._to_confirm = bounds.execute - _JUST_UNDER
        self._wordings: dict[str, list[set[str]]] = {}

    def __call__(self, skill: Skill | None, text: str) -> float:
        """`skill` is None for a caller that asks `is_unfamiliar` itself."""
        if set(_WORDS.findall(self._reader.normalize(text))) <= set(NUMERALS):
            return 0.0  # A scanned barcode or a bare number asks for nothing.
        return self._to_confirm if skill and self.is_unfamiliar(skill, text) else 1.0

    def is_unfamiliar(self, skill: Skill, text: str) -> bool:
        """Whether it is a write that could run unasked, and is not worded as its card is."""
        return skill.effect == EFFECT_WRITE and not self._is_worded_like(skill, text)

    def _is_worded_like(self, skill: Skill, text: str) -> bool:
        """Whether the text has all the words of one of the card's wordings, and none it lacks.

        湿度阈值改成80 and 温度改成80 both rank almost as 温度阈值改成80 does when only the last has
        a skill, and either would be the wrong write.
        """
        if skill.id not in self._wordings:
            card = [skill.card.name, summary_of(skill), *skill.card.examples]
            self._wordings[skill.id] = [self._words(skill, wording) for wording in card]
        said, wordings = self._words(skill, text), self._wordings[skill.id]
        return said <= set().union(*wordings) and any(wording <= said for wording in wordings)

    def _words(self, skill: Skill, text: str) -> set[str]:
        """Without values, and without the words that any command may hold. All verbs of setting
        count as one word."""
        rest = self._reader.extractor.without_values(skill, self._reader.normalize(text))
        verb = {"="} if cue("setting").search(rest) else set()
        return set(_WORDS.findall(cue("filler").sub(" ", rest))) | verb
