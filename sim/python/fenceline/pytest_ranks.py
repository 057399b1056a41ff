"""What each rank runs for `pytest --fenceline`. `main` has its arguments."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

COLLECT = "collect"
IS_INSIDE = "FENCELINE_IN_PYTEST"


class _Inside:
    def __init__(self, answer: Path) -> None:
        self._answer = answer

    def say(self, what: object) -> None:
        """In a replay, nobody is listening."""
        if self._answer.exists():
            (self._answer / f"{os.environ['RANK']}.json").write_text(json.dumps(what))

    @pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
    def pytest_cmdline_main(self, config: Any) -> None:
        """The pytest outside makes the reports, and keeps the cache."""
        vars(config.option).update(xmlpath=None, collectonly=False, numprocesses=0, verbose=-2)
        vars(config.option).update(no_header=True, no_summary=True, usepdb=False)


class _Listing(_Inside):
    def __init__(self, answer: Path) -> None:
        super().__init__(answer)
        self._errors: list[dict[str, Any]] = []

    def pytest_runtestloop(self, session: Any) -> bool:
        if not session.testsfailed or session.config.option.continue_on_collection_errors:
            tests = [
                {"id": item.nodeid, "path": str(item.path), "line": item.location[1] or 0}
                for item in session.items
            ]
            self.say([*self._errors, *tests])
        return True

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            print(text := report.longreprtext)
            path = os.path.abspath(report.fspath)
            self._errors.append({"id": report.nodeid, "path": path, "line": 0, "error": text})


class _Running(_Inside):
    def __init__(self, answer: Path, test: dict[str, Any]) -> None:
        super().__init__(answer)
        self._test = test
        self._outcome = {"ending": "passed"}

    def pytest_configure(self, config: Any) -> None:
        config.args = [self._test["path"]]

    @pytest.hookimpl(trylast=True)  # type: ignore[misc]
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if item.nodeid == self._test["id"]]

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # type: ignore[misc]
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        """A failure ends the run at once, since the other ranks would wait for this one."""
        from fenceline import processes

        report = yield
        if report.failed:
            processes.fail_with(call.excinfo.value if call.excinfo else Exception(report.longrepr))
        if hasattr(report, "wasxfail") and report.skipped:
            self._outcome = {"ending": "xfail", "reason": report.wasxfail}
        elif report.skipped:
            reason = report.longrepr[2].removeprefix("Skipped: ")
            self._outcome = {"ending": "skip", "reason": reason}
        if report.when == "teardown":
            self.say(self._outcome)
        return report


def main(answer: str, test: str, import_path: str, *arguments: str) -> int:
    import torch

    from fenceline import world

    sys.path[0] = import_path
    os.environ[IS_INSIDE] = "1"
    torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    world.init_provisionally()
    plugin = _Listing(Path(answer)) if test == COLLECT else _Running(Path(answer), json.loads(test))
    quiet = ["--capture=no", "-p", "no:faulthandler", "-o", f"cache_dir={answer}/cache"]
    return int(pytest.main([*arguments, *quiet], plugins=[plugin]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
