"""The gloo backend, whose data goes through the host. Each call returns what ends it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import groups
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
    return tensor.detach().reshape(-1).to("cpu", copy=True).view(torch.uint8).numpy().tobytes()


def _all_as_sent(sends: Parts) -> dict[int, Any]:
    """A tensor that goes to several peers is fetched once."""
    distinct = {id(tensor): tensor for _, tensor in sends}
    data = {key: _as_sent(tensor) for key, tensor in distinct.items()}
    return {peer: data[id(tensor)] for peer, tensor in sends}


def _as_received(data: bytes, model: Any) -> Any:
    if len(data) != model.numel() * model.element_size():
        raise RuntimeError(f"gloo got {len(data)} bytes for a tensor of shape {list(model.shape)}")
    if not data:
        return torch.empty_like(model, device="cpu")
    return torch.frombuffer(bytearray(data), dtype=model.dtype).view(model.shape)


def _store(tensor: Any, value: Any) -> None:
    tensor.detach().copy_(value)


def exchange(group: Group, call: str, sends: Parts, receives: Parts) -> Finish:
    gives = _all_as_sent(sends)
    take = group.exchange(call, gives, [peer for peer, _ in receives])

    def finish() -> None:
        for data, (_, tensor) in zip(take(), receives):
            _store(tensor, _as_received(data, tensor))

    return finish


def reduce(group: Group, call: str, sends: Parts, result: Any, operation: Any) -> Finish:
    """A rank that gets nothing has None for its result."""
    name = groups.name_of(operation)
    if name not in _COMBINE:
        raise RuntimeError(f"Cannot use ReduceOp.{name} with Gloo")
    gives = _all_as_sent(sends)
    call = f"{call} for {name} of {sends[0][1].dtype}"
    take = group.exchange(call, gives, () if result is None else group.peers())

    def finish() -> None:
        if values := [_as_received(data, result) for data in take()]:
            _store(result, functools.reduce(_COMBINE[name], values))

    return finish


def transfer(group: Group, tensor: Any, peer: int, tag: int, sends: bool) -> Finish:
    if sends:
        group.post(f"tag {tag}", peer, _as_sent(tensor))
        return lambda: None
    return lambda: _store(tensor, _as_received(group.fetch(f"tag {tag}", peer, "recv"), tensor))
