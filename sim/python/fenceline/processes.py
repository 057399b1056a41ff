"""How Python's processes and threads begin and end. An uncaught exception is a finding."""

from __future__ import annotations

import atexit
import errno
import multiprocessing
import multiprocessing.context
import multiprocessing.process
import os
import shutil
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, TracebackType
from typing import Any, NoReturn

import torch.multiprocessing

from . import allocator, early_imports, runtime, streams, tensors, world

_LONGEST_MESSAGE = 2000


def _frames_of(trace: TracebackType | None) -> Iterator[tuple[CodeType, int]]:
    while trace:
        yield trace.tb_frame.f_code, trace.tb_lasti
        trace = trace.tb_next


def fail_with(error: BaseException) -> NoReturn:
    trace = error.__traceback__
    while trace and trace.tb_next and not runtime.is_users(trace.tb_frame.f_code.co_filename):
        trace = trace.tb_next
    # Its message may show a tensor, and so is made inside the run.
    report = traceback.TracebackException(type(error), error, trace, lookup_lines=False)
    with runtime.outside():
        report.print()
    text = " ".join("".join(report.format_exception_only()).split())[:_LONGEST_MESSAGE]
    site = runtime.site_of(reversed(list(_frames_of(error.__traceback__))))
    runtime.stop(runtime.Ending.PROGRAM_FAILED, f"Python raised {text}", "exception", site)


def _guarded(work: Callable[[], object]) -> None:
    try:
        work()
    except SystemExit:
        raise
    except BaseException as error:
        fail_with(error)


def run_to_exit(work: Callable[[], object]) -> NoReturn:
    """Ends as the interpreter would, but without taking its modules apart."""
    status = 0
    try:
        _guarded(work)
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        if leaving.code is not None and not isinstance(leaving.code, int):
            print(leaving.code, file=sys.stderr)
        runtime.calls.call_site()[0] = runtime.site_of(
            reversed(list(_frames_of(leaving.__traceback__)))
        )
    getattr(threading, "_shutdown")()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)


def _fork_afresh(process: Any) -> Any:
    """Stands for starting a new interpreter, without the seconds that its imports would take."""
    begin = process._bootstrap

    def begin_afresh(*arguments: Any, **options: Any) -> Any:
        runtime.calls.start_afresh()
        allocator.forget()
        streams.forget()
        world.forget()
        early_imports.complete()
        return begin(*arguments, **options)

    process._bootstrap = begin_afresh
    return multiprocessing.context.ForkProcess._Popen(process)


def _spawn(
    fn: Callable[..., object],
    args: tuple[Any, ...] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> None:
    if not join:
        runtime.refuse("torch.multiprocessing.spawn with join=False")

    def run(rank: int) -> None:
        runtime.calls.name_rank(rank)
        fn(rank, *args)

    context: Any = multiprocessing.get_context(start_method)
    ranks = [context.Process(target=run, args=(rank,), daemon=daemon) for rank in range(nprocs)]
    for rank in ranks:
        rank.start()
    for index, rank in enumerate(ranks):
        runtime.here()
        rank.join()
        if rank.exitcode != 0:
            raise RuntimeError(f"process {index} terminated with exit code {rank.exitcode}")


def _start_program(_process: object, command: Any, executable: Any, *_rest: Any) -> NoReturn:
    """One that is not there fails as it would, which is how libraries look for ROCm's tools."""
    words = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
    name = os.fsdecode(executable or words[0])
    if " " not in name and not shutil.which(name):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    runtime.refuse(f"subprocess, which starts {name}")


def install() -> None:
    setattr(subprocess.Popen, "_execute_child", _start_program)
    run_process = multiprocessing.process.BaseProcess.run
    begin_thread = getattr(threading.Thread, "_bootstrap_inner")

    def begin_thread_with_gpus(self: threading.Thread) -> None:
        with tensors.modes():
            begin_thread(self)

    def on_thread_error(failure: threading.ExceptHookArgs) -> None:
        if failure.exc_value and not isinstance(failure.exc_value, SystemExit):
            fail_with(failure.exc_value)

    setattr(multiprocessing.process.BaseProcess, "run", lambda p: _guarded(lambda: run_process(p)))
    setattr(threading.Thread, "_bootstrap_inner", begin_thread_with_gpus)
    threading.excepthook = on_thread_error
    for name in ("spawn", "forkserver"):
        context: Any = multiprocessing.get_context(name)
        context.Process._Popen = staticmethod(_fork_afresh)
    torch.multiprocessing.spawn = torch.multiprocessing.start_processes = _spawn
