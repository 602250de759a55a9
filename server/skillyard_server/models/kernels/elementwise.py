"""Each step between the matrix products as one kernel, which reads its inputs once."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from skillyard_server.models.elementwise import Elementwise

_GATED_AT_ONCE = 2048


class FusedElementwise(Elementwise):
    """Its inputs must be contiguous."""

    def add_and_norm(self, states: Tensor, update: Tensor, weight: Tensor, eps: float) -> Tensor:
        tokens, size = states.shape
        out, padded = torch.empty_like(update), triton.next_power_of_2(size)
        _add_and_norm[(tokens,)](states, update, weight, out, eps, size, padded, num_warps=8)
        return out

    def rotate(
        self, queries: Tensor, keys: Tensor, values: Tensor, cos: Tensor, sin: Tensor
    ) -> tuple[Tensor, Tensor]:
        tokens, key_heads, size = keys.shape
        sharing = queries.shape[1] // key_heads
        rotated = values.new_empty(queries.shape)
        keys_values = values.new_empty(tokens, 2, key_heads, size)
        _rotate[tokens, key_heads](
            queries,
            keys,
            values,
            cos,
            sin,
            rotated,
            keys_values,
            KEY_HEADS=key_heads,
            SHARING=sharing,
            PADDED_SHARING=triton.next_power_of_2(sharing),
            HALF=size // 2,
            PADDED_HALF=triton.next_power_of_2(size // 2),
            num_warps=1,
        )
        return rotated, keys_values

    def gated(self, gate: Tensor, up: Tensor) -> Tensor:
        tokens, size = gate.shape
        _gate[tokens, triton.cdiv(size, _GATED_AT_ONCE)](gate, up, size, _GATED_AT_ONCE)
        return gate


@triton.jit
def _add_and_norm(
    states: tl.tensor,
    update: tl.tensor,
    weight: tl.tensor,
    out: tl.tensor,
    eps: tl.tensor,
    SIZE: tl.constexpr,
    PADDED_SIZE: tl.constexpr,
) -> None:
    column = tl.arange(0, PADDED_SIZE)
    places, live = tl.program_id(0) * SIZE + column, column < SIZE
    x = tl.load(states + places, mask=live, other=0.0)
    x += tl.load(update + places, mask=live, other=0.0).to(tl.float32)
    tl.store(states + places, x, mask=live)
    x *= tl.rsqrt(tl.sum(x * x, 0) / SIZE + eps)
    tl.store(out + places, x * tl.load(weight + column, mask=live), mask=live)


@triton.jit
def _rotate_heads(
    source: tl.tensor,
    target: tl.tensor,
    live: tl.tensor,
    cos: tl.tensor,
    sin: tl.tensor,
    HALF: tl.constexpr,
) -> None:
    """`source` and `target` point at the heads' first halves."""
    a = tl.load(source, mask=live).to(tl.float32)
    b = tl.load(source + HALF, mask=live).to(tl.float32)
    tl.store(target, a * cos - b * sin, mask=live)
    tl.store(target + HALF, b * cos + a * sin, mask=live)


@triton.jit
def _rotate(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    cosines: tl.tensor,
    sines: tl.tensor,
    rotated: tl.tensor,
    keys_values: tl.tensor,
    KEY_HEADS: tl.constexpr,
    SHARING: tl.constexpr,
    PADDED_SHARING: tl.constexpr,
    HALF: tl.constexpr,
    PADDED_HALF: tl.constexpr,
) -> None:
    token, key_head = tl.program_id(0), tl.program_id(1)
    head, pair = tl.arange(0, PADDED_SHARING)[:, None], tl.arange(0, PADDED_HALF)[None, :]
    live = pair < HALF
    cos = tl.load(cosines + token * HALF + pair, mask=live)
    sin = tl.load(sines + token * HALF + pair, mask=live)

    places = ((token * KEY_HEADS + key_head) * SHARING + head) * 2 * HALF + pair
    _rotate_heads(queries + places, rotated + places, live & (head < SHARING), cos, sin, HALF)

    source = (token * KEY_HEADS + key_head) * 2 * HALF + pair
    key = keys_values + (token * 2 * KEY_HEADS + key_head) * 2 * HALF + pair
    _rotate_heads(keys + source, key, live, cos, sin, HALF)
    value = key + KEY_HEADS * 2 * HALF
    tl.store(value, tl.load(values + source, mask=live), mask=live)
    tl.store(value + HALF, tl.load(values + source + HALF, mask=live), mask=live)


@triton.jit
def _gate(gate: tl.tensor, up: tl.tensor, SIZE: tl.constexpr, BLOCK: tl.constexpr) -> None:
    column = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    places, live = tl.program_id(0) * SIZE + column, column < SIZE
    x = tl.load(gate + places, mask=live, other=0.0).to(tl.float32)
    y = tl.load(up + places, mask=live, other=0.0).to(tl.float32)
    tl.store(gate + places, x * tl.sigmoid(x) * y, mask=live)
