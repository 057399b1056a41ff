"""`pytest --fenceline`: each test gets a check of its own, and so a verdict of its own.

Tests can only be imported where there are GPUs, so pytest runs again inside each check.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import pytest

from .pytest_ranks import COLLECT, IS_INSIDE

_RANKS_SCRIPT = Path(__file__).with_name("pytest_ranks.py")
_LONGEST_NAME = 50


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("fenceline")
    group.addoption("--fenceline", action="store_true", help="check each test in Fenceline")
    group.addoption(
        "--fenceline-ranks",
        type=int,
        default=1,
        metavar="N",
        help="run each test in N ranks, which share a default process group",
    )
    group.addoption(
        "--fenceline-judge",
        choices=["formal", "gfx942"],
        help="with gfx942, races that hold on an MI300X do not fail a test",
    )
    group.addoption(
        "--fenceline-flags",
        default="",
        metavar="FLAGS",
        help="further flags of `fenceline check`, as in --fenceline-flags='--schedules 8'",
    )


def _is_on(options: Any) -> bool:
    return bool(options.fenceline) and IS_INSIDE not in os.environ


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_load_initial_conftests(early_config: Any, parser: Any, args: list[str]) -> None:
    """A conftest.py may need GPUs too. The options that it adds are left to the run inside."""
    if _is_on(early_config.known_args_namespace):
        early_config.known_args_namespace.noconftest = True
        for unknown in parser.parse_known_and_unknown_args(args)[1]:
            args.remove(unknown)


def _find_fenceline() -> str:
    """This package is in the prefix's lib/fenceline/python, unless pip has installed it."""
    beside = Path(__file__).resolve().parent / "../../../../bin/fenceline"
    found = shutil.which(str(beside.resolve())) or shutil.which("fenceline")
    if not found:
        raise pytest.UsageError("--fenceline needs the program `fenceline` on PATH")
    return found


def _check(config: Any, test: str, flags: list[str]) -> tuple[int, str, list[Any]]:
    """Returns the status, the report, and what pytest has said in each rank."""
    with tempfile.TemporaryDirectory() as folder:
        command = [_find_fenceline(), "check", str(_RANKS_SCRIPT), "--python", sys.executable]
        command += ["-n", str(config.option.fenceline_ranks), *flags, "--", folder, test]
        done = subprocess.run(
            [*command, sys.path[0], *config.invocation_params.args],
            cwd=config.invocation_params.dir,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        said = [json.loads(one.read_text()) for one in sorted(Path(folder).glob("*.json"))]
    return done.returncode, done.stdout, said


class Check(pytest.Item):  # type: ignore[misc]
    def __init__(self, *, test: dict[str, Any], **options: Any) -> None:
        super().__init__(**options)
        self._test = test

    def setup(self) -> None:
        if "error" in self._test:
            pytest.fail(self._test["error"], pytrace=False)

    def runtest(self) -> None:
        flags = shlex.split(self.config.option.fenceline_flags)
        if judge := self.config.option.fenceline_judge:
            flags.append(f"--judge={judge}")
        if not any(flag.startswith("--replay-dir") for flag in flags):
            name = re.sub(r"\W+", "_", self.nodeid)[-_LONGEST_NAME:]
            name += f"{zlib.crc32(self.nodeid.encode()):x}"
            flags.append(f"--replay-dir=fenceline-replays/{name}")
        status, report, outcomes = _check(self.config, json.dumps(self._test), flags)
        if status != 0:
            pytest.fail(report, pytrace=False)
        self.add_report_section("call", "fenceline", report)
        if len(outcomes) != self.config.option.fenceline_ranks:
            pytest.fail(f"the test did not run to its end\n{report}", pytrace=False)
        for outcome in outcomes:
            if outcome["ending"] != "passed":
                getattr(pytest, outcome["ending"])(outcome["reason"])

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._test["line"], "" if "error" in self._test else self.name


def pytest_collection(session: Any) -> bool | None:
    config = session.config
    if not _is_on(config.option):
        return None
    if config.option.fenceline_ranks < 1:
        raise pytest.UsageError("--fenceline-ranks must be at least 1")
    of_searches = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    of_searches.add_argument("--schedules")
    of_searches.add_argument("--exhaustive", action="store_true")
    _, flags = of_searches.parse_known_args(shlex.split(config.option.fenceline_flags))
    _, report, lists = _check(config, COLLECT, [*flags, "--schedules", "1"])
    if not lists:
        raise pytest.UsageError(f"the tests could not be collected\n{report}")
    session.items = [
        Check.from_parent(
            session,
            name=test["id"].partition("::")[2] or test["id"],
            nodeid=test["id"],
            path=Path(test["path"]),
            test=test,
        )
        for test in lists[0]
    ]
    session.testscollected = len(session.items)
    config.hook.pytest_collectreport(report=pytest.CollectReport("", "passed", None, session.items))
    for item in session.items:
        config.hook.pytest_itemcollected(item=item)
    config.hook.pytest_collection_finish(session=session)
    return True
