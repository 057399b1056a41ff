"""Triton's driver: it compiles kernels for the simulator, and launches them through HIP."""

from __future__ import annotations

import ctypes
import os
import re
import struct
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from . import allocator, cache, cuda, runtime, sources, streams
from .code_objects import Compiler
from .computation import plainly
from .nests import leaves

_WAVEFRONT = 64
_MOST_THREADS = 1024
_PACKING = {"i1": "b", "i8": "b", "i16": "h", "i32": "i", "i64": "q", "fp16": "e", "fp32": "f"}
_PACKING |= {"u1": "B", "u8": "B", "u16": "H", "u32": "I", "u64": "Q", "f32": "f", "fp64": "d"}


def _pack(kind: Any, value: Any) -> Iterator[bytes]:
    if isinstance(kind, tuple):
        for part in zip(kind, value):
            yield from _pack(*part)
    elif kind.startswith("tensordesc"):
        sizes, steps = ([("i64", one) for one in part] for part in (value.shape, value.strides))
        parts = [("*", value.base), *sizes, *steps, ("i1", value.padding == "nan")]
        for part in [*parts, *(("i32", one) for one in value.shape), *steps]:
            yield from _pack(*part)
    elif kind.startswith("*"):
        if torch.is_tensor(value) and value.numel() != 0 and not value.is_cuda:
            if not value.is_pinned():
                raise ValueError("Pointer argument cannot be accessed from Triton (cpu tensor?)")
        yield struct.pack("Q", value.data_ptr() if hasattr(value, "data_ptr") else value or 0)
    elif kind == "bf16":
        yield struct.pack("f", value)[2:]
    elif kind in _PACKING:
        yield struct.pack(_PACKING[kind], value)
    elif kind != "constexpr":
        runtime.refuse(f"a kernel's argument of type {kind}")


class _Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._kinds = tuple(source.signature.values())
        self._metadata = metadata
        for file, line, remark in metadata.remarks:
            runtime.add_line(0, file, metadata.name, line, 0, remark)

    def __call__(self, x: int, y: int, z: int, stream: int, function: int, *rest: Any) -> None:
        _, facts, before, after, *values = rest
        # Triton adds two pointers to scratch memory, which only its profiler uses.
        buffers = [ctypes.create_string_buffer(one) for one in _pack(self._kinds, values)]
        buffers += [ctypes.create_string_buffer(8), ctypes.create_string_buffer(8)]
        pointers = (ctypes.c_void_p * len(buffers))(*map(ctypes.addressof, buffers))
        threads = self._metadata.num_warps * _WAVEFRONT
        shape = (function, x, y, z, threads, 1, 1, self._metadata.shared, stream, pointers)
        allocator.collect()
        with plainly():
            allocator.note_use(leaves(values), streams.current_stream())
        if before:
            before(facts)
        if x * y * z != 0 and self._metadata.launch_cooperative_grid:
            runtime.call("hipModuleLaunchCooperativeKernel", *shape)
        elif x * y * z != 0:
            runtime.call("hipModuleLaunchKernel", *shape, 0)
        if after:
            after(facts)


def _time_once(run: Callable[[], None], quantiles: Any = None, **_options: Any) -> Any:
    """The autotuner then checks every configuration, and chooses the first."""
    run()
    streams.synchronize()
    return [1.0] * len(quantiles) if quantiles else 1.0


class _Driver(DriverBase):  # type: ignore[misc]
    launcher_cls = _Launcher
    get_current_device = staticmethod(streams.current_gpu)
    set_current_device = staticmethod(streams.set_gpu)

    def __init__(self, compiler: Compiler, gpu: str) -> None:
        self._compiler = compiler
        self._target = GPUTarget("hip", gpu, _WAVEFRONT)
        self.utils = types.SimpleNamespace(
            load_binary=self._load, get_device_properties=self._properties
        )

    def _load(self, name: str, ir: bytes, _lds: int, _gpu: int) -> tuple[int, ...]:
        module = ctypes.c_void_p()
        path = self._compiler.code_object(ir)
        runtime.here()
        runtime.check(runtime.calls.load(ctypes.byref(module), bytes(path)))
        function = runtime.make("hipModuleGetFunction", module, name.encode())
        return module.value or 0, function, 0, 0, _MOST_THREADS

    def _properties(self, gpu: int) -> dict[str, Any]:
        facts = cuda.device_properties(gpu)
        return {
            "arch": facts.gcnArchName,
            "max_num_regs": facts.regs_per_multiprocessor,
            "max_shared_mem": facts.shared_memory_per_block,
            "max_threads_per_sm": facts.max_threads_per_multi_processor,
            "mem_bus_width": facts.memory_bus_width,
            "mem_clock_rate": facts.memory_clock_rate,
            "multiprocessor_count": facts.multi_processor_count,
            "sm_clock_rate": facts.clock_rate,
            "warpSize": facts.warp_size,
        }

    @classmethod
    def is_active(cls) -> bool:
        return True

    def map_python_to_cpp_type(self, kind: str) -> str:
        runtime.refuse("compiling a Triton kernel ahead of time")

    def get_current_target(self) -> Any:
        return self._target

    def get_current_stream(self, gpu: int | None = None) -> int:
        return streams.current_stream(gpu).cuda_stream

    def get_active_torch_device(self) -> Any:
        return torch.device("cuda", streams.current_gpu())

    def get_device_interface(self) -> Any:
        return torch.cuda

    def get_benchmarker(self) -> Any:
        return _time_once


def _stop_at_llvm(_backend: Any, stages: dict[str, Any], *_rest: Any) -> None:
    """The kernel's "binary" is its LLVM IR."""

    def name_kernel(ir: str, metadata: dict[str, Any]) -> str:
        metadata["name"] = re.findall(r"define amdgpu_kernel void @(\w+)", ir)[0]
        metadata["remarks"] = sources.take_remarks(ir)
        return ir

    stages["amdgcn"] = name_kernel
    stages["hsaco"] = lambda ir, _metadata: ir.encode()


def install(prefix: Path, scratch: Path, gpu: str) -> Compiler:
    compile_kernel = triton.compiler.compile
    # These two files change what Triton makes.
    changes = Path(__file__).read_bytes() + Path(sources.__file__).read_bytes()

    def compile_outside(source: Any, *arguments: Any, **options: Any) -> Any:
        # Triton's key leaves out the file, and findings would name that of an equal kernel.
        function = getattr(getattr(source, "fn", None), "fn", None)
        file = os.path.abspath(function.__code__.co_filename) if function else ""
        cache.TritonEntries.setting = changes + os.fsencode(file)
        with runtime.outside():
            return compile_kernel(source, *arguments, **options)

    # Its printf talks to a host that is not there. `fenceline cc` supplies that library.
    needs = triton._C.libtriton.amd.need_extern_lib
    triton._C.libtriton.amd.need_extern_lib = lambda ir, name: name != "ockl" and needs(ir, name)
    sources.install()
    triton.compile = triton.compiler.compile = compile_outside
    triton.knobs.runtime.add_stages_inspection_hook = _stop_at_llvm
    triton.testing.do_bench = _time_once
    compiler = Compiler(prefix, scratch, gpu)
    triton.runtime.driver.set_active(_Driver(compiler, gpu))
    return compiler
