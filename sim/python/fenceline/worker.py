"""A worker: it imports the frameworks once, and runs the script in a fork for each schedule."""

from __future__ import annotations

import ctypes
import gc
import itertools
import os
import random
import runpy
import sys
import weakref
from pathlib import Path

import torch

from . import backward, cuda, distributed, early_imports, iris_heap, kernels, processes, runtime
from . import shmem, symmetric, tensors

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
    os.environ.clear()
    os.environ.update((name, value) for name, value in found.items() if name)


def seed_generators() -> None:
    """A schedule must do the same in each worker."""
    random.seed(0)
    torch.default_generator.manual_seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)


def prepare_to_fork() -> None:
    """Each page that a fork writes to is copied, in every rank of every schedule."""
    gc.freeze()
    # At its exit, PyTorch would take its table of operations apart.
    for finaliser in getattr(weakref.finalize, "_registry"):
        finaliser.atexit = False


def serve(prefix: str, scratch: str, cache: str, gpu: str, script: str, *arguments: str) -> None:
    major, minor = HIP_VERSION
    runtime.serve_ctypes()
    cuda.install(f"{major}.{minor}.0")
    distributed.install()
    symmetric.install()
    shmem.install()
    iris_heap.install()
    processes.install()
    compiler = kernels.install(Path(prefix), Path(scratch), Path(cache), gpu)
    tensors.install()
    backward.install()
    sys.setswitchinterval(NEVER_SECONDS)
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    early_imports.import_for(Path(script), Path(cache, "triton", f"{gpu}.json"))
    seed_generators()
    prepare_to_fork()

    runtime.boot(gpu, major * 10_000_000 + minor * 100_000)
    compiler.preload()
    runtime.calls.start_ranks()
    read_environment()
    early_imports.complete()
    processes.run_to_exit(lambda: runpy.run_path(os.path.abspath(script), run_name="__main__"))
