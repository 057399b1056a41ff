"""Two ranks write to each other's tensors, which lie back to back in a heap."""

import iris
import pytest
import torch
import torch.distributed as dist
import triton
import triton.language as tl


@triton.jit
def fill_too_soon(tensor, to_peer):
    iris.store(tensor + tl.arange(0, 256), 1, to_peer)


@triton.jit
def fill_too_far(tensor, to_peer):
    iris.store(tensor + tl.arange(0, 256) + 1, 1, to_peer)  # <- out-of-bounds/past-end


dist.init_process_group("gloo")
torch.cuda.set_device(dist.get_rank())
heap = iris.Heap(4096)
first = heap.zeros(256)
second = heap.zeros(512)
torch.cuda.synchronize()
last = heap.zeros(256)  # <- race/missing-host-dependency
with pytest.raises(MemoryError):
    heap.zeros(1)
fill_too_soon[(1,)](last, heap.to_peer)
fill_too_far[(1,)](first, heap.to_peer)
torch.cuda.synchronize()
dist.barrier()
assert iris.locks.is_cuda and iris.locks.zero_().numel() == 304


@triton.jit
def fill_next_mapping(tensor):
    iris.store(tensor + 1024, 1, tl.zeros((), tl.int64))  # <- out-of-bounds/past-end


mappings = iris.VMemAllocator(8192)
mapped = [mappings.allocate(1024, torch.int32).zero_() for _ in range(2)]
with pytest.raises(MemoryError):
    mappings.allocate(1024, torch.int32)
fill_next_mapping[(1,)](mapped[0])
torch.cuda.synchronize()
