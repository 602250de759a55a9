"""Attention for sequences packed end to end, each of which may continue a cached prefix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional

# Bounds on a bucket after padding. They limit the copy of its keys and values, and its mask.
_BUCKET_KEYS = 32_768
_THREAD_BUCKET_KEYS = 1024  # On a CPU, so that the copy is still in the cache when it is read.
_BUCKET_PAIRS = 2**21


@dataclass(frozen=True)
class Segment:
    """New tokens, which see the keys and values in `past` and each other, causally."""

    ids: Sequence[int]
    past: Tensor | None = None  # [layers, tokens, 2, key heads, head size]

    @property
    def start(self) -> int:
        return 0 if self.past is None else self.past.shape[1]

    @property
    def end(self) -> int:
        return self.start + len(self.ids)


@dataclass(frozen=True)
class _Bucket:
    """Segments of like length, padded to one shape."""

    queries: Tensor  # [segments, queries]: rows of the pack
    padding: dict[int, int]  # For each segment's index, in order, the keys that it is short of.
    mask: Tensor  # [segments, 1, queries * heads per key head, keys]


class PackedAttention:
    """Works out the indices once a pass, so that no layer waits for the host."""

    def __init__(self, segments: Sequence[Segment], heads_per_key: int, device: torch.device):
        self._lengths = [len(segment.ids) for segment in segments]
        first_rows = [0, *accumulate(self._lengths)]
        pasts = {id(s.past): s.past for s in segments if s.past is not None}
        layers = {key: past.unbind() for key, past in pasts.items()}
        self._pasts = [layers.get(id(segment.past)) for segment in segments]

        self._buckets: list[_Bucket] = []
        outputs = torch.empty(first_rows[-1], dtype=torch.long)
        padded_rows = 0
        most_keys = _BUCKET_KEYS
        if device.type == "cpu":
            most_keys = min(most_keys, _THREAD_BUCKET_KEYS * torch.get_num_threads())
        for members in bucket_by_length(segments, most_keys):
            layout = [(first_rows[i], segments[i].start, self._lengths[i]) for i in members]
            first, start, length = torch.tensor(layout).T[:, :, None]
            query = torch.arange(int(length.max()))
            key = torch.arange(int((start + length).max()))
            # Padding is a segment's own last query, and keys of zeros: not even a NaN crosses over.
            queries = first + query.minimum(length - 1)
            padding = {i: len(key) - segments[i].end for i in members}
            positions = (start + query).repeat_interleave(heads_per_key, dim=1).to(device)
            mask = key.to(device) <= positions[:, None, :, None]
            self._buckets.append(_Bucket(queries.to(device), padding, mask))

            real = query < length
            outputs[queries[real]] = padded_rows + real.flatten().nonzero()[:, 0]
            padded_rows += real.numel()
        self._outputs = outputs.to(device)
        self._most_padding = max(max(bucket.padding.values()) for bucket in self._buckets)

    def __call__(self, layer: int, queries: Tensor, keys_values: Tensor) -> Tensor:
        """[tokens, heads, size] and [tokens, 2, key heads, size] to [tokens, heads * size]."""
        _, _, key_heads, size = keys_values.shape
        new = keys_values.split(self._lengths)
        zeros = keys_values.new_zeros(self._most_padding, 2, key_heads, size)
        outputs = []
        for bucket in self._buckets:
            count, length = bucket.queries.shape
            # Heads that share a key head become extra queries. CUDA's fused kernels take that with
            # a mask, and no key is repeated.
            q = queries[bucket.queries].view(count, length, key_heads, -1, size).transpose(1, 2)
            pieces = []
            for index, padding in bucket.padding.items():
                if past := self._pasts[index]:
                    pieces.append(past[layer])
                pieces.append(new[index])
                if padding:
                    pieces.append(zeros[:padding])
            k, v = torch.cat(pieces).unflatten(0, (count, -1)).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(q.flatten(2, 3), k, v, bucket.mask)
            mixed = mixed.unflatten(2, (length, -1)).transpose(1, 2)
            outputs.append(mixed.reshape(count * length, -1))
        return torch.cat(outputs).index_select(0, self._outputs)


def bucket_by_length(segments: Sequence[Segment], most_keys: int) -> Iterator[list[int]]:
    """Group the segments' indices, so that one long segment does not pad all the others."""
    members: list[int] = []
    keys = 0
    for index in sorted(range(len(segments)), key=lambda i: len(segments[i].ids)):
        segment = segments[index]
        padded_keys = (len(members) + 1) * max(keys, segment.end)
        if members and (
            padded_keys > most_keys
            or padded_keys * len(segment.ids) > _BUCKET_PAIRS
            or len(segment.ids) > 2 * len(segments[members[0]].ids)
        ):
            yield members
            members, keys = [], 0
        members.append(index)
        keys = max(keys, segment.end)
    yield members
