"""TF-IDF over character n-grams, so that unspaced Chinese needs no word splitter."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# A code such as a-01, a number, a run of Chinese, or a word of any other script.
_PIECES = re.compile(
    r"(?P<code>(?<![a-z])[a-z]{1,8}[-_]?\d+[a-z\d]*)|(?P<number>\d+(?:[.,]\d+)*)"
    r"|(?P<han>[\u3400-\u9fff]+)|(?P<word>[^\W\d_\u3400-\u9fff]+)"
)


def grams(text: str) -> Iterator[str]:
    before = ""
    for piece in _PIECES.finditer(text):
        kind = piece.lastgroup
        if kind in ("han", "number"):
            # Which number was said is an argument; that one was said, and where, is a clue.
            for character in "0" if kind == "number" else piece[0]:
                yield character
                if before:
                    yield before + character
                before = character
            continue
        before = ""
        word = f" {re.sub('[-_]', '', piece[0])} "
        yield word
        yield from (word[at : at + n] for n in (3, 4) for at in range(len(word) - n + 1))


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = Counter(gram for text in texts for gram in dict.fromkeys(grams(text)))
        self._unseen = math.log(1 + len(texts)) + 1
        self._columns = {
            gram: (column, self._unseen - math.log(1 + count))
            for column, (gram, count) in enumerate(counts.items())
        }

    def vectors(self, texts: Sequence[str]) -> sparse.csr_array:
        """A row a text."""
        rows = list(map(self._weights, texts))
        values = [weight for row in rows for weight in row.values()]
        columns = [column for row in rows for column in row]
        starts = [0, *accumulate(map(len, rows))]
        shape = (len(texts), len(self._columns))
        return sparse.csr_array((values, columns, starts), shape=shape, dtype=np.float32)

    def vector(self, text: str) -> NDArray[np.float32]:
        row, dense = self._weights(text), np.zeros(len(self._columns), np.float32)
        dense[list(row)] = list(row.values())
        return dense

    def _weights(self, text: str) -> dict[int, float]:
        """By column. Unknown n-grams count in the length, so they lower every similarity."""
        weighted = []
        for gram, count in Counter(grams(text)).items():
            column, rarity = self._columns.get(gram, (None, self._unseen))
            weighted.append((column, rarity * (1 + math.log(count))))
        length = math.hypot(*(weight for _, weight in weighted))
        return {column: weight / length for column, weight in weighted if column is not None}
