"""The bytes that an operation touches, as the checkers are told of them."""

from __future__ import annotations

import ctypes
import dataclasses
from typing import Any

import torch

from . import allocator, runtime


@dataclasses.dataclass(frozen=True)
class Operand:
    """A tensor in simulated memory. It keeps nothing alive, just as a kernel's pointer does not."""

    address: int
    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @staticmethod
    def of(tensor: torch.Tensor) -> Operand:
        return Operand(tensor.data_ptr(), tensor.dtype, tuple(tensor.shape), tensor.stride())

    def tensor(self) -> Any:
        size = allocator.span_of(self.shape, self.strides) * self.dtype.itemsize
        storage = allocator.storage_at(self.address, size)
        return allocator.view_of(storage, self.dtype, self.shape, self.strides)

    def addresses(self) -> Any:
        """That of each element, in a tensor of the same shape."""
        result = torch.tensor(self.address)
        for size, step in zip(self.shape, self.strides):
            result = result.unsqueeze(-1) + torch.arange(size) * (step * self.dtype.itemsize)
        return result

    def touch(self, writes: bool, chosen: Any = None) -> bool:
        """All elements, or those at the chosen addresses. Returns whether any read is unwritten."""
        if 0 in self.shape:
            return False
        if chosen is not None:
            return _report(chosen.unique(), self.dtype.itemsize, writes)
        # The axes that are dense together make one run, which the others repeat.
        run = 1
        others = []
        for step, size in sorted(zip(self.strides, self.shape)):
            if step == run:
                run *= size
            elif step != 0 and size != 1:
                others.append((size, step))
        size = run * self.dtype.itemsize
        if not others:
            start = ctypes.c_uint64(self.address)
            return bool(runtime.calls.access(ctypes.byref(start), 1, size, writes))
        shape, strides = zip(*reversed(others))
        return _report(Operand(self.address, self.dtype, shape, strides).addresses(), size, writes)

    def unwritten(self) -> Any:
        """A mask of the same shape."""
        starts = self.addresses().contiguous()
        flags = torch.empty(self.shape, dtype=torch.bool)
        size = self.dtype.itemsize
        runtime.calls.find_unwritten(starts.data_ptr(), starts.numel(), size, flags.data_ptr())
        return flags

    def make_unwritten(self, mask: Any) -> None:
        starts = self.addresses()[mask].contiguous()
        runtime.calls.make_unwritten(starts.data_ptr(), starts.numel(), self.dtype.itemsize)


def _report(starts: Any, size: int, writes: bool) -> bool:
    dense = starts.contiguous()
    return bool(runtime.calls.access(dense.data_ptr(), dense.numel(), size, writes))
