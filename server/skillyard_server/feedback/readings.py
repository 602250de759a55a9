"""Shows a reading on the sentence as it was said, and reads the words that a person marks."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard.pipeline import Pipeline
from skillyard.replies.wording import Wording
from skillyard.text.alignment import Aligned
from skillyard.text.language import language_of
from skillyard.text.normalize import check_text
from skillyard.text.sentence import Span
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1.router_pb2 import (
    ORIGIN_DEFAULT,
    ORIGIN_SAID,
    Command,
    ExtractArgumentsRequest,
    ExtractArgumentsResponse,
    HandleRequest,
    Source,
)
from skillyard_protos.v1.skill_pb2 import (
    PROBLEM_CODE_MISSING,
    PROBLEM_CODE_UNKNOWN_CHOICE,
    PROBLEM_CODE_WRONG_TYPE,
    ArgumentProblem,
    Parameter,
    Skill,
)
from skillyard_protos.values import from_struct, from_value, to_value
from skillyard_server.evaluation.retries import ROW_TIMEOUT
from skillyard_server.feedback.lessons import may_hold_a_secret
from skillyard_server.labels.now import speakers_now
from skillyard_server.routing.engine import Engine
from skillyard_server.routing.long_texts import parsed
from skillyard_skills.entities.table import Row
from skillyard_skills.pack.validation import problem

_Found = Command | ExtractArgumentsResponse


class Reader:
    """It reads with the latest release, as for a caller who may use every skill."""

    def __init__(self, engine: Engine, language: str) -> None:
        self._release, self._zone = engine.live.in_force[-1], engine.settings.time_zone
        self._engine = engine.for_evaluation(self._release)
        self._language = "en" if language == "en" else "zh"

    async def sentence(self, request: pb.GetReadingRequest) -> pb.GetReadingResponse:
        text, now = request.text, self._now(request)
        check_text(text, self._engine.settings.max_text_length)
        reading = pb.GetReadingResponse(now=now.isoformat(timespec="seconds"))
        reading.takes_synonyms = bool(self._release.pack.code)
        command, replayed = request.command, request.HasField("command")
        if not replayed:
            command = await self._routed(text, now)
            reading.routed.CopyFrom(command)
        first = command.skill or next((each.skill for each in command.candidates), "")
        reading.skill = request.skill if request.HasField("skill") else first
        await asyncio.to_thread(self._release.preprocessor.extractor.names.prepare)
        is_secret = partial(may_hold_a_secret, text, reading.skill, self._release)
        reading.secret = await parsed(text, is_secret, ROW_TIMEOUT)
        if reading.secret or not reading.skill:
            return reading
        skill = self._release.routed_skill(reading.skill)
        reading.skill_name = Wording(self._language).name(skill)
        as_it_was = replayed and command.skill == skill.id
        found = command if as_it_was else await self._extract(skill, text, reading.now)
        said = self._release.preprocessor.normalize.aligned(text)
        for parameter in skill.inputs:
            value = self._read(skill, parameter, found, said)
            if request.HasField("arguments"):
                value = self._stated(parameter, from_struct(request.arguments), value)
            reading.values.append(value)
        unknown = await self._unknown_words(skill, text, now)
        unknown += _places(found.obstacle.words, Aligned.of(text))
        reading.unexplained.extend(_outside(reading.values, unknown, text))
        return reading

    async def value(self, request: pb.GetValueRequest) -> pb.ReadValue:
        """As if the words were the answer to a question for that argument."""
        skill, words = self._release.routed_skill(request.skill), request.words
        if not (parameter := next((p for p in skill.inputs if p.name == request.field), None)):
            raise InvalidRequestError(f"{skill.id} has no argument {request.field!r}")
        found = await self._extract(skill, words, request.now, answering=parameter.name)
        value = self._read(skill, parameter, found, Aligned.of(""))
        if value.problem or (value.HasField("value") and value.origin != ORIGIN_DEFAULT):
            return value
        named = parameter.rules.choices or parameter.rules.entity
        code = PROBLEM_CODE_UNKNOWN_CHOICE if named else PROBLEM_CODE_WRONG_TYPE
        why = Wording(self._language).problem(skill, problem(code, parameter, words))
        return pb.ReadValue(field=value.field, label=value.label, problem=why)

    def _now(self, request: pb.GetReadingRequest) -> datetime:
        try:
            if request.now or not request.HasField("say_time"):
                now = speakers_now(request.now, self._zone)
                return now if now.tzinfo else now.astimezone()
            return request.say_time.ToDatetime(UTC).astimezone(self._zone)
        except (ValueError, OverflowError):
            raise InvalidRequestError("the sentence's time is out of range") from None

    async def _routed(self, text: str, now: datetime) -> Command:
        request = HandleRequest(text=text, now=now.isoformat(), route_only=True)
        response = await Pipeline(self._engine).handle(request, ROW_TIMEOUT)
        return next(iter(response.commands), Command())

    async def _extract(
        self, skill: Skill, text: str, now: str, answering: str = ""
    ) -> ExtractArgumentsResponse:
        request = ExtractArgumentsRequest(text=text, skill=skill.id, now=now, answering=answering)
        return await self._engine.extract_arguments(request, ROW_TIMEOUT)

    async def _unknown_words(self, skill: Skill, text: str, now: datetime) -> list[Span]:
        extractor = self._release.preprocessor.extractor

        def find() -> list[Span]:
            reading = extractor.read(skill, text, now)
            spans = extractor.accounts.unknown_words(skill, reading)
            return [reading.said.source(*span) for span in spans]

        return await parsed(text, find, ROW_TIMEOUT)

    def _read(
        self, skill: Skill, parameter: Parameter, found: _Found, said: Aligned
    ) -> pb.ReadValue:
        name, source = parameter.name, found.sources.get(parameter.name, Source())
        value = from_struct(found.arguments).get(name)
        if value is None and found.targets.field == name:
            value = [from_value(choice.value) for choice in found.targets.choices]
        read = self._with_value(parameter, value)
        read.origin = source.origin
        # The spans of a value from an answer, or from an earlier command, point into other words.
        within = (span for span in source.spans if 0 <= span.start < span.end <= len(said.text))
        own = [span for span in within if said.text[span.start : span.end] == span.text]
        spans = [said.source(span.start, span.end) for span in own]
        if value is None and (fault := _fault(found.problems, name)):
            read.problem = Wording(self._language).problem(skill, fault)
            spans = _places(fault.actual.string_value, said)
        read.stretches.extend(pb.Stretch(start=start, end=end) for start, end in spans)
        return read

    def _stated(
        self, parameter: Parameter, arguments: dict[str, Any], read: pb.ReadValue
    ) -> pb.ReadValue:
        stated = self._with_value(parameter, arguments.get(parameter.name))
        if stated.HasField("value"):
            stated.origin = ORIGIN_SAID
            stated.stretches.extend(read.stretches if read.value == stated.value else ())
        return stated

    def _with_value(self, parameter: Parameter, value: Any) -> pb.ReadValue:
        read = pb.ReadValue(field=parameter.name, label=Wording(self._language).label(parameter))
        if value is None:
            return read
        items, entity = value if isinstance(value, list) else [value], parameter.rules.entity
        pack = self._release.pack
        rows = pack.tables[entity].rows if entity in pack.sources else {}
        names = {
            (entity, id): _name(rows[id], self._language) for id in map(str, items) if id in rows
        }
        wording = Wording(self._language, names)
        read.shown = wording.say("and").join(wording.with_unit(parameter, each) for each in items)
        read.value.CopyFrom(to_value(value))
        return read


def _name(row: Row, language: str) -> str:
    names = (row.name or row.id, *row.aliases)
    return next((name for name in names if language_of(name) == language), names[0])


def _fault(problems: Sequence[ArgumentProblem], field: str) -> ArgumentProblem | None:
    own = (each for each in problems if each.field == field and each.code != PROBLEM_CODE_MISSING)
    return next(own, None)


def _places(words: str, said: Aligned) -> list[Span]:
    at = said.text.find(words) if words else -1
    return [said.source(at, at + len(words))] if at >= 0 else []


def _outside(
    values: Sequence[pb.ReadValue], spans: Sequence[Span], text: str
) -> Iterator[pb.Stretch]:
    """What is left of `spans` beside the values' words, with neighbours joined."""
    taken = {at for value in values for s in value.stretches for at in range(s.start, s.end)}
    left = {at for span in spans for at in range(*span)} - taken
    marks = "".join("x" if at in left else " " for at in range(len(text)))
    return (pb.Stretch(start=run.start(), end=run.end()) for run in re.finditer("x+", marks))
