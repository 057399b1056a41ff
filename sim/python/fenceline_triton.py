"""Compiles a Triton kernel ahead of time, with no GPU, to IR that `fenceline cc` takes."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

__all__ = ["Kernel", "compile_kernel"]

_FOLDER = re.compile(r'(!DIFile\(filename: "[^"]*", directory: ")([^"]*)"')
_ESCAPED_BYTE = re.compile(rb"\\([0-9A-Fa-f]{2})")


@dataclass(frozen=True)
class Kernel:
    """What a launch needs. It also takes two null pointers after the kernel's own arguments."""

    symbol: str
    threads: int
    lds_bytes: int
    for_gpu: bytes
    """The code object of the same kernel for a real GPU."""


def compile_kernel(
    function: Any,
    output: str | os.PathLike[str],
    signature: Mapping[str, str],
    constants: Mapping[str, object] | None = None,
    *,
    num_warps: int = 4,
    arch: str = "gfx942",
) -> Kernel:
    """Writes the IR of a `@triton.jit` function to `output`, which should end in `.ll`.

    `signature` has the type of each run-time argument, such as "*fp32" or "i32", and `constants`
    has the value of each `tl.constexpr`. Raises ValueError unless they name every parameter once.
    """
    if not isinstance(function, triton.JITFunction):
        raise ValueError("expected a @triton.jit function; of an autotuned one, pass its .fn")
    values = dict(constants or {})
    given = [*signature, *values]
    if sorted(given) != sorted(function.arg_names):
        raise ValueError(f"the kernel's parameters are {function.arg_names}, but got {given}")
    types = {name: signature.get(name, "constexpr") for name in function.arg_names}
    lanes = 32 if arch.startswith("gfx1") else 64
    compiled = triton.compile(
        ASTSource(function, types, values),
        target=GPUTarget("hip", arch, lanes),
        options={"num_warps": num_warps},
    )
    path = Path(output)
    path.write_text(_with_relative_folders(compiled.asm["llir"], path), encoding="utf-8")
    metadata = compiled.metadata
    return Kernel(metadata.name, num_warps * lanes, metadata.shared, compiled.asm["hsaco"])


def _with_relative_folders(ir: str, output: Path) -> str:
    """Lets the IR move together with its Python source. Triton's own files become anonymous."""
    own = Path(triton.__file__).resolve().parent

    def relative(match: re.Match[str]) -> str:
        raw = _ESCAPED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), match[2].encode())
        folder = Path(os.fsdecode(raw)).resolve()
        if folder.is_relative_to(own):
            name = str(Path("/triton") / folder.relative_to(own))
        else:
            name = os.path.relpath(folder, output.resolve().parent)
        escaped = "".join(
            chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
            for byte in os.fsencode(name)
        )
        return f'{match[1]}{escaped}"'

    return _FOLDER.sub(relative, ir)
