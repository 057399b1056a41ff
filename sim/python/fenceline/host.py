"""The host's own operations on its tensors in simulated memory, which streams may use too."""

from __future__ import annotations

from typing import Any

import torch

from . import allocator, runtime
from .allocator import FOLLOWED, PAGEABLE, place_of
from .computation import Computation, written_by
from .footprints import Operand
from .nests import leaves, replace


def followed(values: Any, unwritten: Any) -> Any:
    """Moves a new tensor to where the runtime can remember which of its values are unwritten."""
    if not unwritten.any():
        return values
    result = allocator.new_like(values, FOLLOWED)
    place = Operand.of(result)
    place.touch(True)
    result.copy_(values)
    place.make_unwritten(unwritten)
    return result


def _as_operand(tensor: Any) -> Any:
    return tensor if place_of(tensor) == PAGEABLE else Operand.of(tensor)


def run(operation: Any, arguments: Any, options: dict[str, Any]) -> Any:
    written = written_by(operation, arguments, options)
    operands, named = replace(torch.Tensor, _as_operand, (arguments, options))
    work = Computation(operation, operands, named, runtime.here())
    work.seed = 0 if torch.Tag.nondeterministic_seeded in operation.tags else None
    masks = work.touch() or []
    result = operation(*arguments, **options)
    if masks and written:
        for tensor, mask in zip(written, masks):
            Operand.of(tensor).make_unwritten(mask)
    elif masks and len(masks) == sum(map(torch.is_tensor, leaves(result))):
        return replace(torch.Tensor, lambda one: followed(one, masks.pop(0)), result)
    return result


def hand_out(tensor: Any) -> None:
    """NumPy gets the memory itself, and nobody sees what that writes."""
    if place_of(tensor) < PAGEABLE:
        storage = tensor.untyped_storage()
        runtime.calls.assume_written(storage.data_ptr(), storage.nbytes())
