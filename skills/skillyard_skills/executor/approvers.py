"""Whether a call needs a second person, and who may be that person."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from skillyard_protos.status import Cause
from skillyard_protos.v1.skill_pb2 import ApprovalRule
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import Identity, Keyring
from skillyard_skills.executor.calls import CheckedCall, Origin
from skillyard_skills.pack import Entry
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in


def approval_rules(call: CheckedCall) -> list[ApprovalRule]:
    """Those that hold for the call or a step, in its own release or the one in force."""
    return [*_rules(call.origin, call.entry, call.scope)]


def approver_roles(call: CheckedCall) -> list[str]:
    return sorted({rule.role for rule in approval_rules(call)})


def is_the_asker(approver: Identity, asker: str, askers_token: str) -> bool:
    """A token's holder can state any caller, so all for whom one token speaks count as one.

    So does the same name behind another token, as wang and chat/wang.
    """
    person = asker.removeprefix(f"{askers_token}/") if askers_token else asker
    own = approver.name.removeprefix(f"{approver.token}/") if approver.token else approver.name
    theirs = {asker, person, askers_token or asker}
    return not {*map(str.casefold, theirs)}.isdisjoint(
        map(str.casefold, (approver.name, own, approver.token or own))
    )


def as_now(asker: Identity, keyring: Keyring) -> Identity:
    """With no more than the asker's token allows now. Raises RefusedError."""
    if not asker.token:
        return asker
    if keyring.principals is None:
        message = f"only a server knows whether {asker.token} still has a token; nothing ran"
        raise RefusedError(Cause.NOT_ALLOWED, message)
    for principal in keyring.principals.values():
        if principal.name == asker.token:
            roles = [role for role in asker.roles if role in principal.roles]
            return replace(asker, roles=roles, attributes=principal.scope)
    raise RefusedError(Cause.NOT_ALLOWED, f"the token {asker.token} was revoked; nothing ran")


def _rules(origin: Origin, entry: Entry, known: Mapping[str, Any]) -> Iterator[ApprovalRule]:
    for skill in (entry.skill, origin.as_in_force(entry.skill)):
        if skill.HasField("approval") and _may_hold(skill.approval.when, known):
            yield skill.approval
    for step in entry.steps:
        yield from _rules(origin, origin.pack.entries[step.skill], origin.known_ahead(step, known))


def _may_hold(when: str, known: Mapping[str, Any]) -> bool:
    """One that has no value, or that depends on an earlier step's result, is taken to hold."""
    try:
        return not when or not names_in(when) <= known.keys() or bool(evaluate(when, known))
    except ExpressionError:
        return True
