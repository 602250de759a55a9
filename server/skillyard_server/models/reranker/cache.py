"""The cards' keys and values, within a budget. A card that was evicted is computed again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from cachetools import LRUCache
from torch import Tensor

from skillyard_server.models.attention import Segment
from skillyard_server.models.language_model import LanguageModel

Ids = tuple[int, ...]

_PREFILL_TOKENS = 4096  # In one pass. It bounds the activations, however many cards there are.


class CardCache:
    """For the model's thread alone. Every card begins with `stem`, which is computed once."""

    def __init__(self, model: LanguageModel, budget: float, stem: Ids) -> None:
        self._model, self._stem = model, stem
        self._held = LRUCache[Ids, Tensor](budget, getsizeof=lambda tensor: tensor.nbytes)
        self.lookups = Counter[str]()

    @cached_property
    def _stem_past(self) -> Tensor:
        return self._model.keys_values([self._stem])[0]

    def clear(self) -> None:
        self._held.clear()

    def get(self, cards: Iterable[Ids]) -> dict[Ids, Tensor]:
        wanted = dict.fromkeys(cards)
        found = {ids: self._held[ids] for ids in wanted if ids in self._held}
        missing = [ids for ids in wanted if ids not in found]
        self.lookups.update(hit=len(found), miss=len(missing))
        for batch in _passes(missing):
            segments = [Segment(ids[len(self._stem) :], self._stem_past) for ids in batch]
            for ids, keys_values in zip(batch, self._model.extend(segments)[1], strict=True):
                found[ids] = keys_values
                if keys_values.nbytes <= self._held.maxsize:
                    self._held[ids] = keys_values
        return found


def _passes(cards: Sequence[Ids]) -> Iterator[list[Ids]]:
    batch: list[Ids] = []
    for ids in cards:
        if batch and sum(map(len, batch)) + len(ids) > _PREFILL_TOKENS:
            yield batch
            batch = []
        batch.append(ids)
    if batch:
        yield batch
