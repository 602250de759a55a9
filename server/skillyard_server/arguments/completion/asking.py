"""Asks the model for a sentence's gaps, and once more for those whose values were refused."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from skillyard.text.sentence import overlap
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.router_pb2 import Span
from skillyard_server.arguments.completion.gaps import Gap, TextGap, UnsupportedError
from skillyard_server.arguments.completion.prompt import grammar, message
from skillyard_server.models.interface import Generator
from skillyard_skills.pack.validation import check, problem

_ATTEMPTS = 2


@dataclass
class Answers:
    """By argument. One for which the model answered null is in none of these."""

    values: dict[str, Any] = field(default_factory=dict)
    spans: dict[str, list[Span]] = field(default_factory=dict)
    refused: dict[str, pb.ArgumentProblem] = field(default_factory=dict)


async def ask(generate: Generator, gaps: Sequence[Gap], timeout: float) -> Answers:
    answers, deadline = Answers(), Deadline(timeout)
    for _ in range(_ATTEMPTS):
        if not gaps:
            break
        asked = message(gaps, [*answers.refused.values()])
        # As floats, a number of any length is a number, and can be checked.
        given = json.loads(await generate(asked, grammar(gaps), deadline.left()), parse_int=float)
        answers.refused = {}
        for gap in sorted(gaps, key=lambda gap: isinstance(gap, TextGap)):
            name, answer = gap.parameter.name, given[gap.parameter.name]
            if answer is not None and (fault := _take(gap, answer, answers)):
                answers.refused[name] = fault
        gaps = [gap for gap in gaps if gap.parameter.name in answers.refused]
    return answers


def _take(gap: Gap, answer: Any, answers: Answers) -> pb.ArgumentProblem | None:
    """Add a gap's value to `answers`, or return what is wrong with it."""
    parameter = gap.parameter
    items = answer if parameter.repeated else [answer]
    offered = [item.get("value", item["words"]) for item in items]
    value = offered if parameter.repeated else offered[0]
    if fault := next(check(parameter, value), None):
        return fault
    try:
        pairs = [gap.supported(item["words"], item.get("value")) for item in items]
        values, spans = list(dict.fromkeys(v for v, _ in pairs)), [span for _, span in pairs]
        # Free text may hold another value's words, as 空压机漏油 does, but not be just those.
        for span in spans:
            for other in (other for each in answers.spans.values() for other in each):
                inside = other.start <= span.start and span.end <= other.end
                overlaps = overlap((other.start, other.end), (span.start, span.end))
                if inside if isinstance(gap, TextGap) else overlaps:
                    raise UnsupportedError("The words belong to another argument.")
    except UnsupportedError as error:
        fault = problem(pb.PROBLEM_CODE_MISSING, parameter, value)
        fault.hint = str(error)
        return fault
    answers.values[parameter.name] = values if parameter.repeated else values[0]
    answers.spans[parameter.name] = spans
    return None
