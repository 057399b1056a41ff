"""Rank 0 sends tiles to rank 1 through a symmetric heap, and rank 1 sums each of them.

Running this file compiles three forms of the kernel into the folder that holds it.
"""

from pathlib import Path

import triton
import triton.language as tl
from fenceline_triton import compile_kernel


@triton.jit
def produce(inbox: tl.tensor, flag: tl.tensor, places: tl.tensor, scope: tl.constexpr) -> None:
    tl.store(inbox + places, places)
    tl.debug_barrier()
    # Pairs with the acquire in `consume`.
    tl.atomic_xchg(flag, 1, sem="release", scope=scope)


@triton.jit
def consume(
    inbox: tl.tensor, flag: tl.tensor, places: tl.tensor, scope: tl.constexpr, cas: tl.constexpr
) -> tl.tensor:
    # Either loop pairs with the release in `produce`.
    if cas:
        while tl.atomic_cas(flag, 1, 1, sem="acquire", scope=scope) != 1:
            pass
    else:
        while tl.atomic_add(flag, 0, sem="acquire", scope=scope) != 1:
            pass
    return tl.sum(tl.load(inbox + places))


@triton.jit
def exchange(
    inbox: tl.tensor,
    flags: tl.tensor,
    sums: tl.tensor,
    heap_bases: tl.tensor,
    rank: tl.int32,
    size: tl.constexpr,
    scope: tl.constexpr,
    cas: tl.constexpr,
) -> None:
    tile = tl.program_id(0)
    places = tile * size + tl.arange(0, size)
    if rank == 0:
        to_peer = (tl.load(heap_bases + 1) - tl.load(heap_bases)) // 4
        produce(inbox + to_peer, flags + to_peer + tile, places, scope)
    else:
        tl.store(sums + tile, consume(inbox, flags + tile, places, scope, cas))


def main() -> None:
    signature = {
        "inbox": "*i32",
        "flags": "*i32",
        "sums": "*i32",
        "heap_bases": "*i64",
        "rank": "i32",
    }
    # "gpu" is Triton's default scope, and includes no other GPU.
    for name, scope, cas in ("faulty", "gpu", False), ("fixed", "sys", False), ("cas", "sys", True):
        output = Path(__file__).with_name(f"{name}.ll")
        kernel = compile_kernel(
            exchange, output, signature, {"size": 256, "scope": scope, "cas": cas}
        )
        print(f"{output.name}: {kernel.threads} threads, {kernel.lds_bytes} bytes of LDS")


if __name__ == "__main__":
    main()
