import torch.multiprocessing as mp


def run(rank):
    assert rank == 0, "<b> gives up"  # <- program-failed/exception


mp.spawn(run, nprocs=2)
