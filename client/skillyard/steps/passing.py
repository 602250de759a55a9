"""Passes the last result on to the next skill: its file, or else its text."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from skillyard.replies.names import in_language
from skillyard.replies.pages import Page
from skillyard.replies.parts import Drawn
from skillyard.replies.results import result_lines
from skillyard.replies.wording import Wording
from skillyard.steps import gate
from skillyard.steps.turn import Turn
from skillyard.text.answers import is_free_text, labels_of
from skillyard.text.language import matches, patterns, without
from skillyard.text.sentence import Clause
from skillyard.text.terms import shared
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, Attachment
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_READ,
    PROBLEM_CODE_AMBIGUOUS,
    PROBLEM_CODE_MISSING,
    ArgumentProblem,
    Parameter,
    Skill,
)
from skillyard_protos.values import from_struct, to_value

MAX_TEXT = 4000
_MAX_FILES = 20
HINTS = {
    "no_file": "There is no earlier result with a file. Words cannot give one.",
    "other_file": "The last result's file is not the one that the sentence names.",
    "no_text": "There is no earlier result to pass on. State the text.",
    "withheld_text": "The last result is sensitive or too long to pass on. State the text.",
}
"""By the phrase that tells a speaker the same."""


def result_after(
    commands: Sequence[pb.Command], earlier: pb.LastResult | None, turn: Turn
) -> pb.LastResult | None:
    """A call that is not done leaves none. One that took the last result leaves that."""
    ran = [c for c in commands if c.HasField("execution") and not takes_a_result(c)]
    if not ran:
        return earlier
    last = ran[-1]
    if not (last.execution.attachments or turn.catalog.where(_may_be_given_one)):
        return None
    group = [c for c in ran[-(last.target_number or 1) :] if c.skill == last.skill]
    if any(command.execution.outcome != OUTCOME_DONE for command in group):
        return None
    attachments = [each for command in group for each in command.execution.attachments]
    texts = [_text_of(command, turn) for command in group]
    text = "\n".join(texts) if all(texts) else ""
    return pb.LastResult(
        skill=last.skill,
        attachments=attachments[:_MAX_FILES],
        text=text if len(text) <= MAX_TEXT else "",
    )


def takes_a_result(command: pb.Command) -> bool:
    return any(source.origin == pb.ORIGIN_RESULT for source in command.sources.values())


async def without_pointing(
    turn: Turn, clause: Clause, ranking: pb.RerankResponse
) -> pb.Command | None:
    """The command, read without its 把这个, if its skill can take what those words point at."""
    thing, rest = _pointed_at(clause.text)
    if not (thing and rest and turn.catalog.where(_may_be_given_one)):
        return None
    whole, start = turn.catalog.normalize.aligned(clause.said), clause.text.find(thing)
    if whole.text == clause.text:  # Codes and texts keep their spelling.
        rest = whole.said(0, start) + whole.said(start + len(thing), len(whole.text))
    bare = replace(clause, text=turn.catalog.normalize(rest), said=rest.strip(), completed="")
    rankings = [ranking]
    unsure = ranking.confidence < turn.catalog.about.thresholds.act
    if unsure and (_points(thing) or matches("file_noun", thing)):
        rankings.append(await turn.rerank(bare.text, await turn.recall(bare.text)))
    for own in rankings:
        if not any(_takes(turn.catalog.skill(c.skill), thing) for c in own.candidates[:1]):
            continue
        command = await gate.decide(turn, bare, own)
        skill = turn.catalog.described(command.skill)
        usable = command.decision in gate.SETTLED or (command.offers and not command.obstacle.words)
        if usable and _takes(skill, thing):
            text = _text_field(skill)
            if not _file_field(skill) and text and _dictates(clause, command, text):
                return None
            command.text = clause.text
            return command
    return None


def may_take(turn: Turn, command: pb.Command) -> bool:
    """Whether it has yet to be given the last result."""
    if command.decision not in gate.SETTLED or takes_a_result(command) or not command.said:
        return False
    skill, thing = turn.catalog.skill(command.skill), _pointed_at(command.text)[0]
    if not _takes(skill, thing):
        return False
    if file := _file_field(skill):
        return file.name not in command.arguments
    text = _text_field(skill)
    source = command.sources.get(text.name) if text else None
    # `without_pointing` has taken the words out, unless the sentence has a text of its own.
    read_without = thing not in turn.catalog.normalize(command.said)
    return read_without and not (source and source.origin == pb.ORIGIN_SAID)


def fill(turn: Turn, command: pb.Command, last: pb.LastResult | None) -> None:
    """For a command that `may_take` it. Whatever is passed on is confirmed."""
    skill = turn.catalog.skill(command.skill)
    if parameter := _file_field(skill):
        thing = _pointed_at(command.text)[0]
        _give_file(turn, command, parameter, thing, last or pb.LastResult())
    elif parameter := _text_field(skill):
        _clear(command, parameter.name)
        if last and last.text:
            command.arguments[parameter.name] = last.text
            command.sources[parameter.name].origin = pb.ORIGIN_RESULT
        else:
            hint = HINTS["withheld_text" if last else "no_text"]
            command.problems.add(code=PROBLEM_CODE_MISSING, field=parameter.name, hint=hint)
    command.inferred = True
    gate.settle(command, turn.catalog, pb.REASON_INFERRED)
    if command.decision in gate.RUNNING and takes_a_result(command):
        command.decision = pb.DECISION_CONFIRM


def is_unanswerable(problem: ArgumentProblem, skill: Skill) -> bool:
    """No words can give a file or bytes."""
    binary = (p.name for p in skill.inputs if p.rules.format in ("file", "bytes"))
    return problem.field in binary and not problem.options


def picked_file(turn: Turn, asked: pb.Command, problem: ArgumentProblem, place: int) -> pb.Command:
    """`place` is that of one of the problem's options."""
    command, file = deepcopy(asked), problem.options[place].value
    parameter = next(p for p in turn.catalog.skill(asked.skill).inputs if p.name == problem.field)
    kept = turn.request.conversation.result.attachments
    _give(command, parameter, [each for each in kept if each.file.id == file.string_value][:1])
    if parameter.name not in command.arguments:
        command.problems.add(code=PROBLEM_CODE_MISSING, field=parameter.name, hint=HINTS["no_file"])
    gate.settle(command, turn.catalog, pb.REASON_INFERRED)
    command.decision = pb.DECISION_CONFIRM if command.decision in gate.RUNNING else command.decision
    return command


def _give_file(
    turn: Turn, command: pb.Command, parameter: Parameter, thing: str, last: pb.LastResult
) -> None:
    files = _files_meant(turn, _noun_of(thing), last)
    _clear(command, parameter.name)
    if files and (parameter.repeated or not files[1:]):
        _give(command, parameter, files)
        return
    problem = command.problems.add(code=PROBLEM_CODE_MISSING, field=parameter.name)
    if files:
        problem.code, problem.actual.string_value = PROBLEM_CODE_AMBIGUOUS, _noun_of(thing)
        for file in (each.file for each in files):
            problem.options.add(value=to_value(file.id), aliases=[file.name])
    else:
        problem.hint = HINTS["other_file" if last.attachments else "no_file"]
        problem.expected = ", ".join(each.file.name for each in last.attachments)


def _files_meant(turn: Turn, noun: str, last: pb.LastResult) -> list[Attachment]:
    """None if the noun is another thing's: 合同 after a report."""
    normalize, giver = turn.catalog.normalize, turn.catalog.described(last.skill)
    tables = [each for each in last.attachments if each.row_count]
    if named := [each for each in last.attachments if shared(noun, normalize(each.file.name))]:
        return named
    names = (giver.id.replace("_", " "), *(each.name for each in giver.replies.values()))
    card = (*names, giver.card.name, giver.card.description, *giver.card.examples)
    if not without("last_result", noun).strip() or shared(noun, " ".join(map(normalize, card))):
        # Of a file and a table, the file is what there is to send.
        return [each for each in last.attachments if not each.row_count] or tables
    return [] if without("last_result", without("file_noun", noun)).strip() else tables


def _give(command: pb.Command, parameter: Parameter, files: Sequence[Attachment]) -> None:
    _clear(command, parameter.name)
    if files:
        values = [{"id": a.file.id, "name": a.file.name, "size": a.file.size} for a in files]
        value = to_value(values if parameter.repeated else values[0])
        command.arguments.fields[parameter.name].CopyFrom(value)
        rows = sum(each.row_count for each in files)
        command.sources[parameter.name].CopyFrom(pb.Source(origin=pb.ORIGIN_RESULT, row_count=rows))


def _clear(command: pb.Command, name: str) -> None:
    command.arguments.fields.pop(name, None)
    command.sources.pop(name, None)
    left = [deepcopy(problem) for problem in command.problems if problem.field != name]
    command.ClearField("problems")
    command.problems.extend(left)


def _pointed_at(text: str) -> tuple[str, str]:
    """The words for the thing that is to be handed over, with their 把, and the rest."""
    for pattern in patterns("handing_over"):
        if found := pattern.search(text):
            return found["thing"], text[: found.start("thing")] + text[found.end("thing") :]
    return "", text


def _noun_of(thing: str) -> str:
    return thing.strip().lstrip("把将")


def _takes(skill: Skill, thing: str) -> bool:
    """A file may be called by its name. A text is passed on only for words that point."""
    if file := _file_field(skill):
        return file.rules.required or _points(thing) or matches("file_noun", thing)
    return _points(thing) and skill.effect != EFFECT_READ and bool(_text_field(skill))


def _points(thing: str) -> bool:
    only_points = not without("last_result", _noun_of(thing)).strip()
    return bool(thing) and (only_points or matches("earlier", thing))


def _may_be_given_one(skill: Skill, _: Catalog) -> bool:
    return bool(_file_field(skill) or (skill.effect != EFFECT_READ and _text_field(skill)))


def _dictates(clause: Clause, command: pb.Command, text: Parameter) -> bool:
    source = command.sources.get(text.name)
    said = source and source.origin == pb.ORIGIN_SAID
    return bool(said or matches("own_text", clause.text))


def _file_field(skill: Skill) -> Parameter | None:
    files = [parameter for parameter in skill.inputs if parameter.rules.format == "file"]
    return min(files, key=lambda parameter: not parameter.rules.required, default=None)


def _text_field(skill: Skill) -> Parameter | None:
    """The one that holds a message's body."""
    texts = [p for p in skill.inputs if is_free_text(p) and not (p.repeated or p.rules.pattern)]
    bodies = [p for p in texts if any(matches("body_label", w.lower()) for w in labels_of(p))]
    return next(iter(bodies), None)


def _text_of(command: pb.Command, turn: Turn) -> str:
    """Empty if it may hold a sensitive value. Of a long list it has a page, and the count."""
    execution, described = command.execution, turn.catalog.described
    skill = described(execution.fallback or command.skill)
    parts = (skill, described(command.skill), *map(described, skill.steps))
    if any(p.rules.sensitive for each in parts for p in (*each.inputs, *each.outputs)):
        return ""
    if command.skill not in turn.catalog.skills or execution.result.ByteSize() > 1 << 16:
        return ""
    words = Wording(turn.language, in_language(execution.names, turn.language))
    page = Page(command.page or 1)
    lines = result_lines(skill, from_struct(command.arguments), execution, words, page)
    if page.total:
        total = max(page.total, page.whole)
        lines.append(words.say("passed_page", total=total, number=page.number))
    lines += [words.say("incomplete")] * execution.incomplete
    return "\n".join(n for n in lines if not (isinstance(n, Drawn) and n.part.HasField("file")))
