"""Changes one field of a YAML file, at the place where the parser found it, and nothing else."""

import contextlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from skillyard_skills.pack.document import fields_of

_COMMA = re.compile(r"(?:\s|#.*)*+,")


class Dumper(yaml.SafeDumper):
    """Writes no alias, and escapes line breaks, some of which PyYAML would not read back."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def choose_scalar_style(self) -> Any:
        style = super().choose_scalar_style()
        return '"' if self.analysis and self.analysis.multiline else style


@dataclass(frozen=True)
class _Field:
    key_end: int
    start: int
    end: int
    """Of the value, with its anchor and tag, and without the comments after it."""
    anchors: set[str]
    aliases: set[str]


class _Layout:
    """Where a file's top-level fields stand."""

    def __init__(self, text: str) -> None:
        self.text, self.newline = text, "\r\n" if "\r\n" in text else "\n"
        parsed: Iterator[Any] = yaml.parse(text, yaml.BaseLoader)
        _, _, root, *events, close, _, _ = parsed
        self.is_flow, self.close = root.flow_style, close.start_mark.index
        self.is_json = self.is_flow and getattr(events[0], "style", None) == '"'
        first = events[0].start_mark if self.is_flow else root.end_mark
        self.open, self.indent = root.end_mark.index, " " * first.column
        nodes = list(_nodes(events))
        fields = map(self._field, nodes[::2], nodes[1::2])
        self.fields = dict(zip(fields_of(text), fields, strict=True))

    def spelled(self, value: object) -> str:
        style = '"' if self.is_json else None
        listed = yaml.dump(
            [value],
            Dumper=Dumper,
            default_flow_style=True,
            default_style=style,
            allow_unicode=True,
            sort_keys=False,
            width=sys.maxsize,
        )
        return listed.strip()[1:-1]

    def _field(self, key: list[Any], value: list[Any]) -> _Field:
        start = value[0].start_mark.index
        # A block collection ends, with no width, where the next field begins.
        ends = (e.end_mark.index for e in value if not _is_block_end(e))
        end = start + len(self.text[start : max(ends)].rstrip(" \t\r\n"))
        aliases = {str(e.anchor) for e in value if isinstance(e, yaml.AliasEvent)}
        named = (e for e in value if isinstance(e, yaml.ScalarEvent | yaml.CollectionStartEvent))
        anchors = {e.anchor for e in named if e.anchor}
        return _Field(key[-1].end_mark.index, start, end, anchors, aliases)


def with_field(text: str, name: str, source: str) -> str:
    """`text`, with the field as the YAML `source` has it."""
    return _with_value(text, name, fields_of(source).get(name, {}), _Layout(source))


def _with_value(text: str, name: str, value: object, source: _Layout | None = None) -> str:
    """Each way to write it is read back, and the first that says what is meant is taken."""
    layout, fields = _Layout(text), fields_of(text)
    if own := layout.fields.get(name):
        for other, field in layout.fields.items():
            if other != name and field.aliases & own.anchors:  # It keeps the old value.
                return _with_value(_with_value(text, other, fields[other]), name, value, source)
    meant = fields | {name: value}
    ways = _replaced(layout, name, value, source) if own else _added(layout, name, value)
    for written in ways:
        with contextlib.suppress(yaml.YAMLError):
            if fields_of(written) == meant:
                return written
    return written_anew(meant)


def written_anew(fields: dict[str, Any]) -> str:
    text: str = yaml.dump(fields, Dumper=Dumper, allow_unicode=True, sort_keys=False)
    return text


def _replaced(layout: _Layout, name: str, value: object, source: _Layout | None) -> Iterator[str]:
    text, own, spelled = layout.text, layout.fields[name], layout.spelled(value)
    before, old, after = text[: own.start], text[own.start : own.end], text[own.end :]
    word = fields_of(text)[name]
    if isinstance(value, str) and isinstance(word, str) and word.strip() and not own.aliases:
        head, found, tail = old.rpartition(word.strip())  # Its quotes, tag and anchor stay.
        yield before + head + value + tail + after if found else text
    if source and (new := source.fields.get(name)) and "\n" in source.text[new.key_end : new.end]:
        yield text[: own.key_end] + source.text[new.key_end : new.end] + after
    if old:
        yield before + spelled + after
        yield f"{before}  {spelled}{after}"  # A block list may begin in its key's column.
    else:
        yield f"{before} {spelled}{after}"
        # A key may stand without its colon, in braces or after a question mark.
        yield f"{text[: own.key_end]}: {spelled}{text[own.key_end :]}"
        yield f"{before}: {spelled}{layout.newline}{layout.indent}{after}"


def _added(layout: _Layout, name: str, value: object) -> Iterator[str]:
    """At the end, or else at the start."""
    text, indent, newline = layout.text, layout.indent, layout.newline
    field = f"{layout.spelled(name)}: {layout.spelled(value)}"
    if not layout.is_flow:
        before = text[: layout.close]
        gap = "" if before.endswith("\n") else newline
        yield f"{before}{gap}{indent}{field}{newline}{text[layout.close :]}"
        yield f"{text[: layout.open]}{field}{newline}{indent}{text[layout.open :]}"
        return
    end = [*layout.fields.values()][-1].end
    line = text.rfind("\n", end, layout.close) + 1
    if line:  # The closing brace has a line of its own, and so will the field.
        inner, outer = ("", ",") if _COMMA.match(text, end) else (",", "")
        yield f"{text[:end]}{inner}{text[end:line]}{indent}{field}{outer}{newline}{text[line:]}"
    yield f"{text[:end]}, {field}{text[end:]}"
    yield f"{text[: layout.open]}{field}, {text[layout.open :]}"


def _nodes(events: list[Any]) -> Iterator[list[Any]]:
    depth = start = 0
    for end, event in enumerate(events, 1):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if not depth:
            yield events[start:end]
            start = end


def _is_block_end(event: Any) -> bool:
    is_end = isinstance(event, yaml.CollectionEndEvent)
    return is_end and event.start_mark.index == event.end_mark.index
