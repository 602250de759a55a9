"""Shows one page of a long list.

A template is given the whole list, so that its totals, maximums and row numbers stay true. Only
what it writes for each item is left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.runtime import Context, LoopContext

from skillyard_protos.templates import Sandbox

PAGE_SIZE = 20
LAST_PAGE = -1
PAGE = "the page"
"""The key under which a template is given its `Page`. No template can spell it."""


@dataclass
class Page:
    asked: int
    """From 1, or `LAST_PAGE`. Zero shows every list whole."""
    total: int = 0
    """The length of the longest list that has been cut."""
    whole: int = 0
    """The same for a table, with the rows that the executor left out of the result."""

    @property
    def count(self) -> int:
        return _pages(self.total)

    @property
    def number(self) -> int:
        return self._number_in(self.total)

    def shows(self, index: int, length: int) -> bool:
        if not self.asked or length <= PAGE_SIZE:
            return True
        self.total = max(self.total, length)
        return index // PAGE_SIZE + 1 == self._number_in(length)

    def of(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return [item for index, item in enumerate(value) if self.shows(index, len(value))]

    def _number_in(self, length: int) -> int:
        return min(self.asked, _pages(length)) if self.asked > 0 else _pages(length)


class PagingSandbox(Sandbox):
    """Pages the outermost loops and joins that write something for every item."""

    def __init__(self) -> None:
        super().__init__()
        self.filters["_is_shown"], self.filters["_shown"] = _is_shown, _shown

    def parse(self, source: str, *args: Any, **kwargs: Any) -> nodes.Template:
        tree = super().parse(source, *args, **kwargs)
        if tree.find(nodes.NSRef):
            return tree  # A loop may be adding something up.
        for node in list(_outermost(tree)):
            if isinstance(node, nodes.For) and not node.recursive and _always_writes(node):
                shown = _through("_is_shown", nodes.Name("loop", "load"))
                node.body = [nodes.If(shown, node.body, [], [])]
            elif isinstance(node, nodes.Filter) and node.name == "join" and node.node:
                node.node = _through("_shown", node.node)
        return tree


def _outermost(node: nodes.Node) -> Iterator[nodes.Node]:
    for child in node.iter_child_nodes(exclude=("test",)):
        yield from _outermost(child) if isinstance(child, nodes.If | nodes.Output) else [child]


def _always_writes(loop: nodes.For) -> bool:
    """A loop that picks out a few items would give pages with nothing on them."""
    parts = (part for node in loop.body if isinstance(node, nodes.Output) for part in node.nodes)
    return any(not isinstance(part, nodes.TemplateData) or part.data.strip() for part in parts)


def _through(name: str, value: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None)


@pass_context
def _is_shown(context: Context, loop: LoopContext) -> bool:
    return bool(context[PAGE].shows(loop.index0, loop.length))


@pass_context
def _shown(context: Context, value: Any) -> Any:
    return context[PAGE].of(value)


def _pages(length: int) -> int:
    return -(-length // PAGE_SIZE)
