import struct
import types

import torch

from . import hip

PINNED = ON_GPU = 1
READ_WRITE = 3


class VMemAllocator:
    granularity = 4096

    def __init__(self, size):
        self.aligned_heap_size, self.used = size, 0
        self.base = hip.mem_address_reserve(size)

    def allocate(self, count, dtype):
        """The size must be a multiple of the granularity."""
        start, size = self.base + self.used, count * dtype.itemsize
        gpu = torch.cuda.current_device()
        if self.used + size > self.aligned_heap_size:
            raise MemoryError
        self.used += size
        memory = hip.make("hipMemCreate", size, struct.pack("4i16x", PINNED, 0, ON_GPU, gpu), 0)
        hip.call("hipMemMap", start, size, 0, memory, 0)
        access = struct.pack("3i", ON_GPU, gpu, READ_WRITE)
        hip.call("hipMemSetAccess", self.base, self.used, access, 1)
        facts = {"shape": (size,), "typestr": "|u1", "data": (start, False)}
        return torch.as_tensor(types.SimpleNamespace(__cuda_array_interface__=facts)).view(dtype)
