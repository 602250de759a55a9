"""Run by test_kernels.py, in a process that has Triton. Compiling needs no GPU."""

import pytest
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from skillyard_server.models.kernels import attention, elementwise, int4

WEIGHTS = {"packed": "*u8", "zeros": "*i8", "scales": "*bf16"}
PRODUCT = dict(OUTPUTS=14336, INPUTS=5120, GROUP=128, WIDTH=128, PARTS=4, BLOCK_OUTPUTS=64)
ATTENTION = dict(SCALE=0.13, KEY_HEADS=8, SIZE=128, PADDED_SIZE=128, FIELDS=6, ROWS=64, KEYS=32)
MULTIPLY = {"x": "*bf16", **WEIGHTS, "parts": "*fp32", "tokens": "i32"}
ATTEND = dict(queries="*bf16", keys_values="*bf16", out="*bf16", tiles="*i64", layer="i32")
KERNELS = {
    "dequantize": (
        int4._dequantize,
        {**WEIGHTS, "out": "*bf16", "rows": "i32"},
        dict(GROUP=128, WIDTH=128, BLOCK=64),
    ),
    "multiply 16": (int4._multiply, MULTIPLY, PRODUCT | dict(BLOCK_TOKENS=16)),
    "multiply 64": (int4._multiply, MULTIPLY, PRODUCT | dict(BLOCK_TOKENS=64)),
    "attend nemo": (attention._attend, ATTEND, ATTENTION | dict(SHARING=4)),
    "attend qwen": (attention._attend, ATTEND, ATTENTION | dict(SHARING=5)),
    "add and norm": (
        elementwise._add_and_norm,
        dict(states="*fp32", update="*bf16", weight="*fp32", out="*bf16", eps="fp32"),
        dict(SIZE=5120, PADDED_SIZE=8192),
    ),
    "rotate": (
        elementwise._rotate,
        dict.fromkeys(["queries", "keys", "values"], "*bf16")
        | dict(cosines="*fp32", sines="*fp32", rotated="*bf16", keys_values="*bf16"),
        dict(KEY_HEADS=8, SHARING=5, PADDED_SHARING=8, HALF=64, PADDED_HALF=64),
    ),
    "gate": (elementwise._gate, dict(gate="*bf16", up="*bf16"), dict(SIZE=13824, BLOCK=2048)),
}
SHARED_BYTES = 99 * 1024  # What one block may use on sm_89, the least of the three.


@pytest.mark.parametrize("architecture", [80, 89, 90])
@pytest.mark.parametrize("name", KERNELS)
def test_it_compiles_at_the_real_shapes(name, architecture):
    kernel, types, constants = KERNELS[name]
    aligned = {(at,): [["tt.divisibility", 16]] for at, t in enumerate(types.values()) if "*" in t}
    source = ASTSource(kernel, types | dict.fromkeys(constants, "constexpr"), constants, aligned)
    built = triton.compile(source, target=GPUTarget("cuda", architecture, 32))
    assert built.asm["cubin"]
    assert built.metadata.shared <= SHARED_BYTES
    if name.startswith(("multiply", "attend")):
        assert "mma" in built.asm["ptx"]  # It uses the tensor cores.
