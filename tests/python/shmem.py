"""PyTorch's two SHMEM modules for Triton, on two ranks."""

import os

import torch
import torch.distributed as dist
import torch.distributed._symmetric_memory as symm_mem
import triton
from torch.distributed._symmetric_memory import _nvshmem_triton as nvshmem
from torch.distributed._symmetric_memory import _rocshmem_triton as rocshmem


@nvshmem.requires_nvshmem
@triton.jit
def exchange(inbox, outbox, flag, count):
    peer = (nvshmem.my_pe() + 1) % nvshmem.n_pes()
    nvshmem.put(inbox, outbox, count, peer)
    nvshmem.fence()
    nvshmem.putmem_signal_block(inbox + count, outbox, count * 4, flag, 7, 9, peer)
    nvshmem.signal_wait_until(flag, 5, 7)
    nvshmem.get(outbox, inbox, 1, nvshmem.my_pe())
    nvshmem.quiet()


@rocshmem.requires_rocshmem
@triton.jit
def overtake(inbox, outbox, flag, count):
    peer = 1 - rocshmem.my_pe()
    rocshmem.put(inbox, outbox, count, peer)  # <- race/missing-fence
    rocshmem.putmem_signal_block(inbox + count, outbox, count * 4, flag, 1, 1, peer)
    rocshmem.signal_wait_until(flag, 3, 8)
    rocshmem.get(outbox, inbox, 1, rocshmem.my_pe())
    rocshmem.quiet()


rank = int(os.environ["RANK"])
torch.cuda.set_device(rank)
dist.init_process_group("nccl")
symm_mem.set_backend("NVSHMEM")
inbox = symm_mem.empty(600, dtype=torch.int32, device="cuda")
flag = symm_mem.rendezvous(inbox, dist.group.WORLD).get_signal_pad(rank, (1,), torch.int64)
outbox = torch.full((300,), rank, dtype=torch.int32, device="cuda")
exchange[(1,)](inbox, outbox, flag, 300)
assert inbox.tolist() == [1 - rank] * 600 and outbox[0] == 1 - rank and flag == 7
dist.barrier()
overtake[(1,)](inbox, outbox, flag, 300)
torch.cuda.synchronize()
