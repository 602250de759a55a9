"""Attention that reads each segment's cached keys and values where they lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
import triton
import triton.language as tl
from torch import Tensor

from skillyard_server.models.attention import Segment

TILE_ROWS = 64  # A row is one token's query for one of the heads that share a key head.
TILE_FIELDS = 6
_BLOCK_KEYS = 32


def tiles_of(segments: Sequence[Segment], heads_per_key: int) -> Tensor:
    """int64 [tiles, TILE_FIELDS], on the host: all that the kernel is told about a pass."""
    tiles, first = [], 0
    for segment in segments:
        past, length = segment.past, len(segment.ids)
        if past is not None and not past[0].is_contiguous():
            raise ValueError("each layer of a segment's past must be contiguous")
        place = (0, 0) if past is None else (past.data_ptr(), past.stride(0))
        rows = range(0, length * heads_per_key, TILE_ROWS)
        tiles += [(row, first, length, segment.start, *place) for row in rows]
        first += length
    return torch.tensor(tiles)


@dataclass(frozen=True)
class InPlaceAttention:
    """A tile of zeros does nothing. The segments must outlive it, since it holds addresses."""

    tiles: Tensor

    @classmethod
    def of(cls, segments: Sequence[Segment], heads_per_key: int, device: torch.device) -> Self:
        return cls(tiles_of(segments, heads_per_key).to(device))

    def __call__(self, layer: int, queries: Tensor, keys_values: Tensor) -> Tensor:
        """[tokens, heads, size] and [tokens, 2, key heads, size] to [tokens, heads * size]."""
        tokens, heads, size = queries.shape
        key_heads = keys_values.shape[2]
        out = queries.new_empty(tokens, heads * size)
        _attend[len(self.tiles), key_heads](
            queries.contiguous(),
            keys_values.contiguous(),
            out,
            self.tiles,
            layer,
            SCALE=math.log2(math.e) / math.sqrt(size),
            KEY_HEADS=key_heads,
            SHARING=heads // key_heads,
            SIZE=size,
            PADDED_SIZE=max(16, triton.next_power_of_2(size)),
            FIELDS=TILE_FIELDS,
            ROWS=TILE_ROWS,
            KEYS=_BLOCK_KEYS,
        )
        return out


@triton.jit
def _mix(
    mixed: tl.tensor,
    peak: tl.tensor,
    total: tl.tensor,
    queries: tl.tensor,
    source: tl.tensor,
    count: tl.tensor,
    last_seen: tl.tensor,
    SCALE: tl.constexpr,
    KEY_HEADS: tl.constexpr,
    SIZE: tl.constexpr,
    PADDED_SIZE: tl.constexpr,
    KEYS: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Take `count` more keys into a running softmax. A row sees those up to its `last_seen`."""
    dimension = tl.arange(0, PADDED_SIZE)[None, :]
    for first in range(0, count, KEYS):
        key = first + tl.arange(0, KEYS)
        places = source + key[:, None] * (2 * KEY_HEADS * SIZE) + dimension
        live = (key < count)[:, None] & (dimension < SIZE)
        keys = tl.load(places, mask=live, other=0.0)
        values = tl.load(places + KEY_HEADS * SIZE, mask=live, other=0.0)
        scores = tl.dot(queries, tl.trans(keys), input_precision="ieee") * SCALE
        scores = tl.where(key[None, :] <= last_seen[:, None], scores, float("-inf"))
        # Every row sees the first key, so its peak is finite from then on.
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        total, peak = total * decay + tl.sum(shares, 1), new_peak
        mixed = mixed * decay[:, None]
        mixed = tl.dot(shares.to(values.dtype), values, mixed, input_precision="ieee")
    return mixed, peak, total


@triton.jit(do_not_specialize=["layer"])
def _attend(
    queries: tl.tensor,
    keys_values: tl.tensor,
    out: tl.tensor,
    tiles: tl.tensor,
    layer: tl.tensor,
    SCALE: tl.constexpr,
    KEY_HEADS: tl.constexpr,
    SHARING: tl.constexpr,
    SIZE: tl.constexpr,
    PADDED_SIZE: tl.constexpr,
    FIELDS: tl.constexpr,
    ROWS: tl.constexpr,
    KEYS: tl.constexpr,
) -> None:
    tile, key_head = tiles + tl.program_id(0) * FIELDS, tl.program_id(1)
    first_row = tl.load(tile).to(tl.int32)
    first_token = tl.load(tile + 1).to(tl.int32)
    length = tl.load(tile + 2).to(tl.int32)
    cached = tl.load(tile + 3).to(tl.int32)
    past = tl.load(tile + 4).to(tl.pointer_type(out.dtype.element_ty))
    past += layer * tl.load(tile + 5) + key_head * SIZE
    if SIZE % 8 == 0:
        past = tl.multiple_of(past, 16)  # Bytes. Without it, each number is loaded by itself.

    row, dimension = first_row + tl.arange(0, ROWS), tl.arange(0, PADDED_SIZE)[None, :]
    token, head = row // SHARING, key_head * SHARING + row % SHARING
    places = ((first_token + token) * (KEY_HEADS * SHARING) + head)[:, None] * SIZE + dimension
    live = (token < length)[:, None] & (dimension < SIZE)
    q = tl.load(queries + places, mask=live, other=0.0)

    mixed = tl.zeros((ROWS, PADDED_SIZE), tl.float32)
    peak = tl.full((ROWS,), float("-inf"), tl.float32)
    total = tl.zeros((ROWS,), tl.float32)
    every = tl.zeros((ROWS,), tl.int32) + (cached - 1)
    mixed, peak, total = _mix(
        mixed, peak, total, q, past, cached, every, SCALE, KEY_HEADS, SIZE, PADDED_SIZE, KEYS
    )
    own = keys_values + (first_token * 2 * KEY_HEADS + key_head) * SIZE
    count = tl.minimum(length, (first_row + ROWS - 1) // SHARING + 1)
    mixed, peak, total = _mix(
        mixed, peak, total, q, own, count, token, SCALE, KEY_HEADS, SIZE, PADDED_SIZE, KEYS
    )
    # The peak's own share is 1, so only a tile of zeros has a smaller total.
    mixed = mixed / tl.maximum(total, 1.0)[:, None]
    tl.store(out + places, mixed.to(out.dtype.element_ty), mask=live)
