"""Turns each of PyTorch's operations on a GPU's tensors into work in the current stream."""

from __future__ import annotations

import functools
import threading
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from . import allocator, generators, host, runtime, streams
from .allocator import FOLLOWED, PAGEABLE, PINNED, place_of
from .computation import Computation, aten, plainly, written_by
from .footprints import Operand
from .nests import leaves, replace

_META = torch.device("meta")
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
# The host needs their values, or the shapes of their results, and so waits for them.
_WAITING_TAGS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
_RESIZES = {"resize_", "resize_as_"}
_ONLY_METADATA = {
    "_has_compatible_shallow_copy_type",
    "_reshape_alias",
    "_unsafe_view",
    "is_same_size",
    "is_set_to",
    "set_",
    "unsafe_split",
    "unsafe_split_with_sizes",
}


class _Destination(threading.local):
    """Where the call in progress is to put new tensors, since PyTorch has been told "cpu"."""

    place: int | None = None


destination = _Destination()


@functools.cache
def _is_composite(operation: Any) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(operation.name(), _COMPOSITE))


@functools.cache
def _touches_no_element(operation: Any) -> bool:
    name = operation.overloadpacket.__name__
    is_view = operation.is_view or torch.Tag.inplace_view in operation.tags
    return (is_view or name in _ONLY_METADATA) and name not in _RESIZES


def _as_meta(tensor: Any) -> Any:
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=_META)


def _shapes_of(operation: Any, arguments: Any, options: dict[str, Any]) -> Any:
    arguments, options = replace(torch.Tensor, _as_meta, (arguments, options))
    if any(argument.name == "device" for argument in operation._schema.arguments):
        options["device"] = _META
    try:
        return operation(*arguments, **options), written_by(operation, arguments, options)
    except NotImplementedError:
        runtime.refuse(f"{operation.name()}, whose shapes PyTorch cannot tell beforehand")


def _as_operand(tensor: Any) -> Any:
    """A kernel gets the host's values as they are at its launch."""
    return tensor.clone() if place_of(tensor) in (PAGEABLE, FOLLOWED) else Operand.of(tensor)


def _prepare(operation: Any, arguments: Any, options: dict[str, Any], gpu: int) -> Computation:
    allocator.note_use(leaves([arguments, options]), streams.current_stream(gpu))
    arguments, options = replace(torch.Tensor, _as_operand, (arguments, options))
    work = Computation(operation, arguments, options, runtime.here())
    if torch.Tag.nondeterministic_seeded in operation.tags:
        given = [one for one in leaves([arguments, options]) if isinstance(one, torch.Generator)]
        work.seed = generators.draw_seed(given[0] if given else None, gpu)
        without = replace(torch.Generator, lambda _: None, (arguments, options))
        work.arguments, work.options = without
    return work


def _resize(tensor: Any, model: Any) -> None:
    size = allocator.span_of(model.shape, model.stride()) * model.element_size()
    offset = tensor.storage_offset() * tensor.element_size()
    if offset + size <= tensor.untyped_storage().nbytes():
        tensor.as_strided_(model.shape, model.stride())
    elif tensor.numel() == 0:
        tensor.set_(allocator.new_storage(place_of(tensor), size), 0, model.shape, model.stride())
    else:
        runtime.refuse("enlarging a GPU's tensor that is not empty")


def _enqueue(operation: Any, arguments: Any, options: dict[str, Any], gpu: int) -> Any:
    shapes, written_shapes = _shapes_of(operation, arguments, options)
    written = written_by(operation, arguments, options)
    for tensor, model in zip(written, written_shapes):
        if place_of(tensor) != gpu:
            raise RuntimeError("Expected all tensors to be on the same device, but found two")
        if tensor.shape != model.shape:
            _resize(tensor, model)
    work = _prepare(operation, arguments, options, gpu)
    own = {id(model): tensor for model, tensor in zip(written_shapes, written)}
    made: list[Any] = []

    def result_for(model: Any) -> Any:
        if id(model) in own:
            return own[id(model)]
        made.append(allocator.new_like(model, gpu))
        return made[-1]

    result = replace(torch.Tensor, result_for, shapes)
    if made and written:
        runtime.refuse(f"{operation.name()}, which both changes a tensor and makes one")
    work.results = [Operand.of(one) for one in made]
    stream = streams.current_stream(gpu)
    allocator.note_use(made, stream)
    streams.enqueue(stream, work.run)
    return result


def _wait_for(operation: Any, arguments: Any, options: dict[str, Any], gpu: int) -> Any:
    if written_by(operation, arguments, options):
        runtime.refuse(f"{operation.name()} with out=")
    stream = streams.current_stream(gpu)
    work = _prepare(operation, arguments, options, gpu)
    streams.enqueue(stream, work.run)
    stream.synchronize()
    masks = iter(work.unwritten or [])

    def upload(tensor: Any) -> Any:
        result = allocator.new_like(tensor, gpu)
        place, mask = Operand.of(result), next(masks, None)
        allocator.note_use([result], stream)
        streams.enqueue(stream, Computation(aten.copy_.default, (place, tensor), {}, work.site).run)
        if mask is not None and mask.any():
            runtime.calls.use_unwritten()
        return result

    return replace(torch.Tensor, upload, work.value)


def copy(target: Any, source: Any, non_blocking: bool = False) -> Any:
    if max(place_of(target), place_of(source)) < 0:
        return host.run(aten.copy_.default, (target, source), {})
    _enqueue_copy(target, source, non_blocking)
    return target


def _enqueue_copy(target: Any, source: Any, non_blocking: bool) -> Computation:
    to, origin = place_of(target), place_of(source)
    source = source.expand(target.shape)
    stream = streams.current_stream(origin if origin >= 0 else to)
    # Between two GPUs, each current stream waits for the other.
    other = streams.current_stream(to) if 0 <= origin != to >= 0 else None
    if other:
        stream.wait_stream(other)
    allocator.note_use([target, source], stream)
    place = target if to == PAGEABLE else Operand.of(target)
    work = Computation(aten.copy_.default, (place, _as_operand(source)), {}, runtime.here())
    streams.enqueue(stream, work.run)
    for one in (target, source):
        # PyTorch itself holds back pinned memory that a copy may still be using.
        if non_blocking and (block := allocator.block_of(one)) and block.place == PINNED:
            block.record_stream(stream)
    if other:
        other.wait_stream(stream)
    if min(to, origin) < 0 and (not non_blocking or to in (PAGEABLE, FOLLOWED)):
        stream.synchronize()
    return work


def _to_copy(source: Any, options: dict[str, Any], place: int) -> Any:
    non_blocking = options.pop("non_blocking", False)
    if non_blocking and place == PAGEABLE and place_of(source) >= 0:
        place = PINNED
    if place == PAGEABLE and place_of(source) < 0:
        return host.run(aten._to_copy.default, (source,), options)
    result = allocator.new_like(_shapes_of(aten._to_copy.default, (source,), options)[0], place)
    if place != PAGEABLE:
        return copy(result, source, non_blocking)
    if _enqueue_copy(result, source, False).has_met_unwritten:
        return host.followed(result, Operand.of(source).unwritten())
    return result


def _create(operation: Any, arguments: Any, options: dict[str, Any], place: int) -> Any:
    """For an operation that reads no more of its tensors than their shapes and types."""
    name = operation.overloadpacket.__name__
    if "empty" in name:
        return allocator.new_like(_shapes_of(operation, arguments, options)[0], place)

    def stand_in(one: Any) -> Any:
        return torch.empty_strided(one.shape, one.stride(), dtype=one.dtype)

    if name.endswith("_like") or name.startswith("new_"):
        arguments = (stand_in(arguments[0]), *arguments[1:])
    if place >= 0:
        return _enqueue(operation, arguments, options, place)
    values = operation(*arguments, **options)
    return values if place == PAGEABLE else copy(allocator.new_like(values, PINNED), values)


def _waits(operation: Any, arguments: Any) -> bool:
    if operation.overloadpacket in (aten.index, aten._unsafe_index):
        return any(one is not None and one.element_size() == 1 for one in arguments[1])
    if operation.overloadpacket is aten.repeat_interleave:
        return True
    return not _WAITING_TAGS.isdisjoint(operation.tags)


def _waits_before(name: str, arguments: Any) -> bool:
    """Indices are first copied from the host, and a mask for several values is counted."""
    if name not in ("index", "index_put", "index_put_", "_index_put_impl_"):
        return False
    has_values = name != "index" and arguments[2].numel() > 1
    return any(
        one is not None and (place_of(one) < 0 or (has_values and one.element_size() == 1))
        for one in arguments[1]
    )


def dispatch(operation: Any, arguments: Any, options: dict[str, Any]) -> Any:
    if _touches_no_element(operation):
        return operation(*arguments, **options)
    name = operation.overloadpacket.__name__
    tensors = [one for one in leaves([arguments, options]) if torch.is_tensor(one)]
    places = {place_of(one) for one in tensors}
    wanted = destination.place
    if (places <= {PAGEABLE} and wanted in (None, PAGEABLE)) or options.get("device") == _META:
        return operation(*arguments, **options)
    if any(one.layout != torch.strided or one.is_quantized for one in tensors):
        runtime.refuse(f"{operation.name()} of a sparse or quantised tensor on a GPU")
    if name in _RESIZES and places == {PAGEABLE}:
        return operation(*arguments, **options)
    if name in _RESIZES:
        _resize(arguments[0], _shapes_of(operation, arguments, options)[0])
        return arguments[0]

    gpus = {place for place in places if place >= 0}
    default = wanted if wanted is not None else max(*places, PAGEABLE)
    if name == "copy_":
        return copy(*arguments, **options)
    if name == "_to_copy":
        return _to_copy(arguments[0], options, default)
    if not tensors or name.endswith("_like") or name.startswith("new_"):
        return _create(operation, arguments, options, default)
    if not gpus:
        return host.run(operation, arguments, options)
    if len(gpus) > 1:
        raise RuntimeError("Expected all tensors to be on the same device, but found two GPUs")
    gpu = gpus.pop()
    if name == "index" and place_of(arguments[0]) < 0:
        raise RuntimeError("indices should be either on cpu or on the indexed tensor's device")
    if _waits_before(name, arguments):
        streams.current_stream(gpu).synchronize()
    run = _wait_for if _waits(operation, arguments) else _enqueue
    return run(operation, arguments, options, gpu)


class GpuOperations(TorchDispatchMode):  # type: ignore[misc]
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """There is no torch.compile to be shielded from, which costs time in each call."""
        return False

    def __torch_dispatch__(
        self, operation: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        # Only in inference mode do these come here whole. Some, such as `to`, pass for views.
        if _is_composite(operation):
            with self:
                return operation._op_dk(_COMPOSITE, *args, **(kwargs or {}))
        with plainly():
            return dispatch(operation, args, dict(kwargs or {}))
