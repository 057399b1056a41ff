"""Work that is done once before the first fork, in place of once in each rank of each schedule."""

from __future__ import annotations

import argparse
import ctypes
import gc
import weakref
from pathlib import Path

import torch
import triton

# Enough for the interpreter to specialise the code, which it does by writing to it.
_ROUNDS = 8
_HUGE_PAGE = 2 << 20
_MADV_COLLAPSE = 25


def _use_torch(device: str) -> None:
    """PyTorch makes much of an operation's Python side at its first use."""
    values = torch.zeros(2, 2, device=device)
    for make in (torch.empty_like, torch.ones_like, torch.zeros_like, torch.clone, torch.detach):
        make(values).fill_(1).zero_().copy_(values)
    torch.full_like(values, 1).to(torch.half).view(-1)[:1].view(torch.uint8).expand(2)[0] = 1
    torch.isclose(values * 2 + 1, values - torch.ones(2, device=device)).all()
    torch.stack([torch.arange(2, device=device), torch.tensor([1, 2], device=device)]).sum()


def _use_huge_pages() -> None:
    """A fork and an exit then have less to do. Where Linux refuses, they are only slower."""
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, access, _, _, inode, *_ = line.split()
        start, end = (int(one, 16) // _HUGE_PAGE for one in addresses.split(b"-"))
        if access == b"rw-p" and inode == b"0":
            for page in range(start + 1, end):
                advise(page * _HUGE_PAGE, _HUGE_PAGE, _MADV_COLLAPSE)


def run() -> None:
    for _ in range(_ROUNDS):
        _use_torch("cpu")
        _use_torch("meta")
    triton.runtime.jit.mangle_type(1)
    argparse.ArgumentParser().add_argument("--name")
    # At its exit, PyTorch would take its table of operations apart.
    for finaliser in getattr(weakref.finalize, "_registry"):
        finaliser.atexit = False
    # A collection would touch, and so copy, every page of each fork.
    gc.freeze()
    gc.enable()
    _use_huge_pages()
