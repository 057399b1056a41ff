import torch
import torch.multiprocessing as mp


def run(rank):
    ones = torch.ones(1, device="cuda")
    assert rank == 0, ("<b> gives up", ones)  # <- program-failed/exception


mp.spawn(run, nprocs=2)
