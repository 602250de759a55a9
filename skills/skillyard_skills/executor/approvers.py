"""Whether a call needs a second person, and who may be that person."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from jinja2 import nodes

from skillyard_protos.v1.skill_pb2 import ApprovalRule
from skillyard_skills.access.tokens import Identity
from skillyard_skills.executor.calls import CheckedCall, Origin
from skillyard_skills.pack import Entry
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in, parse


def approval_rules(call: CheckedCall) -> list[ApprovalRule]:
    """Those that hold for the call or a step, in its own release or the one in force.

    A request chooses its `caller` and `roles`, so they are also tried as the token has them.
    """
    stated = call.origin.identity
    origins = [call.origin]
    if stated.token and (stated.name, set(stated.roles)) != (stated.token, set(stated.token_roles)):
        holder = replace(stated, name=stated.token, roles=stated.token_roles)
        origins.append(replace(call.origin, identity=holder))
    calls = (replace(call, origin=origin) for origin in origins)
    return [rule for each in calls for rule in _rules(each.origin, each.entry, each.scope)]


def approver_roles(call: CheckedCall) -> list[str]:
    return sorted({rule.role for rule in approval_rules(call)})


def is_the_asker(approver: Identity, asker: Identity) -> bool:
    """A token's holder can state any caller, so all for whom one token speaks count as one.

    So does the same name behind another token, as wang and chat/wang.
    """
    return not _names(approver).isdisjoint(_names(asker))


def _names(who: Identity) -> set[str]:
    person = who.name.removeprefix(f"{who.token}/") if who.token else who.name
    return {name.casefold() for name in (who.name, person, who.token or person)}


def _rules(origin: Origin, entry: Entry, known: Mapping[str, Any]) -> Iterator[ApprovalRule]:
    for skill in (entry.skill, origin.as_in_force(entry.skill)):
        if skill.HasField("approval") and _may_hold(skill.approval.when, known):
            yield skill.approval
    for step in entry.steps:
        yield from _rules(origin, origin.pack.entries[step.skill], origin.known_ahead(step, known))


def _may_hold(when: str, known: Mapping[str, Any]) -> bool:
    """So it may if it has no value, or needs an earlier step's result or an absent argument."""
    if not when:
        return True
    given = {name for name, value in known.items() if value is not None}
    try:
        unknown = names_in(when) - given - (known.keys() & _tested(when))
        return bool(unknown or evaluate(when, known))
    except ExpressionError:
        return True


@lru_cache(maxsize=1024)
def _tested(when: str) -> frozenset[str]:
    """The names whose absence it provides for, with `is none`."""
    tests = nodes.Output([parse(when)]).find_all(nodes.Test)
    return frozenset(
        t.node.name for t in tests if t.name == "none" and isinstance(t.node, nodes.Name)
    )
