"""Calls of Fenceline's runtime, each with the Python line that makes it."""

from __future__ import annotations

import contextlib
import ctypes
import enum
import functools
import gc
import itertools
import linecache
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p
from types import CodeType, FrameType
from typing import Any, NoReturn

Compute = ctypes.CFUNCTYPE(None, c_uint64)
Take = ctypes.CFUNCTYPE(None, c_void_p, c_size_t)

# Each has its result and then its parameters. sim/runtime/python defines them.
_CALLS: dict[str, list[Any]] = {
    "access": [c_bool, c_void_p, c_size_t, c_size_t, c_bool],
    "add_line": [c_uint32, c_uint32, *[c_char_p] * 4, *[c_uint32] * 3, c_bool],
    "add_symmetric": [None, c_uint32, c_uint32, c_void_p, c_size_t],
    "assume_written": [None, c_void_p, c_size_t],
    "boot": [None, c_char_p, c_uint32],
    "call_site": [POINTER(c_uint32)],
    "carve": [None, c_void_p, c_size_t],
    "change_side": [c_bool, c_bool],
    "count_gpus": [c_size_t],
    "enqueue": [ctypes.c_int, c_void_p, Compute, c_uint64],
    "fetch": [None, c_char_p, c_char_p, c_char_p, Take],
    "find_unwritten": [None, c_void_p, c_size_t, c_size_t, c_void_p],
    "load": [ctypes.c_int, c_void_p, c_char_p],
    "make_unwritten": [None, c_void_p, c_size_t, c_size_t],
    "name_rank": [None, c_uint32],
    "note_new_code": [None],
    "post": [None, c_char_p, c_char_p, c_size_t],
    "preload": [None, c_char_p],
    "reuse": [None, c_void_p, c_void_p],
    "set_bounds": [None, c_void_p, c_size_t, c_size_t],
    "set_collector": [None, c_void_p, c_void_p, c_void_p],
    "start_afresh": [None],
    "start_ranks": [None],
    "stop": [None, c_uint8, c_char_p, c_char_p, c_uint32],
    "use_unwritten": [None],
}

library = ctypes.CDLL("libfenceline_runtime.so")
library.hipGetErrorString.restype = c_char_p


class _Calls:
    def __getattr__(self, name: str) -> Any:
        function = library[f"fenceline_python_{name}"]
        function.restype, *function.argtypes = _CALLS[name]
        setattr(self, name, function)
        return function


calls = _Calls()
_call_site = calls.call_site()

_PACKAGE = os.path.dirname(__file__) + os.sep
_LAUNCHER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "fenceline_launcher.py")
_STANDARD = sysconfig.get_path("stdlib") + os.sep
_FRAMEWORKS = tuple(
    name + os.sep for name in ("torch", "triton", "numpy", "_pytest", "pytest", "pluggy")
)
_LONGEST_LINE = 200
_MOST_FRAMES = 16

_origin = os.getcwd()
_has_booted = False
_sites: dict[tuple[int, int, int], int] = {}
# Hashing a code object is slow. Its entry keeps it, and so its id, alive.
_positions: dict[tuple[int, int], tuple[CodeType, int, int]] = {}


@functools.cache
def is_users(path: str) -> bool:
    """Whether the file is not Python's, PyTorch's, Triton's or Fenceline's."""
    _, installed, rest = path.rpartition("-packages" + os.sep)
    if installed:
        return not rest.startswith(_FRAMEWORKS) and not path.startswith((_PACKAGE, _LAUNCHER))
    return not path.startswith((_PACKAGE, _LAUNCHER, _STANDARD, "<"))


@functools.cache
def _is_iris_host_code(path: str) -> bool:
    """A finding names the line that calls it. Iris's collectives count as the program's own."""
    folder, found, rest = path.rpartition(f"{os.sep}iris{os.sep}")
    is_collective = rest.startswith((f"ccl{os.sep}", f"ops{os.sep}"))
    return bool(found) and not is_collective and os.path.exists(f"{folder}{found}__init__.py")


@functools.cache
def _paths_of(file: str) -> tuple[str, str]:
    """The whole one, and the one that is shown."""
    path = os.path.normpath(os.path.join(_origin, file))
    relative = os.path.relpath(path, _origin)
    return path, path if relative.startswith("..") else relative


@functools.cache
def _lines_of(path: str) -> list[str]:
    with outside():
        return linecache.getlines(path)


def read_source(file: str) -> None:
    """Before the first fork, so that no rank has to."""
    path, _ = _paths_of(file)
    is_users(file)
    _is_iris_host_code(path)
    linecache.getlines(path)


def add_line(caller: int, file: str, function: str, line: int, column: int, remark: str) -> int:
    """Findings in the kernel named `function` get the remark, if there is one."""
    path, shown = _paths_of(file)
    lines = _lines_of(path)
    text = lines[line - 1] if 0 < line <= len(lines) else ""
    site: int = calls.add_line(
        caller,
        os.fsencode(shown),
        function.encode(),
        text.strip()[:_LONGEST_LINE].encode(errors="replace"),
        remark.encode(),
        line,
        column + 1,
        len(text) - len(text.lstrip()),
        _is_iris_host_code(path),
    )
    return site


def _add_call(caller: int, code: CodeType, offset: int) -> int:
    if (id(code), offset) not in _positions:
        line, _, column, _ = next(itertools.islice(code.co_positions(), offset // 2, None))
        _positions[id(code), offset] = code, line or 0, column or 0
    _, line, column = _positions[id(code), offset]
    return add_line(caller, code.co_filename, code.co_qualname, line, column, "")


def site_of(frames: Iterable[tuple[CodeType, int]]) -> int:
    """The frames are code objects with their current offsets, the innermost first."""
    own = [frame for frame in frames if is_users(frame[0].co_filename)]
    site = 0
    for code, offset in reversed(own[:_MOST_FRAMES]):
        key = (site, id(code), offset)
        if key not in _sites:
            _sites[key] = _add_call(site, code, offset)
        site = _sites[key]
    return site


class NoRunYet(BaseException):
    """A library that is imported before the first schedule has called the runtime."""


def boot(gpu: str, hip_version: int) -> None:
    """Returns in the first process of each schedule."""
    global _has_booted
    calls.boot(gpu.encode(), hip_version)
    _has_booted = True


def require_run() -> None:
    if not _has_booted:
        raise NoRunYet


def here() -> int:
    """Makes the program's current line that of the runtime's next calls, and returns its site."""
    require_run()
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        frames.append((frame.f_code, frame.f_lasti))
        frame = frame.f_back
    site = _call_site[0] = site_of(frames)
    return site


@contextlib.contextmanager
def outside() -> Iterator[None]:
    """Leaves the run, for work that is none of the program's. It must start no thread."""
    # Collecting garbage runs the program's finalisers, which belong inside.
    was_collecting = gc.isenabled()
    gc.disable()
    was_inside = calls.change_side(False)
    try:
        yield
    finally:
        calls.change_side(was_inside)
        if was_collecting:
            gc.enable()


def check(error: int) -> None:
    if error != 0:
        raise RuntimeError(f"HIP error: {library.hipGetErrorString(error).decode()}")


def call(name: str, *arguments: Any) -> None:
    """Calls HIP or RCCL. A plain number is passed as a pointer, which suits any integer."""
    here()
    function = getattr(library, name)
    check(function(*(c_void_p(one) if isinstance(one, int) else one for one in arguments)))


def make(name: str, *arguments: Any) -> int:
    """The same for a call that gives a handle or a pointer through its first parameter."""
    result = c_void_p()
    call(name, ctypes.byref(result), *arguments)
    return result.value or 0


class Ending(enum.IntEnum):
    """As Diagnostic::Kind."""

    UNSUPPORTED = 0
    PROGRAM_FAILED = 1
    API_MISUSE = 2


def stop(ending: Ending, what: str, cause: str = "", site: int | None = None) -> NoReturn:
    """Ends the run with a finding, at the current line unless another is given."""
    text = what.encode(errors="backslashreplace")
    calls.stop(ending, text, cause.encode(), here() if site is None else site)
    raise SystemExit(1)


def refuse(what: str, site: int | None = None) -> NoReturn:
    """It is no exception, which the program could catch and go on."""
    stop(Ending.UNSUPPORTED, what, site=site)


def refusal(what: str) -> Any:
    """Stands in for a function or a class that is not modelled."""

    def refuse_call(*_arguments: Any, **_options: Any) -> NoReturn:
        refuse(what)

    return refuse_call


class _ForeignFunction:
    """One of HIP's that the program itself calls through ctypes."""

    def __init__(self, function: Any) -> None:
        self.__dict__["_function"] = function

    def __call__(self, *arguments: Any) -> Any:
        here()
        return self._function(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._function, name, value)


def serve_ctypes() -> None:
    """Gives the runtime to whoever loads HIP's or RCCL's library."""
    load, find = ctypes.CDLL.__init__, ctypes.CDLL.__getitem__

    def load_library(self: Any, name: Any, *arguments: Any, **options: Any) -> None:
        ours = os.path.basename(os.fsdecode(name or "")).startswith(("libamdhip64.", "librccl."))
        self._is_fencelines = ours
        load(self, library._name if ours else name, *arguments, **options)

    def find_function(self: Any, name: str) -> Any:
        if not vars(self).get("_is_fencelines"):
            return find(self, name)
        if name.startswith(("hip", "nccl")) and not hasattr(library, name):
            return _ForeignFunction(refusal(name))
        return _ForeignFunction(find(self, name))

    setattr(ctypes.CDLL, "__init__", load_library)
    setattr(ctypes.CDLL, "__getitem__", find_function)
