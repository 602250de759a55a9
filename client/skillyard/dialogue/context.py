"""What a command may take from the one before it, and what a turn leaves for the next."""

import re
from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace

from google.protobuf.struct_pb2 import ListValue, Value

from skillyard.dialogue.fragments import spans_of
from skillyard.replies.names import names_in
from skillyard.replies.targets import target_names
from skillyard.replies.wording import Wording
from skillyard.steps.gate import SETTLED, settle
from skillyard.steps.meta import is_meta
from skillyard.steps.targets import clear_argument, folded, grouped
from skillyard.text.answers import labels_of
from skillyard.text.language import language_of, matches, patterns, without
from skillyard.text.sentence import Clause, masked
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, PROBLEM_CODE_MISSING, Parameter, Skill
from skillyard_protos.values import from_value

CONTEXT_SECONDS = 300
_UNSAID = (pb.ORIGIN_DEFAULT, pb.ORIGIN_CONTEXT)
_MAX_KEPT_BYTES = 1 << 16
_LABEL = "\ufffc"


def in_context(clause: Clause, subject: pb.Command | None, catalog: Catalog) -> Clause:
    """For ranking, 那湿度呢 and 把它停了 get back the thing that they are about."""
    if subject is None or subject.skill not in catalog.skills:
        return clause
    language = language_of(clause.text)
    words = Wording(language, names_in([subject], catalog.skills, language))
    things = target_names(subject, catalog.skill(subject.skill), words) or [
        str(words.spoken(parameter, from_value(subject.arguments.fields[parameter.name])))
        for parameter in catalog.skill(subject.skill).inputs
        if (parameter.rules.choices or parameter.rules.entity) and not parameter.repeated
        if parameter.name in subject.arguments
    ]
    if not things:
        return clause
    if fragment := follow_up(clause.text):
        return replace(clause, completed=words.say("about", thing=things[0], topic=fragment))
    text = clause.text
    for pronoun in patterns("pronoun"):
        text = pronoun.sub(lambda _: things[0], text, count=1)
    return replace(clause, completed=text if len(text) <= catalog.about.max_text_length else "")


def follow_up(text: str, kind: str = "follow_up") -> str:
    """The new part of a sentence that leans on the one before it, as 湿度 is of 那湿度呢."""
    return next((m["part"] for p in patterns(kind) if (m := p.fullmatch(text))), "")


def carry(commands: Sequence[pb.Command], subject: pb.Command | None, catalog: Catalog) -> None:
    """Fill each command's gaps from the settled command before it."""
    for index, command in enumerate(commands):
        if command.decision not in SETTLED or command.page or is_meta(catalog.skill(command.skill)):
            continue
        gaps = _gaps(command, catalog.skill(command.skill), follows=bool(index))
        if index:  # What it took earlier follows a correction of the command before it.
            gaps |= {n for n, s in command.sources.items() if s.origin == pb.ORIGIN_CONTEXT}
        if gaps and subject and subject.skill in catalog.skills:
            _fill(command, gaps, subject, catalog)
        if subject and subject.skill in catalog.skills:
            _same_period(command, subject, catalog)
        subject = command


def _same_period(command: pb.Command, subject: pb.Command, catalog: Catalog) -> None:
    """After a question about 上个月, 去年同期呢 is about that month of last year."""
    skill, earlier = catalog.skill(command.skill), catalog.skill(subject.skill)
    for parameter in (p for p in skill.inputs if p.rules.format == "interval" and not p.repeated):
        said = [span.text for span in command.sources.get(parameter.name, pb.Source()).spans]
        theirs = _counterpart(parameter, skill, earlier, subject)
        if not (said and matches("same_period", said[0]) and theirs in subject.arguments):
            continue
        if not any(
            matches("same_period", span.text)
            for span in subject.sources.get(theirs, pb.Source()).spans
        ):
            ends = str(subject.arguments[theirs]).split("/")
            # Last year had no 29 February.
            moved = (f"{int(end[:4]) - 1:04}{end[4:].replace('-02-29', '-02-28')}" for end in ends)
            command.arguments[parameter.name] = "/".join(moved)


def given(command: pb.Command) -> set[str]:
    """The arguments that have a value, or several."""
    return {*command.arguments.fields, command.targets.field} - {""}


def inherit(command: pb.Command, name: str, subject: pb.Command, theirs: str) -> None:
    """Take the subject's argument, with all of its targets, or else that field of its result."""
    clear_argument(command, name)
    if theirs == subject.targets.field:
        command.targets.CopyFrom(pb.Targets(field=name, choices=subject.targets.choices))
    else:
        values = {**subject.execution.result.fields, **subject.arguments.fields}
        command.arguments.fields[name].CopyFrom(values[theirs])
    source = subject.sources.get(theirs, pb.Source())
    origin = pb.ORIGIN_DEFAULT if source.origin == pb.ORIGIN_DEFAULT else pb.ORIGIN_CONTEXT
    command.sources[name].CopyFrom(pb.Source(origin=origin, names=source.names))


def remembered(
    earlier: pb.Conversation, commands: Iterable[pb.Command], catalog: Catalog
) -> pb.Conversation:
    conversation = pb.Conversation()
    for name in ("subject", "last"):
        if earlier.HasField(name):
            getattr(conversation, name).CopyFrom(getattr(earlier, name))
    for command in map(folded, grouped(commands)):
        if command.decision in SETTLED and is_meta(catalog.skill(command.skill)):
            continue
        conversation.last.CopyFrom(_brief(command))
        settled = command.decision in SETTLED or command.reason == pb.REASON_NOT_ALLOWED
        if settled and all(problem.field for problem in command.problems):
            conversation.subject.CopyFrom(conversation.last)
        elif command.arguments:  # The talk has turned to something else, which 它 would now mean.
            conversation.ClearField("subject")
        if not command.HasField("execution"):
            break
    return conversation


def _gaps(command: pb.Command, skill: Skill, *, follows: bool) -> set[str]:
    """The arguments that the command leaves to the context. None of them was said."""
    gaps = {p.field for p in command.problems if p.code == PROBLEM_CODE_MISSING}
    if follow_up(command.text) or (
        skill.effect == EFFECT_READ and (follows or matches("leaning", command.text))
    ):
        gaps |= {p.name for p in skill.inputs} - {
            *(n for n, s in command.sources.items() if s.origin != pb.ORIGIN_DEFAULT),
            *(problem.field for problem in command.problems),
        }
    own = {n for n, source in command.sources.items() if source.origin not in _UNSAID}
    own |= {p.field for p in command.problems if p.code != PROBLEM_CODE_MISSING}
    return gaps - left_behind(command.text, skill, own)


def left_behind(text: str, skill: Skill, said: Collection[str]) -> set[str]:
    """The filters of a read that a follow-up lifts, or replaces with one of those that it `said`.

    A machine and a workshop both say where, so that either takes the place of the other.
    """
    filters = [p for p in skill.inputs if skill.effect == EFFECT_READ and not p.rules.required]
    places = [p for p in filters if _is_a_place(p)]
    new = [p for p in places if p.name in said]
    replaced = {p.name for p in places if new and not any(_alike(p, other) for other in new)}
    return replaced | lifted(text, skill)[0]


def lifted(text: str, skill: Skill) -> tuple[set[str], str]:
    """The filters that 全厂 or 不限产品 lifts, and the text without those words."""
    filters = [p for p in skill.inputs if skill.effect == EFFECT_READ and not p.rules.required]
    names = set[str]()
    for parameter in filters:
        for label in map(re.escape, map(str.lower, labels_of(parameter))):
            marked = re.sub(label, _LABEL, text)
            if (rest := without("any_value", marked)) != marked and _LABEL not in rest:
                names, text = names | {parameter.name}, rest
    things = [p for p in filters if p.rules.entity or p.rules.choices]
    for kind, meant in (("everywhere", list(filter(_is_a_place, things))), ("everything", things)):
        if meant and matches(kind, text):
            names, text = names | {p.name for p in meant}, without(kind, text)
    return names, text


def _is_a_place(parameter: Parameter) -> bool:
    named = parameter.rules.entity or parameter.rules.choices
    return bool(named) and any(matches("place_label", w.lower()) for w in labels_of(parameter))


def _fill(command: pb.Command, gaps: set[str], subject: pb.Command, catalog: Catalog) -> None:
    skill, earlier = catalog.skill(command.skill), catalog.skill(subject.skill)
    values = {*subject.execution.result.fields, *given(subject)}
    if command.targets.field not in ("", subject.targets.field):
        values.discard(subject.targets.field)  # Only one argument can have several.
    defaulted = {n for n, s in subject.sources.items() if s.origin == pb.ORIGIN_DEFAULT}
    filled = {
        parameter.name: theirs
        for parameter in skill.inputs
        if parameter.name in gaps
        and (theirs := _counterpart(parameter, skill, earlier, subject)) in values - defaulted
        and (skill.effect == EFFECT_READ or _names_a_thing(parameter, catalog.skills.values()))
    }
    for name, theirs in filled.items():
        inherit(command, name, subject, theirs)
    for parameter in (p for p in skill.inputs if p.name in gaps - filled.keys()):
        if theirs := _referred(parameter, command, subject, catalog):
            filled[parameter.name] = theirs
    if not filled:
        return
    left = [problem for problem in command.problems if problem.field not in filled]
    command.ClearField("problems")
    command.problems.extend(left)
    command.inferred = True
    settle(command, catalog, pb.REASON_INFERRED)


def _referred(
    parameter: Parameter, command: pb.Command, subject: pb.Command, catalog: Catalog
) -> str:
    """Gives the command the 她 of 给她发消息: the subject's one argument from the same table."""
    own, theirs = (
        [
            p.name
            for p in catalog.skill(each.skill).inputs
            if p.rules.entity == parameter.rules.entity
        ]
        for each in (command, subject)
    )
    theirs = [name for name in theirs if name in given(subject)]
    wording = masked(command.text, spans_of(command.sources.values()))
    refers = matches("person", wording) or matches("pronoun", wording)
    if not (parameter.rules.entity and refers and len(own) == len(theirs) == 1):
        return ""
    if theirs[0] == subject.targets.field:
        values = [target.value for target in subject.targets.choices]
    else:
        value = subject.arguments.fields[theirs[0]]
        values = list(value.list_value.values) or [value]
    if values[1:] and not (parameter.repeated and matches("several", wording)):
        return ""
    value = Value(list_value=ListValue(values=values)) if parameter.repeated else values[0]
    command.arguments.fields[parameter.name].CopyFrom(value)
    names = subject.sources.get(theirs[0], pb.Source()).names
    command.sources[parameter.name].CopyFrom(pb.Source(origin=pb.ORIGIN_CONTEXT, names=names))
    return theirs[0]


def _counterpart(parameter: Parameter, skill: Skill, earlier: Skill, subject: pb.Command) -> str:
    """The earlier skill's name for the same thing, if it has one."""
    name, rules, reads = parameter.name, parameter.rules, skill.effect == EFFECT_READ
    if namesake := {p.name: p for p in (*earlier.outputs, *earlier.inputs)}.get(name):
        listed = any(choice.value == subject.arguments.fields.get(name) for choice in rules.choices)
        shared = reads and listed and not (parameter.repeated or rules.entity)
        return name if shared or _alike(parameter, namesake) else ""
    # One read's `period` is another's `span`, if each has only one argument of that kind.
    own, theirs = ([p.name for p in s.inputs if _alike(p, parameter)] for s in (skill, earlier))
    typed = rules.entity or rules.choices or rules.format == "interval"
    siblings = reads and earlier.effect == EFFECT_READ
    return theirs[0] if siblings and typed and len(own) == len(theirs) == 1 else ""


def _alike(one: Parameter, other: Parameter) -> bool:
    first, second = (
        (p.type, p.repeated, p.rules.unit, p.rules.format, list(p.rules.choices) or p.rules.entity)
        for p in (one, other)
    )
    return first == second


def _names_a_thing(parameter: Parameter, skills: Iterable[Skill]) -> bool:
    """A device or an order is something that reads look up. A limit is what the write is to say."""
    if parameter.rules.entity:
        return True
    reads = (skill for skill in skills if skill.effect == EFFECT_READ)
    looked_up = any(p.name == parameter.name and p.rules.required for s in reads for p in s.inputs)
    return looked_up and not (parameter.rules.unit or parameter.rules.format)


def _brief(command: pb.Command) -> pb.Command:
    """Without what is large, so that a conversation always fits in a request."""
    brief = deepcopy(command)
    brief.ClearField("stages")
    brief.ClearField("execution")
    for name in [n for n, v in command.arguments.fields.items() if v.ByteSize() > _MAX_KEPT_BYTES]:
        clear_argument(brief, name)
    if command.HasField("execution"):
        brief.execution.outcome = command.execution.outcome
        for name, value in command.execution.result.fields.items():
            if value.ByteSize() <= 128 and not command.execution.fallback:
                brief.execution.result.fields[name].CopyFrom(value)
        kept = {str(from_value(value)) for value in brief.execution.result.fields.values()}
        brief.execution.names.extend(row for row in command.execution.names if row.id in kept)
    return brief
