"""Makes a test of each block of a golden-plan file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tufa import Error, Planner


class Hooks:
    @pytest.hookspec(firstresult=True)
    def pytest_tufa_planner(self, path: Path) -> Planner | None:
        """In a conftest.py: the planner that a golden file starts from. By default it has no tables."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(Hooks)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("tufa_golden_files", "patterns for tufa's golden-plan files", type="args", default=[])
    parser.addoption("--tufa-update", action="store_true", help="rewrite the expected text of tufa's golden plans")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    # Other tools have files with these endings too, so none is taken unless it is named.
    is_named = parent.session.isinitpath(file_path) and file_path.suffix in (".test", ".golden")
    if is_named or any(map(file_path.match, parent.config.getini("tufa_golden_files"))):
        return GoldenFile.from_parent(parent, path=file_path)
    return None


class GoldenFile(pytest.File):
    def collect(self) -> Iterator[GoldenBlock]:
        self.planner: Planner = self.ihook.pytest_tufa_planner(path=self.path) or Planner()
        lines: list[int] = []

        def note(line: int, _block: str) -> bool:
            lines.append(line)
            return False

        try:
            self.planner._native.run_golden_file(str(self.path), False, note)
        except Error as error:
            raise self.CollectError(str(error)) from error
        for position, line in enumerate(lines):
            yield GoldenBlock.from_parent(self, name=f"line {line}", file=self, position=position, line=line)


class GoldenBlock(pytest.Item):
    def __init__(self, *, file: GoldenFile, position: int, line: int, **node: Any) -> None:
        super().__init__(**node)
        self.file = file
        self.position = position
        self.line = line

    def runtest(self) -> None:
        # By position, since an update moves the lines of later blocks.
        seen = -1

        def is_this(_line: int, _block: str) -> bool:
            nonlocal seen
            seen += 1
            return seen == self.position

        [failure] = self.file.planner._native.run_golden_file(
            str(self.path), self.config.getoption("tufa_update"), is_this
        )
        if failure:
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name
