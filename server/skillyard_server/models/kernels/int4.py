"""Two ways to multiply by packed 4-bit weights. Both compute `GptqLinear.__call__`."""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.gptq import GptqLinear

_UNPACKED_AT_ONCE = 8192  # Weights, by one program.
_BLOCK_OUTPUTS = 64
# A few tokens make few programs. Cutting each sum in parts gives every multiprocessor work.
_PARTS = 4


def dense_product(layer: GptqLinear, x: Tensor) -> Tensor:
    """For many tokens: unpack the layer in one pass, and leave the product to cuBLAS."""
    outputs, groups, half = layer.packed.shape
    width = _width(2 * half)
    weight = x.new_empty(outputs, groups * 2 * half)
    rows, block = weight.numel() // width, _UNPACKED_AT_ONCE // width
    _dequantize[(triton.cdiv(rows, block),)](
        layer.packed, layer.zeros, layer.scales, weight, rows, 2 * half, width, block
    )
    return functional.linear(layer.in_order(x), weight, layer.bias)


def fused_product(layer: GptqLinear, x: Tensor) -> Tensor:
    """For few tokens, where reading the weights is the cost: they are unpacked in registers."""
    outputs, groups, half = layer.packed.shape
    tokens = len(x)
    block = 16 if tokens <= 16 else 64
    parts = x.new_empty(_PARTS, tokens, outputs, dtype=torch.float32)
    _multiply[triton.cdiv(tokens, block), triton.cdiv(outputs, _BLOCK_OUTPUTS), _PARTS](
        layer.in_order(x).contiguous(),
        layer.packed,
        layer.zeros,
        layer.scales,
        parts,
        tokens,
        OUTPUTS=outputs,
        INPUTS=groups * 2 * half,
        GROUP=2 * half,
        WIDTH=_width(2 * half),
        PARTS=_PARTS,
        BLOCK_TOKENS=block,
        BLOCK_OUTPUTS=_BLOCK_OUTPUTS,
    )
    # Added in a fixed order. Atomic adds would round differently from run to run.
    total = parts.sum(0)
    return (total if layer.bias is None else total + layer.bias).to(x.dtype)


def _width(group_size: int) -> int:
    """How many inputs a kernel takes at a time: a power of two that share one scale."""
    if group_size % 16:
        raise ValueError(f"a group of {group_size} is no multiple of 16")
    return math.gcd(group_size, 128)


@triton.jit
def _unpacked(
    packed: tl.tensor,
    zeros: tl.tensor,
    scales: tl.tensor,
    first: tl.tensor,
    live: tl.tensor,
    GROUP: tl.constexpr,
    WIDTH: tl.constexpr,
) -> tl.tensor:
    """[rows, WIDTH] weights. `first` [rows] counts the layer's weights before each row."""
    places = tl.multiple_of(first // 2, WIDTH // 2)[:, None] + tl.arange(0, WIDTH // 2)[None, :]
    pairs = tl.load(packed + places, mask=live[:, None], other=0)
    zero = tl.load(zeros + first // GROUP, mask=live, other=0)
    scale = tl.load(scales + first // GROUP, mask=live, other=0.0)
    levels = tl.interleave(pairs & 15, pairs >> 4).to(tl.float32) - zero.to(tl.float32)[:, None]
    return (levels * scale.to(tl.float32)[:, None]).to(scales.dtype.element_ty)


@triton.jit
def _dequantize(
    packed: tl.tensor,
    zeros: tl.tensor,
    scales: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    GROUP: tl.constexpr,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    row = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    first, live = row * WIDTH, row < rows
    weights = _unpacked(packed, zeros, scales, first, live, GROUP, WIDTH)
    tl.store(out + first[:, None] + tl.arange(0, WIDTH)[None, :], weights, mask=live[:, None])


# Specialising on `tokens` would compile the kernel again in the middle of a request.
@triton.jit(do_not_specialize=["tokens"])
def _multiply(
    x: tl.tensor,
    packed: tl.tensor,
    zeros: tl.tensor,
    scales: tl.tensor,
    parts: tl.tensor,
    tokens: tl.tensor,
    OUTPUTS: tl.constexpr,
    INPUTS: tl.constexpr,
    GROUP: tl.constexpr,
    WIDTH: tl.constexpr,
    PARTS: tl.constexpr,
    BLOCK_TOKENS: tl.constexpr,
    BLOCK_OUTPUTS: tl.constexpr,
) -> None:
    token = tl.program_id(0) * BLOCK_TOKENS + tl.arange(0, BLOCK_TOKENS)
    output = tl.program_id(1) * BLOCK_OUTPUTS + tl.arange(0, BLOCK_OUTPUTS)
    part = tl.program_id(2)
    is_token, is_output = (token < tokens)[None, :], output < OUTPUTS
    # The weights are the left operand, which tensor cores can take from registers.
    total = tl.zeros((BLOCK_OUTPUTS, BLOCK_TOKENS), tl.float32)
    for step in range(part, INPUTS // WIDTH, PARTS):
        first = output * INPUTS + step * WIDTH
        weights = _unpacked(packed, zeros, scales, first, is_output, GROUP, WIDTH)
        places = token[None, :] * INPUTS + step * WIDTH + tl.arange(0, WIDTH)[:, None]
        inputs = tl.load(x + places, mask=is_token, other=0.0)
        total = tl.dot(weights, inputs, total, input_precision="ieee")
    places = (part * tokens + token[None, :]) * OUTPUTS + output[:, None]
    tl.store(parts + places, total, mask=is_token & is_output[:, None])
