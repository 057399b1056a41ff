"""torch.distributed. What is not listed here is refused by name."""

from __future__ import annotations

from types import FunctionType
from typing import Any

import torch
import torch.distributed.distributed_c10d

from . import collectives, runtime, world
from .groups import Group

_OF_WORLD = """destroy_process_group get_backend get_global_rank get_group_rank
    get_process_group_ranks get_rank get_world_size init_process_group is_initialized new_group"""
_COLLECTIVES = """P2POp all_gather all_gather_into_tensor all_gather_object all_reduce all_to_all
    all_to_all_single barrier batch_isend_irecv broadcast broadcast_object_list gather irecv isend
    recv reduce reduce_scatter reduce_scatter_tensor scatter send"""


class _Groups:
    NON_GROUP_MEMBER = world.NON_MEMBER

    @property
    def WORLD(self) -> Group | None:
        return world.default()


def install() -> None:
    inner = torch.distributed.distributed_c10d
    calls: dict[str, Any] = {
        name: runtime.refusal(f"torch.distributed.{name}")
        for name in [*inner.__all__, "init_device_mesh"]
        if type(vars(torch.distributed).get(name)) is FunctionType and not name.startswith("is_")
    }
    calls |= {name: getattr(world, name) for name in _OF_WORLD.split()}
    calls |= {name: getattr(collectives, name) for name in _COLLECTIVES.split()}
    calls |= {
        "GroupMember": _Groups(),
        "ProcessGroup": Group,
        "TCPStore": runtime.refusal("torch.distributed.TCPStore"),
        "_get_default_group": runtime.refusal("a library that uses torch.distributed's insides"),
        "group": _Groups(),
        "is_nccl_available": lambda: True,
    }
    parallel = torch.nn.parallel.DistributedDataParallel
    parallel.__init__ = runtime.refusal("torch.nn.parallel.DistributedDataParallel")
    for name, value in calls.items():
        setattr(torch.distributed, name, value)
        setattr(inner, name, value)
