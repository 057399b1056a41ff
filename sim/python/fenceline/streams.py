"""torch.cuda's current GPU, streams and events, as calls of HIP's."""

from __future__ import annotations

import bisect
import contextlib
import ctypes
import gc
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch

from . import runtime

_NOT_READY = 600
_NON_BLOCKING = 1
_DISABLE_TIMING = 2
# PyTorch hands out this many streams of each GPU and priority in turn.
_POOL_SIZE = 32


class _Current(threading.local):
    def __init__(self) -> None:
        # Each GPU's stream after each change, with autograd's number for its next operation.
        self.history: list[tuple[int, dict[int, Stream]]] = [(-1, {})]


_current = _Current()
_pools: dict[tuple[int, int], tuple[list[int], Iterator[int]]] = {}


def forget() -> None:
    del _current.history[1:]
    _pools.clear()


def gpu_count() -> int:
    runtime.require_run()
    count: int = runtime.calls.count_gpus()
    return count


def current_gpu() -> int:
    """The program may also have called hipSetDevice itself."""
    index = ctypes.c_int()
    runtime.require_run()
    runtime.check(runtime.library.hipGetDevice(ctypes.byref(index)))
    return index.value


def index_of(device: Any) -> int:
    if isinstance(device, int):
        return device
    named = torch.device("cuda" if device is None else device)
    if named.type != "cuda":
        raise ValueError(f"Expected a cuda device, but got: {device}")
    return current_gpu() if named.index is None else int(named.index)


def set_gpu(device: Any) -> None:
    if (index := index_of(device)) >= 0:
        runtime.call("hipSetDevice", index)


@contextlib.contextmanager
def on_gpu(device: Any) -> Iterator[None]:
    before, wanted = current_gpu(), index_of(device)
    if wanted == before:
        yield
        return
    set_gpu(wanted)
    try:
        yield
    finally:
        set_gpu(before)


def _is_ready(name: str, handle: int) -> bool:
    runtime.here()
    error = getattr(runtime.library, name)(ctypes.c_void_p(handle))
    if error != _NOT_READY:
        runtime.check(error)
    return bool(error == 0)


class Stream:
    def __init__(self, device: Any = None, priority: int = 0, *, handle: int | None = None) -> None:
        self.device_index = index_of(device)
        self.device = torch.device("cuda", self.device_index)
        self.priority = max(min(priority, 0), -1)
        self.cuda_stream = self._from_pool() if handle is None else handle
        self._entered: list[contextlib.ExitStack] = []

    def _from_pool(self) -> int:
        key = (self.device_index, self.priority)
        made, turns = _pools.setdefault(key, ([], itertools.cycle(range(_POOL_SIZE))))
        if (turn := next(turns)) == len(made):
            with on_gpu(self.device_index):
                made.append(
                    runtime.make("hipStreamCreateWithPriority", _NON_BLOCKING, self.priority)
                )
        return made[turn]

    def call(self, name: str, *arguments: Any) -> None:
        """The default stream is the null stream of whichever GPU is current."""
        with on_gpu(self.device_index):
            runtime.call(name, self.cuda_stream, *arguments)

    def synchronize(self) -> None:
        self.call("hipStreamSynchronize")

    def query(self) -> bool:
        with on_gpu(self.device_index):
            return _is_ready("hipStreamQuery", self.cuda_stream)

    def is_capturing(self) -> bool:
        return is_capturing(self)

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: Stream) -> None:
        self.wait_event(stream.record_event())

    def __enter__(self) -> Stream:
        self._entered.append(contextlib.ExitStack())
        self._entered[-1].enter_context(using(self))
        return self

    def __exit__(self, *_exception: object) -> None:
        self._entered.pop().close()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<torch.cuda.Stream device={self.device} cuda_stream={self.cuda_stream:#x}>"

    def _key(self) -> tuple[int, int]:
        return self.device_index, self.cuda_stream


class Event:
    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            runtime.refuse("torch.cuda.Event with interprocess=True")
        self._flags = int(blocking) | (0 if enable_timing else _DISABLE_TIMING)
        self.cuda_event = 0
        self.device: torch.device | None = None

    def record(self, stream: Stream | None = None) -> None:
        stream = stream or current_stream()
        with on_gpu(stream.device_index):
            if not self.cuda_event:
                self.cuda_event = runtime.make("hipEventCreateWithFlags", self._flags)
                self.device = stream.device
            runtime.call("hipEventRecord", self.cuda_event, stream.cuda_stream)

    def wait(self, stream: Stream | None = None) -> None:
        if self.cuda_event:
            (stream or current_stream()).call("hipStreamWaitEvent", self.cuda_event, 0)

    def query(self) -> bool:
        return not self.cuda_event or _is_ready("hipEventQuery", self.cuda_event)

    def synchronize(self) -> None:
        if self.cuda_event:
            runtime.call("hipEventSynchronize", self.cuda_event)

    def elapsed_time(self, end_event: Event) -> float:
        time = ctypes.c_float()
        runtime.call(
            "hipEventElapsedTime", ctypes.byref(time), self.cuda_event, end_event.cuda_event
        )
        return time.value


def default_stream(device: Any = None) -> Stream:
    return Stream(device, handle=0)


def current_stream(device: Any = None) -> Stream:
    index = index_of(device)
    return chosen().get(index) or default_stream(index)


def chosen() -> dict[int, Stream]:
    return _current.history[-1][1]


def stream_of_operation(number: int, gpu: int) -> Stream:
    """That which was current when autograd gave out the number."""
    index = bisect.bisect_right(_current.history, number, key=lambda change: change[0])
    return _current.history[index - 1][1].get(gpu) or default_stream(gpu)


def _choose(stream: Stream) -> None:
    now = chosen() | {stream.device_index: stream}
    number = torch.autograd._get_sequence_nr()
    if _current.history[-1][0] == number:
        _current.history.pop()
    _current.history.append((number, now))


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        set_gpu(stream.device_index)
        _choose(stream)


@contextlib.contextmanager
def using(stream: Stream | None) -> Iterator[None]:
    if stream is None:
        yield
        return
    before = current_stream(stream.device_index)
    with on_gpu(stream.device_index):
        _choose(stream)
        try:
            yield
        finally:
            _choose(before)


def synchronize(device: Any = None) -> None:
    with on_gpu(device):
        runtime.call("hipDeviceSynchronize")


def is_capturing(stream: Stream) -> bool:
    if stream.cuda_stream == 0:
        return False
    status = ctypes.c_int()
    stream.call("hipStreamIsCapturing", ctypes.byref(status))
    return status.value != 0


_queued: dict[int, tuple[Callable[[], object], bool]] = {}
_tokens = itertools.count()


def _compute(token: int) -> None:
    work, is_in_graph = _queued[token]
    if not is_in_graph:
        del _queued[token]
    work()


_compute_pointer = runtime.Compute(_compute)
_collector = [ctypes.CFUNCTYPE(ctypes.c_bool)(gc.isenabled)]
_collector += map(ctypes.CFUNCTYPE(None), (gc.disable, gc.enable))
runtime.calls.set_collector(*_collector)


def enqueue(stream: Stream, work: Callable[[], object]) -> None:
    """Runs `work` when the stream comes to it, outside the run. It must raise nothing."""
    token = next(_tokens)
    _queued[token] = work, is_capturing(stream)
    with on_gpu(stream.device_index):
        runtime.check(runtime.calls.enqueue(stream.cuda_stream, _compute_pointer, token))
