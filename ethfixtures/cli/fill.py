"""`ethfixtures fill`."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click
from attrs import evolve

from ethfixtures.cli.options import (
    exclude_fork_option,
    listed,
    timeout_option,
    writing_fork_options,
    wrong_call,
)
from ethfixtures.cli.saving import save
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.engines.protocol import Engine
from ethfixtures.engines.registry import engine_named
from ethfixtures.forks.names import Own, UnknownForkError
from ethfixtures.forks.ranges import forks_listed, is_chosen
from ethfixtures.forks.schedule import schedule_named
from ethfixtures.models.base import Malformed, Unsupported
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.text import dumps
from ethfixtures.suite.inputs.loading import load
from ethfixtures.suite.inputs.source import located, plain_name
from ethfixtures.suite.pieces import file_of
from ethfixtures.suite.reports.wording import printable
from ethfixtures.suite.workers.delegate import Delegate, LostCallError
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.filling.api import (
    FillError,
    fill,
    fill_as_chains,
    fill_as_transactions,
    forks_of,
)
from ethfixtures.verifiers.results import Case, case_id

if TYPE_CHECKING:
    from ethfixtures.models.fixture import Fixture

_MERGED_TABLE = (
    "note: a test with currentRandom runs {0} on the opcodes of Paris, as in go-stablenet."
    " For those of a real block, fill for {0}+3855+3860+1153+5656+6780+7702."
)


@click.command("fill", short_help="Compute what tests should expect.")
@click.argument("named", metavar="SOURCE")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="The file to write; for a folder or archive, the folder.  [default: standard output]",
)
@click.option(
    "--fork", "forks", multiple=True, metavar="NAME", help="Fill for this fork or range of forks."
)
@exclude_fork_option
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["blockchain", "transaction"]),
    help="Write each case of a state test as a test of this format.",
)
@click.option(
    "--engine", default=BUILT_IN.name, show_default=True, metavar="NAME", help="What computes."
)
@writing_fork_options
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@timeout_option("one test")
def command(
    named: str,
    output: Path | None,
    forks: Sequence[str],
    exclude_forks: Sequence[str],
    format_name: str | None,
    engine: str,
    own: Own,
    overwrite: bool,
    timeout: float,
) -> None:
    """Compute what the tests in SOURCE should expect, and write them out.

    SOURCE is a file, folder or archive, or the id of one test or case.
    A file is written only if all its tests can be filled. Exits 1 if any cannot.
    """
    id_ = None if os.path.exists(named) else named
    if (file := named if id_ is None else file_of(id_)) is None:
        raise click.UsageError(printable(f"{named}: no such file or folder"))
    source = Path(file)
    excluded = frozenset(listed(exclude_forks))
    with wrong_call(UnknownEngineError, UnknownForkError, ValueError):
        forks = forks_listed(listed(forks), excluded)
        filler = engine_named(engine)
        two_tabled = [name for name in forks if schedule_named(name, own).fork_at(0, 0).after_merge]
    context = click.get_current_context()
    work = partial(_attempt, forks, excluded, format_name, filler, own)
    delegate = context.with_resource(Delegate(work, timeout))
    written = failed = 0
    found = _tests(source, output) if id_ is None else _tests_with(id_, file)
    for path, group in groupby(found, key=lambda test: located(test.path)):
        tests, target = list(group), _target(source if id_ is None else Path(path), path, output)
        if id_ is not None and target is not None and target.resolve() == source.resolve():
            raise click.UsageError("a part of a file cannot replace the whole; name the file")
        try:
            if target is not None and not overwrite and os.path.lexists(target):
                raise click.ClickException(printable(f"{target} exists; --overwrite replaces it"))
            if (text := _filled_text(tests, delegate)) is None:
                click.echo(printable(f"{path} has only excluded forks"), err=True)
                continue
            if target is None:
                click.echo(text, nl=False)
            else:
                save(target, text, overwrite=overwrite)
                click.echo(printable(f"wrote {target}"), err=True)
            written += 1
        except click.ClickException as refusal:
            refusal.show()
            failed += 1
        has_random = any(
            isinstance(test, StateTest) and test.env.random is not None for test in tests
        )
        if has_random and two_tabled and "+" not in two_tabled[0]:
            click.echo(_MERGED_TABLE.format(two_tabled[0]), err=True)
            two_tabled.clear()
    if not written + failed:
        raise click.ClickException(printable(f"{named} holds no tests to fill"))
    context.exit(int(failed > 0))


def _tests(source: Path, output: Path | None) -> Iterator["Fixture"]:
    if source.is_dir() and output and source.resolve() in output.resolve().parents:
        raise click.UsageError("--output is inside SOURCE, so what is written would be read again")
    return load(source)


def _tests_with(id_: str, file: str) -> Iterator["Fixture"]:
    """The test that an id names. Of a state test's cases, a case's id keeps only that one."""
    for test in load(file):
        if id_ in (test.path, case_id(test.path, test.name)) or (
            not test.name and test.path == file
        ):
            yield test
        elif id_.startswith(case_id(test.path, test.name)):
            for case in cases(test):
                if id_ == case_id(test.path, test.name, case.fork, case.index):
                    yield _only(test, case)


def _only(test: "Fixture", case: Case) -> "Fixture":
    if not isinstance(test, StateTest):
        return test
    return evolve(test, post={case.fork: (test.post[case.fork][case.index or 0],)})


def _target(source: Path, path: str, output: Path | None) -> Path | None:
    """Where the tests of one file go. A folder or archive keeps its layout."""
    if Path(path) == source:
        return output / plain_name(source.name) if output and output.is_dir() else output
    if output is None:
        raise click.UsageError("a folder or archive needs --output, the folder to write to")
    # Rooting the name first keeps an archive's `..` from leading out of the folder.
    inside = os.path.normpath("/" + path.removeprefix(str(source)).lstrip("/!:"))
    return output / plain_name(inside.lstrip("/"))


def _filled_text(
    tests: Sequence["Fixture"], attempt: "Delegate[list[Fixture] | str]"
) -> str | None:
    filled: list[Fixture] = []
    for test in tests:
        try:
            outcome = attempt(test)
        except LostCallError as error:
            outcome = str(error)
        if isinstance(outcome, str):
            raise click.ClickException(printable(f"{case_id(test.path, test.name)}: {outcome}"))
        filled += outcome
    if not filled:
        return None
    try:
        return dumps(evolve(test, name=test.name or Path(tests[0].path).stem) for test in filled)
    except ValueError as error:
        raise click.ClickException(printable(f"{tests[0].path}: {error}")) from None


def _attempt(
    forks: Sequence[str],
    excluded: frozenset[str],
    format_name: str | None,
    engine: Engine,
    own: Own,
    test: "Fixture",
) -> "list[Fixture] | str":
    """What the test becomes, or why it cannot be filled."""
    if excluded and not forks and (its_own := forks_of(test)):
        forks = [fork for fork in its_own if is_chosen(fork, frozenset(), excluded)]
        if not forks:
            return []
    try:
        return list(_filled(test, forks, format_name, engine, own))
    except Exception as error:  # An engine's crash costs this file and no other.
        return str(error) if isinstance(error, FillError) else f"{type(error).__name__}: {error}"


def _filled(
    test: "Fixture", forks: Sequence[str], format_name: str | None, engine: Engine, own: Own
) -> Iterator["Fixture"]:
    if format_name not in (None, test.format) and not isinstance(test, Malformed | Unsupported):
        if not isinstance(test, StateTest):
            raise FillError(f"only a state test can be written as a {format_name} test")
        convert = fill_as_chains if format_name == "blockchain" else fill_as_transactions
        yield from convert(test, *forks, engine=engine, own=own)
    elif isinstance(test, BlockchainTest) and len(forks) > 1:
        for fork in forks:
            yield fill(evolve(test, name=f"{test.name}_{fork}"), fork, engine=engine, own=own)
    else:
        yield fill(test, *forks, engine=engine, own=own)
