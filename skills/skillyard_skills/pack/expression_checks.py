"""Checks, before anything runs, that expressions name real fields and fit the fields they fill."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from jinja2 import nodes

from skillyard_protos.templates import LimitError
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in, parse
from skillyard_skills.pack.formats import FILE
from skillyard_skills.pack.validation import check, summary

Fields = Mapping[str, pb.Parameter]

# As `Identity.names` gives them.
CALLER = (
    pb.Parameter(name="caller", type=pb.VALUE_TYPE_STRING),
    pb.Parameter(name="caller_roles", type=pb.VALUE_TYPE_STRING, repeated=True),
    pb.Parameter(name="caller_attributes"),
)


def by_name(parameters: Sequence[pb.Parameter]) -> dict[str, pb.Parameter]:
    return {parameter.name: parameter for parameter in parameters}


@dataclass(frozen=True)
class Scope:
    """What an expression sees: fields by name, and each earlier step's fields under its id."""

    fields: Fields
    steps: Mapping[str, Fields] = field(default_factory=dict)

    @classmethod
    def of_call(
        cls, parameters: Sequence[pb.Parameter], steps: Mapping[str, Fields] | None = None
    ) -> Self:
        """With the caller's names, unless a field or a step has one of them."""
        taken = {*by_name(parameters), *(steps or {})}
        return cls(by_name([*parameters, *(p for p in CALLER if p.name not in taken)]), steps or {})

    def check(self, source: str, target: pb.Parameter | None = None) -> None:
        """Raises ExpressionError. `target` is the field that the value is for."""
        known = [*self.fields, *self.steps]
        if unknown := names_in(source).difference(known):
            raise ExpressionError(
                f"{min(unknown)!r} is not one of: {', '.join(known) or 'no names'}"
                f" (a text constant is quoted twice: \"'{min(unknown)}'\")"
            )
        tree = parse(source)
        for node in nodes.Output([tree]).find_all((nodes.Getattr, nodes.Getitem)):
            self._step_field(node)
        if target is None:
            return
        if not names_in(source):
            _check_constant(source, target)
        elif (given := self._type_of(tree)) and (cause := mismatch(given, target)):
            raise ExpressionError(cause)

    def _step_field(self, node: nodes.Node) -> pb.Parameter | None:
        match node:
            case (
                nodes.Getattr(node=nodes.Name(name=step), attr=name)
                | nodes.Getitem(node=nodes.Name(name=step), arg=nodes.Const(value=name))
            ) if step in self.steps:
                if name not in self.steps[step]:
                    raise ExpressionError(f"the response of {step} has no field {name!r}")
                return self.steps[step][name]
        return None

    def _type_of(self, node: nodes.Expr) -> pb.Parameter | None:
        match node:
            case nodes.Name(name=name):
                return self.fields.get(name) or pb.Parameter()
            case nodes.Compare() | nodes.Not() | nodes.Test():
                return pb.Parameter(type=pb.VALUE_TYPE_BOOLEAN)
            case nodes.Concat():
                return pb.Parameter(type=pb.VALUE_TYPE_STRING)
        return self._step_field(node)


def _check_constant(source: str, target: pb.Parameter) -> None:
    try:
        if faults := list(check(target, evaluate(source, {}))):
            raise ExpressionError(summary(faults))
    except ExpressionError as error:  # One that passes a limit fails its own call, not the pack.
        if not isinstance(error.__cause__, LimitError):
            raise


def mismatch(given: pb.Parameter, target: pb.Parameter) -> str | None:
    """Why a value of the first field cannot go into the second, if it cannot."""
    widened = (given.type, target.type) == (pb.VALUE_TYPE_INTEGER, pb.VALUE_TYPE_NUMBER)
    same = given.repeated == target.repeated and (given.type == target.type or widened)
    if not same and (target.type or (target.repeated and given.type and not given.repeated)):
        return f"expected {_type_name(target)}, got {_type_name(given)}"
    shaped = all(p.type or p.fields or p.rules.format for p in (given, target))
    files = [p.repeated for p in (given, target) if p.rules.format == FILE]
    if shaped and files and files != [target.repeated] * 2:
        return f"expected {_type_name(target)}, got {_type_name(given)}"
    for rule in ("unit", "entity", "format"):
        has, wants = getattr(given.rules, rule), getattr(target.rules, rule)
        if has and wants and has != wants:
            return f"expected the {rule} {wants}, got {has}"
    return None


def _type_name(parameter: pb.Parameter) -> str:
    name = pb.ValueType.Name(parameter.type).removeprefix("VALUE_TYPE_").lower()
    untyped = FILE if parameter.rules.format == FILE else "object"
    return ("list of " if parameter.repeated else "") + (name if parameter.type else untyped)
