"""A worker: it imports the frameworks once, and runs the script in a fork for each schedule."""

from __future__ import annotations

import ctypes
import itertools
import os
import random
import runpy
import sys
from pathlib import Path

import torch

from . import backward, cache, cuda, distributed, early_imports, iris_heap, kernels, processes
from . import runtime, shmem, symmetric, tensors, warm_up

# PyTorch's builds for MI300X and MI355X are of ROCm 7.
HIP_VERSION = (7, 1)
# The GIL then changes hands only where a thread lets go of it.
NEVER_SECONDS = 1000.0


def read_environment() -> None:
    """The runtime has set each rank's variables behind Python's back."""
    entries = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    found: dict[str, str] = {}
    for entry in itertools.takewhile(bool, (entries[index] for index in itertools.count())):
        name, _, value = os.fsdecode(entry).partition("=")
        found[name] = value
    for name in os.environ.keys() - found.keys():
        del os.environ[name]
    os.environ.update(one for one in found.items() if one[0] and os.environ.get(one[0]) != one[1])


def seed_generators() -> None:
    """A schedule must do the same in each worker."""
    random.seed(0)
    torch.default_generator.manual_seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)


def serve(prefix: str, scratch: str, kept: str, gpu: str, script: str, *arguments: str) -> None:
    major, minor = HIP_VERSION
    cache.install(Path(kept))
    runtime.serve_ctypes()
    cuda.install(f"{major}.{minor}.0")
    distributed.install()
    symmetric.install()
    shmem.install()
    iris_heap.install()
    processes.install()
    compiler = kernels.install(Path(prefix), Path(scratch), gpu)
    tensors.install()
    backward.install()
    sys.setswitchinterval(NEVER_SECONDS)
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    early_imports.import_for(Path(script), gpu)
    warm_up.run()
    seed_generators()

    runtime.boot(gpu, major * 10_000_000 + minor * 100_000)
    compiler.preload()
    runtime.calls.start_ranks()
    read_environment()
    early_imports.complete()
    processes.run_to_exit(lambda: runpy.run_path(os.path.abspath(script), run_name="__main__"))
