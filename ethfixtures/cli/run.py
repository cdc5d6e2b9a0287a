"""`ethfixtures run`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import click

from ethfixtures.cli.console import Console
from ethfixtures.cli.options import (
    Target,
    engine_options,
    matcher_options,
    scheme_options,
    shaping_flags,
    target_options,
    timeout_option,
    wrong_call,
)
from ethfixtures.cli.process import STOPS, handling
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.diagnosing import DEFAULT_DIAGNOSES
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.reports.files import UNFINISHED, ReportFiles
from ethfixtures.suite.reports.tally import Tally
from ethfixtures.suite.reports.unsupported import UnsupportedResults
from ethfixtures.suite.reports.wording import ACCEPTED
from ethfixtures.suite.run import Run
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Status

if TYPE_CHECKING:
    from concurrent.futures import Executor


@click.command("run")
@target_options
@matcher_options
@scheme_options
@engine_options
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
)
@click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@timeout_option("one case")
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
    with wrong_call(ValueError, OSError):
        reports = ReportFiles(target.paths, report, junit, html)
        job = Job(
            rules=rules_of(matcher, options),
            selection=target.selection,
            schemes=schemes,
            options=options,
            diagnoses=diagnose if reports.paths or not quiet else 0,
            timeout=timeout,
        )
    run, tally, flags = Run(target.paths, job, reports.paths), Tally(), shaping_flags()
    console = Console(run, tally, flags, verbosity=verbose - quiet, to_stderr="-" in reports.paths)
    unsupported = UnsupportedResults()
    with ExitStack() as stack:
        with wrong_call(OSError):
            reports.open(stack, flags)
        executor = None
        if dask:
            executor, workers = stack.enter_context(_dask(dask))
            jobs = jobs or workers
        interrupts = stack.enter_context(_held_interrupts())
        try:
            with closing(run.batches(jobs=jobs, executor=executor, fail_fast=fail_fast)) as batches:
                for results in batches:
                    for each in (tally, unsupported, reports, console):
                        each.add(results)
                    if interrupts:
                        break
        finally:  # Also after a closed pipe or a second Ctrl-C.
            succeeded = run.complete and tally.succeeded and not run.misses()
            notes = [*unsupported.notes(), *run.notes(), *_notes(run, tally, target.selection)]
            if not run.complete:
                is_early = fail_fast and not ACCEPTED.issuperset(tally.statuses)
                notes.append("stopped at the first failure" if is_early else UNFINISHED)
            reports.finish(notes, succeeded=succeeded)
    # Last, so that no `ok` comes before a report that cannot be closed.
    console.finish(notes, succeeded=succeeded)
    sys.exit(0 if succeeded else 1)


def _notes(run: Run, tally: Tally, selection: Selection) -> Iterator[str]:
    if first := tally.first_unchecked:
        others = f"; -v names those of all {tally.unchecked:,} results" * (tally.unchecked > 1)
        yield f"{first.id} has the unchecked field {first.unchecked[0]}{others}"
    if any(counts := (tally.eip7610[True], tally.eip7610[False])):
        yield (
            f"of the results that reach a creation over bare storage, {counts[0]:,} follow EIP-7610"
            f" and {counts[1]:,} do not; -v names them"
        )
    if run.complete and not tally.statuses and selection.run:
        yield "--run is tried on PATH::NAME/FORK/INDEX, as `ethfixtures list` prints it"
    if run.undiagnosed:
        yield f"{run.undiagnosed:,} failures have no changes or trace; their rerun gives both"
    if run.complete and tally.statuses and Status.PASS not in tally.statuses:
        yield "nothing passed"


@contextmanager
def _held_interrupts() -> Iterator[list[int]]:
    """Note Ctrl-C, SIGTERM and SIGHUP, to stop between two batches with every report whole.

    A second Ctrl-C stops at once.
    """
    received: list[int] = []

    def hold(number: int, _: object) -> None:
        received.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with handling((signal.SIGINT, *STOPS), hold):
        yield received


@contextmanager
def _dask(address: str) -> Iterator[tuple["Executor", int]]:
    """An executor on the cluster, and how many tasks the cluster runs at once."""
    try:
        from distributed import Client
    except ImportError:
        raise click.UsageError("--dask needs the extra: pip install 'ethfixtures[dask]'") from None

    with wrong_call(OSError, ValueError):
        client = Client(address, set_as_default=False)
    with client:
        if not (threads := sum(client.nthreads().values())):
            click.echo("waiting for the Dask scheduler to get a worker", err=True)
            client.wait_for_workers(1)
        yield client.get_executor(pure=False), max(threads, 1)
