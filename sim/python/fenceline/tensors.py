"""Lets tensors be on "cuda": answers for their devices, and tells `dispatch` where new ones go."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.utils._device
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack

from . import allocator, host, runtime, streams
from .allocator import PAGEABLE, PINNED, place_of
from .computation import plainly
from .dispatch import GpuOperations, destination
from .footprints import Operand
from .nests import leaves, replace

Tensor: Any = torch.Tensor
_CPU = torch.device("cpu")
# Their tensors may be on different devices.
_MAY_MIX = {
    "__getitem__",
    "__set__",
    "__setitem__",
    "_has_compatible_shallow_copy_type",
    "backward",
    "copy_",
    "expand_as",
    "grad",
    "index_put",
    "index_put_",
    "is_same_size",
    "reshape_as",
    "tensor_split",
    "view_as",
}
_TYPES = {"b1": torch.bool, "f2": torch.half, "f4": torch.float, "f8": torch.double}
_TYPES |= {f"i{size}": getattr(torch, f"int{8 * size}") for size in (1, 2, 4, 8)}
_TYPES |= {f"u{size}": getattr(torch, f"uint{8 * size}") for size in (1, 2, 4, 8)}


@contextlib.contextmanager
def _making_on(place: int | None) -> Iterator[None]:
    before, destination.place = destination.place, place
    try:
        yield
    finally:
        destination.place = before


def _is_gpu(device: Any) -> bool:
    return isinstance(device, int) or (device is not None and torch.device(device).type == "cuda")


def _place_named(device: Any) -> int:
    if not _is_gpu(device):
        return PAGEABLE
    index = streams.index_of(device)
    if not 0 <= index < streams.gpu_count():
        raise RuntimeError(f"HIP error: invalid device ordinal {index}; see --gpus")
    return index


def _device(tensor: Any) -> Any:
    place = place_of(tensor)
    return torch.device("cuda", place) if place >= 0 else tensor.device


def _move(tensor: Any, place: int, dtype: Any = None, copy: bool = False, **options: Any) -> Any:
    stays = place == place_of(tensor) or (place == PAGEABLE and place_of(tensor) < 0)
    with _making_on(place):
        moved = tensor.to(_CPU, dtype or tensor.dtype, copy=copy or not stays, **options)
    if moved.grad_fn and not stays:
        origin = place_of(tensor)
        moved.grad_fn.register_hook(lambda gradients, _: _moved_back(gradients[0], origin))
    return moved


def _moved_back(gradient: Any, place: int) -> tuple[Any]:
    with torch._C.DisableTorchFunction():
        return (None if gradient is None else _move(gradient, place),)


def _to(tensor: Any, *arguments: Any, **options: Any) -> Any:
    names = ["device", "dtype", "non_blocking", "copy"]
    if arguments and isinstance(arguments[0], torch.dtype):
        names.pop(0)
    elif arguments and torch.is_tensor(arguments[0]):
        arguments = (_device(arguments[0]), arguments[0].dtype, *arguments[1:])
    options |= zip(names, arguments)
    device = options.pop("device", None)
    device = _device(tensor) if device is None else device
    if not _is_gpu(device) and torch.device(device).type != "cpu":
        return tensor.to(device, **options)
    return _move(tensor, _place_named(device), **options)


def _cuda(tensor: Any, device: Any = None, non_blocking: bool = False, **options: Any) -> Any:
    place = _place_named("cuda" if device is None else device)
    return _move(tensor, place, non_blocking=non_blocking, **options)


def _on_host(tensor: Any) -> Any:
    """For a call that reads the memory itself."""
    if place_of(tensor) < PAGEABLE:
        runtime.here()
        with plainly():
            Operand.of(tensor).touch(False)
    return _move(tensor.detach(), PAGEABLE) if place_of(tensor) >= 0 else tensor


def _host_only(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(tensor: Any, *arguments: Any, **options: Any) -> Any:
        if place_of(tensor) >= 0 and not options.get("force"):
            raise TypeError(
                f"can't convert {_device(tensor)} device type tensor to numpy. "
                "Use Tensor.cpu() to copy the tensor to host memory first."
            )
        own = _on_host(tensor)
        with plainly():
            host.hand_out(own)
            return method(own, *arguments, **options)

    return call


def _tolist(tensor: Any) -> Any:
    own = _on_host(tensor)
    with plainly():
        return own.tolist()


def _repr(tensor: Any, **options: Any) -> str:
    own = _on_host(tensor)
    with plainly():
        text: str = Tensor.__repr__(own, **options)
    if place_of(tensor) < 0:
        return text
    values, mark, rest = text[:-1].partition(", dtype=")
    return f"{values}, device='{_device(tensor)}'{mark}{rest})"


def _format(tensor: Any, specification: str) -> str:
    return format(tensor.item(), specification) if tensor.dim() == 0 else _repr(tensor)


def _type(tensor: Any, *arguments: Any, **options: Any) -> Any:
    if place_of(tensor) < 0:
        return tensor.type(*arguments, **options)
    if not arguments and not options:
        return tensor.type().replace("torch.", "torch.cuda.")
    kind = arguments[0] if arguments else options.get("dtype")
    if not isinstance(kind, torch.dtype):
        runtime.refuse("Tensor.type with anything but a dtype")
    return _to(tensor, kind)


def _new_device(*arguments: Any, **options: Any) -> Any:
    is_number = len(arguments) == 1 and isinstance(arguments[0], int)
    return torch.device(*(("cuda",) if is_number else ()), *arguments, **options)


def _record_stream(tensor: Any, stream: streams.Stream) -> None:
    if block := allocator.block_of(tensor):
        block.record_stream(stream)


def _deep_copy(tensor: Any, memory: dict[int, Any]) -> Any:
    if place_of(tensor) < 0:
        return Tensor.__deepcopy__(tensor, memory)
    result = tensor.detach().clone().requires_grad_(tensor.requires_grad)
    result.__dict__ = copy.deepcopy(tensor.__dict__, memory)
    return memory.setdefault(id(tensor), result)


def _refused_on_gpus(method: Any) -> Callable[..., Any]:
    def call(tensor: Any, *arguments: Any, **options: Any) -> Any:
        if place_of(tensor) >= 0:
            runtime.refuse(f"Tensor.{method.__name__} on a GPU")
        return method(tensor, *arguments, **options)

    return call


def _wrap(owner: Any) -> Any:
    """Memory that the program has got from HIP itself."""
    facts = owner.__cuda_array_interface__
    dtype = _TYPES[facts["typestr"][1:]]
    shape = facts["shape"]
    strides = torch.empty(shape, device="meta").stride()
    if facts.get("strides"):
        strides = [step // dtype.itemsize for step in facts["strides"]]
    size = allocator.span_of(shape, strides) * dtype.itemsize
    block = allocator.Block(streams.current_gpu(), owner=owner)
    with plainly():
        storage = allocator.storage_at(facts["data"][0], size, block)
        return allocator.view_of(storage, dtype, shape, strides)


def _with_values_on_host(argument: Any) -> Any:
    return argument if isinstance(argument, Tensor) else replace(Tensor, _value_of, argument)


def _value_of(tensor: Any) -> Any:
    """As a tensor, since its type counts."""
    value = tensor.item()
    with plainly():
        return torch.tensor(value, dtype=tensor.dtype)


def _new(tensor: Any, *arguments: Any, **options: Any) -> Any:
    if place_of(tensor) >= 0 and arguments and type(arguments[0]) in (list, tuple):
        return _ANSWERS[Tensor.new_tensor](tensor, *arguments, **options)
    with _making_on(max(place_of(tensor), PAGEABLE)):
        return tensor.new(*arguments, **options)


def _from_values(make: Any) -> Callable[..., Any]:
    """These build their tensor on the host, and then copy it."""

    def call(*arguments: Any, device: Any = None, pin_memory: bool = False, **options: Any) -> Any:
        # PyTorch would read the tensors in a list straight from memory.
        lists = [one for one in (*arguments, *options.values()) if isinstance(one, (list, tuple))]
        if any(isinstance(one, Tensor) and place_of(one) != PAGEABLE for one in leaves(lists)):
            arguments = tuple(map(_with_values_on_host, arguments))
            options = {name: _with_values_on_host(one) for name, one in options.items()}
        if arguments and not torch.is_tensor(arguments[0]):
            if hasattr(arguments[0], "__cuda_array_interface__"):
                arguments = (_wrap(arguments[0]), *arguments[1:])
        model = arguments[0] if arguments and torch.is_tensor(arguments[0]) else None
        if device is None:
            device = torch.utils._device.CURRENT_DEVICE if model is None else _device(model)
        if not _is_gpu(device) and not pin_memory and (model is None or place_of(model) < 0):
            return make(*arguments, device=device, **options)
        needs_gradient = options.pop("requires_grad", False)
        with _making_on(None):
            result = make(*arguments, device=_CPU, **options)
        moved = _move(result, PINNED if pin_memory else _place_named(device))
        return moved.requires_grad_() if needs_gradient else moved

    return call


_ANSWERS: dict[Any, Callable[..., Any]] = {
    Tensor.device.__get__: _device,
    Tensor.is_cuda.__get__: lambda tensor: place_of(tensor) >= 0,
    Tensor.is_cpu.__get__: lambda tensor: place_of(tensor) < 0 and tensor.is_cpu,
    Tensor.get_device: lambda tensor: max(place_of(tensor), -1),
    Tensor.is_pinned: lambda tensor, *_: place_of(tensor) == PINNED,
    Tensor.pin_memory: lambda tensor, *_: _move(tensor, PINNED),
    Tensor.to: _to,
    Tensor.cuda: _cuda,
    Tensor.cpu: lambda tensor, **options: _move(tensor, PAGEABLE, **options),
    Tensor.type_as: lambda tensor, other: _to(tensor, other),
    Tensor.type: _type,
    Tensor.new: _new,
    torch.device: _new_device,
    Tensor.tolist: _tolist,
    Tensor.numpy: _host_only(Tensor.numpy),
    Tensor.__array__: _host_only(Tensor.__array__),
    Tensor.__repr__: _repr,
    Tensor.__format__: _format,
    Tensor.__deepcopy__: _deep_copy,
    **{
        method: _refused_on_gpus(method)
        for method in (Tensor.__reduce_ex__, Tensor.__dlpack__, Tensor.apply_, Tensor.share_memory_)
    },
    **{
        make: _from_values(make)
        for make in (torch.tensor, torch.as_tensor, torch.asarray, Tensor.new_tensor)
    },
}


def _gpu_among(function: Any, arguments: Any, options: dict[str, Any]) -> int | None:
    """Raises what PyTorch does if a tensor of the host's is among a GPU's."""
    gpu = None
    has_hosts = False
    for argument in (*arguments, *options.values()):
        for one in argument if isinstance(argument, (list, tuple)) else (argument,):
            if isinstance(one, Tensor):
                place = place_of(one)
                gpu = place if gpu is None and place >= 0 else gpu
                has_hosts |= place < 0 and one.dim() != 0
    if gpu is not None and has_hosts and getattr(function, "__name__", "") not in _MAY_MIX:
        raise RuntimeError(
            "Expected all tensors to be on the same device, "
            f"but found at least two devices, cuda:{gpu} and cpu!"
        )
    return gpu


class GpuTensors(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        options = dict(kwargs or {})
        if answer := _ANSWERS.get(function):
            return answer(*args, **options)
        device = options.get("device")
        if device is None and function in torch.utils._device._device_constructors():
            device = torch.utils._device.CURRENT_DEVICE
        place = _gpu_among(function, args, options) if device is None else _place_named(device)
        if place is not None and place >= 0 and torch.is_autocast_enabled("cuda"):
            runtime.refuse("torch.autocast on a GPU")
        if _is_gpu(device):
            options["device"] = _CPU
        if options.pop("pin_memory", False):
            place = PINNED
        with _making_on(place):
            return function(*args, **options)


@contextlib.contextmanager
def modes() -> Iterator[None]:
    """Each thread needs its own."""
    with GpuTensors(), GpuOperations():
        yield


@contextlib.contextmanager
def answering() -> Iterator[None]:
    """For the program's own code in a call of PyTorch's, which has set the mode aside."""
    is_on = any(isinstance(one, GpuTensors) for one in _get_current_function_mode_stack())
    mode: Any = contextlib.nullcontext() if is_on else GpuTensors()
    with mode:
        yield


_for_good = contextlib.ExitStack()


def _load_storage(storage: Any, location: str) -> Any:
    if not location.startswith("cuda"):
        return None
    data = torch.empty(0, dtype=torch.uint8, device=_CPU).set_(storage)
    return data.to(location).untyped_storage()


def _device_of_storage(storage: Any) -> Any:
    block = allocator.block_of_storage(storage)
    if block and block.place >= 0:
        return torch.device("cuda", block.place)
    return torch._C.StorageBase.device.__get__(storage)


def install() -> None:
    torch.UntypedStorage.device = property(_device_of_storage)
    torch.serialization.register_package(0, lambda _storage: None, _load_storage)
    # The first has other results than its meta kernels say, and the second is not there.
    torch._C._set_mkldnn_enabled(False)
    torch._C._set_cudnn_enabled(False)
    # PyTorch's own takes none but its own streams.
    Tensor.record_stream = _record_stream
    _for_good.enter_context(modes())
