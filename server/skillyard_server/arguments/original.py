"""Finds a part of a normalized sentence in what the speaker wrote."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Original:
    text: str
    sentence: str
    """`text`, normalized."""
    normalize: Callable[[str], str]

    def __getitem__(self, span: slice) -> str:
        """Normalizing keeps no offsets, so this seeks the shortest ends that cover the span."""
        text, head, tail = self.text, self.sentence[: span.stop], self.sentence[span.start :]
        sizes = range(len(text))
        end = bisect_left(sizes, True, key=lambda n: self.normalize(text[:n]).startswith(head))
        kept = bisect_left(
            sizes, True, key=lambda n: self.normalize(text[len(text) - n :]).endswith(tail)
        )
        return text[len(text) - kept : end].strip() or self.sentence[span]
