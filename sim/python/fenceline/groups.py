"""Groups of ranks, and the messages that their hosts send each other."""

from __future__ import annotations

import ctypes
import pickle
from collections.abc import Callable, Iterable
from typing import Any

import torch

from . import runtime, streams


class Group:
    """What the program knows as a ProcessGroup. Peers are numbered within it."""

    def __init__(self, name: str, ranks: list[int], own: int, backend: str) -> None:
        self.group_name = name
        self.ranks = ranks
        self.backend = backend
        self.communicators: dict[tuple[int, tuple[int, ...]], tuple[int, streams.Stream]] = {}
        self._own = ranks.index(own)
        self._collectives = 0

    def rank(self) -> int:
        return self._own

    def size(self) -> int:
        return len(self.ranks)

    def name(self) -> str:
        return self.backend

    def peers(self) -> range:
        return range(self.size())

    def post(self, topic: str, peer: int, value: Any) -> None:
        self._post_all(topic, {peer: value})

    def _post_all(self, topic: str, values: dict[int, Any]) -> None:
        letters = {peer: pickle.dumps(value) for peer, value in values.items()}
        runtime.here()
        for peer, data in letters.items():
            runtime.calls.post(self._address(topic, self._own, peer), data, len(data))

    def fetch(self, topic: str, peer: int, call: str) -> Any:
        runtime.here()
        return self._fetch(topic, peer, call)

    def _fetch(self, topic: str, peer: int, call: str) -> Any:
        letters = []
        take = runtime.Take(lambda data, size: letters.append(ctypes.string_at(data, size)))
        note = f"rank {self.ranks[peer]} has not made the matching call"
        runtime.calls.fetch(
            self._address(topic, peer, self._own), call.encode(), note.encode(), take
        )
        return pickle.loads(letters[0])

    def exchange(
        self, call: str, gives: dict[int, Any], takes: Iterable[int]
    ) -> Callable[[], list[Any]]:
        """Begins a collective. Its end waits for, and comes after, only those that it takes from.

        `call` has the arguments that must be the same in all ranks.
        """
        self._collectives += 1
        topic = f"collective {self._collectives}"
        self._post_all(topic, {peer: (call, value) for peer, value in gives.items()})

        def take(peer: int) -> Any:
            theirs, value = self._fetch(topic, peer, call.split()[0])
            if theirs != call:
                first, second = sorted((call, theirs))
                what = f"one rank of a group calls {first} where another calls {second}"
                runtime.stop(runtime.Ending.API_MISUSE, what, "mismatched-collective")
            return value

        def take_all() -> list[Any]:
            runtime.here()
            return [take(peer) for peer in takes]

        return take_all

    def gather_from_all(self, call: str, value: Any) -> list[Any]:
        return self.exchange(call, dict.fromkeys(self.peers(), value), self.peers())()

    def _address(self, topic: str, sender: int, receiver: int) -> bytes:
        return f"{self.group_name}/{topic}/{sender}/{receiver}".encode()


class Work:
    """An operation that has been started."""

    def __init__(self, finish: Callable[[], None], event: streams.Event | None = None) -> None:
        self._finish: Callable[[], None] | None = finish
        self._event = event

    def wait(self, timeout: object = None) -> bool:
        if self._event:
            self._event.wait(streams.current_stream(self._event.device))
        if finish := self._finish:
            self._finish = None
            finish()
        return True

    def is_completed(self) -> bool:
        if self._finish and not self._event:
            runtime.refuse("Work.is_completed with the gloo backend")
        return not self._event or self._event.query()

    get_future = runtime.refusal("Work.get_future")


def name_of(operation: Any) -> str:
    for name in ("SUM", "PRODUCT", "MAX", "MIN", "AVG", "BAND", "BOR", "BXOR"):
        if operation == getattr(torch.distributed.ReduceOp, name):
            return name
    runtime.refuse("a reduction with PREMUL_SUM")
