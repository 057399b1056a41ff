"""One operation of PyTorch's, as it runs on the CPU with its operands in simulated memory."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import torch

from . import runtime
from .footprints import Operand
from .nests import leaves, replace

aten = torch.ops.aten

# These do not read what they write.
_OVERWRITE = {
    f"{name}_"
    for name in "bernoulli cauchy copy exponential fill geometric log_normal normal random uniform "
    "zero".split()
}
# These touch only some elements of their first argument. Given the elements' addresses in its
# place, each function returns the addresses of those.
_PICKS: dict[str, Callable[..., Any]] = {
    "embedding": lambda table, rows, *_: table[rows],
    "gather": aten.gather,
    "index": aten.index,
    "index_add_": lambda places, axis, index, *_: places.index_select(axis, index),
    "index_copy_": lambda places, axis, index, *_: places.index_select(axis, index),
    "index_fill_": lambda places, axis, index, *_: places.index_select(axis, index),
    "index_put_": lambda places, indices, *_: aten.index(places, indices),
    "index_select": aten.index_select,
    "masked_select": aten.masked_select,
    "scatter_": lambda places, axis, index, *_: places.gather(axis, index),
    "scatter_add_": lambda places, axis, index, *_: places.gather(axis, index),
    "take": aten.take,
}
_PICKS["_index_put_impl_"] = _PICKS["index_put_"]
_NOT_PLAIN = functools.reduce(
    operator.or_,
    (
        torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))
        for key in """ADInplaceOrView AutocastCPU AutocastCUDA AutogradFunctionality AutogradOther
        Python PythonTLSSnapshot""".split()
    ),
)


@contextlib.contextmanager
def plainly() -> Iterator[None]:
    """PyTorch as it is without Fenceline, whatever its thread was in the middle of."""
    with torch._C.DisableTorchFunction(), torch._C._ExcludeDispatchKeyGuard(_NOT_PLAIN):
        yield


@functools.cache
def written_arguments(operation: Any) -> list[tuple[int, str]]:
    """By position and by name."""
    return [
        (position, argument.name)
        for position, argument in enumerate(operation._schema.arguments)
        if argument.alias_info and argument.alias_info.is_write
    ]


def written_by(operation: Any, arguments: Any, options: dict[str, Any]) -> list[Any]:
    return leaves(
        [
            arguments[position] if position < len(arguments) else options.get(name, [])
            for position, name in written_arguments(operation)
        ]
    )


def _same_bits(a: Any, b: Any) -> Any:
    left, right = (one.contiguous().view(-1, 1).view(torch.uint8) for one in (a, b))
    return (left == right).all(dim=1).view(a.shape)


@dataclasses.dataclass
class Computation:
    """Its arguments have an Operand for each tensor in simulated memory."""

    operation: Any
    arguments: Any
    options: dict[str, Any]
    site: int
    results: list[Operand] | None = None  # Where its new tensors go, if that is known beforehand.
    seed: int | None = None
    value: Any = None
    has_met_unwritten: bool = False
    unwritten: list[Any] | None = None  # A mask for each tensor of the value.

    def run(self) -> None:
        """A GPU would trap on what the CPU raises."""
        try:
            with plainly():
                self._run()
        except Exception as error:
            name = self.operation.name()
            if isinstance(error, NotImplementedError) or "not implemented for" in str(error):
                runtime.refuse(f"{name} as the CPU cannot: {error}".splitlines()[0], self.site)
            what = f"{name} failed on the GPU: {error}".splitlines()[0]
            runtime.stop(runtime.Ending.PROGRAM_FAILED, what, "exception", self.site)

    def touch(self) -> list[Any] | None:
        """Reports its accesses. If any reads unwritten values, returns a mask for each result."""
        name = self.operation.overloadpacket.__name__
        written = written_by(self.operation, self.arguments, self.options)
        changed = [one for one in written if isinstance(one, Operand)]
        picked = self._picked(name)
        first = self.arguments[0] if self.arguments else None
        unread = {id(one) for one in written_by(self.operation, (), self.options)}
        if name in _OVERWRITE:
            unread.add(id(first))
        tainted = {
            one: one.unwritten()
            for one in leaves([self.arguments, self.options])
            if isinstance(one, Operand)
            and id(one) not in unread
            and one.touch(False, picked if one is first else None)
        }
        # Ordinary memory keeps no record of which values are unwritten.
        masks = self._follow(tainted) if tainted and len(changed) == len(written) else None
        self.has_met_unwritten = bool(tainted)

        for one in changed:
            one.touch(True, picked if one is first else None)
        # Its schema does not say that it updates the running statistics.
        if name == "native_batch_norm" and self.arguments[5]:
            for statistic in self.arguments[3:5]:
                if statistic:
                    statistic.touch(True)
        return masks

    def _run(self) -> None:
        masks = self.touch()
        written = written_by(self.operation, self.arguments, self.options)
        self.value = self._apply(Operand.tensor)
        made = [] if written else [one for one in leaves(self.value) if torch.is_tensor(one)]
        for place, result in zip(self.results or [], made):
            # What only GPUs keep for their backward pass is empty on the CPU.
            if result.numel() != 0:
                place.touch(True)
                place.tensor().copy_(result)
        if self.seed is not None:
            self.seed += 1  # For a graph's next replay.
        if masks is not None:
            self.unwritten = masks
            for place, mask in zip(self.results or written, masks):
                place.make_unwritten(mask)

    def _picked(self, name: str) -> Any:
        if name not in _PICKS or not isinstance(self.arguments[0], Operand):
            return None
        rest = replace(Operand, Operand.tensor, self.arguments[1:])
        return _PICKS[name](self.arguments[0].addresses(), *rest)

    def _apply(self, tensor_for: Callable[[Operand], Any]) -> Any:
        arguments, options = replace(Operand, tensor_for, (self.arguments, self.options))
        if self.seed is None:
            return self.operation(*arguments, **options)
        state = torch.default_generator.get_state()
        torch.default_generator.manual_seed(self.seed)
        try:
            return self.operation(*arguments, **options)
        finally:
            torch.default_generator.set_state(state)

    def _follow(self, tainted: dict[Operand, Any]) -> list[Any]:
        """Runs it on copies, with other garbage each time. What differs depends on the garbage."""

        def outcome(garbage: float) -> list[Any]:
            copies: dict[Operand, Any] = {}

            def copy_of(one: Operand) -> Any:
                copy = copies.setdefault(one, one.tensor().clone())
                if one in tainted:
                    fits = one.dtype.is_floating_point or garbage in (0, 1)
                    value = torch.tensor(garbage if fits else 0).to(one.dtype)
                    copy.copy_(torch.where(tainted[one], value, copy))
                return copy

            value = self._apply(copy_of)
            written = written_by(self.operation, self.arguments, self.options)
            return [copies[one] for one in written if one in copies] or leaves(value)

        if self.operation is aten.equal.default:
            runtime.calls.use_unwritten()
            return []
        first, *others = (outcome(garbage) for garbage in (0, 1, -1e30, 1e30))
        masks = []
        for versions in zip(first, *others):
            one = versions[0]
            if torch.is_tensor(one) and all(other.shape == one.shape for other in versions):
                masks.append(~torch.stack([_same_bits(one, other) for other in versions]).all(0))
            elif torch.is_tensor(one) or len({repr(other) for other in versions}) > 1:
                runtime.calls.use_unwritten()
                return []
        # No few values of garbage would meet every test of a number, such as == 7 or isnan.
        if torch.Tag.pointwise in self.operation.tags and masks and first[0].dtype == torch.bool:
            for one, mask in tainted.items():
                masks[0] |= mask & (one.dtype != torch.bool)
        return masks
