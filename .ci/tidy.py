"""Runs clang-tidy on every unit of the build and every HIP source, from the project's root.

A unit that has passed is not read again until its command, a file that it includes, clang-tidy or
its configuration changes.
"""
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

TIDY = ["clang-tidy-22", "--quiet", "--config-file=.clang-tidy"]
PASSED = Path("build/tidy")
HIP_FLAGS = """-x hip --cuda-host-only --offload-arch=gfx942 -nogpulib --rocm-path=/usr -std=c++20
    -isystem sim/headers -isystem sim/libraries -fopenmp
    -Ibuild/include -include sim/compiler/driver/prelude.h""".split()


class Unit(NamedTuple):
    file: str
    flags: list[str]


def joined(name: str, sources: set[Path]) -> Unit:
    """Joins the files, each in a namespace, so that their headers are read once."""
    files = sorted(file.resolve() for file in sources)
    headers = [line.replace('#include "', f'#include "{file.parent}/')
               for file in files for line in file.read_text().splitlines()
               if line.startswith("#include")]
    bodies = [f'namespace unit_{index} {{\n#include "{file}"\n}}'
              for index, file in enumerate(files)]
    (PASSED / name).write_text("\n".join([*dict.fromkeys(headers), *bodies, ""]))
    return Unit(str(PASSED / name), HIP_FLAGS)


def units() -> list[Unit]:
    found = []
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        found.append(Unit(entry["file"], words[1:words.index("-o")]))
    # The scenarios are read through the units that the build groups them into.
    found += [Unit(str(file), HIP_FLAGS) for file in Path().glob("build/units/*.hip")]
    others = {*Path().glob("tests/**/*.hip"), *Path().glob("scenarios/triton/*.hip")}
    # Their header has a main function, and so has that of a scenario.
    cases = {file for file in others if "programs/" in str(file) + file.read_text()}
    return [*found, joined("cases.hip", cases),
            joined("others.hip", others - cases | {Path("scenarios/demo.hip")})]


def output_of(command: list[str]) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


@functools.cache
def digest_of(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def mark_of(unit: Unit, version: str) -> Path:
    rule = output_of(["clang++-22", *unit.flags, "-M", unit.file])
    files = [".clang-tidy", unit.file, *shlex.split(rule.replace("\\\n", ""))[1:]]
    state = repr([version, unit, [digest_of(file) for file in files]])
    return PASSED / hashlib.sha256(state.encode()).hexdigest()


def passes(unit: Unit, version: str) -> bool:
    mark = mark_of(unit, version)
    if mark.exists():
        return True
    run = subprocess.run([*TIDY, unit.file, "--", *unit.flags], capture_output=True, text=True)
    if run.returncode == 0:
        mark.touch()
    else:
        print(run.stdout + run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    PASSED.mkdir(exist_ok=True)
    check = functools.partial(passes, version=output_of([*TIDY, "--version"]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, units()))) else 1


if __name__ == "__main__":
    sys.exit(main())
