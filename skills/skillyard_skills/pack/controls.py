"""Checks a skill's `approval` and `restrict` against its request."""

from skillyard_protos.templates import budget
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_skills.pack.error import Faults
from skillyard_skills.pack.expression_checks import Scope
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in, parse
from skillyard_skills.pack.field_paths import unknown_fields
from skillyard_skills.pack.restrictions import check_restrictions


def check_controls(skill: Skill, *place: object) -> None:
    """Raises PackError, which names `place`."""
    faults = Faults()
    try:
        if skill.approval.when:
            with budget():
                _check_condition(skill.approval.when, skill)
    except ExpressionError as error:
        faults.add(*place, "approval.when", error)
    try:
        check_restrictions(skill)
    except ValueError as error:
        faults.add(*place, error)
    faults.raise_any()


def _check_condition(source: str, skill: Skill) -> None:
    Scope.of_call(skill.inputs).check(source)
    if cause := next(unknown_fields(parse(source), skill.inputs), None):
        raise ExpressionError(cause)
    if not (names_in(source) or evaluate(source, {})):
        raise ExpressionError("it never holds; if no call needs approval, leave `approval` out")
