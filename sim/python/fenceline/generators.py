"""Random generators of GPUs. Their values are repeatable, and are not those of a real GPU."""

from __future__ import annotations

from typing import Any

import torch

from . import streams

_CpuGenerator: Any = torch.Generator
_DEFAULT_SEED = 0

_defaults: dict[int, Any] = {}
_seed_of_all = _DEFAULT_SEED


class _Kind(type(_CpuGenerator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _CpuGenerator)


class Generator(_CpuGenerator, metaclass=_Kind):  # type: ignore[misc]
    def __new__(cls, device: Any = "cpu") -> Any:
        return super().__new__(cls)

    def __init__(self, device: Any = "cpu") -> None:
        self._device = torch.device("cuda", device) if isinstance(device, int) else device

    @property
    def device(self) -> Any:
        return torch.device(self._device)


def default_of(device: Any = None) -> Any:
    gpu = streams.index_of(device)
    if gpu not in _defaults:
        _defaults[gpu] = Generator(gpu).manual_seed(_seed_of_all)
    return _defaults[gpu]


def seed_all(seed: int) -> None:
    global _seed_of_all
    _seed_of_all = int(seed)
    for generator in _defaults.values():
        generator.manual_seed(_seed_of_all)


def draw_seed(generator: Any, gpu: int) -> int:
    """As on a GPU, the generator moves on at the call, and not when the stream comes to it."""
    return int(torch.randint(1 << 62, (), generator=generator or default_of(gpu)))
