"""Whether a call is exact: the right skill, with all the right arguments and no others."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_value, with_digits

# Among an argument's accepted values: it may be left out.
ABSENT = ""

_FLOAT_DIGITS = 15


def defaults_of(skill: Skill) -> dict[str, Any]:
    given = (each for each in skill.inputs if each.rules.HasField("default_value"))
    return {each.name: from_value(each.rules.default_value) for each in given}


def are_accepted(
    accepted: Mapping[str, Sequence[Any]], given: Mapping[str, Any], defaults: Mapping[str, Any]
) -> bool:
    """`accepted` lists each argument's right values. A default counts as left out."""

    def holds(name: str) -> bool:
        values = list(accepted.get(name, [ABSENT]))
        unsaid = name not in given or (name in defaults and given[name] == defaults[name])
        return (unsaid and ABSENT in values) or (
            name in given and _plain(given[name]) in _plain(values)
        )

    return all(map(holds, {*accepted, *given}))


def are_true(stated: Mapping[str, Any], given: Mapping[str, Any], skill: Skill) -> bool:
    """Whether `given` are the arguments that a row states, each id to the digit."""
    stated, given = with_digits(dict(stated)), with_digits(dict(given))
    accepted = {name: [value] for name, value in stated.items()}
    return are_accepted(accepted, given, defaults_of(skill)) and all(
        sorted(_ids(value)) == sorted(_ids(given.get(name))) for name, value in stated.items()
    )


def _plain(value: Any) -> Any:
    """Without case, spaces and punctuation, and with numbers as numbers."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        return "".join(filter(str.isalnum, value.casefold()))


def _ids(value: Any) -> Iterator[str]:
    """The runs of digits that a float does not keep: long ones, and those with a leading zero."""
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _ids(each)
    elif (text := str(value)).isdecimal() and (len(text) > _FLOAT_DIGITS or text != str(int(text))):
        yield text
