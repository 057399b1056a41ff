"""A matrix product and row sums, through LDS, buffers and MFMA. Running this writes product.ll."""

from pathlib import Path

import triton
import triton.language as tl
from fenceline_triton import compile_kernel


@triton.jit
def product(a: tl.tensor, b: tl.tensor, c: tl.tensor) -> None:
    sides = tl.arange(0, 32)
    places = sides[:, None] * 32 + sides[None, :]
    result = tl.dot(tl.load(a + places), tl.load(b + places))
    tl.store(c + places, result)
    tl.store(c + 1024 + sides, tl.sum(tl.load(a + places).to(tl.float32), 1))


if __name__ == "__main__":
    types = {"a": "*fp16", "b": "*fp16", "c": "*fp32"}
    print(compile_kernel(product, Path(__file__).with_suffix(".ll"), types).lds_bytes)
