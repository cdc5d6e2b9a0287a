"""`ethfixtures run`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
from attrs import evolve

from ethfixtures.cli.console import Console
from ethfixtures.cli.options import (
    Target,
    engine_options,
    jobs_option,
    matcher_options,
    scheme_options,
    shaping_flags,
    target_options,
    timeout_option,
    wrong_call,
)
from ethfixtures.cli.process import STOPS, handling
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.diagnosing import DEFAULT_DIAGNOSES
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import load_matcher, rules_of
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.reports.files import UNFINISHED, ReportFiles
from ethfixtures.suite.reports.setting import Setting
from ethfixtures.suite.reports.tally import Tally
from ethfixtures.suite.reports.unsupported import UnsupportedResults
from ethfixtures.suite.reports.wording import ACCEPTED, counted, printable, quoted
from ethfixtures.suite.run import Run
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Status

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ethfixtures.suite.matching.accepting import Acceptance


@click.command("run")
@target_options
@matcher_options
@scheme_options
@engine_options
@jobs_option
@click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@timeout_option("one case")
@click.option("-x", "--fail-fast", is_flag=True, help="Stop at the first failure.")
@click.option(
    "--diagnose",
    type=click.IntRange(0),
    default=DEFAULT_DIAGNOSES,
    show_default=True,
    metavar="N",
    help="Give changes and a trace for N failures; 0 also seeks no causes.",
)
@click.option("--report", metavar="FILE", help="Write a JSON line for each result; - for stdout.")
@click.option("--junit", metavar="FILE", help="Write JUnit XML.")
@click.option("--html", metavar="FILE", help="Write a self-contained web page.")
@click.option(
    "--save-failures",
    "accepted",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write or update a matcher file that accepts this run's failures.",
)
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
    accepted: Path | None,
    verbose: bool,
    quiet: bool,
) -> None:
    """Verify the fixtures in files, folders and archives.

    Exits 0 if something passed and all the rest are known failures or skips, 2 for a wrong call,
    and 1 otherwise. Failures that --save-failures has written down count as known.
    """
    with wrong_call(ValueError, OSError):
        reports = ReportFiles(target.paths, report, junit, html)
        acceptance = None
        if accepted is not None:
            acceptance, matcher = _accepting(accepted, target, matcher, reports)
        job = Job(
            rules=rules_of(matcher, options),
            selection=target.selection,
            schemes=schemes,
            options=options,
            diagnoses=diagnose if reports.paths or accepted or not quiet else 0,
            timeout=timeout,
        )
    run, tally = Run(target.paths, job, reports.paths), Tally()
    tested = _tested(options.engine) if reports.paths else {}
    setting = Setting(target.paths, tuple(shaping_flags()), frozenset(schemes), tested)
    to_stderr = "-" in reports.paths
    console = Console(run, tally, setting, verbosity=verbose - quiet, to_stderr=to_stderr)
    unsupported = UnsupportedResults()
    readers = [tally.add, unsupported.add, reports.add, console.add]
    readers += [acceptance.add] if acceptance else []
    with ExitStack() as stack:
        with wrong_call(OSError):
            reports.open(stack, setting)
        executor = None
        if dask:
            executor, workers = stack.enter_context(_dask(dask))
            jobs = jobs or workers
        interrupts = stack.enter_context(_held_interrupts())
        try:
            with closing(run.batches(jobs=jobs, executor=executor, fail_fast=fail_fast)) as batches:
                for results in batches:
                    for add in readers:
                        add(results)
                    if interrupts:
                        break
        finally:  # Also after a closed pipe or a second Ctrl-C.
            succeeded = run.complete and tally.succeeded and not run.misses()
            notes = [*unsupported.notes(), *run.notes()]
            notes += _notes(run, tally, target.selection, brief=quiet and not reports.paths)
            if not run.complete:
                is_early = fail_fast and not ACCEPTED.issuperset(tally.statuses)
                notes.append("stopped at the first failure" if is_early else UNFINISHED)
            reports.finish(notes, succeeded=succeeded)
    if accepted and acceptance and run.complete:
        saved = acceptance.saved(console.causes.groups)
        from ethfixtures.cli.saving import save

        save(accepted, saved.text, overwrite=True)
        notes.append(
            f"{accepted} has {counted(saved.added, 'new id')}, and {saved.removed:,} stale ones"
            f" are gone; run with --matcher {quoted(str(accepted))}"
        )
        has_passes = Status.PASS in tally.statuses or saved.removed > 0
        succeeded = has_passes and not saved.left and not run.misses()
    elif accepted:
        notes.append(f"{accepted} is left as it was, since the run is not complete")
    # Last, so that no `ok` comes before a report that cannot be closed.
    console.finish(notes, succeeded=succeeded)
    sys.exit(0 if succeeded else 1)


def _accepting(
    path: Path, target: Target, matcher: Matcher, reports: ReportFiles
) -> tuple["Acceptance", Matcher]:
    """The run goes by the file's rules too. What is no matcher file is refused, and so is safe."""
    from ethfixtures.suite.matching.accepting import Acceptance

    if os.path.realpath(path) in map(os.path.realpath, reports.paths):
        raise ValueError(f"{path} is also named as a report")
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    if text:
        own = load_matcher(path)
        fresh = tuple(rule for rule in own.rules if rule not in matcher.rules)
        matcher += evolve(own, rules=fresh)
    return Acceptance(text, target.paths), matcher


def _tested(engine: Engine) -> dict[str, str]:
    from datetime import UTC, datetime

    from ethfixtures.cli.version import version_text

    arguments = click.get_current_context().meta["arguments"]
    ours = version_text()
    return {
        "engine": printable(engine.name),
        "engine_version": ours if engine is BUILT_IN else engine.version,
        "ethfixtures": ours,
        "command": " ".join(map(quoted, ("ethfixtures", *arguments))),
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
    }


def _notes(run: Run, tally: Tally, selection: Selection, *, brief: bool) -> Iterator[str]:
    if first := tally.first_unchecked:
        others = f"; -v names those of all {tally.unchecked:,} results" * (tally.unchecked > 1)
        yield f"{first.id} has the unchecked field {first.unchecked[0]}{others}"
    counts = tally.eip7610[True], tally.eip7610[False]
    # Only a mix calls for action, as no client can follow both rules.
    if all(counts) or (any(counts) and not brief):
        yield (
            f"of the results that reach a creation over bare storage, {counts[0]:,} follow EIP-7610"
            f" and {counts[1]:,} do not; -v names them"
        )
    if run.complete and not tally.statuses and selection.run:
        yield "--run is tried on PATH::NAME/FORK/INDEX, as `ethfixtures list` prints it"
    if run.unattributed:
        yield (
            f"{run.unattributed:,} failures are grouped by their mismatches alone;"
            " a higher --diagnose allows more time for finding causes"
        )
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
