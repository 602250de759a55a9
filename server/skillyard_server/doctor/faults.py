"""A fault that a check has found, and its words in each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from skillyard.text.language import language_files
from skillyard_protos.v1.doctor_pb2 import Diagnosis


@dataclass(frozen=True)
class Fault:
    code: str
    facts: Mapping[str, object]
    """None stands for no skill."""
    advice: bool = False

    def diagnosis(self, language: str) -> Diagnosis:
        own = words(language)
        facts = {name: own["no_skill"] if v is None else v for name, v in self.facts.items()}
        problem, cause, remedy = (line.format(**facts) for line in own["faults"][self.code])
        return Diagnosis(
            code=self.code, advice=self.advice, problem=problem, cause=cause, remedy=remedy
        )


def words(language: str) -> Any:
    return language_files(__package__)["zh" if language.lower().startswith("zh") else "en"]
