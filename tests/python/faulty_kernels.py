"""Kernels whose faults come of how Triton compiles them."""

import torch
import triton
import triton.language as tl


@triton.jit
def send(data, flag):
    tl.store(data, 1)
    tl.debug_barrier()
    tl.atomic_xchg(flag, 1)


@triton.jit
def poll_plainly(data, flag, result):
    while tl.load(flag) == 0:
        pass
    tl.store(result, tl.load(data))  # <- race/missing-stream-dependency


@triton.jit
def poll_volatile(flag):
    while tl.load(flag, volatile=True) == 0:  # <- deadlock/writer-finished
        pass


@triton.jit
def spread(counter, result):
    value = tl.load(counter)
    tl.store(result + tl.arange(0, 256), value)
    tl.store(  # <- race/missing-barrier
        counter,
        value + 1,
    )


data = torch.zeros(1, dtype=torch.int32, device="cuda")
flag = torch.zeros_like(data)
result = torch.zeros(256, dtype=torch.int32, device="cuda")
spread[(1,)](data, result)
torch.cuda.synchronize()
with torch.cuda.stream(torch.cuda.Stream()):
    send[(1,)](data, flag)
poll_plainly[(1,)](data, flag, result)
poll_volatile[(1,)](torch.zeros_like(flag))
torch.cuda.synchronize()
