"""Code objects of Triton's IR. Checks share them, and the schedules of a check their list."""

from __future__ import annotations

import os
import platform
import re
from pathlib import Path

from . import cache, runtime


class Compiler:
    def __init__(self, prefix: Path, scratch: Path, gpu: str) -> None:
        self._command = [str(prefix / "bin/fenceline"), "cc", f"--offload-arch={gpu}"]
        self._scratch = scratch
        self._list = scratch / "kernels"
        self._preloaded: set[bytes] = set()
        # Reports name files relative to the working folder, and code is built for this processor.
        programs = [prefix / "bin/fenceline", prefix / "lib/fenceline-llvm"]
        stamps = [one.stat().st_ctime_ns for one in programs]
        self._setting = repr((stamps, gpu, os.getcwd(), platform.node())).encode()

    def preload(self) -> None:
        with runtime.outside():
            paths = self._list.read_bytes().split(b"\0")[:-1] if self._list.exists() else []
        for path in dict.fromkeys(paths):
            runtime.calls.preload(path)
        self._preloaded = set(paths)

    def code_object(self, ir: bytes) -> Path:
        with runtime.outside():
            path = cache.entry(self._key_of(ir), ".co")
        if bytes(path) not in self._preloaded:
            with runtime.outside():
                if not path.exists():
                    self._build(ir, path)
                with self._list.open("ab") as paths:
                    paths.write(bytes(path) + b"\0")
            runtime.calls.note_new_code()
        return path

    def _key_of(self, ir: bytes) -> bytes:
        """A code object quotes the lines of its source files."""
        key = self._setting + ir
        for name, folder in re.findall(rb'DIFile\(filename: "(.*?)", directory: "(.*?)"', ir):
            escaped = os.path.join(folder, name)
            file = re.sub(rb"\\(\w\w)", lambda found: bytes([int(found[1], 16)]), escaped)
            if os.path.exists(file):
                key += b"%d" % os.stat(file).st_ctime_ns
        return key

    def _build(self, ir: bytes, path: Path) -> None:
        source, log = (self._scratch / f"{os.getpid()}.{kind}" for kind in ("ll", "log"))
        output = cache.draft_of(path)
        source.write_bytes(ir)
        log.write_bytes(b"")
        # A fork would share the run's memory.
        child = os.posix_spawn(
            self._command[0],
            [*self._command, str(source), "-o", str(output)],
            os.environ,
            file_actions=[(os.POSIX_SPAWN_OPEN, 2, str(log), os.O_WRONLY, 0)],
        )
        if os.waitpid(child, 0)[1] != 0:
            runtime.refuse(f"this kernel: {log.read_text(errors='replace').strip()}")
        output.rename(path)
