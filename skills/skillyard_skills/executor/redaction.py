"""What may be told of a call to people other than its caller."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_protos.values import to_struct
from skillyard_skills.executor.calls import CheckedCall, Origin
from skillyard_skills.pack.expressions import names_in

REDACTED = "[redacted]"


def sensitive_fields(origin: Origin, skill: str) -> set[str]:
    """In the call's own release or the one in force."""
    packs = (origin.pack, origin.in_force)
    return {name for pack in packs for name in pack.sensitive.get(skill, ())}


def touches_secrets(origin: Origin, but: str = "") -> bool:
    """Whether the called skill, a step or a fallback, other than `but`, has a sensitive field."""
    pack, skills = origin.pack, [origin.called]
    for skill in skills:  # It grows as it is read.
        entry = pack.entries[skill]
        skills += filter(None, [*entry.skill.steps, entry.policy.fallback])
    return any(sensitive_fields(origin, skill) for skill in skills if skill != but)


def hidden_arguments(call: CheckedCall) -> set[str]:
    """The sensitive ones, and those from which a step's sensitive argument is made."""
    return {p.name for p in call.entry.skill.inputs} & {*_feeding(call.origin, call.entry.skill.id)}


def _feeding(origin: Origin, skill: str) -> Iterator[str]:
    yield from sensitive_fields(origin, skill)
    for rule in origin.pack.entries[skill].steps:
        for name in rule.arguments.keys() & _feeding(origin, rule.skill):
            yield from names_in(rule.arguments[name])


def shown_call(call: CheckedCall) -> pb.Step:
    hidden, skill = hidden_arguments(call), call.entry.skill
    arguments = {name: value for name, value in call.arguments.items() if name not in hidden}
    return pb.Step(skill=skill.id, arguments=to_struct(without_bytes(skill.inputs, arguments)))


def without_bytes(parameters: Sequence[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """Bytes, and the content of files, are given by their number."""
    known = {parameter.name: parameter for parameter in parameters}
    return {name: _sized(known.get(name, Parameter()), value) for name, value in values.items()}


def _sized(parameter: Parameter, value: Any) -> Any:
    if isinstance(value, list):
        return [_sized(parameter, item) for item in value]
    if parameter.rules.format == "file" and isinstance(value, Mapping):
        sized = {"size": _length(value["content"])} if value.get("content") else {}
        return {key: item for key, item in value.items() if item and key != "content"} | sized
    if isinstance(value, Mapping):
        return without_bytes(parameter.fields, value)
    return f"[{_length(value)} bytes]" if parameter.rules.format == "bytes" else value


def _length(encoded: str) -> int:
    return len(encoded.rstrip("=")) * 3 // 4


def texts_in(value: Any) -> Iterator[str]:
    """Each text and number, at any depth."""
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool) and value != "":
        yield str(int(value) if isinstance(value, float) and value.is_integer() else value)


def redacted(values: Mapping[str, Any], names: Collection[str], secrets: Collection[str]) -> Any:
    """Those fields, and any other that repeats one of the secrets."""
    return {
        name: REDACTED if name in names or _repeats(value, secrets) else value
        for name, value in values.items()
    }


def safe_failure(skill: Skill, answer: pb.ExecuteResponse) -> str:
    """For a call with sensitive values, which a system may repeat in any form."""
    worded = any(answer.failure in replies.failures for replies in skill.replies.values())
    return answer.failure if worded or not answer.failure else REDACTED


def _repeats(value: Any, secrets: Collection[str]) -> bool:
    return any(secret in text for text in texts_in(value) for secret in secrets)
