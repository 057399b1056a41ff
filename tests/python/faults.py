"""Faults within one process, each on tensors of its own."""

import torch
import triton
import triton.language as tl


@triton.jit
def fill(result):
    tl.store(result + tl.arange(0, 64), 1.0)  # <- out-of-bounds/past-end


side = torch.cuda.Stream()

early = torch.zeros(8, device="cuda")  # <- race/missing-stream-dependency
with torch.cuda.stream(side):
    early.add_(1)
torch.cuda.synchronize()

freed = torch.ones(9, device="cuda")
torch.cuda.synchronize()
with torch.cuda.stream(side):
    total = freed.sum()  # <- race/missing-stream-dependency
del freed
reused = torch.zeros(9, device="cuda")
torch.cuda.synchronize()

freed = torch.ones(13, device="cuda")
torch.cuda.synchronize()
with torch.cuda.stream(side):
    total = freed.max()  # <- race/missing-stream-dependency
del freed
of_another_size = torch.zeros(300, device="cuda")
torch.cuda.synchronize()

download = torch.ones(10, device="cuda").to("cpu", non_blocking=True)
download.sum()  # <- race/missing-host-dependency
torch.cuda.synchronize()

fill[(1,)](torch.empty(63, device="cuda"))

(torch.empty(11, device="cuda") + 1).sum().item()  # <- uninitialized/never-written
torch.empty(12, device="cuda").isnan().any().item()  # <- uninitialized/never-written
on_host = torch.empty(14, device="cuda").cpu()
(on_host.double() * 2).sum().item()  # <- uninitialized/never-written

with torch.cuda.stream(side):
    scalar = torch.ones((), device="cuda")
torch.tensor([scalar])  # <- race/missing-stream-dependency
