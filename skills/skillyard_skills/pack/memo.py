"""Remembers what is slow to work out from a text."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """As `lru_cache`, but its results can be listed, and given to the memo of another process."""

    def __init__(self, work: Callable[[str], T], size: int) -> None:
        self._work, self._size = work, size
        self._results = OrderedDict[str, T]()
        self._lock = threading.Lock()

    def __call__(self, text: str) -> T:
        results = self.known([text]) or {text: self._work(text)}
        self.add(results)
        return results[text]

    def known(self, texts: Iterable[str]) -> dict[str, T]:
        with self._lock:
            return {text: self._results[text] for text in texts if text in self._results}

    def add(self, results: Mapping[str, T]) -> None:
        with self._lock:
            for text, result in results.items():
                self._results[text] = result
                self._results.move_to_end(text)
            while len(self._results) > self._size:
                self._results.popitem(last=False)
