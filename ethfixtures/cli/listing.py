"""`ethfixtures list`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ethfixtures.cli.options import Target, matcher_options, target_options
from ethfixtures.models.base import Malformed, Unsupported
from ethfixtures.models.state import StateTest
from ethfixtures.suite.cases import LoadedTest, selected
from ethfixtures.suite.job import Job, Piece
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.pieces import find_pieces
from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.options import DEFAULT_OPTIONS
from ethfixtures.verifiers.results import Case, Status

if TYPE_CHECKING:
    from ethfixtures.models.fixture import Fixture


@click.command("list")
@target_options
@matcher_options
@click.option(
    "--json", "as_json", is_flag=True, help="A JSON line for each: format, fork, gas limit, source."
)
def command(*, target: Target, matcher: Matcher, as_json: bool) -> None:
    """Print the id of each case that `run` would run, without running any.

    What would be skipped or cannot be read goes to standard error. Exits 1 if there is no case, or
    if something that is asked for is not there or cannot be read.
    """
    job = Job(rules=rules_of(matcher, DEFAULT_OPTIONS), selection=target.selection)
    listed, seen, unreadable = False, Sightings(), list[str]()
    line = _record if as_json else _id
    for piece in find_pieces(target.paths, job, seen):
        if lines := [line(*each) for each in runnable(piece, job, seen, unreadable)]:
            click.echo("\n".join(lines))
            listed = True
    for miss in (misses := seen.misses(target.selection, ())):
        click.echo(f"note: {printable(miss)}", err=True)
    if not listed:
        raise click.ClickException("nothing is selected")
    click.get_current_context().exit(int(bool(unreadable or misses)))


def runnable(
    piece: Piece, job: Job, seen: Sightings, unreadable: list[str]
) -> Iterator[tuple[LoadedTest, Case]]:
    """The selected cases that would run. The others are told of on standard error."""
    for loaded, case in selected(piece, job, seen):
        fixture = loaded.fixture
        if (reason := loaded.skip_reason(case)) is not None:
            click.echo(f"{Status.SKIP} {_id(loaded, case)}: {printable(reason)}", err=True)
        elif isinstance(fixture, Malformed | Unsupported):
            unreadable.append(id_ := _id(loaded, case))
            click.echo(f"{fixture.format} {id_}: {printable(fixture.reason)}", err=True)
        else:
            yield loaded, case


def _id(loaded: LoadedTest, case: Case) -> str:
    return printable(loaded.id_of(case))


def _record(loaded: LoadedTest, case: Case) -> str:
    test = loaded.fixture
    info = getattr(test, "info", {})
    sources = (info.get(key) for key in ("url", "source"))
    return json.dumps(
        {
            "id": loaded.id_of(case),
            "path": test.path,
            "name": test.name,
            "format": test.format,
            "fork": case.fork,
            "index": case.index,
            "gas_limit": _gas_limit(test, case),
            "source": next((each for each in sources if each and isinstance(each, str)), None),
        }
    )


def _gas_limit(test: "Fixture", case: Case) -> int | None:
    """That of a state test's transaction, or of a chain's genesis."""
    if isinstance(test, StateTest) and case.index is not None:
        limits, at = test.transaction.gas_limit, test.post[case.fork][case.index].indexes.gas
        return limits[at] if 0 <= at < len(limits) else None
    holder = getattr(test, "group", None) or test
    header = getattr(holder, "genesis", None) or getattr(holder, "environment", None)
    return getattr(header, "gas_limit", None)
