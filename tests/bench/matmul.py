"""Writes matmul.ll, a Triton matmul that uses matrix instructions, and prints its bytes of LDS."""

import triton
import triton.language as tl
from fenceline_triton import compile_kernel


@triton.jit
def matmul(a, b, c, size: tl.constexpr):
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None]
    columns = tl.program_id(1) * 64 + tl.arange(0, 64)[None, :]
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, size, 32):
        depth = start + tl.arange(0, 32)
        left = tl.load(a + rows * size + depth[None, :])
        total = tl.dot(left, tl.load(b + depth[:, None] * size + columns), total)
    tl.store(c + rows * size + columns, total)


types = {"a": "*fp16", "b": "*fp16", "c": "*fp32"}
print(compile_kernel(matmul, "matmul.ll", types, {"size": 512}).lds_bytes, end="")
