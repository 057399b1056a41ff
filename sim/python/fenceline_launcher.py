"""The program that `fenceline check` runs for a script. It must parse in any Python 3.

    find                                            prints the interpreter's path, if it will do
    start PREFIX SCRATCH CACHE GPU SCRIPT [ARGUMENT...]    starts again, with the runtime loaded
    serve ...                                       the same arguments, after that
"""

import gc
import importlib.metadata
import os
import sys

PACKAGES = "python=3.13 triton=3.6.0 pytorch-cpu numpy pytest"
INSTALL = f"micromamba create -n fenceline -c conda-forge {PACKAGES}"


def version_of(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return ""


def find() -> None:
    triton = version_of("triton")
    lacks = [
        what
        for what, is_there in [
            ("Python 3.11 or later", sys.version_info >= (3, 11)),
            ("PyTorch", bool(version_of("torch"))),
            ("Triton 3.6" + (f" (it has {triton})" if triton else ""), triton.startswith("3.6.")),
        ]
        if not is_there
    ]
    if lacks:
        sys.exit(
            f"{sys.executable} lacks {' and '.join(lacks)}. Name another with --python, "
            f"or make one with: {INSTALL}"
        )
    sys.stdout.buffer.write(os.fsencode(sys.executable))


def start() -> None:
    # LD_PRELOAD cannot hold a path with a space in it.
    runtime = os.open(os.path.join(sys.argv[2], "lib/libfenceline_runtime.so"), os.O_RDONLY)
    os.set_inheritable(runtime, True)
    # Libraries must start no threads, and every worker must hash strings alike.
    pools = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS"]
    variables = {"PYTHONHASHSEED": "0", **os.environ, **dict.fromkeys(pools, "1")}
    variables["LD_PRELOAD"] = f"/proc/{os.getpid()}/fd/{runtime}"
    variables.pop("LD_BIND_NOW", None)
    os.execve(sys.executable, [sys.executable, "-u", __file__, "serve", *sys.argv[2:]], variables)


def serve() -> None:
    os.close(int(os.path.basename(os.environ.pop("LD_PRELOAD"))))
    gc.disable()  # Until the imports are done, which make little garbage.
    from fenceline import worker

    worker.serve(*sys.argv[2:])


if __name__ == "__main__":
    {"find": find, "start": start, "serve": serve}[sys.argv[1]]()
