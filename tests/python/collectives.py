"""Three spawned ranks check the values of each collective, on both backends."""

import torch
import torch.distributed as dist
import torch.multiprocessing as mp

RANKS = 3


def check_collectives(rank, group, device):
    def numbers(*values):
        return torch.tensor(values, device=device)

    x = numbers(rank, 1)
    dist.all_reduce(x, group=group, async_op=True).wait()
    assert x.tolist() == [3, 3]
    x = numbers(rank)
    dist.broadcast(x, 2, group)
    dist.reduce(x, 0, dist.ReduceOp.PRODUCT, group)
    assert rank != 0 or x.item() == 8
    parts = [numbers(0) for _ in range(RANKS)]
    dist.all_gather(parts, numbers(rank), group)
    whole = numbers(0, 0, 0)
    dist.all_to_all_single(whole, 10 * rank + torch.cat(parts), group=group)
    assert whole.tolist() == [rank, 10 + rank, 20 + rank]
    dist.reduce_scatter_tensor(x, whole, dist.ReduceOp.MAX, group)
    dist.all_gather_into_tensor(whole, x, group)
    assert whole.tolist() == [2, 12, 22]
    ring = [
        dist.P2POp(dist.isend, numbers(rank), (rank + 1) % RANKS, group),
        dist.P2POp(dist.irecv, x, (rank - 1) % RANKS, group),
    ]
    for work in dist.batch_isend_irecv(ring):
        work.wait()
    assert x.item() == (rank - 1) % RANKS
    names = [None] * RANKS
    dist.all_gather_object(names, str(rank), group)
    assert names == ["0", "1", "2"]
    dist.barrier(group)


def run(rank):
    torch.cuda.set_device(rank)
    dist.init_process_group(rank=rank, world_size=RANKS)
    check_collectives(rank, None, "cuda")
    check_collectives(rank, dist.new_group(backend="gloo"), "cpu")
    ends = dist.new_group([0, 2])
    x = torch.full((2,), rank, device="cuda")
    dist.all_reduce(x, group=ends)
    assert x.tolist() == [1 if rank == 1 else 2] * 2
    dist.destroy_process_group()
    print(f"rank {rank} is done")


if __name__ == "__main__":
    torch.ones(1, device="cuda")  # A spawned rank may use a GPU although its parent has.
    mp.spawn(run, nprocs=RANKS)
