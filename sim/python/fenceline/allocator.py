"""Simulated memory for tensors, reused as PyTorch's caching allocator reuses it.

A GPU's tensor is a CPU tensor whose storage lies in simulated memory, and carries a Block.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
import dataclasses
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch

from . import runtime, streams
from .streams import Event, Stream

# Places for a tensor, besides the GPUs' own numbers.
PAGEABLE = -1
PINNED = -2
FOLLOWED = -3  # Pageable to the program. Some of its values are unwritten.

_RELAXED_CAPTURE = 2
_COUNTED_BYTES = 512
_PAGE_BYTES = 4096
_LARGEST_SMALL = 1 << 20  # PyTorch keeps the memory of small and of large tensors apart.
_CPU = torch.device("cpu")


@dataclasses.dataclass(eq=False)
class _Memory:
    address: int
    size: int
    stream: Stream | None  # In which it was allocated. Pinned memory has none.
    pool: object  # A graph keeps its memory to itself.
    users: set[Stream] = dataclasses.field(default_factory=set)  # As told by record_stream.
    events: list[Event] = dataclasses.field(default_factory=list)
    borrowers: set[Stream] = dataclasses.field(default_factory=set)  # Others that have used it.
    overlaps: list[_Memory] = dataclasses.field(default_factory=list)  # Until its first use.

    def spares(self) -> dict[int, _Memory]:
        return _free[self.pool, self.stream, self.size]


_released: list[_Memory] = []
_free: dict[tuple[object, Stream | None, int], dict[int, _Memory]] = collections.defaultdict(dict)
# Free memory with a borrower that is not among its users, by stream and by whether it is small.
_exposed: dict[tuple[Stream | None, bool], list[_Memory]] = collections.defaultdict(list)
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
    _exposed.clear()
    _pools.clear()
    _live.clear()
    _peak.clear()


def block_of(tensor: torch.Tensor) -> Block | None:
    if tensor.layout != torch.strided or tensor.is_meta:
        return None
    return block_of_storage(tensor.untyped_storage())


def block_of_storage(storage: Any) -> Block | None:
    block: Block | None = getattr(storage, "_fenceline_block", None)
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
        memory.spares()[memory.address] = memory
        if memory.pool is None and memory.borrowers - memory.users:
            _exposed[memory.stream, memory.size <= _LARGEST_SMALL].append(memory)


def note_use(values: Iterable[Any], stream: Stream) -> None:
    """Before work on those tensors goes into the stream."""
    for block in (block_of(one) for one in values if isinstance(one, torch.Tensor)):
        if block and (memory := block._memory) and memory.stream:
            if stream != memory.stream:
                memory.borrowers.add(stream)
            while memory.overlaps and not _pools:
                _overwrite(memory.overlaps.pop(), memory.size, stream)


def _overwrite(earlier: _Memory, size: int, stream: Stream) -> None:
    """PyTorch may give freed memory to a tensor of another size, which here has its own."""
    if earlier.spares().get(earlier.address) is not earlier:
        return
    if not all(event.query() for event in earlier.events):
        return
    start, size = ctypes.c_uint64(earlier.address), min(size, earlier.size)
    runtime.here()
    streams.enqueue(stream, lambda: runtime.calls.access(ctypes.byref(start), 1, size, True))
    earlier.events.append(stream.record_event())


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
        if place < 0:
            return runtime.make("hipHostMalloc", size, flags)
        with streams.on_gpu(place):
            address = runtime.make("hipExtMallocWithFlags", size, flags)
        runtime.calls.set_bounds(address, size, math.ceil(size / _PAGE_BYTES) * _PAGE_BYTES)
        return address
    finally:
        runtime.call("hipThreadExchangeStreamCaptureMode", ctypes.byref(mode))


def _take(place: int, size: int) -> _Memory:
    collect()
    stream = None if place < 0 else streams.current_stream(place)
    is_captured = _pools and stream and streams.is_capturing(stream)
    pool = next(iter(_pools.values())) if is_captured else None
    spares = _free[pool, stream, size]
    for address, memory in spares.items():
        if not memory.events or (not _pools and all(event.query() for event in memory.events)):
            del spares[address]
            runtime.here()
            runtime.calls.reuse(stream.cuda_stream if stream else 0, address)
            break
    else:
        address = allocate_anew(place, size)
    overlaps = [] if _pools else _exposed.pop((stream, size <= _LARGEST_SMALL), [])
    return _Memory(address, size, stream, pool, overlaps=overlaps)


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
    _exposed.clear()
    for (pool, stream, _), spares in list(_free.items()):
        while spares and pool is None and stream:
            address, memory = spares.popitem()
            for event in memory.events:
                event.synchronize()
            runtime.call("hipFree", address)
