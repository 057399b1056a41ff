"""The values in an operation's arguments and results. PyTorch's pytree is slower."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def leaves(nest: Any) -> list[Any]:
    if isinstance(nest, (list, tuple)):
        return [leaf for part in nest for leaf in leaves(part)]
    return leaves(list(nest.values())) if isinstance(nest, dict) else [nest]


def replace(kind: type, change: Callable[[Any], Any], nest: Any) -> Any:
    """A copy in which each value of that kind has been changed."""
    if isinstance(nest, (list, tuple)):
        return type(nest)([replace(kind, change, part) for part in nest])
    if isinstance(nest, dict):
        return {key: replace(kind, change, part) for key, part in nest.items()}
    return change(nest) if isinstance(nest, kind) else nest
