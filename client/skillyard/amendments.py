"""A command after its speaker has chosen its skill, or given it other values."""

from skillyard.answers import says_nothing_else
from skillyard.catalog import Catalog
from skillyard.gate import settle, take_arguments
from skillyard.sentence import as_said, clauses
from skillyard.turn import Turn
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import (
    PROBLEM_CODE_DOUBTFUL,
    PROBLEM_CODE_MISSING,
    VALUE_TYPE_STRING,
    Parameter,
)


async def chosen(turn: Turn, asked: pb.Command, skill: str) -> pb.Command:
    command = pb.Command(
        text=asked.text,
        said=asked.said,
        skill=skill,
        reason=pb.REASON_CHOSEN,
        confidence=asked.confidence,
        candidates=asked.candidates,
        inferred=True,
    )
    take_arguments(command, await turn.extract(skill, asked.said), turn.catalog.about.thresholds)
    settle(command, turn.catalog, pb.REASON_CHOSEN)
    return command


async def values_in(
    turn: Turn, skill: str, text: str, answering: str = ""
) -> pb.ExtractArgumentsResponse | None:
    """What `text`, a part of the request, offers to the skill, if it holds values and no more."""
    catalog = turn.catalog
    inputs = catalog.skill(skill).inputs
    if any(p.name == answering and _is_free_text(p) for p in inputs):
        # Any words at all would do as the value, so a question is taken for a change of subject.
        answering = "" if clauses(text, split=False)[0].question else answering
    said = as_said(text, turn.request.text, catalog.normalize)
    found = await turn.extract(skill, said, answering=answering, parsers_only=True)
    labels = [catalog.normalize(word) for p in inputs for word in (p.name, *p.rules.label.values())]
    return found if _spoken_of(found) and says_nothing_else(found.rest, labels) else None


def amended(
    earlier: pb.Command, found: pb.ExtractArgumentsResponse, catalog: Catalog
) -> pb.Command:
    """`earlier`, with each argument that `found` speaks of replaced, validly or not."""
    command = pb.Command()
    command.CopyFrom(earlier)
    names = _spoken_of(found)
    command.ClearField("problems")
    command.problems.extend(p for p in earlier.problems if p.field not in names)
    command.problems.extend(p for p in found.problems if p.field in names or not p.field)
    for name in names:
        command.arguments.fields.pop(name, None)
        command.sources.pop(name, None)
        if name in found.arguments:
            command.arguments.fields[name].CopyFrom(found.arguments.fields[name])
            command.sources[name].CopyFrom(found.sources[name])
    inputs = catalog.skill(command.skill).inputs
    command.inferred |= (
        earlier.decision == pb.DECISION_CONFIRM
        or any(name in earlier.arguments for name in names)
        or any(p.name in names and _is_free_text(p) for p in inputs)
    )
    return _settled(command, catalog)


def accepted(earlier: pb.Command, catalog: Catalog) -> pb.Command:
    """`earlier`, now that its speaker has said yes to the guesses."""
    command = pb.Command()
    command.CopyFrom(earlier)
    command.ClearField("problems")
    command.problems.extend(p for p in earlier.problems if p.code != PROBLEM_CODE_DOUBTFUL)
    command.inferred = True
    return _settled(command, catalog)


def only_guessed_text(command: pb.Command, catalog: Catalog) -> str:
    """The argument that a correction with no label must mean, if there is one such."""
    texts = (p.name for p in catalog.skill(command.skill).inputs if _is_free_text(p))
    guessed = [
        n for n in texts if n in command.sources and command.sources[n].origin == pb.ORIGIN_MODEL
    ]
    return guessed[0] if len(guessed) == 1 else ""


async def is_a_command(turn: Turn, text: str) -> bool:
    """Any words would do as a free text, so a sure command is taken for a change of subject."""
    ranking = await turn.rerank(text, await turn.recall(text))
    return not turn.request.skill and ranking.confidence >= turn.catalog.about.thresholds.execute


def _settled(command: pb.Command, catalog: Catalog) -> pb.Command:
    if not command.problems:
        command.call_confidence = command.confidence
    keeps = command.reason == pb.REASON_CHOSEN
    settle(command, catalog, pb.REASON_CHOSEN if keeps else pb.REASON_AMENDED)
    return command


def _spoken_of(found: pb.ExtractArgumentsResponse) -> set[str]:
    valid = {name for name, source in found.sources.items() if source.origin == pb.ORIGIN_SAID}
    return valid | {p.field for p in found.problems if p.field and p.code != PROBLEM_CODE_MISSING}


def _is_free_text(parameter: Parameter) -> bool:
    rules = parameter.rules
    return parameter.type == VALUE_TYPE_STRING and not (rules.choices or rules.format)
