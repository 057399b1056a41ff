"""Correct uses of modules and autograd, each of which checks its own values."""

import copy
import io

import torch
import triton
import triton.language as tl
from torch import nn
from torch.utils.checkpoint import checkpoint
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def double(source, result):
    tl.store(result + tl.arange(0, 16), 2 * source.load([0]))


class Double(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.stream = torch.cuda.current_stream()
        return 2 * x

    @staticmethod
    def backward(context, gradient):
        assert gradient.is_cuda and torch.cuda.current_stream() == context.stream
        result = torch.empty(16, device="cuda")
        double[(1,)](TensorDescriptor.from_tensor(gradient.contiguous(), [16]), result)
        return result


def backward_follows_streams_and_devices():
    leaf = torch.ones(16, requires_grad=True)
    x = leaf.to("cuda:1").sin().cuda()
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        loss = Double.apply(x)[2:].sum()
    loss.backward()
    assert x.device.index == 0 and leaf.grad.is_cpu
    assert torch.allclose(leaf.grad[2:], 2 * leaf[2:].cos()) and leaf.grad[0] == 0


def modules_match_the_cpus():
    for module in (nn.BatchNorm1d(3), nn.LSTM(4, 2), nn.Upsample(scale_factor=2)):
        for is_training in (True, False):
            x = torch.randn(2, 3, 4, requires_grad=True)
            gradients = []
            for device in ("cpu", "cuda"):
                result = copy.deepcopy(module).train(is_training).to(device)(x.to(device))[0]
                gradients += torch.autograd.grad(result.square().sum(), x)
            assert torch.allclose(*gradients, atol=1e-5)


def checkpoints_draw_the_same_mask():
    x = torch.ones(64, device="cuda", requires_grad=True)
    y = checkpoint(nn.functional.dropout, x, use_reentrant=False)
    y.sum().backward()
    assert torch.equal(y, x.grad)


def values_come_and_go():
    before = torch.cuda.memory_allocated()
    x = torch.arange(3, device="cuda")
    assert torch.cuda.memory_allocated() == before + 512
    assert torch.tensor([x.sum(), x[1]]).tolist() == [3, 1] and x.new([1, 2]).is_cuda
    file = io.BytesIO()
    torch.save(x.cpu(), file)
    assert torch.equal(torch.load(io.BytesIO(file.getvalue()), map_location="cuda"), x)


torch.backends.cudnn.enabled = False
backward_follows_streams_and_devices()
modules_match_the_cpus()
checkpoints_draw_the_same_mask()
values_come_and_go()
