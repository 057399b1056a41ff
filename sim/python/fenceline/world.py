"""torch.distributed's default group and those made from it. Making one orders nothing."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any

from . import rccl, runtime, streams
from .groups import Group

NON_MEMBER = -100

_groups: dict[str, Group] = {}
_made = 0
_bound_gpu: int | None = None
_is_provisional = False


def forget() -> None:
    global _made
    _made = 0
    _groups.clear()


def default() -> Group | None:
    return next(iter(_groups.values()), None)


def is_initialized() -> bool:
    return bool(_groups)


def resolve(group: Any) -> Any:
    if not _groups:
        raise ValueError(
            "Default process group has not been initialized, "
            "please make sure to call init_process_group."
        )
    return _groups[group] if isinstance(group, str) else default() if group is None else group


def collective(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives the function a Group for its `group`. In a rank outside that, it does nothing."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        bound = signature.bind(*arguments, **options)
        group = bound.arguments["group"] = resolve(bound.arguments.get("group"))
        return None if group == NON_MEMBER else function(*bound.args, **bound.kwargs)

    return call


def peer_of(group: Group, rank: int | None, within: int | None, otherwise: Any = None) -> int:
    if rank is None and within is None and otherwise is None:
        raise ValueError("Must specify global_rank or group_rank")
    return get_group_rank(group, otherwise if rank is None else rank) if within is None else within


def has_bound_gpu() -> bool:
    return _bound_gpu is not None


def gpu_for_barriers(group: Group) -> int:
    """As PyTorch guesses it."""
    used = [gpu for gpu, _ in group.communicators]
    if _bound_gpu is not None:
        return _bound_gpu
    return used[0] if used else get_rank() % streams.gpu_count()


def _add(ranks: list[int], own: int, backend: Any) -> Any:
    global _made
    name = str(backend or "nccl").lower()
    if any(part.rpartition(":")[2] not in ("gloo", "nccl") for part in name.split(",")):
        runtime.refuse(f"torch.distributed's backend {name}")
    _made += 1
    if own not in ranks:
        return NON_MEMBER
    group = _groups[str(_made - 1)] = Group(str(_made - 1), ranks, own, name)
    if _bound_gpu is not None and "nccl" in name:
        rccl.connect(group, _bound_gpu, tuple(group.peers()))
    return group


def _setting(given: int, variable: str) -> int:
    if given < 0 and variable not in os.environ:
        raise ValueError(f"environment variable {variable} expected, but not set; see -n")
    return given if given >= 0 else int(os.environ[variable])


def init_process_group(
    backend: Any = None,
    init_method: str | None = None,
    timeout: object = None,
    world_size: int = -1,
    rank: int = -1,
    store: object = None,
    group_name: str = "",
    pg_options: object = None,
    device_id: Any = None,
) -> None:
    global _bound_gpu, _is_provisional
    if _is_provisional:
        _is_provisional = False
        _groups.clear()
    if _groups:
        raise ValueError("trying to initialize the default process group twice!")
    _bound_gpu = None if device_id is None else streams.index_of(device_id)
    runtime.calls.name_rank(own := _setting(rank, "RANK"))
    _add(list(range(_setting(world_size, "WORLD_SIZE"))), own, backend)


def init_provisionally() -> None:
    """A default group for tests, which gives way to one that a test makes itself."""
    global _is_provisional
    init_process_group("nccl")
    _is_provisional = True


def new_group(ranks: Any = None, timeout: Any = None, backend: Any = None, **options: Any) -> Any:
    if options.get("use_local_synchronization"):
        runtime.refuse("torch.distributed.new_group with use_local_synchronization")
    everyone = resolve(None)
    members = everyone.ranks if ranks is None else sorted(ranks)
    return _add(members, everyone.rank(), backend or everyone.backend)


def destroy_process_group(group: Any = None) -> None:
    """It waits for RCCL's work, and for no other."""
    everything = group is None or group is default()
    for one in [each for each in _groups.values() if everything or each is group]:
        for communicator, _ in one.communicators.values():
            runtime.call("ncclCommDestroy", communicator)
        del _groups[one.group_name]


def get_rank(group: Any = None) -> int:
    return -1 if group == NON_MEMBER else int(resolve(group).rank())


def get_world_size(group: Any = None) -> int:
    return -1 if group == NON_MEMBER else int(resolve(group).size())


def get_backend(group: Any = None) -> str:
    return str(resolve(group).backend)


def get_process_group_ranks(group: Any) -> list[int]:
    if group == NON_MEMBER:
        raise KeyError(group)
    return list(resolve(group).ranks)


def get_global_rank(group: Any, group_rank: int) -> int:
    return get_process_group_ranks(group)[group_rank]


def get_group_rank(group: Any, global_rank: int) -> int:
    if global_rank not in resolve(group).ranks:
        raise ValueError(f"Global rank {global_rank} is not part of the group")
    return get_process_group_ranks(group).index(global_rank)
