"""PyTorch's Triton modules for NVSHMEM and rocSHMEM. `fenceline cc` supplies their functions."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

import torch.utils._triton
import triton

_PACKAGE = "torch.distributed._symmetric_memory"


def _requires_nothing(jit_func: Any) -> Any:
    if not isinstance(jit_func, triton.JITFunction):
        raise TypeError(f"Expected a JITFunction, but got {type(jit_func)}")
    return jit_func


def install() -> None:
    setattr(torch.utils._triton, "has_triton", lambda: True)
    for library in ("nvshmem", "rocshmem"):
        if importlib.util.find_spec(name := f"{_PACKAGE}._{library}_triton"):
            setattr(importlib.import_module(name), f"requires_{library}", _requires_nothing)
