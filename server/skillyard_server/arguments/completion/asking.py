"""Asks the model for a sentence's gaps, and once more if a required value was refused."""

import contextlib
import json
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skillyard.errors import SkillyardError
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.completion.gaps import Parsed, UnsupportedError, is_a_meaning
from skillyard_server.arguments.completion.prompt import prompt_for
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.offers import Fault, Offer
from skillyard_server.models.interface import Generated, Generator
from skillyard_skills.pack.validation import check_said, problem

_LIKELY_ENOUGH = 0.3
# A less likely value is at most a best guess to ask about. A model at a URL gives no probabilities,
# and its values get this one.
ACTED_ON = 0.5
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')


class Proposal(NamedTuple):
    name: str
    answer: Any
    chance: float


@dataclass
class Answers:
    """A field that the model left out is in none of these."""

    offers: list[Offer] = field(default_factory=list)
    chances: dict[Field, float] = field(default_factory=dict)
    refused: dict[Field, pb.ArgumentProblem] = field(default_factory=dict)

    def names(self) -> "Answers":
        chances = {
            own: chance
            for own, chance in self.chances.items()
            if own.kind == Kind.CHOICE and not is_a_meaning(own)
        }
        return Answers([o for o in self.offers if o.values.keys() <= chances.keys()], chances)


async def ask(
    generate: Generator, parsed: Parsed, gaps: Collection[Field], timeout: float
) -> Answers:
    answers, deadline, reading = Answers(), Deadline(timeout), parsed.reading

    async def attempt(wanted: Collection[Field]) -> None:
        named, refused = {gap.name: gap for gap in wanted}, [*answers.refused.values()]
        prompt = prompt_for(parsed.skill, reading.form, reading.said.original, refused)
        for name, answer, chance in _proposals(await generate(prompt, deadline.left())):
            gap = named.get(name)
            if gap and gap not in answers.chances and chance >= _LIKELY_ENOUGH:
                _take(parsed, gap, answer, chance, answers)

    await attempt(gaps)
    guessed = {own for offer in reading.settled for own in offer.values}
    if again := [gap for gap in answers.refused if gap.required and gap not in guessed]:
        with contextlib.suppress(SkillyardError):  # The first answer's values stand.
            await attempt(again)
    return answers


def _proposals(generated: Generated) -> Iterator[Proposal]:
    """Each with the probability of its key and its value. One that broke off is left out."""
    text, decoder, at = generated.text, json.JSONDecoder(), 0
    with contextlib.suppress(json.JSONDecodeError):
        while key := _KEY.match(text, at):
            answer, end = decoder.raw_decode(text, key.end())
            # The token that closes a value also says whether another follows, so it is that one's.
            own = (chance for last, chance in generated.chances or () if at <= last < end)
            known = generated.chances is not None
            yield Proposal(json.loads(key[1]), answer, math.prod(own) if known else ACTED_ON)
            at = end


def _take(parsed: Parsed, gap: Field, answer: Any, chance: float, answers: Answers) -> None:
    offers: list[Offer] = []
    try:
        for item in answer if gap.parameter.repeated else [answer]:
            words, value = (item, None) if isinstance(item, str) else (item["words"], item["value"])
            offers.append(parsed.offer(gap, words, value, [*answers.offers, *offers]))
    except UnsupportedError as error:
        answers.refused[gap] = problem(pb.PROBLEM_CODE_MISSING, gap.parameter, words)
        answers.refused[gap].hint = str(error)
        return
    values = [offer.values[gap] for offer in offers]
    if not values or any(isinstance(value, Fault) for value in values):
        return
    if fault := next(
        check_said(gap.parameter, values if gap.parameter.repeated else values[0]), None
    ):
        answers.refused[gap] = fault
    else:
        answers.offers += offers
        answers.chances[gap] = chance
        answers.refused.pop(gap, None)
