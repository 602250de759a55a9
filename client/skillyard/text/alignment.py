"""A rewritten text that knows where each of its characters came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Self

Edit = tuple[int, int, str]


@dataclass(frozen=True)
class Aligned:
    original: str
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    """`text[i]` stands for `original[starts[i]:ends[i]]`."""

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, text, range(len(text)), range(1, len(text) + 1))

    def source(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` is in the original."""
        return (self.starts[start], self.ends[end - 1]) if start < end else (0, 0)

    def target(self, start: int, end: int) -> tuple[int, int]:
        """Where `original[start:end]` is in the text."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def said(self, start: int, end: int) -> str:
        """`text[start:end]`, as it was written."""
        return self.original[slice(*self.source(start, end))].strip()

    def edited(self, edits: Iterable[Edit]) -> Self:
        """Each edit replaces a span of the text. They come in order, and do not overlap."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        at = 0
        for start, end, new in edits:
            if new == self.text[start:end]:
                continue
            pieces += self.text[at:start], new
            # What is only inserted stands for the character before it.
            first = start if start < end else max(start - 1, 0)
            starts += [*self.starts[at:start], *[self.starts[first]] * len(new)]
            ends += [*self.ends[at:start], *[self.ends[max(end - 1, first)]] * len(new)]
            at = end
        if not pieces:
            return self
        text = "".join([*pieces, self.text[at:]])
        return type(self)(
            self.original, text, [*starts, *self.starts[at:]], [*ends, *self.ends[at:]]
        )

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> Self:
        if not pattern.search(self.text):
            return self
        matches = pattern.finditer(self.text)
        return self.edited((*m.span(), new if isinstance(new, str) else new(m)) for m in matches)

    def respelled(self, text: str) -> Self:
        """For a rewriting that nearly always turns each character into one other."""
        if len(text) == len(self.text):
            return self if text == self.text else replace(self, text=text)
        edits: list[Edit] = []
        for _, start, end, first, last in SequenceMatcher(None, self.text, text).get_opcodes():
            if end - start == last - first:
                edits += ((start + i, start + i + 1, c) for i, c in enumerate(text[first:last]))
            else:
                edits.append((start, end, text[first:last]))
        return self.edited(edits)
