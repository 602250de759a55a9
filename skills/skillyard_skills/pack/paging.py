"""Tells by their names which of a request's parameters turn its pages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_NAMES = {
    "size": re.compile("limit|top|take|(page)?size|pagelimit|perpage|max(results|items|pagesize)"),
    "offset": re.compile("(page)?offset|skip(count)?|start(at|index)"),
    "page": re.compile("page(no|num|number|index)?|current(page)?"),
    "cursor": re.compile("(next|page|start)?cursor|(next|page|nextpage|continuation)token"),
}


@dataclass(frozen=True)
class Paging:
    """Each is a parameter's name, or empty."""

    size: str = ""
    offset: str = ""
    page: str = ""
    cursor: str = ""

    @property
    def names(self) -> list[str]:
        return [name for name in (self.size, self.offset, self.page, self.cursor) if name]

    @property
    def turns(self) -> bool:
        """A `size` alone may be a bolt's."""
        return bool(self.offset or self.page or self.cursor)


def paging_of(names: Iterable[str]) -> Paging:
    return Paging(
        **{role: name for name in names for role in _NAMES if _NAMES[role].fullmatch(folded(name))}
    )


def folded(name: str) -> str:
    """`page_size`, `pageSize` and `page[size]` are one."""
    return re.sub(r"[\W_]", "", name).lower()
