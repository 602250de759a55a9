"""Makes a YAML file say other values, at any depth, and keeps its comments, order and layout."""

import contextlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import yaml

from skillyard_server.registry.rewriting import Dumper, with_field, written_anew
from skillyard_skills.pack.document import BoundedLoader, fields_of

_REST_OF_LINE = re.compile(r"[^\r\n]*")
# A list of words that is no longer than this is written on one line.
_SHORT = 40


class _Dumper(Dumper):
    """A pack reads `120` and `no` as text, so they need no quotes."""

    yaml_implicit_resolvers = BoundedLoader.yaml_implicit_resolvers


class _Places(yaml.BaseLoader):
    """An alias becomes a scalar at its own place. PyYAML would give its anchor's node."""

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("", alias.anchor, alias.start_mark, alias.end_mark)


@dataclass(frozen=True)
class _Item:
    """Of a list, or with its key of a mapping."""

    start: int
    node: yaml.Node
    value: Any


def with_fields(text: str, meant: dict[str, Any]) -> str:
    """Every scalar of `meant` is text or None. What is written is read back, since an anchor or a
    tag can defeat the splice; then whole fields are written anew, or at last the whole file."""
    if spliced := _spliced(text, meant):
        return spliced
    fields = fields_of(text) or {}
    for key in {**fields, **meant} if fields else ():
        if key not in meant:  # Emptied first, so that its aliases keep their values.
            text = with_field(text, key, _inline({key: []}))
        elif key not in fields or fields[key] != meant[key]:
            text = with_field(text, key, _inline({key: meant[key]}))
    return _spliced(text, meant) or written_anew(meant)


def _spliced(text: str, meant: dict[str, Any]) -> str | None:
    fields = fields_of(text)
    if fields == meant:
        return text
    if fields and meant and (root := yaml.compose(text, _Places)):
        splicer = _Splicer(text)
        before, after = text[: root.start_mark.index], text[splicer.end(root) :]
        written = before + splicer.changed(root, fields, meant) + after
    else:
        written = "".join(f"{line}\n" for key in meant for line in _lines(key, meant[key]))
    with contextlib.suppress(yaml.YAMLError):
        if fields_of(written) == meant:
            return written
    return None


class _Splicer:
    def __init__(self, text: str) -> None:
        self._text, self._newline = text, "\r\n" if "\r\n" in text else "\n"

    def end(self, node: Any) -> int:
        """A block's includes the comment on its last line."""
        if isinstance(node, yaml.ScalarNode) or node.flow_style:
            start: int = node.start_mark.index
            return start + len(self._text[start : node.end_mark.index].rstrip(" \t\r\n"))
        last = node.value[-1]
        return self._line_end(self.end(last[1] if isinstance(last, tuple) else last))

    def changed(self, node: Any, old: Any, new: Any) -> str:
        """What takes the place of a collection's text."""
        items, flow = self._items(node, old), node.flow_style
        ends = [self.end(item.node) for item in items]
        ends = ends if flow else [*map(self._line_end, ends)]
        gaps = [self._text[end : item.start] for end, item in zip(ends, items[1:], strict=False)]
        line = self._newline + " " * node.start_mark.column
        parts = []
        for at, key, value in _aligned(old, new):
            written = None if value is ... else self._spelled(key, value, flow=flow, line=line)
            if written and at is not None:
                item = items[at]
                comment = self._text[self.end(item.node) : ends[at]]
                written = (self._within(item, value) or written) + comment
            parts.append((at, written))
        if not flow:
            comments = ["", *(gap.rpartition(self._newline)[0] for gap in gaps)]
            lines = (comments[at or 0] + (line + text if text else "") for at, text in parts)
            return "".join(lines).lstrip()
        opening = self._text[node.start_mark.index : items[0].start]
        return opening + _joined(parts, gaps, self._text[ends[-1] : self.end(node)])

    def _within(self, item: _Item, value: Any) -> str | None:
        """The item's own text, if all or some of it can stay."""
        if value == item.value:
            return self._text[item.start : self.end(item.node)]
        is_a_collection = isinstance(item.node, yaml.CollectionNode)
        if is_a_collection and value and item.value and type(value) is type(item.value):
            head = self._text[item.start : item.node.start_mark.index]
            return head + self.changed(item.node, item.value, value)
        return None

    def _items(self, node: Any, values: Any) -> list[_Item]:
        if isinstance(node, yaml.MappingNode):
            pairs = zip(node.value, values.values(), strict=True)
            return [_Item(key.start_mark.index, own, value) for (key, own), value in pairs]
        starts = [own.start_mark.index for own in node.value]
        if not node.flow_style:
            starts = [self._text.rfind("-", 0, start) for start in starts]
        return list(map(_Item, starts, node.value, values))

    def _spelled(self, key: str | None, value: Any, *, flow: bool, line: str) -> str:
        if key is None:
            return _inline(value) if flow else f"- {_inline(value)}"
        return _inline({key: value})[1:-1] if flow else line.join(_lines(key, value))

    def _line_end(self, at: int) -> int:
        rest = _REST_OF_LINE.match(self._text, at)
        return rest.end() if rest else at


def _aligned(old: Any, new: Any) -> Iterator[tuple[int | None, str | None, Any]]:
    """Each item's place in `old` if it has one, its key, and its new value, or ... if it goes."""
    if isinstance(old, dict):
        yield from ((at, key, new.get(key, ...)) for at, key in enumerate(old))
        yield from ((None, key, value) for key, value in new.items() if key not in old)
        return
    matcher = SequenceMatcher(None, [*map(repr, old)], [*map(repr, new)])
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for at, other in zip_longest(range(start, end), range(new_start, new_end)):
            yield at, None, ... if other is None else new[other]


def _joined(parts: list[tuple[int | None, str | None]], gaps: list[str], closing: str) -> str:
    """In brackets. An item keeps the gap after it, which has its comma and any comment."""
    kept = [(at, text) for at, text in parts if text]
    after = [gaps[at] if at is not None and at < len(gaps) else ", " for at, _ in kept]
    after[-1] = after[-1] + closing.lstrip(" ,") if "#" in after[-1] else closing
    return "".join(text + gap for (_, text), gap in zip(kept, after, strict=True))


def _lines(key: str, value: Any) -> list[str]:
    inline = _inline(value)
    if value and isinstance(value, dict):
        inner = [line for each in value.items() for line in _lines(*each)]
    elif isinstance(value, list) and len(inline) > _SHORT:
        inner = [f"- {_inline(item)}" for item in value]
    else:
        return [f"{_inline(key)}: {inline}"]
    return [f"{_inline(key)}:", *(f"  {line}" for line in inner)]


def _inline(value: Any) -> str:
    listed: str = yaml.dump(
        [value],
        Dumper=_Dumper,
        default_flow_style=True,
        allow_unicode=True,
        sort_keys=False,
        width=sys.maxsize,
    )
    return listed.strip()[1:-1]
