"""A small heap with the names by which Fenceline knows Iris's."""

import ctypes

import torch
import torch.distributed as dist
import triton
import triton.language as tl

from .torch_allocator import TorchAllocator
from .vmem_allocator import VMemAllocator  # noqa: F401

hip = ctypes.CDLL("libamdhip64.so")
units = torch.cuda.get_device_properties(torch.cuda.current_device()).multi_processor_count
locks = torch.empty(units, device="cuda")


class Handle(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_uint8 * 64)]


class Heap:
    """For two ranks."""

    def __init__(self, size):
        self.allocator = TorchAllocator(size)
        own, handle, opened = self.allocator.memory_pool.data_ptr(), Handle(), ctypes.c_void_p()
        assert hip.hipIpcGetMemHandle(ctypes.byref(handle), ctypes.c_void_p(own)) == 0
        handles = [None, None]
        dist.all_gather_object(handles, bytes(handle))
        theirs = Handle.from_buffer_copy(handles[1 - dist.get_rank()])
        assert hip.hipIpcOpenMemHandle(ctypes.byref(opened), theirs, 1) == 0
        self.to_peer = opened.value - own

    def zeros(self, count):
        tensor = self.allocator.allocate(count, torch.int32)
        dist.barrier()
        return tensor.zero_()


@triton.jit
def store(pointer, value, to_peer):
    tl.store((pointer.to(tl.int64) + to_peer).to(pointer.dtype), value)
