"""`ethfixtures diff --fork A --against B`."""

from collections import Counter
from collections.abc import Sequence

import click

from ethfixtures.cli.options import Target, wrong_call
from ethfixtures.forks.names import UnknownForkError
from ethfixtures.suite.fork_diffing import ForkDifference, Kind, differences, fork_job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.reports.wording import printable
from ethfixtures.suite.run import Run
from ethfixtures.verifiers.options import Options

_CHANGES = (Kind.GAS_ONLY, Kind.STATE, Kind.VALIDITY)  # The gravest last, next to the summary.
_CASES_SHOWN = 20
_LINES_SHOWN = 4


def compare_forks(
    target: Target,
    against: str,
    options: Options,
    matcher: Matcher,
    timeout: float,
    jobs: int | None,
    *,
    verbose: bool,
) -> int:
    """Gives the exit code."""
    forks = sorted(target.selection.forks)
    if len(forks) != 1 or ".." in forks[0]:
        raise click.UsageError("--against needs one --fork, whose cases are run under both")
    with wrong_call(UnknownForkError, ValueError):
        job = fork_job(forks[0], against, options, matcher, target.selection, timeout)
    run = Run(target.paths, job)
    tally: Counter[Kind] = Counter()
    found: dict[Kind, list[ForkDifference]] = {kind: [] for kind in (Kind.NOT_COMPARED, *_CHANGES)}
    for each in differences(run, jobs):
        tally[each.kind] += 1
        found.get(each.kind, []).append(each)
    for kind, cases in found.items():
        if cases:
            _show(kind, sorted(cases, key=lambda each: each.id), verbose=verbose)
    if by_logs := sum(map(_is_only_logs, found[Kind.STATE])):
        click.echo(f"note: {by_logs:,} of the changes of state are only in logs")
    for note in run.misses():
        click.echo(f"note: {printable(note)}")
    if not tally:
        raise click.ClickException("nothing is selected")
    click.echo(", ".join(f"{tally[kind]:,} {kind}" for kind in Kind if tally[kind]))
    return int(bool(run.misses()) or set(tally) - {Kind.SKIPPED} != {Kind.SAME})


def _show(kind: Kind, cases: Sequence[ForkDifference], *, verbose: bool) -> None:
    click.echo(click.style(f"{kind}: {len(cases):,}", bold=True))
    for case in cases if verbose else cases[:_CASES_SHOWN]:
        lines = [f"{it.claim}: {it.expected} -> {it.found}" for it in case.mismatches]
        if len(lines) > _LINES_SHOWN and not verbose:
            lines[_LINES_SHOWN:] = ["..."]
        click.echo("  " + "\n    ".join(map(printable, [case.id, *(lines or [case.reason])])))
    if len(cases) > _CASES_SHOWN and not verbose:
        click.echo(f"  and {len(cases) - _CASES_SHOWN:,} more, which -v shows")
    click.echo()


def _is_only_logs(case: ForkDifference) -> bool:
    claims = (each.claim for each in case.mismatches)
    return all(it.endswith((".logs", ".gasUsed")) or it.startswith("fees") for it in claims)
