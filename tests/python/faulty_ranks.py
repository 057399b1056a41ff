"""Two ranks signal at the default scope, which covers one GPU."""

import torch
import torch.distributed as dist
import torch.distributed._symmetric_memory as symm_mem
import triton
import triton.language as tl


@triton.jit
def exchange(mine, theirs, result):
    i = tl.arange(0, 256)
    tl.store(theirs + i, i)
    tl.debug_barrier()
    tl.atomic_xchg(theirs + 256, 1, sem="release")  # <- race/scope-too-narrow
    while tl.atomic_add(mine + 256, 0, sem="acquire") == 0:
        pass
    tl.store(result + i, tl.load(mine + i))


dist.init_process_group("gloo")
rank = dist.get_rank()
torch.cuda.set_device(rank)
mine = symm_mem.empty(257, dtype=torch.int32, device="cuda").zero_()
handle = symm_mem.rendezvous(mine, dist.group.WORLD)
handle.barrier()
result = torch.empty_like(mine)
exchange[(1,)](mine, handle.get_buffer(1 - rank, (257,), torch.int32), result)
torch.cuda.synchronize()
