"""Upper bounds on confidence, for mistakes that similarity cannot see."""

import re

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE, Skill
from skillyard_server.arguments.account.familiar import FamiliarWordings
from skillyard_server.arguments.extract import ANY_TIME
from skillyard_server.arguments.fields import in_words
from skillyard_server.arguments.numerals import NUMERALS
from skillyard_server.arguments.vocabulary import cue
from skillyard_server.release.preprocessor import Preprocessor, summary_of

_WORDS = re.compile(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_JUST_UNDER = 0.001


class ConfidenceCap:
    def __init__(self, preprocessor: Preprocessor, bounds: Thresholds) -> None:
        self._preprocessor = preprocessor
        self._to_confirm = bounds.execute - _JUST_UNDER
        self._accounts: dict[str, FamiliarWordings] = {}

    def __call__(self, skill: Skill | None, text: str) -> float:
        """`skill` is None for a caller that asks `is_unfamiliar` itself."""
        if set(_WORDS.findall(self._preprocessor.normalize(text))) <= set(NUMERALS):
            return 0.0  # A scanned barcode or a bare number asks for nothing.
        if skill and skill.effect == EFFECT_WRITE and self.is_unfamiliar(skill, text):
            return self._to_confirm
        return 1.0

    def on_a_models_word(self, skill: Skill) -> float:
        """Where the encoder was not sure of the skill. A language model spares no write its yes."""
        return 1.0 if skill.effect == EFFECT_READ else self._to_confirm

    def is_unfamiliar(self, skill: Skill, text: str) -> bool:
        """Whether the text is not understood, word for word, as a request for the skill."""
        reading, account = self._preprocessor.extractor.locate(skill, text), self._account(skill)
        if skill.effect == EFFECT_READ:
            return not account.is_a_look_up(reading)
        return not account.is_a_command(reading)

    def _account(self, skill: Skill) -> FamiliarWordings:
        if skill.id not in self._accounts:
            summary = cue("third_person").sub(
                r"\1", self._preprocessor.normalize(summary_of(skill))
            )
            opening = cue("description_aside").split(summary)[0].partition(",")[0]
            card = [in_words(skill.card.name), opening, *skill.card.examples]
            read = self._preprocessor.extractor.read
            self._accounts[skill.id] = FamiliarWordings(
                [read(skill, text, ANY_TIME) for text in card]
            )
        return self._accounts[skill.id]
