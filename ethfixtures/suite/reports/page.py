"""The HTML report: one file, with no script and nothing to load."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import IO, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ethfixtures.suite.reports.tally import NO_FORK, Tally, in_fork_order
from ethfixtures.suite.reports.wording import ACCEPTED, abridged_trace, details, printable, title
from ethfixtures.verifiers.results import Result, Status

MOST_DETAILS = 5000
"""Beyond this many failures a browser labours; they are still counted."""


class _Failure(NamedTuple):
    title: str
    status: Status
    lines: list[str]
    trace: list[str]


class _Cell:
    """The results of one folder under one fork."""

    def __init__(self) -> None:
        self.counts: Counter[Status] = Counter()
        self.failures: list[_Failure] = []

    @property
    def failed(self) -> int:
        return sum(count for status, count in self.counts.items() if status not in ACCEPTED)


class PageReport:
    OPENING = rb"(?s)<!DOCTYPE html>.*<title>ethfixtures: "

    def __init__(self, file: IO[bytes], flags: Sequence[str]) -> None:
        self._file = file
        self._flags = flags
        self._tally = Tally()
        self._grid: defaultdict[str, defaultdict[str, _Cell]] = defaultdict(
            lambda: defaultdict(_Cell)
        )
        self._excuses: Counter[tuple[Status, str]] = Counter()
        self._failures = 0

    def add(self, results: Sequence[Result]) -> None:
        self._tally.add(results)
        for result in results:
            cell = self._grid[_folder(result.path)][result.fork]
            cell.counts[result.status] += 1
            if result.status not in ACCEPTED:
                self._failures += 1
                if self._failures <= MOST_DETAILS:
                    lines = details(result, self._flags, with_trace=False)
                    trace = abridged_trace(result, self._flags)
                    cell.failures.append(_Failure(title(result), result.status, lines, trace))
            elif result.status is not Status.PASS:
                self._excuses[result.status, result.reason] += 1

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        environment = Environment(
            loader=PackageLoader("ethfixtures.suite", "reports"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["printable"] = printable
        environment.filters["number"] = "{:,}".format
        root = _folder(min(self._grid, default="").rstrip("/"))
        while root and not all(each.startswith(root) and each != root for each in self._grid):
            root = _folder(root[:-1])
        rows = sorted(
            self._grid.items(),
            key=lambda row: (not any(cell.failed for cell in row[1].values()), row[0]),
        )
        page = environment.get_template("page.html").generate(
            succeeded=succeeded,
            tally=self._tally,
            accepted=ACCEPTED,
            notes=notes,
            root=root,
            forks=in_fork_order(fork for cells in self._grid.values() for fork in cells),
            no_fork=NO_FORK,
            rows=rows,
            excuses=self._excuses.most_common(),
            failures=self._failures,
            most_details=MOST_DETAILS,
        )
        self._file.writelines(part.encode() for part in page)


def _folder(path: str) -> str:
    """Up to and with the last slash."""
    return path[: path.rfind("/") + 1]
