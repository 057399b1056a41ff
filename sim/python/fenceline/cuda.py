"""torch.cuda and torch.accelerator. What is not listed here is refused by name."""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import types
from typing import Any

import torch

from . import allocator, generators, graphs, runtime, streams

# hipDeviceAttribute_t, as HIP 6 and 7 number it.
_ATTRIBUTES = {
    "clock_rate": 5,
    "L2_cache_size": 19,
    "major": 23,
    "max_threads_per_block": 56,
    "max_threads_per_multi_processor": 57,
    "memory_bus_width": 59,
    "memory_clock_rate": 60,
    "minor": 61,
    "multi_processor_count": 63,
    "pci_bus_id": 67,
    "pci_device_id": 68,
    "pci_domain_id": 69,
    "regs_per_multiprocessor": 72,
    "shared_memory_per_block": 74,
    "warp_size": 87,
}
_LONGEST_NAME = 256
# They need no GPU.
_KEPT = {"CudaError", "OutOfMemoryError", "AcceleratorError", "DeferredCudaCallError"}


def device_properties(device: Any = None) -> Any:
    gpu = streams.index_of(device)
    found: dict[str, Any] = {}
    for name, attribute in _ATTRIBUTES.items():
        value = ctypes.c_int()
        runtime.call("hipDeviceGetAttribute", ctypes.byref(value), attribute, gpu)
        found[name] = value.value
    text = ctypes.create_string_buffer(_LONGEST_NAME)
    runtime.call("hipDeviceGetName", text, _LONGEST_NAME, gpu)
    return types.SimpleNamespace(
        name=text.value.decode(),
        gcnArchName={4: "gfx942", 5: "gfx950"}[found["minor"]] + ":sramecc+:xnack-",
        total_memory=runtime.make("hipDeviceTotalMem", gpu),
        is_integrated=0,
        is_multi_gpu_board=0,
        **found,
    )


def _memory_info(device: Any = None) -> tuple[int, int]:
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    with streams.on_gpu(device):
        runtime.call("hipMemGetInfo", ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def _can_access(device: Any, peer_device: Any) -> bool:
    gpus = streams.index_of(device), streams.index_of(peer_device)
    return runtime.make("hipDeviceCanAccessPeer", *gpus) != 0


def _nothing(*_arguments: Any, **_options: Any) -> None:
    """For calls that only tell a profiler, or start what needs no start."""


class _Device(contextlib.ExitStack):
    def __init__(self, device: Any) -> None:
        super().__init__()
        self.idx = -1 if device is None else streams.index_of(device)

    def __enter__(self) -> _Device:
        self.enter_context(streams.on_gpu(self.idx))
        return self


class _DefaultGenerators:
    def __len__(self) -> int:
        return streams.gpu_count()

    def __getitem__(self, gpu: int) -> Any:
        return generators.default_of(range(len(self))[gpu])


_CALLS: dict[str, Any] = {
    "CUDAGraph": graphs.Graph,
    "Event": streams.Event,
    "ExternalStream": lambda stream_ptr, device=None: streams.Stream(device, handle=stream_ptr),
    "Stream": streams.Stream,
    "can_device_access_peer": _can_access,
    "current_device": streams.current_gpu,
    "current_stream": streams.current_stream,
    "default_stream": streams.default_stream,
    "default_generators": _DefaultGenerators(),
    "device": _Device,
    "device_count": streams.gpu_count,
    "device_of": lambda tensor: streams.on_gpu(tensor.get_device()),
    "empty_cache": allocator.empty_cache,
    "get_device_capability": lambda device=None: (9, device_properties(device).minor),
    "get_device_name": lambda device=None: device_properties(device).name,
    "get_device_properties": device_properties,
    "get_rng_state": lambda device=None: generators.default_of(device).get_state(),
    "graph": graphs.capture,
    "graph_pool_handle": object,
    "init": _nothing,
    "initial_seed": lambda: generators.default_of().initial_seed(),
    "is_available": lambda: streams.gpu_count() > 0,
    "is_bf16_supported": lambda including_emulation=True: True,
    "is_current_stream_capturing": lambda: streams.is_capturing(streams.current_stream()),
    "is_initialized": lambda: True,
    "manual_seed": lambda seed: generators.default_of().manual_seed(int(seed)) and None,
    "manual_seed_all": generators.seed_all,
    "max_memory_allocated": allocator.peak_bytes,
    "max_memory_reserved": allocator.peak_bytes,
    "mem_get_info": _memory_info,
    "memory_allocated": allocator.live_bytes,
    "memory_reserved": allocator.live_bytes,
    "reset_peak_memory_stats": allocator.reset_peak,
    "set_device": streams.set_gpu,
    "set_rng_state": lambda state, device=None: generators.default_of(device).set_state(state),
    "set_stream": streams.set_stream,
    "stream": streams.using,
    "synchronize": streams.synchronize,
}


_OF_ANY_ACCELERATOR: dict[str, Any] = {
    "current_accelerator": lambda check_available=False: torch.device("cuda"),
    "current_device_index": streams.current_gpu,
    "set_device_index": streams.set_gpu,
    **{
        name: _CALLS[name]
        for name in "current_stream device_count empty_cache is_available set_stream".split()
    },
    "synchronize": streams.synchronize,
}


def _replace(module: Any, calls: dict[str, Any]) -> None:
    for name in module.__all__:
        value = getattr(module, name, None)
        is_call = inspect.isfunction(value) or inspect.isclass(value)
        if is_call and name not in _KEPT and not name.endswith(("Storage", "Tensor")):
            setattr(module, name, runtime.refusal(f"{module.__name__}.{name}"))
    for name, value in calls.items():
        setattr(module, name, value)


def install(hip_version: str) -> None:
    # PyTorch's own modules look at torch.cuda as they are imported.
    __import__("torch._dynamo")
    _replace(torch.cuda, _CALLS)
    for name in torch.cuda.random.__all__:
        setattr(torch.cuda.random, name, getattr(torch.cuda, name))
    _replace(torch.accelerator, _OF_ANY_ACCELERATOR)
    for name in ("mark", "range_end", "range_pop", "range_push", "range_start"):
        setattr(torch.cuda.nvtx, name, _nothing)
    torch.cuda.nvtx.range = contextlib.contextmanager(lambda *_, **__: (yield))
    torch.cuda._lazy_init = runtime.refusal("this use of a GPU by PyTorch")
    torch.cuda._initialized = True
    torch.Generator = generators.Generator
    torch.compile = runtime.refusal("torch.compile")
    # It searches the source of each custom operator, for the sake of torch.compile's cache.
    torch._library.triton.get_inner_triton_kernels = lambda function: []
    torch.version.hip = hip_version
