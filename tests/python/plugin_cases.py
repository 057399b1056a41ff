"""For `pytest --fenceline` on two ranks."""

import pytest
import torch
import torch.distributed as dist


def test_hangs():
    dist.recv(torch.empty(1, device="cuda"), 1 - dist.get_rank())
    torch.cuda.synchronize()


@pytest.mark.parametrize("total", [2, 3])
def test_sums(total, ones):
    dist.all_reduce(ones)
    assert ones.item() == total


def test_skips():
    dist.init_process_group("gloo")
    pytest.skip(f"{dist.get_backend()} is not wanted")
