"""Simulated memory for tensors, reused as PyTorch's caching allocator reuses it.

A GPU's tensor is a CPU tensor whose storage lies in simulated memory, and carries a Block.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from . import runtime, streams
from .streams import Event, Stream

# Places for a tensor, besides the GPUs' own numbers.
PAGEABLE = -1
PINNED = -2

_RELAXED_CAPTURE = 2
_COUNTED_BYTES = 512
_CPU = torch.device("cpu")


@dataclasses.dataclass
class _Memory:
    address: int
    size: int
    stream: Stream | None  # In which it was allocated. Pinned memory has none.
    pool: object  # A graph keeps its memory to itself.
    users: set[Stream] = dataclasses.field(default_factory=set)
    events: list[Event] = dataclasses.field(default_factory=list)


_released: list[_Memory] = []
_free: dict[tuple[object, Stream | None, int], list[_Memory]] = collections.defaultdict(list)
_pools: dict[Stream, object] = {}
_live: collections.Counter[int] = collections.Counter()  # Both in bytes, by GPU.
_peak: collections.Counter[int] = collections.Counter()


class Block:
    """Lives as long as its storage. Without memory of its own, it only says where that is."""

    def __init__(self, place: int, memory: _Memory | None = None, owner: object = None) -> None:
        self.place = place
        self._memory = memory
        self._owner = owner
        self._released = _released

    def record_stream(self, stream: Stream) -> None:
        if self._memory and stream != self._memory.stream:
            self._memory.users.add(stream)

    def __del__(self) -> None:
        # This may run anywhere, even in a stream's work, and so calls nothing of HIP's.
        if self._memory:
            self._released.append(self._memory)


def forget() -> None:
    global _released
    _released = []
    _free.clear()
    _pools.clear()
    _live.clear()
    _peak.clear()


def block_of(tensor: torch.Tensor) -> Block | None:
    if tensor.layout != torch.strided or tensor.is_meta:
        return None
    block: Block | None = getattr(tensor.untyped_storage(), "_fenceline_block", None)
    return block


def keep_for_good(tensor: torch.Tensor) -> None:
    """Its memory is never given to another tensor."""
    if block := block_of(tensor):
        block._memory = None


def place_of(tensor: torch.Tensor) -> int:
    block = block_of(tensor)
    return block.place if block else PAGEABLE


def storage_at(address: int, size: int, block: Block | None = None) -> Any:
    storage = torch._C._construct_storage_from_data_pointer(address, _CPU, size)
    if block:
        storage._fenceline_block = block
    return storage


def view_of(storage: Any, dtype: torch.dtype, shape: Sequence[int], strides: Sequence[int]) -> Any:
    return torch.empty(0, dtype=dtype, device=_CPU).set_(storage, 0, shape, strides)


def span_of(shape: Sequence[int], strides: Sequence[int]) -> int:
    """In elements."""
    return 0 if 0 in shape else 1 + sum((size - 1) * step for size, step in zip(shape, strides))


def _count(memory: _Memory, sign: int) -> None:
    if memory.stream:
        gpu = memory.stream.device_index
        _live[gpu] += sign * math.ceil(memory.size / _COUNTED_BYTES) * _COUNTED_BYTES
        _peak[gpu] = max(_peak[gpu], _live[gpu])


def live_bytes(device: Any = None) -> int:
    collect()
    return _live[streams.index_of(device)]


def peak_bytes(device: Any = None) -> int:
    return _peak[streams.index_of(device)]


def reset_peak(device: Any = None) -> None:
    _peak[streams.index_of(device)] = live_bytes(device)


def collect() -> None:
    """Records, in each stream that record_stream has named, the end of its use of freed memory."""
    while _released:
        memory = _released.pop(0)
        _count(memory, -1)
        memory.events = [stream.record_event() for stream in memory.users]
        memory.users = set()
        _free[memory.pool, memory.stream, memory.size].append(memory)


@contextlib.contextmanager
def capturing(stream: Stream, pool: object) -> Iterator[None]:
    _pools[stream] = pool
    try:
        yield
    finally:
        del _pools[stream]


def allocate_anew(place: int, size: int, flags: int = 0) -> int:
    # Like PyTorch, it may allocate while a graph is being captured.
    mode = ctypes.c_int(_RELAXED_CAPTURE)
    runtime.call("hipThreadExchangeStreamCaptureMode", ctypes.byref(mode))
    try:
        if place == PINNED:
            return runtime.make("hipHostMalloc", size, flags)
        with streams.on_gpu(place):
            return runtime.make("hipExtMallocWithFlags", size, flags)
    finally:
        runtime.call("hipThreadExchangeStreamCaptureMode", ctypes.byref(mode))


def _take(place: int, size: int) -> _Memory:
    collect()
    stream = None if place == PINNED else streams.current_stream(place)
    is_captured = _pools and stream and streams.is_capturing(stream)
    pool = next(iter(_pools.values())) if is_captured else None
    spares = _free[pool, stream, size]
    for index, memory in enumerate(spares):
        if not memory.events or (not _pools and all(event.query() for event in memory.events)):
            runtime.here()
            runtime.calls.reuse(stream.cuda_stream if stream else 0, memory.address)
            return spares.pop(index)
    return _Memory(allocate_anew(place, size), size, stream, pool)


def new_storage(place: int, size: int) -> Any:
    if size == 0:
        return storage_at(0, 0, Block(place))
    memory = _take(place, size)
    _count(memory, 1)
    return storage_at(memory.address, size, Block(place, memory))


def new_like(model: torch.Tensor, place: int) -> Any:
    """Unwritten memory with the model's type, shape and strides."""
    shape, strides = model.shape, model.stride()
    if place == PAGEABLE:
        return torch.empty_strided(shape, strides, dtype=model.dtype, device=_CPU)
    storage = new_storage(place, span_of(shape, strides) * model.element_size())
    return view_of(storage, model.dtype, shape, strides)


def empty_cache() -> None:
    collect()
    for (pool, _, _), spares in _free.items():
        while spares and pool is None and spares[-1].stream:
            memory = spares.pop()
            for event in memory.events:
                event.synchronize()
            runtime.call("hipFree", memory.address)
