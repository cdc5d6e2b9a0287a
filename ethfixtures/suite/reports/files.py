"""A run's report files: what they may replace, and what they hold if the run never ends."""

import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import ExitStack
from typing import IO, Protocol

from ethfixtures.suite.reports.lines import LinesReport
from ethfixtures.suite.reports.setting import Setting
from ethfixtures.verifiers.results import Result

UNFINISHED = "interrupted: the run is not complete"


class Report(Protocol):
    OPENING: bytes  # A pattern for how a file of this kind begins.

    def __init__(self, file: IO[bytes], setting: Setting) -> None: ...

    def add(self, results: Sequence[Result]) -> None: ...

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None: ...


class ReportFiles:
    def __init__(
        self, inputs: Sequence[str], lines: str | None, junit: str | None, html: str | None
    ) -> None:
        """Touches nothing. Raises ValueError if a report would take the place of anything else."""
        self._kinds: list[tuple[str, type[Report]]] = [(lines, LinesReport)] if lines else []
        if junit:
            from ethfixtures.suite.reports.junit import JUnitReport

            self._kinds.append((junit, JUnitReport))
        if html:
            from ethfixtures.suite.reports.page import PageReport

            self._kinds.append((html, PageReport))
        self.paths = [path for path, _ in self._kinds]
        self._open: list[tuple[Report, IO[bytes], bool]] = []  # And if it holds a stand-in.
        taken = set(map(os.path.realpath, inputs if self.paths else ()))
        for path, kind in self._kinds:
            if os.path.realpath(path) in taken:
                raise ValueError(f"{path} is also named as an input or as another report")
            taken.add(os.path.realpath(path))
            if path != "-" and not is_replaceable(path, kind.OPENING):
                raise ValueError(f"{path} exists and is no such report, so it is left alone")

    def open(self, stack: ExitStack, setting: Setting) -> None:
        """At the start, so that a wrong path does not waste a run."""
        for path, kind in self._kinds:
            file: IO[bytes] = sys.stdout.buffer
            if path != "-":
                os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
                file = stack.enter_context(open(path, "wb"))  # noqa: SIM115
            if has_stand_in := path != "-" and kind is not LinesReport and os.path.isfile(path):
                kind(file, setting).finish([UNFINISHED], succeeded=False)  # In case we are killed.
                file.flush()
            self._open.append((kind(file, setting), file, has_stand_in))

    def add(self, results: Sequence[Result]) -> None:
        for report, _, _ in reversed(self._open):  # The lines last: theirs may be a closed pipe.
            report.add(results)

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        for report, file, has_stand_in in sorted(self._open, key=lambda each: not each[2]):
            if has_stand_in:
                file.seek(0)
                file.truncate()
            report.finish(notes, succeeded=succeeded)
            file.flush()


def is_replaceable(path: str, opening: bytes) -> bool:
    if not os.path.isfile(path):
        return True
    with open(path, "rb") as file:
        start = file.read(1024)
    return not start or re.match(opening, start.removeprefix(BOM_UTF8)) is not None
