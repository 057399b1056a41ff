"""CUDA graphs, as HIP's."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterator

from . import allocator, runtime, streams

_MODES = {"global": 0, "thread_local": 1, "relaxed": 2}


class Graph:
    def __init__(self) -> None:
        self._pool: object = object()
        self._executable = 0
        self._gpu = 0
        self._capture = contextlib.ExitStack()

    def capture_begin(self, pool: object = None, capture_error_mode: str = "global") -> None:
        stream = streams.current_stream()
        if stream == streams.default_stream():
            raise RuntimeError("CUDA graphs must be captured on a non-default stream.")
        self._pool = pool or self._pool
        self._gpu = stream.device_index
        self._capture.enter_context(allocator.capturing(stream, self._pool))
        stream.call("hipStreamBeginCapture", _MODES[capture_error_mode])

    def capture_end(self) -> None:
        graph = ctypes.c_void_p()
        with self._capture:
            streams.current_stream().call("hipStreamEndCapture", ctypes.byref(graph))
        self._executable = runtime.make("hipGraphInstantiateWithFlags", graph, 0)

    def replay(self) -> None:
        if not self._executable:
            raise RuntimeError("Called CUDAGraph::replay without a preceding successful capture.")
        with streams.on_gpu(self._gpu):
            runtime.call("hipGraphLaunch", self._executable, streams.current_stream().cuda_stream)

    def reset(self) -> None:
        self._executable = 0

    def pool(self) -> object:
        return self._pool


@contextlib.contextmanager
def capture(
    cuda_graph: Graph,
    pool: object = None,
    stream: streams.Stream | None = None,
    capture_error_mode: str = "global",
) -> Iterator[None]:
    streams.synchronize()
    allocator.empty_cache()
    with streams.using(stream or streams.Stream()):
        cuda_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            cuda_graph.capture_end()
