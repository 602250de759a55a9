"""Checks the reads that a write names for its arguments' present values."""

from collections.abc import Mapping

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import to_value
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.expression_checks import Scope, by_name, mismatch
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in
from skillyard_skills.pack.model import Entry
from skillyard_skills.pack.parts import why_not_at_once
from skillyard_skills.pack.schema import PresentRule
from skillyard_skills.pack.validation import is_always_given

_NUMBERS = (pb.VALUE_TYPE_INTEGER, pb.VALUE_TYPE_NUMBER)


def add_present_reads(entry: Entry, entries: Mapping[str, Entry], *place: object) -> None:
    """Fills in `Skill.present`. Raises PackError, which names `place`."""
    for name, rule in entry.present.items():
        try:
            entry.skill.present[name].CopyFrom(_checked(entry, name, rule, entries))
        except (PackError, ExpressionError) as error:
            raise PackError(*place, f"present.{name}", error) from error


def _checked(
    entry: Entry, name: str, rule: PresentRule, entries: Mapping[str, Entry]
) -> pb.PresentRead:
    write, inputs = entry.skill, by_name(entry.skill.inputs)
    if write.effect == pb.EFFECT_READ:
        raise PackError("a read changes no value")
    if name not in inputs:
        raise PackError(f"no such argument; the arguments are: {', '.join(inputs) or 'none'}")
    if inputs[name].type not in _NUMBERS or inputs[name].repeated:
        raise PackError("only one number can be changed by an amount")
    if rule.skill not in entries:
        raise PackError(f"no skill has the id {rule.skill!r}")
    read = entries[rule.skill].skill
    if read.effect != pb.EFFECT_READ or read.kind not in (pb.KIND_UNSPECIFIED, pb.KIND_COMPOSITE):
        raise PackError(f"{read.id} is not a read")
    if cause := why_not_at_once(read, {id: each.skill for id, each in entries.items()}):
        raise PackError(cause)
    if write.bound and not read.bound:
        raise PackError(f"{read.id} has no binding")
    if inputs[name].rules.sensitive:
        raise PackError("a sensitive value cannot be shown in a confirmation")
    if read.bound or read.outputs:  # A tool has a response only once it is mounted.
        _check_field(read, rule.field, inputs[name])
    others = {other: p for other, p in inputs.items() if other not in entry.present}
    return _with_arguments(rule, read, others)


def _check_field(read: pb.Skill, path: str, argument: pb.Parameter) -> None:
    found = pb.Parameter(fields=read.outputs)
    for name in path.split("."):
        if not found.fields and found.type in (pb.VALUE_TYPE_UNSPECIFIED, pb.VALUE_TYPE_STRING):
            return  # The contract does not say what is inside.
        fields = by_name(found.fields)
        if name not in fields:
            listed = ", ".join(fields) or "none"
            raise PackError(f"{read.id} returns no {name!r}; the fields there are: {listed}")
        found = fields[name]
        if found.repeated or found.rules.sensitive:
            raise PackError(f"{read.id}.{name} is {'a list' if found.repeated else 'sensitive'}")
    if found.fields or found.type == pb.VALUE_TYPE_BOOLEAN or found.rules.choices:
        raise PackError(f"{read.id}.{path} is not a number")
    has, wants = found.rules.unit, argument.rules.unit
    if has and wants and has != wants:
        raise PackError(f"{read.id}.{path}: expected the unit {wants}, got {has}")


def _with_arguments(
    rule: PresentRule, read: pb.Skill, given: Mapping[str, pb.Parameter]
) -> pb.PresentRead:
    """`given` are the write's arguments that are known before the read."""
    made, wanted = pb.PresentRead(skill=rule.skill, field=rule.field), by_name(read.inputs)
    for name, source in (rule.arguments or {n: n for n in wanted if n in given}).items():
        if name not in wanted:
            raise PackError(f"{read.id} has no argument {name!r}")
        if source in given:
            if cause := mismatch(given[source], wanted[name]):
                raise PackError(f"{read.id}.{name}: {cause}")
            made.arguments[name] = source
            continue
        Scope(given).check(source, wanted[name])
        if names_in(source):
            raise PackError(f"{read.id}.{name}: give an argument's name, or a constant")
        made.constants.fields[name].CopyFrom(to_value(evaluate(source, {})))
    for name, parameter in wanted.items():
        needed = parameter.rules.required and not parameter.rules.HasField("default_value")
        passed = name in made.arguments and is_always_given(given[made.arguments[name]])
        if needed and not (passed or name in made.constants):
            raise PackError(f"{read.id} needs {name}, which a call may lack; see `arguments`")
    for name, parameter in given.items():
        # Or else one machine's value could be worked out from another's.
        if parameter.rules.entity and not rule.arguments and name not in made.arguments:
            raise PackError(f"{read.id} is not told the {name}; say how under `arguments`")
    return made
