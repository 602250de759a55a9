"""What a binding's placeholders and expressions see of the caller."""

from collections.abc import Iterable, Mapping
from typing import Any

from skillyard_skills.bindings.handler import Call, SkillError
from skillyard_skills.pack.placeholders import ATTRIBUTES, CALLER, CREDENTIALS, ROLES, Pattern


def caller_names(call: Call) -> dict[str, Any]:
    """For expressions."""
    return {
        CALLER: call.caller,
        ROLES: list(call.roles),
        ATTRIBUTES: dict(call.attributes),
        CREDENTIALS: dict(call.credentials),
    }


def values_for(
    patterns: Iterable[Pattern], call: Call, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    """By placeholder. Raises SkillError if the caller lacks one: the system is not at fault."""
    fields = (field for pattern in patterns for field in pattern.fields)
    return {f: arguments[f] if f in arguments else of_caller(call, f) for f in fields}


def filled_headers(
    headers: Mapping[str, Pattern], call: Call, arguments: Mapping[str, Any]
) -> dict[str, str]:
    values = values_for(headers.values(), call, arguments)
    for field, value in values.items():
        as_it_is = field.startswith(f"{CREDENTIALS}.")
        if as_it_is and not (value.isascii() and value.isprintable() and value == value.strip()):
            raise SkillError(
                f"the credential {field.partition('.')[2]} cannot be sent in a header, which takes"
                " printable ASCII with no space at its ends; nothing was sent"
            )
    return {name: header.fill(values).strip() for name, header in headers.items()}


def of_caller(call: Call, field: str) -> Any:
    """Raises SkillError."""
    group, _, name = field.partition(".")
    value = caller_names(call)[group]
    if not name:
        return value
    if not value.get(name):
        kind, flag = (
            ("credential", "--credential") if group == CREDENTIALS else ("attribute", "--scope")
        )
        raise SkillError(
            f"the caller has no {kind} {name}, which `skillyard token create {flag}` gives;"
            " nothing was sent"
        )
    return value[name]
