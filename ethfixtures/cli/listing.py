"""`ethfixtures list`."""

import click

from ethfixtures.cli.options import Target, matcher_options, target_options
from ethfixtures.models.base import Malformed, Unsupported
from ethfixtures.suite.cases import selected
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.pieces import find_pieces
from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.options import DEFAULT_OPTIONS
from ethfixtures.verifiers.results import Status


@click.command("list", short_help="Print the ids of the cases that `run` would run.")
@target_options
@matcher_options
def command(*, target: Target, matcher: Matcher) -> None:
    """Print the id of each case that `run` would run, without running any.

    What would be skipped or cannot be read goes to standard error. Exits 1 if there is no case, or
    if something that is asked for is not there or cannot be read.
    """
    job = Job(rules=rules_of(matcher, DEFAULT_OPTIONS), selection=target.selection)
    listed = unreadable = False
    seen = Sightings()
    for piece in find_pieces(target.paths, job, seen):
        ids = []
        for loaded, case in selected(piece, job, seen):
            fixture = loaded.fixture
            id_ = printable(loaded.id_of(case))
            if (reason := loaded.skip_reason(case)) is not None:
                click.echo(f"{Status.SKIP} {id_}: {printable(reason)}", err=True)
            elif isinstance(fixture, Malformed | Unsupported):
                click.echo(f"{fixture.format} {id_}: {printable(fixture.reason)}", err=True)
                unreadable = True
            else:
                ids.append(id_)
        if ids:
            click.echo("\n".join(ids))
            listed = True
    for miss in (misses := seen.misses(target.selection, ())):
        click.echo(f"note: {printable(miss)}", err=True)
    if not listed:
        raise click.ClickException("nothing is selected")
    click.get_current_context().exit(int(unreadable or bool(misses)))
