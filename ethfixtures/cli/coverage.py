"""`ethfixtures coverage`."""

import json
import sys
from pathlib import Path

import click

from ethfixtures.cli.options import Target, matcher_options, target_options, wrong_call
from ethfixtures.cli.saving import save
from ethfixtures.cli.surveying import Surveying, surveying_options
from ethfixtures.forks.names import UnknownForkError, fork_named
from ethfixtures.suite.coverage import wording
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.reports.wording import printable


@click.command("coverage")
@target_options
@matcher_options
@surveying_options
@click.option("--mutate", is_flag=True, help="Make each rule wrong, and see if any case notices.")
@click.option("--since", metavar="FORK", help="Only what differs from this fork.")
@click.option("--fail-under", type=float, metavar="PERCENT", help="Exit 1 if a fork has less.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object, by fork.")
@click.option("--html", metavar="FILE", help="Write a web page with heat maps.")
@click.option("-v", "--verbose", is_flag=True, help="Also list what is covered, and by which case.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the table and any notes.")
def command(
    *,
    target: Target,
    matcher: Matcher,
    surveying: Surveying,
    mutate: bool,
    since: str | None,
    fail_under: float | None,
    as_json: bool,
    html: str | None,
    verbose: bool,
    quiet: bool,
) -> None:
    """Show, for each fork, the opcodes, precompiles, transaction types and rejections that the
    passing cases reach. With --mutate, also the rules that could be wrong and no case fail.

    Exits 1 if no case counts, if something asked for is not there, or under --fail-under.
    """
    if fail_under is not None and not 0 <= fail_under <= 100:
        raise click.UsageError("--fail-under takes a percentage, from 0 to 100")
    with wrong_call(UnknownForkError, ValueError, OSError):
        earlier = None if since is None else fork_named(since, surveying.options.forks)
        if html is not None:
            _require_replaceable(html)
    found = surveying.survey(target, matcher, mutate=mutate, since=earlier)
    forks, notes = found.forks, found.notes
    short = [name for name, each in forks.items() if each.percent < (fail_under or 0)]
    notes += [f"{name} is under {fail_under:g}%: {wording.headline(forks[name])}" for name in short]
    if not forks:
        notes.append(f"no case passes under a fork: {found.tally}")
    if as_json:
        click.echo(json.dumps({name: wording.as_json(it) for name, it in forks.items()}, indent=2))
    elif forks:
        listed = () if quiet else forks.items()
        lines = [line for each in listed for line in wording.details(*each, verbose=verbose)]
        click.echo("\n".join((*lines, *wording.table(forks))))
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)
    if html is not None:
        from ethfixtures.suite.coverage.page import page

        save(Path(html), page(forks, notes), overwrite=True)
    sys.exit(0 if forks and found.is_whole and not short else 1)


def _require_replaceable(path: str) -> None:
    from ethfixtures.suite.coverage.page import OPENING
    from ethfixtures.suite.reports.files import is_replaceable

    if Path(path).is_dir() or not is_replaceable(path, OPENING):
        raise ValueError(f"{path} exists and is no such report, so it is left alone")
