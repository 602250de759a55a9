"""A binding's URL or header, with `{field}` for an argument and `${NAME}` for a variable."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote

CALLER, NOW = "caller", "now"
ROLES, ATTRIBUTES, CREDENTIALS = "caller_roles", "caller_attributes", "caller_credentials"
OF_THE_CALLER = re.compile(rf"{CALLER}|{ROLES}|(?:{ATTRIBUTES}|{CREDENTIALS})\.[^{{}}]+")

_PLACEHOLDER = re.compile(r"\$\{(?:env:)?(\w+)\}|\{([^{}]+)\}")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^{}]*))?\}")


@dataclass(frozen=True)
class Pattern:
    """`fields[i]` stands between `literals[i]` and `literals[i + 1]`."""

    literals: tuple[str, ...]
    fields: tuple[str, ...]

    @classmethod
    def read(cls, source: str, variables: Mapping[str, str]) -> Self:
        """Raises ValueError. Variables are filled in now, so an argument can never name one."""
        if re.search(r"[{}]", _PLACEHOLDER.sub("", source)):
            raise ValueError("a placeholder is {field} or ${VARIABLE}, in single braces")
        first, *parts = _PLACEHOLDER.split(source)
        literals, fields = [first], []
        for variable, field, following in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            if field:
                fields.append(field.strip())
                literals.append(following)
                continue
            try:
                literals[-1] += variables[variable] + following
            except KeyError:
                raise ValueError(f"the environment variable {variable} is not set") from None
        return cls(tuple(literals), tuple(fields))

    @classmethod
    def url(cls, source: str, variables: Mapping[str, str]) -> Self:
        pattern = cls.read(source, variables)
        end = "[/?]" if pattern.fields else "([/?]|$)"
        if not re.match(rf"(?i)https?://[^/?#\s]+{end}", pattern.literals[0]):
            raise ValueError("a URL starts with http:// or https:// and a host with no {field}")
        if any("#" in literal for literal in pattern.literals):
            raise ValueError("what follows # in a URL is never sent; write %23")
        if any(field.startswith(f"{CREDENTIALS}.") for field in pattern.fields):
            raise ValueError("a URL ends up in logs, so a credential goes in a header or the body")
        return pattern

    @classmethod
    def header(cls, source: str, variables: Mapping[str, str]) -> Self:
        pattern = cls.read(source, variables)
        if not all(text.isascii() and text.isprintable() for text in pattern.literals):
            raise ValueError("a header's own text is printable ASCII")
        return pattern

    @property
    def path_fields(self) -> tuple[str, ...]:
        """Of a URL: those before the query."""
        ends = (index for index, literal in enumerate(self.literals) if "?" in literal)
        return self.fields[: next(ends, None)]

    def fill(self, values: Mapping[str, Any]) -> str:
        filled = (_encoded(field, values[field]) for field in self.fields)
        return self.literals[0] + "".join(map(str.__add__, filled, self.literals[1:]))


def _encoded(field: str, value: Any) -> str:
    """Percent-encoded whole, so that it cannot end its segment, parameter or line.

    A credential has to arrive as it is, and so is checked instead. The only list is of roles.
    """
    if field.startswith(f"{CREDENTIALS}."):
        return str(value)
    items = value if isinstance(value, list) else [value]
    return ",".join(quote(as_text(item), safe="") for item in items)


def variables_in(source: str) -> list[str]:
    return [found[1] for found in _VARIABLE.finditer(source)]


def names_the_caller(source: str) -> bool:
    return any(OF_THE_CALLER.fullmatch(field.strip()) for _, field in _PLACEHOLDER.findall(source))


def with_variables(value: Any, variables: Mapping[str, str]) -> Any:
    """Fills `${NAME}`, `${env:NAME}` and `${NAME:-default}` in a JSON value. Raises ValueError."""

    def filled(found: re.Match[str]) -> str:
        if found[2] is None:
            return Pattern.read(found[0], variables).fill({})
        return variables.get(found[1]) or found[2]

    if isinstance(value, dict):
        return {key: with_variables(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [with_variables(item, variables) for item in value]
    return _VARIABLE.sub(filled, value) if isinstance(value, str) else value


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
