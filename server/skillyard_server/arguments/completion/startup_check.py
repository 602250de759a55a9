"""Finds out whether the model can do a job in a language, before any user relies on it.

Words that are in the sentence can still be the wrong words, and no rule can tell. A model that
does not know the language picks such words, so it is not asked. Each check gives the reason why the
model fails, or None, and ends as soon as it has failed.
"""

from importlib.resources import files
from typing import Any

from google.protobuf.json_format import ParseDict

from skillyard.text.language import read_yaml
from skillyard.text.normalize import Normalizer
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.completion.asking import ACTED_ON, ask
from skillyard_server.arguments.completion.gaps import Parsed
from skillyard_server.arguments.completion.judging import is_a_remark
from skillyard_server.arguments.extract import Extractor
from skillyard_server.models.interface import Generator
from skillyard_skills.pack.calendar import Calendar

_SECONDS = 300.0  # For one question. Start-up has no deadline, but a generation needs one.
_MAX_MISSED = 1 / 2  # A miss costs a question or a confirmation, where a wrong value costs a call.


def questions(language: str) -> Any:
    return read_yaml(files(__package__) / "questions" / f"{language}.yaml")


async def filling_fault(generate: Generator, language: str) -> str | None:
    asked = questions(language)
    skill = ParseDict(asked["skill"], Skill())
    extractor = Extractor([skill], Normalizer(), {}, Calendar(), {})
    spare = _MAX_MISSED * sum(map(len, asked["sentences"].values()))
    for said, right in asked["sentences"].items():
        parsed = Parsed.unread(extractor, skill, said)
        answers = await ask(generate, parsed, [*parsed.gaps()], _SECONDS)
        spare -= len(right)
        for field, value in (pair for offer in answers.offers for pair in offer.values.items()):
            if value in right.get(field.name, ()):
                spare += 1
            elif answers.chances[field] >= ACTED_ON:
                return f"it read {field.name}={value!r} in {said!r}"
        if spare < 0:
            return "it found too few of the values"
    return None


async def judging_fault(generate: Generator, language: str) -> str | None:
    asked = questions(language)
    for said in asked["requests"]:
        if await is_a_remark(generate, said, _SECONDS):
            return f"it took {said!r} for no request"
    missed = [not await is_a_remark(generate, said, _SECONDS) for said in asked["remarks"]]
    return "it took remarks for requests" if sum(missed) > _MAX_MISSED * len(missed) else None
