"""Gives the language model the readings that are in doubt, for the jobs that it has passed."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from skillyard.errors import SkillyardError
from skillyard.text.language import language_of, languages
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_UNSPECIFIED,
    PROBLEM_CODE_AMBIGUOUS,
    PROBLEM_CODE_MISSING,
    Skill,
)
from skillyard_server.arguments.completion.asking import ask
from skillyard_server.arguments.completion.gaps import Parsed
from skillyard_server.arguments.completion.judging import is_a_remark
from skillyard_server.arguments.completion.merging import merged
from skillyard_server.arguments.completion.startup_check import filling_fault, judging_fault
from skillyard_server.arguments.fields import Field
from skillyard_server.arguments.reading import Reading
from skillyard_server.models.interface import TIME_SHARE, Generator
from skillyard_server.models.url.errors import ModelUnavailableError

log = logging.getLogger("skillyard")

Result = TypeVar("Result")

FILLING, JUDGING = "fill arguments", "tell requests from remarks"
_CHECKS = {FILLING: filling_fault, JUDGING: judging_fault}
_IN_DOUBT = 0.1
_ASKED_ANYWAY = 0.3  # With more doubt than this, the default gate offers no call.
_OPEN = (PROBLEM_CODE_MISSING, PROBLEM_CODE_AMBIGUOUS)
# Words that stop a call so may be a value, which the call will have if the speaker says to go on.
_MAY_BE_A_VALUE = (pb.OBSTACLE_KIND_UNKNOWN_WORDS, pb.OBSTACLE_KIND_UNUSED_VALUE)


class Completer:
    """If the model fails, is busy or is late, what was read without it stands."""

    def __init__(self, generate: Generator, *, optional: bool) -> None:
        """With `optional`, it is also asked for arguments that a call can do without."""
        self.generate, self._optional = generate, optional
        self.passed: set[tuple[str, str]] = set()  # Jobs, each with a language.
        self.unchecked = [(job, language) for job in _CHECKS for language in languages()]

    async def check_model(self) -> None:
        """What a model at a URL does not answer stays `unchecked`."""
        await asyncio.gather(*(self._check(*each) for each in self.unchecked))

    async def _check(self, job: str, language: str) -> None:
        try:
            fault = await _CHECKS[job](self.generate, language)
        except ModelUnavailableError:
            return
        except SkillyardError as error:
            fault = str(error)
        if fault:
            log.info("the model will not %s in %s: %s", job, language, fault)
        else:
            log.info("the model will %s in %s", job, language)
            self.passed.add((job, language))
        self.unchecked.remove((job, language))

    async def completed(
        self,
        parsed: Parsed,
        found: pb.ExtractArgumentsResponse,
        respond: Callable[[Reading], pb.ExtractArgumentsResponse],
        timeout: float,
    ) -> pb.ExtractArgumentsResponse:
        """`found` is what `respond` gave for the reading, and the model's spans go the same way."""
        language = language_of(parsed.reading.said.original)
        if (FILLING, language) not in self.passed or not (gaps := self._gaps(parsed, found)):
            return found
        asking = ask(self.generate, parsed, gaps, TIME_SHARE * timeout)
        if (answers := await _unless_it_fails(asking, FILLING, parsed.skill)) is None:
            return found
        completed = respond(merged(parsed, answers))
        if found.HasField("obstacle"):
            # Any words can be passed off as a note or a boolean. A rule bears out only a name.
            named = respond(merged(parsed, answers.names()))
            if named.HasField("obstacle"):
                completed.obstacle.CopyFrom(named.obstacle)
                completed.fit = named.fit
        # The argument is still missing. The refused value stays out of the question to the speaker.
        refusals = {field.path[0]: why for field, why in answers.refused.items()}
        for problem in (each for each in completed.problems if each.field in refusals):
            why = refusals[problem.field].hint or f"It must be {refusals[problem.field].expected}."
            problem.hint = f"{problem.hint} The language model's value was refused. {why}".strip()
        return completed

    async def stop_if_a_remark(
        self, skill: Skill, said: str, found: pb.ExtractArgumentsResponse, timeout: float
    ) -> None:
        """Only where no account stops a remark: for a skill that states no effect, and so may
        write."""
        offered = not found.problems and found.doubt <= _ASKED_ANYWAY
        doubtful = skill.effect == EFFECT_UNSPECIFIED and found.unfamiliar
        if offered and doubtful and (JUDGING, language_of(said)) in self.passed:
            judging = is_a_remark(self.generate, said, TIME_SHARE * timeout)
            if await _unless_it_fails(judging, JUDGING, skill):
                found.obstacle.kind = pb.OBSTACLE_KIND_NO_REQUEST

    def _gaps(self, parsed: Parsed, found: pb.ExtractArgumentsResponse) -> list[Field]:
        stopped = found.HasField("obstacle")
        if parsed.reading.message or (stopped and found.obstacle.kind not in _MAY_BE_A_VALUE):
            return []
        asked = {problem.field for problem in found.problems if problem.code in _OPEN}
        closed = {problem.field for problem in found.problems} - asked
        gaps = [gap for gap in parsed.gaps() if gap.path[0] not in closed]
        # Labelled rows teach a skill's optional arguments far better than a prompt does.
        if parsed.taught or not self._optional:
            return [gap for gap in gaps if gap.path[0] in asked]
        return gaps if stopped or found.problems or found.doubt > _IN_DOUBT else []


async def _unless_it_fails(work: Awaitable[Result], job: str, skill: Skill) -> Result | None:
    try:
        return await work
    except ModelUnavailableError:  # The log has it already.
        return None
    except SkillyardError as error:
        log.warning("the model did not %s for %s: %s", job, skill.id, error)
        return None
