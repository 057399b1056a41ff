import torch


class TorchAllocator:
    def __init__(self, heap_size):
        self.heap_size, self.heap_offset = heap_size, 0
        self.memory_pool = torch.empty(heap_size, dtype=torch.int8, device="cuda")

    def allocate(self, count, dtype):
        start, end = self.heap_offset, self.heap_offset + count * dtype.itemsize
        if end > self.heap_size:
            raise MemoryError
        self.heap_offset = end
        return self.memory_pool[start:end].view(dtype)
