"""torch.distributed._symmetric_memory: buffers and signal pads that all ranks of a group map."""

from __future__ import annotations

import ctypes
import inspect
import os
from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed._symmetric_memory

from . import allocator, runtime, streams, world
from .computation import plainly
from .groups import Group

SIGNAL_PAD_BYTES = 9216
_FINE_GRAINED = 1
_LAZY_PEER_ACCESS = 1
_WAIT_FOR_EQUAL = 1
_WHOLE_WORD = 0xFFFFFFFF
_WORD_BYTES = 4


class _IpcHandle(ctypes.Structure):
    _fields_ = [("reserved", ctypes.c_uint8 * 64)]


def _tensor_at(address: int, gpu: int, shape: Sequence[int], dtype: Any) -> Any:
    with plainly():
        model = torch.empty(shape, dtype=dtype, device="meta")
        storage = allocator.storage_at(address, model.nbytes, allocator.Block(gpu))
        return allocator.view_of(storage, dtype, model.shape, model.stride())


def _share(group: Group, gpu: int, address: int, size: int) -> list[int]:
    """Returns the address here of each rank's buffer."""
    own = _IpcHandle()
    runtime.call("hipIpcGetMemHandle", ctypes.byref(own), address)
    handles = group.gather_from_all(f"rendezvous of {size} bytes", bytes(own))
    with streams.on_gpu(gpu):
        return [
            address
            if peer == group.rank()
            else runtime.make(
                "hipIpcOpenMemHandle", _IpcHandle.from_buffer_copy(handle), _LAZY_PEER_ACCESS
            )
            for peer, handle in enumerate(handles)
        ]


def _add_to_shmem_heap(gpu: int, address: int, size: int) -> None:
    """As with nvshmem_malloc, all ranks do this together."""
    everyone = world.resolve(None)
    addresses = _share(everyone, gpu, address, size)
    runtime.calls.add_symmetric(
        everyone.rank(), everyone.size(), (ctypes.c_uint64 * len(addresses))(*addresses), size
    )


class Handle:
    """What `rendezvous` returns."""

    multicast_ptr = 0
    signal_pad_size = SIGNAL_PAD_BYTES

    def __init__(self, group: Group, gpu: int, address: int, size: int, pad: int) -> None:
        self.rank, self.world_size, self.buffer_size = group.rank(), group.size(), size
        self._gpu = gpu
        self.buffer_ptrs = _share(group, gpu, address, size)
        self.signal_pad_ptrs = _share(group, gpu, pad, SIGNAL_PAD_BYTES)
        device = torch.device("cuda", gpu)
        self._lists = torch.tensor([self.buffer_ptrs, self.signal_pad_ptrs], device=device)
        self.buffer_ptrs_dev, self.signal_pad_ptrs_dev = (row.data_ptr() for row in self._lists)

    def _part(self, start: int, room: int, shape: Sequence[int], dtype: Any, offset: int) -> Any:
        tensor = _tensor_at(start + offset * dtype.itemsize, self._gpu, shape, dtype)
        if (offset + tensor.numel()) * dtype.itemsize > room:
            raise RuntimeError(f"the requested size exceeds the allocated size ({room} bytes)")
        return tensor

    def get_buffer(self, rank: int, sizes: Any, dtype: Any, storage_offset: int = 0) -> Any:
        return self._part(self.buffer_ptrs[rank], self.buffer_size, sizes, dtype, storage_offset)

    def get_remote_tensor(self, peer: int, sizes: Sequence[int], dtype: Any) -> Any:
        return self.get_buffer(peer, sizes, dtype)

    def get_signal_pad(
        self, rank: int, sizes: Sequence[int] = (), dtype: Any = None, storage_offset: int = 0
    ) -> Any:
        dtype = dtype or torch.uint32
        shape = sizes or (SIGNAL_PAD_BYTES // dtype.itemsize,)
        pad = self.signal_pad_ptrs[rank]
        return self._part(pad, SIGNAL_PAD_BYTES, shape, dtype, storage_offset)

    def _flip(self, owner: int, sender: int, channel: int, before: int) -> None:
        """PyTorch's kernels wait for a word to have one value, and swap in the other."""
        index = self.world_size * channel + sender
        if not 0 <= index < SIGNAL_PAD_BYTES // _WORD_BYTES:
            raise RuntimeError(f"the signal pad has no channel {channel}")
        word = self.signal_pad_ptrs[owner] + index * _WORD_BYTES
        stream = streams.current_stream(self._gpu)
        stream.call("hipStreamWaitValue32", word, before, _WAIT_FOR_EQUAL, _WHOLE_WORD)
        stream.call("hipStreamWriteValue32", word, 1 - before, 0)

    def put_signal(self, dst_rank: int, channel: int = 0, timeout_ms: int = 0) -> None:
        self._flip(dst_rank, self.rank, channel, 0)

    def wait_signal(self, src_rank: int, channel: int = 0, timeout_ms: int = 0) -> None:
        self._flip(self.rank, src_rank, channel, 1)

    def barrier(self, channel: int = 0, timeout_ms: int = 0) -> None:
        for step in (self.put_signal, self.wait_signal):
            for peer in range(self.world_size):
                if peer != self.rank:
                    step(peer, channel)


# By the addresses of buffers.
_pads: dict[int, int] = {}
_handles: dict[tuple[int, str], Handle] = {}
_backend: str | None = None


def set_backend(name: str) -> None:
    global _backend
    if name not in ("CUDA", "NVSHMEM"):
        runtime.refuse(f"the backend {name} of torch.distributed._symmetric_memory")
    if _pads and name != get_backend():
        raise RuntimeError("Backend can not be changed after use.")
    _backend = name


def get_backend(device: Any = None) -> str:
    return _backend or os.environ.get("TORCH_SYMMMEM") or "CUDA"


def empty(*size: Any, dtype: Any = None, device: Any = None) -> Any:
    shape = size[0] if len(size) == 1 and not isinstance(size[0], int) else size
    dtype = dtype or torch.get_default_dtype()
    gpu = streams.index_of(device or torch.get_default_device())
    length = torch.Size(shape).numel() * dtype.itemsize
    address = allocator.allocate_anew(gpu, max(length, 1), _FINE_GRAINED)
    pad = _pads[address] = allocator.allocate_anew(gpu, SIGNAL_PAD_BYTES, _FINE_GRAINED)
    # In a stream of its own, so that the program's work is not waited for.
    with streams.using(streams.Stream(gpu)):
        _tensor_at(pad, gpu, (SIGNAL_PAD_BYTES,), torch.uint8).zero_()
        streams.current_stream().synchronize()
    if get_backend() == "NVSHMEM":
        _add_to_shmem_heap(gpu, address, length)
        _add_to_shmem_heap(gpu, pad, SIGNAL_PAD_BYTES)
    return _tensor_at(address, gpu, shape, dtype)


def rendezvous(tensor: Any, group: Any) -> Handle | None:
    storage, group = tensor.untyped_storage(), world.resolve(group)
    address = storage.data_ptr()
    if address not in _pads:
        return None
    key = (address, group.group_name)
    if key not in _handles:
        gpu = tensor.get_device()
        _handles[key] = Handle(group, gpu, address, storage.nbytes(), _pads[address])
    return _handles[key]


def install() -> None:
    module = torch.distributed._symmetric_memory
    for name, value in list(vars(module).items()):
        if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_":
            setattr(module, name, runtime.refusal(f"torch.distributed._symmetric_memory.{name}"))
    module.empty, module.rendezvous = empty, rendezvous
    module.enable_symm_mem_for_group = lambda group_name: None
    module.get_signal_pad_size = lambda: SIGNAL_PAD_BYTES
    module.get_backend, module.set_backend = get_backend, set_backend
    module.is_nvshmem_available = lambda: True
