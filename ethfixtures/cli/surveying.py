"""What `coverage` and `extract --smallest` share: options, and a survey that shows progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

import click

from ethfixtures.cli.console import progress_bar
from ethfixtures.cli.options import (
    Target,
    eip7610_option,
    fork_file_option,
    group,
    timeout_option,
    wrong_call,
)
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.fork import Fork
from ethfixtures.suite.job import Job, options_named
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.options import Options

if TYPE_CHECKING:
    from ethfixtures.suite.coverage.survey import Survey


class Surveying(NamedTuple):
    options: Options
    jobs: int | None
    timeout: float

    def job(self, target: Target, matcher: Matcher) -> Job:
        with wrong_call(ValueError, OSError):
            rules = rules_of(matcher, self.options)
            return Job(
                rules=rules, selection=target.selection, options=self.options, timeout=self.timeout
            )

    def survey(
        self, target: Target, matcher: Matcher, *, mutate: bool, since: Fork | None = None
    ) -> "Survey":
        from ethfixtures.suite.coverage.survey import survey

        job = self.job(target, matcher)
        with _progress() as show:
            return survey(
                target.paths, job, mutate=mutate, since=since, jobs=self.jobs, progress=show
            )


@group(
    "surveying",
    click.option("--any-reason", is_flag=True, help="Take any rejection for the one expected."),
    eip7610_option,
    fork_file_option,
    click.option(
        "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
    ),
    timeout_option("one case"),
)
def surveying_options(
    any_reason: bool,
    eip7610: bool | None,
    fork_files: Sequence[str],
    jobs: int | None,
    timeout: float,
) -> Surveying:
    return Surveying(options_named(BUILT_IN.name, any_reason, eip7610, fork_files), jobs, timeout)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line that changes on a terminal, and elsewhere a new one now and then."""
    began, is_terminal = monotonic(), sys.stderr.isatty()
    interval = 0.5 if is_terminal else 10.0
    due, bar = began + interval, None

    def show(text: str) -> None:
        nonlocal due, bar
        if (now := monotonic()) < due:
            return
        due, line = now + interval, f"[{now - began:.0f} s] {printable(text)}"
        if not is_terminal:
            click.echo(line, err=True)
            return
        bar = stack.enter_context(progress_bar(bar_format="{desc}")) if bar is None else bar
        bar.set_description_str(line)

    with ExitStack() as stack:
        yield show
