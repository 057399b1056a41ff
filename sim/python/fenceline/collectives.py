"""torch.distributed's operations, with its names and parameters, on either backend."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import torch

from . import gloo, rccl, runtime, streams, world
from .gloo import Finish, Parts
from .groups import Group, Work

SUM: Any = torch.distributed.ReduceOp.SUM


def _uses_rccl(group: Group, tensor: Any) -> bool:
    if not tensor.is_cuda and "gloo" not in group.backend:
        raise RuntimeError("No backend type associated with device type cpu")
    return bool(tensor.is_cuda) and "nccl" in group.backend


def _run(
    group: Group,
    tensor: Any,
    async_op: bool,
    on_rccl: Callable[[rccl.Calls], object],
    on_gloo: Callable[[], Finish],
) -> Work | None:
    if _uses_rccl(group, tensor):
        return rccl.launch(group, tensor.get_device(), async_op, on_rccl)
    finish = on_gloo()
    if async_op:
        return Work(finish)
    finish()
    return None


def _exchange(group: Group, call: str, sends: Parts, receives: Parts, async_op: bool) -> Any:
    return _run(
        group,
        [*sends, *receives][0][1],
        async_op,
        lambda calls: calls.exchange(sends, receives),
        lambda: gloo.exchange(group, call, sends, receives),
    )


def _to_all(group: Group, tensor: Any) -> Parts:
    return [(peer, tensor) for peer in group.peers()]


def _slices(group: Group, whole: Any, part: Any) -> Parts:
    if whole.numel() != group.size() * part.numel() or whole.dtype != part.dtype:
        raise ValueError("the larger tensor must be world_size times the other, and of its type")
    return list(enumerate(whole.view(group.size(), *part.shape)))


def _listed(group: Group, tensors: Any) -> Parts:
    if len(tensors) != group.size():
        raise ValueError(f"expected a list of {group.size()} tensors, but got {len(tensors)}")
    return list(enumerate(tensors))


@world.collective
def all_reduce(tensor: Any, op: Any = SUM, group: Any = None, async_op: bool = False) -> Any:
    return _run(
        group,
        tensor,
        async_op,
        lambda calls: calls.reduce("ncclAllReduce", tensor, tensor, op),
        lambda: gloo.reduce(group, "all_reduce", _to_all(group, tensor), tensor, op),
    )


@world.collective
def reduce(
    tensor: Any,
    dst: int | None = None,
    op: Any = SUM,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Any:
    root = world.peer_of(group, dst, group_dst)
    result = tensor if group.rank() == root else None
    return _run(
        group,
        tensor,
        async_op,
        lambda calls: calls.reduce("ncclReduce", tensor, tensor, op, root),
        lambda: gloo.reduce(group, f"reduce to {root}", [(root, tensor)], result, op),
    )


@world.collective
def broadcast(
    tensor: Any,
    src: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Any:
    root = world.peer_of(group, src, group_src)
    sends = _to_all(group, tensor) if group.rank() == root else []
    receives = [] if sends else [(root, tensor)]
    return _run(
        group,
        tensor,
        async_op,
        lambda calls: calls.broadcast(tensor, root),
        lambda: gloo.exchange(group, f"broadcast from {root}", sends, receives),
    )


@world.collective
def all_gather_into_tensor(
    output_tensor: Any, input_tensor: Any, group: Any = None, async_op: bool = False
) -> Any:
    slices = _slices(group, output_tensor, input_tensor)
    return _run(
        group,
        input_tensor,
        async_op,
        lambda calls: calls.all_gather(input_tensor, output_tensor),
        lambda: gloo.exchange(group, "all_gather", _to_all(group, input_tensor), slices),
    )


@world.collective
def all_gather(tensor_list: Any, tensor: Any, group: Any = None, async_op: bool = False) -> Any:
    sends, receives = _to_all(group, tensor), _listed(group, tensor_list)
    if any(one.shape != tensor.shape for one in tensor_list) or not _uses_rccl(group, tensor):
        return _exchange(group, "all_gather", sends, receives, async_op)

    def through_one_buffer(calls: rccl.Calls) -> None:
        whole = tensor.new_empty((group.size(), *tensor.shape))
        calls.all_gather(tensor.contiguous(), whole)
        for one, part in zip(tensor_list, whole):
            one.detach().copy_(part)

    return rccl.launch(group, tensor.get_device(), async_op, through_one_buffer)


@world.collective
def reduce_scatter_tensor(
    output: Any, input: Any, op: Any = SUM, group: Any = None, async_op: bool = False
) -> Any:
    slices = _slices(group, input, output)
    return _run(
        group,
        output,
        async_op,
        lambda calls: calls.reduce("ncclReduceScatter", input, output, op),
        lambda: gloo.reduce(group, "reduce_scatter", slices, output, op),
    )


@world.collective
def reduce_scatter(
    output: Any, input_list: Any, op: Any = SUM, group: Any = None, async_op: bool = False
) -> Any:
    if any(one.shape != output.shape for one in input_list):
        runtime.refuse("torch.distributed.reduce_scatter of tensors whose shapes differ")
    parts = _listed(group, input_list)
    return _run(
        group,
        output,
        async_op,
        lambda calls: calls.reduce("ncclReduceScatter", torch.stack(input_list), output, op),
        lambda: gloo.reduce(group, "reduce_scatter", parts, output, op),
    )


@world.collective
def all_to_all(
    output_tensor_list: Any, input_tensor_list: Any, group: Any = None, async_op: bool = False
) -> Any:
    sends, receives = _listed(group, input_tensor_list), _listed(group, output_tensor_list)
    return _exchange(group, "all_to_all", sends, receives, async_op)


@world.collective
def all_to_all_single(
    output: Any,
    input: Any,
    output_split_sizes: Any = None,
    input_split_sizes: Any = None,
    group: Any = None,
    async_op: bool = False,
) -> Any:
    def split(tensor: Any, sizes: Any) -> Any:
        if not sizes and len(tensor) % group.size() != 0:
            raise RuntimeError("Tensor's dim 0 does not divide equally across group size")
        return tensor.split(sizes or [len(tensor) // group.size()] * group.size())

    results, sources = split(output, output_split_sizes), split(input, input_split_sizes)
    return all_to_all(results, sources, group, async_op)


@world.collective
def gather(
    tensor: Any,
    gather_list: Any = None,
    dst: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Any:
    root = world.peer_of(group, dst, group_dst, 0)
    receives = _listed(group, gather_list) if group.rank() == root else []
    return _exchange(group, f"gather to {root}", [(root, tensor)], receives, async_op)


@world.collective
def scatter(
    tensor: Any,
    scatter_list: Any = None,
    src: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Any:
    root = world.peer_of(group, src, group_src, 0)
    sends = _listed(group, scatter_list) if group.rank() == root else []
    return _exchange(group, f"scatter from {root}", sends, [(root, tensor)], async_op)


@world.collective
def barrier(group: Any = None, async_op: bool = False, device_ids: Any = None, **_: Any) -> Any:
    """With RCCL, the host waits for a small all-reduce in the current stream, and for no other."""
    names_gpu = "nccl" in group.backend and (device_ids or world.has_bound_gpu())
    if "gloo" in group.backend and not names_gpu:
        take = group.exchange("barrier", dict.fromkeys(group.peers()), group.peers())
        work = Work(lambda: take() and None)
    else:
        gpu = device_ids[0] if device_ids else world.gpu_for_barriers(group)
        word = torch.zeros(1, device=torch.device("cuda", gpu))
        started = all_reduce(word, group=group, async_op=async_op)

        def finish() -> None:
            if started:
                started.wait()
            streams.current_stream(gpu).synchronize()

        work = Work(finish)
    return work if async_op else work.wait() and None


def _exchange_objects(group: Group, call: str, gives: dict[int, Any], takes: Any) -> list[Any]:
    # RCCL would carry them in the current stream, from which the host then copies them.
    if "gloo" not in group.backend:
        streams.current_stream().synchronize()
    return group.exchange(call, gives, takes)()


@world.collective
def all_gather_object(object_list: list[Any], obj: Any, group: Any = None) -> None:
    gives = dict.fromkeys(group.peers(), obj)
    object_list[: group.size()] = _exchange_objects(group, "all_gather_object", gives, gives)


@world.collective
def broadcast_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Any = None,
    device: Any = None,
    group_src: int | None = None,
) -> None:
    root = world.peer_of(group, src, group_src, 0)
    gives = dict.fromkeys(group.peers(), object_list) if group.rank() == root else {}
    call = f"broadcast_object_list from {root}"
    for found in _exchange_objects(group, call, gives, [] if gives else [root]):
        object_list[:] = found


def _transfer(group: Group, tensor: Any, peer: int, tag: int, sends: bool) -> Any:
    if not _uses_rccl(group, tensor):
        return Work(gloo.transfer(group, tensor, peer, tag, sends))
    part = [(peer, tensor)]
    parts: tuple[Parts, Parts] = (part, []) if sends else ([], part)
    pair = tuple(sorted({group.rank(), peer}))
    return rccl.launch(group, tensor.get_device(), True, lambda c: c.exchange(*parts), pair)


@world.collective
def isend(
    tensor: Any, dst: Any = None, group: Any = None, tag: int = 0, group_dst: Any = None
) -> Any:
    return _transfer(group, tensor, world.peer_of(group, dst, group_dst), tag, True)


@world.collective
def irecv(
    tensor: Any, src: Any = None, group: Any = None, tag: int = 0, group_src: Any = None
) -> Any:
    if src is None and group_src is None:
        runtime.refuse("torch.distributed.recv from any rank")
    return _transfer(group, tensor, world.peer_of(group, src, group_src), tag, False)


def send(*arguments: Any, **options: Any) -> None:
    if work := isend(*arguments, **options):
        work.wait()


@world.collective
def recv(
    tensor: Any, src: Any = None, group: Any = None, tag: int = 0, group_src: Any = None
) -> Any:
    irecv(tensor, src, group, tag, group_src).wait()
    return group.ranks[world.peer_of(group, src, group_src)]


@dataclasses.dataclass
class P2POp:
    op: Any
    tensor: Any
    peer: int | None = None
    group: Any = None
    tag: int = 0
    group_peer: int | None = None


def batch_isend_irecv(p2p_op_list: list[P2POp]) -> list[Any]:
    group, first = world.resolve(p2p_op_list[0].group), p2p_op_list[0].tensor
    if not _uses_rccl(group, first):
        return [one.op(one.tensor, one.peer, group, one.tag, one.group_peer) for one in p2p_op_list]
    sends, receives = (
        [
            (world.peer_of(group, one.peer, one.group_peer), one.tensor)
            for one in p2p_op_list
            if one.op is kind
        ]
        for kind in (isend, irecv)
    )
    return [rccl.launch(group, first.get_device(), True, lambda c: c.exchange(sends, receives))]
