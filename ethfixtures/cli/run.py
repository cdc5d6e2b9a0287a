"""`ethfixtures run`."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import IO, TYPE_CHECKING, Protocol

import click

from ethfixtures.cli.console import Console
from ethfixtures.cli.options import (
    Target,
    engine_options,
    matcher_options,
    scheme_options,
    shaping_flags,
    target_options,
    wrong_call,
)
from ethfixtures.forks.checks import suggestion
from ethfixtures.forks.names import FORKS
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.diagnosing import DEFAULT_DIAGNOSES
from ethfixtures.suite.job import DEFAULT_TIMEOUT, Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.reports.lines import LinesReport
from ethfixtures.suite.reports.tally import Tally
from ethfixtures.suite.run import Run
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Result, Status

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Report(Protocol):
    def add(self, results: Sequence[Result]) -> None: ...

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None: ...


@click.command("run")
@target_options
@matcher_options
@scheme_options
@engine_options
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
)
@click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="The limit for one case.",
)
@click.option("-x", "--fail-fast", is_flag=True, help="Stop at the first failure.")
@click.option(
    "--diagnose",
    type=click.IntRange(0),
    default=DEFAULT_DIAGNOSES,
    show_default=True,
    metavar="N",
    help="Give changes and traces for up to N failures.",
)
@click.option("--report", metavar="FILE", help="Write a JSON line for each result; - for stdout.")
@click.option("--junit", metavar="FILE", help="Write JUnit XML.")
@click.option("--html", metavar="FILE", help="Write a self-contained web page.")
@click.option("-v", "--verbose", is_flag=True, help="Print every result.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the last line and any notes.")
def command(
    *,
    target: Target,
    matcher: Matcher,
    schemes: tuple[Scheme, ...],
    options: Options,
    jobs: int | None,
    dask: str | None,
    timeout: float,
    fail_fast: bool,
    diagnose: int,
    report: str | None,
    junit: str | None,
    html: str | None,
    verbose: bool,
    quiet: bool,
) -> None:
    """Verify the fixtures in files, folders and archives.

    Exits 0 if something passed and all the rest are known failures or skips, 2 for a wrong call,
    and 1 otherwise.
    """
    outputs = [path for path in (report, junit, html) if path]
    with wrong_call(ValueError):
        job = Job(
            rules=rules_of(matcher, options),
            selection=target.selection,
            schemes=schemes,
            options=options,
            diagnoses=diagnose if outputs or not quiet else 0,
            timeout=timeout,
        )
        _refuse_to_overwrite(outputs, target.paths)
    run, tally, flags = Run(target.paths, job, outputs), Tally(), shaping_flags()
    with _os_errors(), ExitStack() as stack:
        executor = None
        if dask:
            executor, workers = stack.enter_context(_dask(dask))
            jobs = jobs or workers
        reports = list(_reports(stack, flags, report, junit, html))
        to_stderr = "-" in outputs
        console = Console(run, tally, flags, verbosity=verbose - quiet, to_stderr=to_stderr)
        interrupts = stack.enter_context(_held_interrupts())
        with closing(run.batches(jobs=jobs, executor=executor, fail_fast=fail_fast)) as batches:
            for results in batches:
                tally.add(results)
                for each in (*reports, console):
                    each.add(results)
                if interrupts:
                    break
        succeeded = run.complete and tally.succeeded and not run.unmet_ids()
        notes = [*run.notes(), *_notes(run, tally, target.selection, interrupted=bool(interrupts))]
        for each in reports:
            each.finish(notes, succeeded=succeeded)
    with _os_errors():  # Last, so that no `ok` comes before a report that cannot be closed.
        console.finish(notes, succeeded=succeeded)
    sys.exit(0 if succeeded else 1)


def _notes(run: Run, tally: Tally, selection: Selection, *, interrupted: bool) -> Iterator[str]:
    if first := tally.first_unchecked:
        others = f"; -v names those of all {tally.unchecked:,} results" * (tally.unchecked > 1)
        yield f"{first.id} has the unknown, unchecked field {first.unchecked[0]}{others}"
    if run.complete and not tally.statuses:
        yield from _selection_hints(selection)
    if run.undiagnosed:
        yield f"{run.undiagnosed:,} failures have no changes or trace; their rerun gives both"
    if not run.complete:
        yield (
            "interrupted: the run is not complete"
            if interrupted
            else "stopped at the first failure"
        )
    elif tally.statuses and Status.PASS not in tally.statuses:
        yield "nothing passed"


def _selection_hints(selection: Selection) -> Iterator[str]:
    for fork in sorted(selection.forks - {name.casefold() for name in FORKS}):
        if hint := suggestion(fork, FORKS):
            yield f"no case has the fork {fork}{hint}"
    if selection.run:
        yield "--run is tried on PATH::NAME/FORK/INDEX, as `ethfixtures list` prints it"


def _refuse_to_overwrite(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    taken = set(map(os.path.realpath, inputs if outputs else ()))
    for output in outputs:
        if os.path.realpath(output) in taken:
            raise ValueError(f"{output} is also named as an input or as another report")
        taken.add(os.path.realpath(output))


def _reports(
    stack: ExitStack, flags: Sequence[str], lines: str | None, junit: str | None, html: str | None
) -> Iterator[Report]:
    """Files are opened at the start, so that a wrong path does not waste a run."""

    def opened(path: str) -> IO[bytes]:
        with wrong_call(OSError):
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            return stack.enter_context(click.open_file(path, "wb"))

    if lines:
        yield LinesReport(opened(lines), flags)
    if junit:
        from ethfixtures.suite.reports.junit import JUnitReport

        yield JUnitReport(opened(junit), flags)
    if html:
        from ethfixtures.suite.reports.page import PageReport

        yield PageReport(opened(html), flags)


@contextmanager
def _os_errors() -> Iterator[None]:
    """A full disk, say, is no cause for a traceback. Click deals with a closed pipe itself."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def _held_interrupts() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM, to stop between two batches with every report whole.

    A second Ctrl-C stops at once.
    """
    received: list[int] = []

    def hold(number: int, _: object) -> None:
        received.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _dask(address: str) -> Iterator[tuple["Executor", int]]:
    """An executor on the cluster, and how many tasks the cluster runs at once."""
    try:
        from distributed import Client
    except ImportError:
        raise click.UsageError("--dask needs the extra: pip install 'ethfixtures[dask]'") from None
    from ethfixtures.suite.workers.cluster import ClusterExecutor

    with wrong_call(OSError, ValueError):
        client = Client(address, set_as_default=False)
    with client:
        if not (threads := sum(client.nthreads().values())):
            click.echo("waiting for the Dask scheduler to get a worker", err=True)
            client.wait_for_workers(1)
        yield ClusterExecutor(client), max(threads, 1)
