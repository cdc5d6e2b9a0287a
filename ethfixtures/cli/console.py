"""What a run shows while it goes, and at its end."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ethfixtures.suite.reports.causes import Causes, Group
from ethfixtures.suite.reports.setting import Setting
from ethfixtures.suite.reports.tally import Tally
from ethfixtures.suite.reports.wording import (
    ACCEPTED,
    counted,
    details,
    full_text,
    printable,
    short_id,
    title,
)
from ethfixtures.suite.run import Run
from ethfixtures.verifiers.results import Result, Status

if TYPE_CHECKING:
    from tqdm import tqdm

_BAR_DELAY = 0.5  # A shorter run does not pay for importing the bar.
_LINE_INTERVAL = 10.0
_MOST_CAUSES = 100
_MOST_IN_FULL = 10
_MOST_IDS = 4  # Of one cause.
_MOST_LISTED = 8  # Mismatches or changes of its smallest case.
_UNGROUPED = ACCEPTED | {Status.UNSUPPORTED}  # Notes tell of the last, once for each reason.


def progress_bar(**settings: Any) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # With its thread running, workers could not be forked.
    return tqdm(leave=False, dynamic_ncols=True, **settings)


class Console:
    """Progress, as a bar on a terminal and plain lines elsewhere; then the causes and a summary."""

    def __init__(
        self, run: Run, tally: Tally, setting: Setting, *, verbosity: int, to_stderr: bool
    ) -> None:
        self._run = run
        self._tally = tally
        self._setting = setting
        self._verbosity = verbosity
        self._to_stderr = to_stderr
        self._began = self._last_line = monotonic()
        self._bar: tqdm[NoReturn] | None = None
        self.causes = Causes(_MOST_IDS)

    def add(self, results: Sequence[Result]) -> None:
        known = len(self.causes.groups)
        self.causes.add([each for each in results if each.status not in _UNGROUPED])
        if self._verbosity < 0:
            return
        lines = list(map(self._describe, results)) if self._verbosity else []
        if not lines and known < _MOST_IN_FULL and monotonic() - self._began > _LINE_INTERVAL:
            # A long run should not keep what it has found to itself.
            fresh = islice(self.causes.groups, known, _MOST_IN_FULL)
            lines = [f"{click.style('found', 'red')}: {printable(cause)}" for cause in fresh]
        if lines:
            if self._bar is not None:
                self._bar.clear()
            self._say("\n".join(lines))
        self._show_progress()

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._tally.statuses and self._verbosity >= 0:
            self._say("\n".join((*self._told_causes(), "", *self._tally.table(), "")))
        for note in notes:
            self._say(f"note: {printable(note)}")
        verdict = click.style("ok", "green") if succeeded else click.style("FAILED", "red")
        self._say(f"{verdict}: {self._tally} in {monotonic() - self._began:.1f} s")

    def _told_causes(self) -> Iterator[str]:
        groups = self.causes.in_order()
        for number, group in enumerate(groups[:_MOST_CAUSES], 1):
            head = click.style(f"cause {number} of {len(groups):,}", "red", bold=True)
            yield f"\n{head}, {group}"
            if number <= _MOST_IN_FULL and not self._verbosity:
                yield from (f"  {line}" for line in self._in_full(group))
            else:
                yield f"  such as: {title(group.smallest)}"
        if rest := groups[_MOST_CAUSES:]:
            yield f"\n{counted(len(rest), 'more cause')}: -v and --report name every failure"

    def _in_full(self, group: Group) -> Iterator[str]:
        setting, smallest = self._setting, group.smallest
        yield from (f"{name}: {text}" for name, text in group.facts(setting.schemes))
        # The storage variants of one case share its id.
        first, *others = dict.fromkeys(short_id(each, setting.root) for each in group.members)
        yield f"{'smallest' if group.count > 1 else 'case'}: {first}"
        lines = [*map(printable, group.about()), *details(smallest, setting.flags, _MOST_LISTED)]
        yield from (f"  {line}" for line in lines)
        yield from (f"also: {each}" for each in others)
        if more := group.count - len(group.members):
            yield f"and {more:,} more, which -v and --report name"

    def _describe(self, result: Result) -> str:
        if result.status in ACCEPTED:
            status = click.style(
                result.status, "green" if result.status is Status.PASS else "yellow"
            )
            unchecked = result.unchecked and f"unchecked fields: {', '.join(result.unchecked)}"
            remark = "; ".join(filter(None, (result.reason, unchecked or "")))
            return f"{status} {title(result)}{f': {printable(remark)}' if remark else ''}"
        head = f"{click.style(result.status, 'red', bold=True)} {title(result)}"
        return "\n  ".join((head, *full_text(result, self._setting.flags)))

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
