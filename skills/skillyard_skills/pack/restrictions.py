"""Holds an argument to the caller's own values, which only their token can state."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from skillyard_protos.status import Cause
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import Choice
from skillyard_protos.values import from_value, to_value
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import Identity
from skillyard_skills.entities.table import Table
from skillyard_skills.pack.model import Pack
from skillyard_skills.pack.placeholders import as_text
from skillyard_skills.pack.validation import defaults, problem

SEPARATOR = "|"
_MAX_OPTIONS = 10
_WHOLE = re.compile(r"-?[0-9]{1,20}")

_Ids = Mapping[str, Sequence[str]]
"""The ids that each word of a token stands for."""
_lookups = WeakKeyDictionary[Table, dict[str, tuple[_Ids, bool]]]()


@dataclass(frozen=True)
class Limit:
    """What one caller may give for one argument."""

    parameter: pb.Parameter
    attribute: str
    ids: Sequence[str]
    table: Table | None
    by_column: bool
    """Whether the values are things that have the attribute, and not the attribute itself."""
    reads: bool

    def foreign(self, value: Any) -> list[Any]:
        items = value if self.parameter.repeated and isinstance(value, list) else [value]
        own = set(self.ids)
        return [i for i in items if not isinstance(i, str | int | float) or as_text(i) not in own]

    @property
    def implied(self) -> Any:
        """What a call that gives no value means. None if that would be a guess."""
        default = defaults([self.parameter]).get(self.parameter.name)
        if not is_unsaid(default) and not self.foreign(default):
            return default
        if self.by_column or not self.ids:
            return None
        values = [_typed(self.parameter, id) for id in self.ids]
        if self.parameter.repeated:
            return values if self.reads or len(values) == 1 else None
        return values[0] if len(values) == 1 else None

    @property
    def options(self) -> list[Choice]:
        """Empty if there are too many to offer."""
        aliases = {as_text(from_value(c.value)): c.aliases for c in self.parameter.rules.choices}
        return [
            Choice(
                value=to_value(_typed(self.parameter, id)),
                aliases=[self.table.rows[id].name] if self.table else aliases.get(id, ()),
            )
            for id in (self.ids if len(self.ids) <= _MAX_OPTIONS else ())
        ]

    def problem(self, actual: Any = None) -> pb.ArgumentProblem:
        hint = "The caller's token sets this limit. Never put another value in its place unasked."
        fault = problem(pb.PROBLEM_CODE_NOT_ALLOWED, self.parameter, actual, hint)
        fault.options.extend(self.options)
        own = ", ".join(self.ids) if fault.options else ""
        fault.expected = f"a value within the caller's own {self.attribute}" + (own and f": {own}")
        return fault


def check_restrictions(skill: pb.Skill) -> None:
    """Raises ValueError."""
    inputs = {parameter.name: parameter for parameter in skill.inputs}
    for name in sorted(skill.restrictions):
        if (parameter := inputs.get(name)) is None:
            raise ValueError(f"restrict.{name}: the request has no such field")
        if parameter.type not in (pb.VALUE_TYPE_STRING, pb.VALUE_TYPE_INTEGER) or (
            parameter.rules.format in ("bytes", "date-time", "interval")
        ):
            raise ValueError(f"restrict.{name}: only a text, a choice or an id can be restricted")


def limits_on(pack: Pack, skill: pb.Skill, identity: Identity) -> list[Limit]:
    """One for each restricted argument from which the caller is not exempt."""
    return [
        _limit(pack, skill, parameter, rule.attribute, identity)
        for parameter in skill.inputs
        if (rule := skill.restrictions.get(parameter.name)) is not None
        and set(rule.exempt_roles).isdisjoint(identity.roles)
    ]


def restricted(
    pack: Pack, skill: pb.Skill, arguments: Mapping[str, Any], identity: Identity
) -> dict[str, Any]:
    """The arguments, with those that the token implies. Raises RefusedError."""
    held, limits = dict(arguments), limits_on(pack, skill, identity)
    for limit in limits:
        name = limit.parameter.name
        if not identity.attributes.get(limit.attribute):
            raise _refusal(limit, held.get(name), _lacking(skill, limit, identity))
        # To a write, an empty value may mean "clear it".
        unsaid = held.get(name) is None or (limit.reads and is_unsaid(held[name]))
        if unsaid and (implied := limit.implied) is not None:
            held[name] = implied
    for limit in limits:
        if is_unsaid(value := held.get(limit.parameter.name)):
            if not may_be_left_out(limit, limits, held):
                raise _refusal(limit, None, f"give {limit.problem().expected}")
        elif foreign := limit.foreign(value):
            raise _refusal(limit, foreign[0], f"expected {limit.problem().expected}")
    return held


def is_unsaid(value: Any) -> bool:
    return value in (None, "", [])


def may_be_left_out(limit: Limit, limits: Sequence[Limit], arguments: Mapping[str, Any]) -> bool:
    """A call that is held to a region need not also name one of the region's customers."""
    others = (other for other in limits if other.attribute == limit.attribute)
    return (
        limit.by_column
        and is_unsaid(defaults([limit.parameter]).get(limit.parameter.name))
        and any(not is_unsaid(arguments.get(other.parameter.name)) for other in others)
    )


def _limit(
    pack: Pack, skill: pb.Skill, parameter: pb.Parameter, attribute: str, identity: Identity
) -> Limit:
    words = [
        w for part in identity.attributes.get(attribute, "").split(SEPARATOR) if (w := part.strip())
    ]
    rules, by_column = parameter.rules, False
    table = pack.tables.get(rules.entity)
    if table:
        known, by_column = _lookup(table, attribute)
    elif rules.choices:
        known = _by_name((as_text(from_value(c.value)), c.aliases) for c in rules.choices)
    else:
        known = {word: [as_text(_typed(parameter, word))] for word in words}
    ids = list(dict.fromkeys(id for word in words for id in known.get(word, ())))
    return Limit(parameter, attribute, ids, table, by_column, skill.effect == pb.EFFECT_READ)


def _lookup(table: Table, attribute: str) -> tuple[_Ids, bool]:
    """By the cell, if the table has such a column, and whether it has."""
    kept = _lookups.setdefault(table, {})
    if attribute not in kept:
        cells = defaultdict[str, list[str]](list)
        for row in table.rows.values():
            if attribute in row.attributes:
                cells[row.attributes[attribute]].append(row.id)
        names = ((row.id, (row.name, *row.aliases)) for row in table.rows.values())
        kept[attribute] = cells or _by_name(names), bool(cells)
    return kept[attribute]


def _by_name(things: Iterable[tuple[str, Iterable[str]]]) -> _Ids:
    """A name that two things share opens neither, and never the one whose id it is not."""
    ids, named = {}, defaultdict[str, list[str]](list)
    for id, names in things:
        ids[id] = [id]
        for name in set(names):
            named[name].append(id)
    return {name: own for name, own in named.items() if len(own) == 1} | ids


def _typed(parameter: pb.Parameter, id: str) -> str | int:
    return int(id) if parameter.type == pb.VALUE_TYPE_INTEGER and _WHOLE.fullmatch(id) else id


def _lacking(skill: pb.Skill, limit: Limit, identity: Identity) -> str:
    who = "the caller's token has" if identity.token else "the owner has"
    roles = " or ".join(skill.restrictions[limit.parameter.name].exempt_roles)
    return (
        f"{who} no {limit.attribute}. Use a token from `skillyard token create NAME --scope "
        f"{limit.attribute}=VALUE`" + (roles and f", or the role {roles}")
    )


def _refusal(limit: Limit, actual: Any, why: str) -> RefusedError:
    message = f"{limit.parameter.name}: {why}; nothing ran"
    return RefusedError(Cause.NOT_ALLOWED, message, [limit.problem(actual)])
