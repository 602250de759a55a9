"""Finds the faults of a reply template that would show only when a call has certain rows."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import TemplateRuntimeError, UndefinedError

from skillyard_protos.templates import LimitError, Sandbox, budget
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import from_value
from skillyard_skills.pack.field_paths import unknown_fields
from skillyard_skills.pack.formats import FILE
from skillyard_skills.pack.replies import compiled, template_names, templates_of

_ROWS = 3
_EXCERPT = 200
_sandbox = Sandbox()


def template_faults(skill: pb.Skill) -> list[str]:
    """The first of each template. One that passes a limit is `template_limits`' to report."""
    faults = []
    with budget(), contextlib.suppress(LimitError):
        for place, source in templates_of(skill).items():
            compiled(source)
            named = unknown_fields(_sandbox.parse(source), skill.outputs)
            tried = _failures(skill, source, *place.split(".")[-2:])
            if cause := next(itertools.chain(named, tried), None):
                faults.append(f"{place}: {cause}")
    return faults


def _failures(skill: pb.Skill, source: str, language: str, template: str) -> Iterator[str]:
    """On rows, and on each empty list that the template can be given."""
    if any(_is_open(each) for each in skill.outputs if each.name in template_names(source)):
        return  # A made-up value would prove nothing.
    full, is_done = _values(skill.outputs, itertools.count(2)), template == "done"
    lists = [each for each in skill.outputs if each.repeated]
    bare: dict[str, Any] = full | {each.name: [] for each in lists}
    if error := _error(source, full if is_done else bare):
        # Any other error may come of the made-up values, as a failed lookup does.
        certain = isinstance(error, TypeError | TemplateRuntimeError)
        if certain and (not isinstance(error, UndefinedError) or _is_certain(error, is_done)):
            yield f"it fails: {str(error)[:_EXCERPT]}"
        return
    has_empty = (
        bool(skill.replies.get(language, pb.Replies()).empty) or skill.effect == pb.EFFECT_READ
    )
    if is_done and (len(lists) > 1 or not has_empty):
        for each in (each for each in lists if not each.rules.required):
            if error := _error(source, full | {each.name: []}):
                yield f"it fails when {each.name} is empty: {str(error)[:_EXCERPT]}"


def _is_certain(error: UndefinedError, is_done: bool) -> bool:
    """Whether it asks a text or a number for a field, or asks `empty`'s lists for a row."""
    said = str(error)
    is_scalar = said.startswith(("'str object'", "'int object'", "'float object'"))
    return is_scalar or (not is_done and ("was empty" in said or "list object has no" in said))


def _error(source: str, values: dict[str, Any]) -> Exception | None:
    try:
        compiled(source).render(values)
    except (LimitError, OverflowError, RecursionError) as error:
        raise LimitError(str(error)) from error
    except Exception as error:
        return error
    return None


def _is_open(parameter: pb.Parameter) -> bool:
    known = parameter.type or parameter.fields or parameter.rules.format == FILE
    return not known or any(map(_is_open, parameter.fields))


def _values(parameters: Iterable[pb.Parameter], numbers: Iterator[int]) -> dict[str, Any]:
    return {
        p.name: [_value(p, numbers) for _ in range(_ROWS)] if p.repeated else _value(p, numbers)
        for p in parameters
    }


def _value(parameter: pb.Parameter, numbers: Iterator[int]) -> Any:
    """No two numbers are the same, so that no difference is zero."""
    if parameter.rules.format == FILE:
        return {"id": "id", "name": "name.txt", "media_type": "text/plain", "size": next(numbers)}
    if parameter.rules.choices:
        return from_value(parameter.rules.choices[0].value)
    match parameter.type:
        case pb.VALUE_TYPE_STRING:
            return "text"
        case pb.VALUE_TYPE_BOOLEAN:
            return True
        case pb.VALUE_TYPE_INTEGER | pb.VALUE_TYPE_NUMBER:
            return next(numbers)
    return _values(parameter.fields, numbers)
