"""The gloo backend, whose data goes through the host. Each call returns what ends it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import dispatch, groups
from .computation import plainly
from .groups import Group

Finish = Callable[[], None]
Parts = Sequence[tuple[int, Any]]  # Peers, each with a tensor.

_COMBINE = {
    "BAND": torch.bitwise_and,
    "BOR": torch.bitwise_or,
    "BXOR": torch.bitwise_xor,
    "MAX": torch.maximum,
    "MIN": torch.minimum,
    "PRODUCT": torch.mul,
    "SUM": torch.add,
}


def _as_sent(tensor: Any) -> Any:
    with plainly():
        values = dispatch.copy(torch.empty(tensor.shape, dtype=tensor.dtype), tensor)
        return values.view(-1).view(torch.uint8).numpy().tobytes()


def _all_as_sent(sends: Parts) -> dict[int, Any]:
    """A tensor that goes to several peers is fetched once."""
    distinct = {id(tensor): tensor for _, tensor in sends}
    data = {key: _as_sent(tensor) for key, tensor in distinct.items()}
    return {peer: data[id(tensor)] for peer, tensor in sends}


def _as_received(data: bytes, model: Any) -> Any:
    if len(data) != model.numel() * model.element_size():
        raise RuntimeError(f"gloo got {len(data)} bytes for a tensor of shape {list(model.shape)}")
    if not data:
        return torch.empty(model.shape, dtype=model.dtype)
    return torch.frombuffer(bytearray(data), dtype=model.dtype).view(model.shape)


def _store(received: Sequence[bytes], tensors: Sequence[Any]) -> None:
    """The host waits once, for the last copy."""
    with plainly():
        for count, (data, tensor) in enumerate(zip(received, tensors), 1):
            dispatch.copy(tensor, _as_received(data, tensor), count < len(tensors))


def exchange(group: Group, call: str, sends: Parts, receives: Parts) -> Finish:
    gives = _all_as_sent(sends)
    take = group.exchange(call, gives, [peer for peer, _ in receives])
    return lambda: _store(take(), [tensor for _, tensor in receives])


def reduce(group: Group, call: str, sends: Parts, result: Any, operation: Any) -> Finish:
    """A rank that gets nothing has None for its result."""
    name = groups.name_of(operation)
    if name not in _COMBINE:
        raise RuntimeError(f"Cannot use ReduceOp.{name} with Gloo")
    gives = _all_as_sent(sends)
    call = f"{call} for {name} of {sends[0][1].dtype}"
    take = group.exchange(call, gives, () if result is None else group.peers())

    def finish() -> None:
        received = take()
        with plainly():
            if values := [_as_received(data, result) for data in received]:
                dispatch.copy(result, functools.reduce(_COMBINE[name], values))

    return finish


def transfer(group: Group, tensor: Any, peer: int, tag: int, sends: bool) -> Finish:
    if sends:
        group.post(f"tag {tag}", peer, _as_sent(tensor))
        return lambda: None
    return lambda: _store([group.fetch(f"tag {tag}", peer, "recv")], [tensor])
