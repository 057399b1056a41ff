"""Runs each step of a backward pass on the GPU, and in the stream, of its forward operation.

Autograd takes all tensors for the CPU's, and so would do neither.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import torch
from torch.autograd.graph import GradientEdge

from . import streams, tensors
from .allocator import place_of
from .computation import plainly
from .dispatch import destination

_LEAF = 2**64 - 1  # The number of a node that adds to a leaf's gradient.


def _nodes_from(roots: Any) -> dict[Any, int]:
    """Each with the number of its forward operation. A leaf has that of one which has used it."""
    found: dict[Any, int] = {}
    todo = [(one.node if isinstance(one, GradientEdge) else one.grad_fn, 0) for one in roots]
    while todo:
        node, user = todo.pop()
        if node and node not in found:
            found[node] = user if node._sequence_nr() == _LEAF else node._sequence_nr()
            todo += [(earlier, found[node]) for earlier, _ in node.next_functions]
    return found


class _Pass:
    """Each of its streams waits for the one before, which is more than PyTorch promises."""

    def __init__(self) -> None:
        self._callers = streams.chosen()
        self._used: list[streams.Stream] = []
        self._step = contextlib.ExitStack()

    def _callers_on(self, gpu: int) -> streams.Stream:
        return self._callers.get(gpu) or streams.default_stream(gpu)

    def enter(self, number: int, gradients: Any) -> None:
        with plainly():
            places = [place_of(one) for one in gradients if one is not None]
        gpu = destination.place = max(places, default=destination.place)
        if gpu is None or gpu < 0:
            return
        stream = streams.stream_of_operation(number, gpu)
        before = self._used[-1] if self._used else self._callers_on(gpu)
        if stream != before:
            stream.wait_stream(before)
        if stream != before or not self._used:
            self._step.close()
            self._step.enter_context(streams.using(stream))
            self._used.append(stream)

    def end(self) -> None:
        self._step.close()
        callers = [self._callers_on(one.device_index) for one in self._used]
        for stream in dict.fromkeys([*self._used, *callers]):
            if stream != self._used[-1]:
                stream.wait_stream(self._used[-1])


class _Engine:
    def __init__(self, engine: Any) -> None:
        self._engine = engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def run_backward(self, roots: Any, *arguments: Any, **options: Any) -> Any:
        steps = _Pass()
        with contextlib.ExitStack() as stack:
            for node, number in _nodes_from(roots).items():
                stack.enter_context(node.register_prehook(functools.partial(steps.enter, number)))
            stack.callback(steps.end)
            with tensors.answering():
                return self._engine.run_backward(roots, *arguments, **options)


def install() -> None:
    push = torch._C._autograd._push_saved_tensors_default_hooks

    def push_hooks(*hooks: Any) -> None:
        push(*map(tensors.answering(), hooks))

    torch._C._autograd._push_saved_tensors_default_hooks = push_hooks
    variable = torch.autograd.Variable
    variable._execution_engine = _Engine(variable._execution_engine)
