"""Imports some of a script's libraries once, in place of once in each rank of each schedule.

Only these are known to come out the same in every rank, and only if the script has done nothing
before it imports them. Whatever goes wrong undoes it all, and the script imports them itself.
"""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import json
import pkgutil
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import triton

from . import cache, cuda, runtime

# With the packages of each that it imports only when they are used.
_LIBRARIES: dict[str, list[str]] = {"iris": ["iris.ccl"], "tritonblas": []}
_HARMLESS = {*sys.stdlib_module_names, "numpy", "pytest", "torch", "triton", *_LIBRARIES}

# tritonBLAS asks for the GPU's properties as it is imported, and makes empty tensors. It is given
# the properties that the latest check has saved, and its tensors get their memory in each rank.
_saved = Path()
_assumed: dict[str, Any] | None = None
_tensors: list[Any] = []


def _leading_imports(script: Path) -> Iterator[str]:
    for statement in ast.parse(script.read_bytes()).body:
        if isinstance(statement, ast.Import):
            names = [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            names = [statement.module or ""]
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        else:
            return
        for name in names:
            if (package := name.partition(".")[0]) not in _HARMLESS:
                return
            yield package


@contextlib.contextmanager
def _without_gpu() -> Iterator[None]:
    make_empty = torch.empty

    def properties(_device: Any = None) -> Any:
        global _assumed
        _assumed = {}
        _assumed |= json.loads(_saved.read_text())
        return types.SimpleNamespace(**_assumed)

    def empty(*shape: Any, device: Any = None, **options: Any) -> Any:
        if device != "cuda":
            return make_empty(*shape, device=device, **options)
        _tensors.append(make_empty(*shape, **options))
        return _tensors[-1]

    queries: dict[str, Any] = {"current_device": lambda: 0, "get_device_properties": properties}
    with mock.patch.multiple(torch.cuda, **queries), mock.patch.object(torch, "empty", empty):
        yield


def _import(library: str) -> None:
    importlib.import_module(library)
    for package in _LIBRARIES[library]:
        spec = importlib.util.find_spec(package)
        folders = spec.submodule_search_locations if spec else None
        for found in pkgutil.walk_packages(folders or [], f"{package}."):
            for value in vars(importlib.import_module(found.name)).values():
                if isinstance(value, triton.JITFunction):
                    hash(value)  # Triton keeps it.
    for name, module in sys.modules.items():
        if name.partition(".")[0] == library and (file := getattr(module, "__file__", None)):
            runtime.read_source(file)


def _undo() -> None:
    _tensors.clear()
    for name in [one for one in sys.modules if one.partition(".")[0] in _LIBRARIES]:
        del sys.modules[name]


def import_for(script: Path, gpu: str) -> None:
    global _saved
    _saved = cache.entry(gpu.encode(), ".json")
    try:
        with _without_gpu():
            for package in _leading_imports(script):
                if package in _LIBRARIES:
                    _import(package)
                elif package == "pytest":
                    importlib.import_module(package)
    except (Exception, runtime.NoRunYet):
        _undo()


def complete() -> None:
    """In a new process, before the script's own code."""
    global _assumed
    if _assumed is not None and _assumed != (actual := vars(cuda.device_properties())):
        _undo()
        _assumed = None  # A spawned rank keeps what the script imports from here on.
        with runtime.outside():
            cache.write(_saved, json.dumps(actual).encode())
    for tensor in _tensors:
        tensor.set_(torch.empty(tensor.shape, dtype=tensor.dtype, device="cuda"))
