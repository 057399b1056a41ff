"""Correct uses of PyTorch and Triton, each of which checks its own values."""

import copy
import ctypes
import gc
import threading

import torch
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl


@triton.autotune([triton.Config({"TILE": 64}), triton.Config({"TILE": 128})], key=["count"])
@triton.jit
def scale(source, result, factor, count, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(result + i, factor * tl.load(source + i, mask=i < count), mask=i < count)


@triton.jit
def wait(flag):
    while tl.atomic_add(flag, 0, sem="acquire") == 0:
        pass


@triton.jit
def signal(flag):
    tl.atomic_xchg(flag, 1, sem="release")


@triton.jit
def normalise_in_place(rows, count):
    """Most threads load a copy of an element, for which they have no use."""
    i = tl.arange(0, 8)
    for row in range(count):
        values = tl.load(rows + 8 * row + i, mask=i < 6, other=0)
        tl.store(rows + 8 * row + i, values / tl.sum(values), mask=i < 6)


@gluon.jit
def number(result):
    i = gl.arange(0, 64, layout=gl.BlockedLayout([1], [64], [1], [0]))
    gl.store(result + i, i)


@triton.jit
def show(values):
    tl.device_print("value", tl.load(values + tl.arange(0, 64)))


def devices():
    x = torch.arange(2, device="cuda")
    print(x)
    assert x.is_cuda and x.device == torch.device("cuda:0") and not x.cpu().is_cuda
    assert x.to(1).device.index == 1 and torch.zeros_like(x.to(1)).get_device() == 1
    assert x.float().is_cuda and x[:0].is_cuda and copy.deepcopy(x).is_cuda
    assert torch.tensor([1, 2], device="cuda").add(x).tolist() == [1, 3]
    assert torch.device(1) == torch.device("cuda:1") and x.type() == "torch.cuda.LongTensor"
    assert torch.accelerator.current_accelerator().type == "cuda"
    with torch.inference_mode():
        assert (x + 1).to(torch.half).is_cuda and x.expand(2, 2).reshape(4).is_cuda
    try:
        x + torch.ones(2)
    except RuntimeError:
        return
    raise AssertionError("tensors of two devices were added")


def values_match_the_cpus():
    def compute(device):
        a = torch.arange(12.0, device=device).reshape(3, 4)
        b = torch.cat([a.T @ a, a.softmax(1)]).clone()
        b[1, ::2] = 5
        b[b > 100] = -1
        layer = torch.nn.Linear(4, 2).to(device)
        torch.nn.init.ones_(layer.weight), torch.nn.init.zeros_(layer.bias)
        layer(a).sum().backward()
        top = torch.empty(0, device=device)
        torch.amax(a, 1, out=top)
        return [b, b[b > 3], b.argsort(stable=True), b.nonzero(), a[[2, 0]], layer.weight.grad, top]

    for ours, theirs in zip(compute("cuda"), compute("cpu")):
        assert ours.is_cuda
        torch.testing.assert_close(ours, theirs.cuda())


def generators():
    own = torch.Generator(device="cuda")
    first, second = (torch.randn(4, device="cuda", generator=own.manual_seed(1)) for _ in "ab")
    assert torch.equal(first, second) and not torch.equal(first, torch.randn_like(first))


def kernels():
    x = torch.arange(200.0, device="cuda")
    y = torch.empty_like(x)
    scale[lambda meta: (triton.cdiv(200, meta["TILE"]),)](x, y, 0.5, 200)
    assert torch.equal(2 * y, x)


def operation_behind_a_waiting_kernel():
    flag = torch.zeros(1, dtype=torch.int32, device="cuda")
    torch.cuda.synchronize()
    wait[(1,)](flag)
    after = flag + 1
    with torch.cuda.stream(torch.cuda.Stream()):
        signal[(1,)](flag)
    assert after.item() == 2


def streams_use_different_elements():
    x = torch.zeros(4, 4, device="cuda")
    rows = torch.tensor([0, 2], device="cuda")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        x[1::2, :2] += 1
    x[:, 2:] += 2
    x.index_fill_(0, rows, 3)
    torch.cuda.synchronize()
    assert x.sum().item() == 36


def indices_from_the_host_wait():
    x = torch.zeros(4, device="cuda")
    x[[1]]
    with torch.cuda.stream(torch.cuda.Stream()):
        assert x.sum().item() == 0


def recorded_stream_delays_reuse():
    side = torch.cuda.Stream()
    x = torch.ones(77, device="cuda")
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        total = x.sum()
    x.record_stream(side)
    del x
    torch.zeros(77, device="cuda")
    torch.zeros(78, device="cuda")
    torch.cuda.synchronize()
    assert total.item() == 77


def one_stream_is_joined_and_one_recorded():
    joined, recorded = torch.cuda.Stream(), torch.cuda.Stream()
    x = torch.ones(81, device="cuda")
    for side in (joined, recorded):
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            total = x.sum()
    torch.cuda.current_stream().wait_stream(joined)
    x.record_stream(recorded)
    del x
    torch.zeros(82, device="cuda")
    torch.cuda.synchronize()
    assert total.item() == 81


def reuse_after_waiting():
    side = torch.cuda.Stream()
    x = torch.ones(79, device="cuda")
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        total = x.sum()
    del x
    later = torch.empty(80, device="cuda")
    torch.cuda.current_stream().wait_stream(side)
    later.zero_()
    assert total.item() == 79 and later.untyped_storage().device == later.device


def unwritten_values_that_are_not_used():
    x = torch.empty(2, 3, device="cuda")
    x[0] = 1
    assert (2 * x).sum(1)[0].item() == 6
    on_host = x.cpu()
    assert not on_host.is_pinned() and (2 * on_host).sum(1)[0].item() == 6
    on_host[1] = 2
    assert on_host.sum().item() == 9
    staging = torch.empty(5, pin_memory=True)
    staging.numpy()[:] = 1
    assert staging.cuda().sum().item() == 5


def small_tiles_gluon_and_printing():
    rows = torch.arange(16.0, device="cuda").view(2, 8)
    expected = rows[:, :6] / rows[:, :6].sum(1, keepdim=True)
    normalise_in_place[(1,)](rows, 2)
    assert torch.allclose(rows[:, :6], expected)
    numbers = torch.empty(64, dtype=torch.int32, device="cuda")
    number[(1,)](numbers, num_warps=1)
    show[(1,)](numbers, num_warps=1)
    torch.cuda.synchronize()


def finalisers_that_use_the_gpu():
    class Owner:
        def __del__(self):
            torch.cuda.synchronize()

    thresholds = gc.get_threshold()
    for threshold in range(1, 200, 7):
        gc.set_threshold(threshold)
        result = torch.ones(2, device="cuda").sum()
        owner = Owner()
        owner.cycle = owner
        del owner
        torch.cuda.synchronize()
        assert result.item() == 2 and gc.isenabled()
    gc.set_threshold(*thresholds)


def graphs():
    x = torch.zeros(3, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x.add_(1) * 2
    graph.replay()
    graph.replay()
    assert y.tolist() == [4] * 3


def threads_and_ctypes():
    results = []
    thread = threading.Thread(target=lambda: results.append(torch.ones(2, device="cuda").sum()))
    thread.start()
    thread.join()
    count = ctypes.c_int()
    assert ctypes.CDLL("libamdhip64.so").hipGetDeviceCount(ctypes.byref(count)) == 0
    assert results[0].item() == 2 and count.value == torch.cuda.device_count()


devices()
values_match_the_cpus()
generators()
kernels()
operation_behind_a_waiting_kernel()
streams_use_different_elements()
indices_from_the_host_wait()
recorded_stream_delays_reuse()
one_stream_is_joined_and_one_recorded()
reuse_after_waiting()
unwritten_values_that_are_not_used()
small_tiles_gluon_and_printing()
finalisers_that_use_the_gpu()
gc.collect()
graphs()
threads_and_ctypes()
