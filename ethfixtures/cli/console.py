"""What a run shows while it goes, and at its end."""

import sys
from collections.abc import Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ethfixtures.suite.reports.tally import Tally
from ethfixtures.suite.reports.wording import ACCEPTED, details, printable, title
from ethfixtures.suite.run import Run
from ethfixtures.verifiers.results import Result, Status

if TYPE_CHECKING:
    from tqdm import tqdm

_BAR_DELAY = 0.5  # A shorter run does not pay for importing the bar.
_LINE_INTERVAL = 10.0
_MOST_EXPLAINED = 100
_MOST_TRACES = 10
_UNTOLD = ACCEPTED | {Status.UNSUPPORTED}  # The last are told at the end, once for each reason.


def progress_bar(**settings: Any) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # With its thread running, workers could not be forked.
    return tqdm(leave=False, dynamic_ncols=True, **settings)


class Console:
    """Failures as they come and a summary, with a bar on a terminal and plain lines elsewhere."""

    def __init__(
        self, run: Run, tally: Tally, flags: Sequence[str], *, verbosity: int, to_stderr: bool
    ) -> None:
        self._run = run
        self._tally = tally
        self._flags = flags
        self._verbosity = verbosity
        self._to_stderr = to_stderr
        self._began = self._last_line = monotonic()
        self._bar: tqdm[NoReturn] | None = None
        self._failures = 0
        self._traces = 0

    def add(self, results: Sequence[Result]) -> None:
        if self._verbosity < 0:
            return
        shown = [each for each in results if self._verbosity or each.status not in _UNTOLD]
        if shown:
            if self._bar is not None:
                self._bar.clear()
            self._say("\n".join(map(self._describe, shown)))
        self._show_progress()

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._tally.statuses and self._verbosity >= 0:
            self._say("\n".join(("", *self._tally.table(), "")))
        if self._failures > _MOST_EXPLAINED and not self._verbosity:
            self._say(f"note: the first {_MOST_EXPLAINED} failures are explained; -v explains all")
        for note in notes:
            self._say(f"note: {printable(note)}")
        verdict = click.style("ok", "green") if succeeded else click.style("FAILED", "red")
        self._say(f"{verdict}: {self._tally} in {monotonic() - self._began:.1f} s")

    def _describe(self, result: Result) -> str:
        if result.status in ACCEPTED:
            status = click.style(
                result.status, "green" if result.status is Status.PASS else "yellow"
            )
            unchecked = result.unchecked and f"unchecked fields: {', '.join(result.unchecked)}"
            remark = "; ".join(filter(None, (result.reason, unchecked or "")))
            return f"{status} {title(result)}{f': {printable(remark)}' if remark else ''}"
        self._failures += 1
        head = f"{click.style(result.status, 'red', bold=True)} {title(result)}"
        if self._failures > _MOST_EXPLAINED and not self._verbosity:
            return head
        self._traces += bool(result.diagnosis and result.diagnosis.trace)
        with_trace = self._traces <= _MOST_TRACES or self._verbosity > 0
        return "\n  ".join((head, *details(result, self._flags, with_trace=with_trace)))

    def _show_progress(self) -> None:
        now, done, found = monotonic(), self._run.files_done, self._run.files_found
        if self._bar is not None:
            self._bar.total = found
            self._bar.set_postfix_str(str(self._tally), refresh=False)
            self._bar.update(done - self._bar.n)
        elif now - self._began > _BAR_DELAY and sys.stderr.isatty():
            # Long files go first, so the rate so far says little about the time left.
            layout = "{percentage:3.0f}% |{bar}| {n:,}/{total:,} files, {elapsed}{postfix}"
            self._bar = progress_bar(total=found, initial=done, miniters=0, bar_format=layout)
        elif now - self._last_line > _LINE_INTERVAL:
            self._last_line = now
            line = f"[{now - self._began:.0f} s] {done:,} of {found:,} files: {self._tally}"
            click.echo(line, err=True)

    def _say(self, text: str) -> None:
        click.echo(text, err=self._to_stderr)
