"""The nccl backend, as PyTorch maps it to RCCL's calls and streams."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import torch

from . import allocator, groups, runtime, streams
from .gloo import Parts
from .groups import Group, Work

# ncclDataType_t and ncclRedOp_t.
_TYPES = {
    torch.int8: 0,
    torch.uint8: 1,
    torch.bool: 1,
    torch.int32: 2,
    torch.int64: 4,
    torch.float16: 6,
    torch.float32: 7,
    torch.float64: 8,
    torch.bfloat16: 9,
}
_OPERATIONS = {"SUM": 0, "PRODUCT": 1, "MAX": 2, "MIN": 3, "AVG": 4}

# PyTorch keeps the tensors of an operation that nobody has waited for.
_in_use: dict[int, object] = {}


class _UniqueId(ctypes.Structure):
    _fields_ = [("internal", ctypes.c_uint8 * 128)]


def connect(group: Group, gpu: int, peers: tuple[int, ...]) -> tuple[int, streams.Stream]:
    """The communicator and the stream of those peers, which the first use makes."""
    if (gpu, peers) not in group.communicators:
        identity = _UniqueId()
        topic = f"communicator {peers}"
        if group.rank() == peers[0]:
            runtime.call("ncclGetUniqueId", ctypes.byref(identity))
            for peer in peers[1:]:
                group.post(topic, peer, bytes(identity))
        else:
            identity = _UniqueId.from_buffer_copy(group.fetch(topic, peers[0], "ncclCommInitRank"))
        with streams.on_gpu(gpu):
            made = runtime.make("ncclCommInitRank", len(peers), identity, peers.index(group.rank()))
            group.communicators[gpu, peers] = made, streams.Stream()
    return group.communicators[gpu, peers]


def _buffer(tensor: Any) -> int:
    if not tensor.is_contiguous():
        raise ValueError("Tensors must be contiguous")
    allocator.note_use([tensor], streams.current_stream())
    address: int = tensor.data_ptr()
    return address


def _bytes_of(tensor: Any) -> tuple[int, int]:
    """As a count and a type."""
    return tensor.numel() * tensor.element_size(), _TYPES[torch.uint8]


class Calls:
    """RCCL's calls on one communicator, in the current stream."""

    def __init__(self, communicator: int, peers: tuple[int, ...]) -> None:
        self._communicator = communicator
        self._peers = peers

    def _call(self, name: str, *arguments: int) -> None:
        runtime.call(name, *arguments, self._communicator, streams.current_stream().cuda_stream)

    def reduce(self, name: str, source: Any, result: Any, operation: Any, *root: int) -> None:
        how = groups.name_of(operation)
        if how not in _OPERATIONS:
            raise ValueError(f"Cannot use ReduceOp.{how} with NCCL")
        if result.dtype not in _TYPES:
            runtime.refuse(f"a reduction of {result.dtype} by the nccl backend")
        number = _OPERATIONS["MAX" if how == "SUM" and result.dtype == torch.bool else how]
        buffers = _buffer(source), _buffer(result)
        self._call(name, *buffers, result.numel(), _TYPES[result.dtype], number, *root)

    def broadcast(self, tensor: Any, root: int) -> None:
        self._call("ncclBcast", _buffer(tensor), *_bytes_of(tensor), root)

    def all_gather(self, source: Any, result: Any) -> None:
        self._call("ncclAllGather", _buffer(source), _buffer(result), *_bytes_of(source))

    def exchange(self, sends: Parts, receives: Parts) -> None:
        with _grouped():
            for name, parts in (("ncclSend", sends), ("ncclRecv", receives)):
                for peer, tensor in parts:
                    if tensor.numel() != 0:
                        place = self._peers.index(peer)
                        self._call(name, _buffer(tensor), *_bytes_of(tensor), place)


@contextlib.contextmanager
def _grouped() -> Iterator[None]:
    runtime.call("ncclGroupStart")
    try:
        yield
    finally:
        runtime.call("ncclGroupEnd")


def launch(
    group: Group,
    gpu: int,
    is_async: bool,
    body: Callable[[Calls], object],
    peers: tuple[int, ...] | None = None,
) -> Work | None:
    """An asynchronous call runs in the communicator's stream, after what the current one has."""
    peers = peers or tuple(group.peers())
    communicator, own = connect(group, gpu, peers)
    current = streams.current_stream(gpu)
    if is_async:
        own.wait_stream(current)
    with streams.using(own if is_async else current):
        body(Calls(communicator, peers))
    if not is_async:
        return None
    key = id(body)
    _in_use[key] = body
    return Work(lambda: _in_use.__delitem__(key), own.record_event())
