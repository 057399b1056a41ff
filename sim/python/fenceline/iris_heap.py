"""Makes each tensor in Iris's heap an allocation of its own, with a gap behind it."""

from __future__ import annotations

import importlib.machinery
import sys
from typing import Any

from . import allocator, runtime
from .computation import plainly

# The heap gets as much again for gaps, up to this.
_MOST_SPARE_BYTES = 8 << 30
_ALIGNMENT = 1024


def _spread_out_pool(module: Any) -> None:
    kind = module.TorchAllocator
    initialise, allocate = kind.__init__, kind.allocate

    def initialise_larger(self: Any, heap_size: int, *arguments: Any, **options: Any) -> None:
        self._spare_bytes = min(heap_size, _MOST_SPARE_BYTES)
        initialise(self, heap_size + self._spare_bytes, *arguments, **options)
        with plainly():
            allocator.keep_for_good(self.memory_pool)

    def allocate_apart(self: Any, *arguments: Any, **options: Any) -> Any:
        start = self.heap_offset
        # Iris is out of memory when it would be without the gaps.
        self.heap_size -= self._spare_bytes
        try:
            tensor = allocate(self, *arguments, **options)
        finally:
            self.heap_size += self._spare_bytes
        gap = min(self.heap_offset - start, self._spare_bytes // 2) // _ALIGNMENT * _ALIGNMENT
        self.heap_offset += gap
        self._spare_bytes -= gap
        if tensor.nbytes != 0:
            runtime.here()
            runtime.calls.carve(tensor.data_ptr(), tensor.nbytes)
        return tensor

    kind.__init__, kind.allocate = initialise_larger, allocate_apart


def _spread_out_mappings(module: Any) -> None:
    """Each tensor is a mapping of its own, which here is one granule longer."""
    allocate = module.VMemAllocator.allocate

    def allocate_apart(self: Any, count: int, dtype: Any, *arguments: Any, **options: Any) -> Any:
        if count == 0:
            return allocate(self, count, dtype, *arguments, **options)
        self.aligned_heap_size += self.granularity
        longer = count + self.granularity // dtype.itemsize
        tensor = allocate(self, longer, dtype, *arguments, **options)[:count]
        runtime.calls.set_bounds(tensor.data_ptr(), tensor.nbytes, 0)
        return tensor

    module.VMemAllocator.allocate = allocate_apart


def _reserve_for_gaps(module: Any) -> None:
    if reserve := vars(module).get("mem_address_reserve"):
        module.mem_address_reserve = lambda size, *rest, **named: reserve(2 * size, *rest, **named)


_CHANGES = {
    "hip": _reserve_for_gaps,
    "torch_allocator": _spread_out_pool,
    "vmem_allocator": _spread_out_mappings,
}


class _Finder:
    """Changes Iris's modules as they are imported."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        module_name = name.rpartition(".")[2]
        if not name.startswith("iris.") or module_name not in _CHANGES:
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_change(module: Any) -> None:
                execute(module)
                _CHANGES[module_name](module)

            spec.loader.exec_module = execute_and_change
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder)
