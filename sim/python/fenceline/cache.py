"""Files in the compilation cache, which each check prunes as it begins."""

from __future__ import annotations

import hashlib
import json
import os
import uuid
from pathlib import Path

import triton

# Only files whose names begin with this are pruned.
_PREFIX = "llvmcache-"

_folder = Path()


def entry(key: bytes, suffix: str) -> Path:
    return _folder / f"{_PREFIX}{hashlib.sha256(key).hexdigest()}{suffix}"


def draft_of(path: Path) -> Path:
    """Other checks may be writing the same entry."""
    _folder.mkdir(0o700, parents=True, exist_ok=True)
    return entry(uuid.uuid4().bytes, path.suffix)


def write(path: Path, data: bytes) -> None:
    (draft := draft_of(path)).write_bytes(data)
    draft.replace(path)


class TritonEntries(triton.runtime.cache.CacheManager):  # type: ignore[misc]
    """What Triton keeps of one compilation."""

    setting = b""  # All that changes the result and is not in Triton's own key.

    def __init__(self, key: str, override: bool = False, dump: bool = False) -> None:
        self._key = self.setting + key.encode()

    def _path(self, name: str) -> Path:
        return entry(self._key + name.encode(), os.path.splitext(name)[1])

    def get_file(self, filename: str) -> str | None:
        return str(path) if (path := self._path(filename)).exists() else None

    def put(self, data: object, filename: str, binary: bool = True) -> str:
        write(self._path(filename), data if isinstance(data, bytes) else str(data).encode())
        return str(self._path(filename))

    def get_group(self, filename: str) -> dict[str, str] | None:
        """Pruning may have taken a part of it."""
        path = self._path(f"{filename}.group")
        group: dict[str, str] = json.loads(path.read_bytes()) if path.exists() else {}
        return group if all(map(os.path.exists, group.values())) else None

    def put_group(self, filename: str, group: dict[str, str]) -> None:
        self.put(json.dumps(group), f"{filename}.group")


def _describe_triton() -> str:
    """Stands for Triton's own key, which hashes hundreds of megabytes in every worker."""
    files = sorted(Path(triton.__file__).parent.rglob("*"))
    states = [(file, file.stat()) for file in files if file.suffix in (".py", ".so")]
    facts = [(str(file), state.st_size, state.st_ctime_ns) for file, state in states]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def install(folder: Path) -> None:
    global _folder
    _folder = folder
    description = _describe_triton()
    triton.runtime.cache.triton_key = lambda: description
    triton.knobs.cache.manager_class = TritonEntries
