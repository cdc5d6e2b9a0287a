"""The HTML report: one file, with no script and nothing to load."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from ethfixtures.suite.reports.causes import Causes, cause_of
from ethfixtures.suite.reports.setting import Setting
from ethfixtures.suite.reports.tally import NO_FORK, Tally, in_fork_order
from ethfixtures.suite.reports.wording import (
    ACCEPTED,
    commands,
    counted,
    findings,
    printable,
    short_id,
    trace_table,
)
from ethfixtures.verifiers.results import Result, Status

# Beyond these a browser labours, and no one reads on. All are still counted.
_MOST_CAUSES = 200
_MOST_OF_A_CAUSE = 100
_MOST_FAILURES = 2000


class _Cell:
    """The results of one folder under one fork."""

    def __init__(self) -> None:
        self.counts: Counter[Status] = Counter()
        self.causes: Counter[str] = Counter()


class PageReport:
    OPENING = rb"(?s)<!DOCTYPE html>.*<title>ethfixtures: "

    def __init__(self, file: IO[bytes], setting: Setting) -> None:
        self._file = file
        self._setting = setting
        self._tally = Tally()
        self._causes = Causes(_MOST_OF_A_CAUSE)
        self._grid: defaultdict[str, defaultdict[str, _Cell]] = defaultdict(
            lambda: defaultdict(_Cell)
        )
        self._excuses: Counter[tuple[Status, str]] = Counter()

    def add(self, results: Sequence[Result]) -> None:
        self._tally.add(results)
        self._causes.add(results)
        for result in results:
            cell = self._grid[_folder(result.path)][result.fork]
            cell.counts[result.status] += 1
            if result.status not in ACCEPTED:
                cell.causes[cause_of(result)] += 1
            elif result.status is not Status.PASS:
                self._excuses[result.status, result.reason] += 1

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        root = _folder(min(self._grid, default="").rstrip("/"))
        while root and not all(each.startswith(root) and each != root for each in self._grid):
            root = _folder(root[:-1])
        environment = templates()
        environment.filters |= {
            "counted": counted,
            "short_id": partial(short_id, root=root),
            "findings": findings,
            "trace_table": trace_table,
            "commands": partial(commands, flags=self._setting.flags),
        }
        rows = sorted(
            self._grid.items(),
            key=lambda row: (not any(cell.causes for cell in row[1].values()), row[0]),
        )
        groups = self._causes.in_order()
        shown = groups[:_MOST_CAUSES]
        page = environment.get_template("page.html").generate(
            succeeded=succeeded,
            tally=self._tally,
            setting=self._setting,
            accepted=ACCEPTED,
            notes=notes,
            root=root,
            forks=in_fork_order(fork for cells in self._grid.values() for fork in cells),
            no_fork=NO_FORK,
            rows=rows,
            excuses=self._excuses.most_common(),
            groups=shown,
            unshown=groups[_MOST_CAUSES:],
            numbers={group.cause: number for number, group in enumerate(shown, 1)},
            share=_MOST_FAILURES // max(len(shown), 1),
        )
        self._file.writelines(part.encode() for part in page)


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("ethfixtures.suite", "reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": printable, "number": "{:,}".format}
    return environment


def _folder(path: str) -> str:
    """Up to and with the last slash."""
    return path[: path.rfind("/") + 1]
