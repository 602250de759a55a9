"""Tries a card's templates and expressions on small made-up values, to see if one runs away."""

import contextlib
from collections.abc import Iterable, Iterator

from skillyard_protos.templates import LimitError, budget
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_skills.pack.expression_checks import CALLER
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in
from skillyard_skills.pack.model import Entry, Pack
from skillyard_skills.pack.replies import compiled, templates_of

_ITEMS = 3
_SCALARS: dict[int, object] = {
    pb.VALUE_TYPE_STRING: "text",
    pb.VALUE_TYPE_INTEGER: 1,
    pb.VALUE_TYPE_NUMBER: 1,
    pb.VALUE_TYPE_BOOLEAN: True,
}


def limit_violations(pack: Pack, entry: Entry) -> list[str]:
    """The first template and the first expression to pass a limit. Other faults may be ours."""
    return [*filter(None, [_of_templates(entry.skill), _of_expressions(pack, entry)])]


@budget()
def _of_templates(skill: pb.Skill) -> str | None:
    response = _samples(skill.outputs)
    for place, source in templates_of(skill).items():
        with contextlib.suppress(Exception):
            try:
                compiled(source).render(response)
            except (LimitError, OverflowError) as error:  # The second is Jinja's, for a long range.
                return f"{place}: {error}"
            except RecursionError:
                return f"{place}: it calls itself without end"
    return None


@budget()
def _of_expressions(pack: Pack, entry: Entry) -> str | None:
    for source, scope in _expressions(pack, entry):
        try:
            evaluate(source, {name: scope[name] for name in names_in(source)})
        except ExpressionError as error:
            if isinstance(error.__cause__, LimitError):
                return str(error)
    return None


def _expressions(pack: Pack, entry: Entry) -> Iterator[tuple[str, dict[str, object]]]:
    """Each with what it may name."""
    request = _samples([*CALLER, *entry.skill.inputs])
    if entry.skill.approval.when:
        yield entry.skill.approval.when, request
    flow = request | {s.name: _samples(pack.entries[s.skill].skill.outputs) for s in entry.steps}
    for call in (*entry.steps, *entry.plan):
        yield from ((source, flow) for source in call.arguments.values())
    yield from ((source, flow) for source in entry.result.values())
    after = request | _samples(entry.skill.outputs)
    for rule in entry.suggests:
        yield from ((source, after) for source in (rule.when, *rule.arguments.values()))
    if http := entry.binding and entry.binding.http:
        for source in filter(None, [http.done_when, http.refusal, *http.result.values()]):
            yield source, {"status": 200, "body": {}}


def _samples(parameters: Iterable[pb.Parameter]) -> dict[str, object]:
    values = ((p, _SCALARS.get(p.type) or _samples(p.fields)) for p in parameters)
    return {p.name: [value] * _ITEMS if p.repeated else value for p, value in values}
