"""Flattens nested parameters into leaves, and puts the leaves' values back together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skillyard_protos.v1 import skill_pb2 as pb

Path = tuple[str, ...]


class Part(NamedTuple):
    """One value of a leaf."""

    path: Path
    value: Any
    line: int | None = None


def leaves(parameter: pb.Parameter) -> Iterator[tuple[Path, pb.Parameter]]:
    """Each has a dotted name. It is required if all above it are, and repeated if any is.

    Words never give a file or bytes, so those have none.
    """
    if parameter.rules.format in ("file", "bytes"):
        return
    if not parameter.fields:
        yield (parameter.name,), parameter
    for path, inner in (leaf for field in parameter.fields for leaf in leaves(field)):
        leaf = pb.Parameter()
        leaf.CopyFrom(inner)
        leaf.name = f"{parameter.name}.{inner.name}"
        leaf.repeated |= parameter.repeated
        leaf.rules.required &= parameter.rules.required
        yield (parameter.name, *path), leaf


def values_at(value: Any, path: Sequence[str]) -> list[Any]:
    """Of one field, however deep, and however many lists are on the way."""
    if isinstance(value, list):
        return [found for item in value for found in values_at(item, path)]
    if not path:
        return [] if value in (None, "") else [value]
    return values_at(value.get(path[0]), path[1:]) if isinstance(value, Mapping) else []


def assembled(parameter: pb.Parameter, parts: Sequence[Part]) -> Any:
    """`parts` come in the sentence's order, and their paths start with the parameter's name."""
    if not parameter.fields:
        return [part.value for part in parts] if parameter.repeated else parts[0].value
    inner = [part._replace(path=part.path[1:]) for part in parts]
    if parameter.repeated:
        return [_object(parameter, line) for line in _lines(parameter, inner)]
    return _object(parameter, inner)


def _object(parameter: pb.Parameter, parts: Sequence[Part]) -> dict[str, Any]:
    own = ((field, [p for p in parts if p.path[0] == field.name]) for field in parameter.fields)
    return {field.name: assembled(field, found) for field, found in own if found}


def _lines(parameter: pb.Parameter, parts: Sequence[Part]) -> list[list[Part]]:
    """Unless the parts say, a line ends where a field that it has already comes again."""
    if None not in (numbers := {part.line for part in parts}):
        return [[part for part in parts if part.line == at] for at in range(len(numbers))]
    lists = {path for f in parameter.fields for path, leaf in leaves(f) if leaf.repeated}
    lines: list[list[Part]] = [[]]
    for part in parts:
        if part.path not in lists and any(part.path == earlier.path for earlier in lines[-1]):
            lines.append([])
        lines[-1].append(part)
    return lines
