"""`ethfixtures fill`."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click
from attrs import Factory, define

from ethfixtures.cli.options import (
    contracts_option,
    exclude_fork_option,
    installed,
    listed,
    timeout_option,
    writing_fork_options,
    wrong_call,
)
from ethfixtures.cli.saving import save
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.forks.names import Own, UnknownForkError
from ethfixtures.forks.ranges import forks_listed
from ethfixtures.forks.schedule import schedule_named
from ethfixtures.models.state import StateTest
from ethfixtures.suite.filling import FillJob, SourceFile, Written, file_text, source_files
from ethfixtures.suite.inputs.source import plain_name
from ethfixtures.suite.pieces import file_of
from ethfixtures.suite.reports.wording import printable
from ethfixtures.suite.workers.delegate import Delegate, LostCallError
from ethfixtures.verifiers.filling.api import options_for
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.filling.filled import Fate, Format
from ethfixtures.verifiers.results import case_id

if TYPE_CHECKING:
    from ethfixtures.models.anzeon import Contracts

_CHANGES_SHOWN = 10
_TURNS = (
    (Fate.VALID, Fate.REJECTED),
    (Fate.REJECTED, Fate.VALID),
    (Fate.SUCCESS, Fate.FAILURE),
    (Fate.FAILURE, Fate.SUCCESS),
)
_MERGED_TABLE = (
    "note: a test with currentRandom runs {0} on the opcodes of Paris, as in go-stablenet."
    " For those of a real block, fill for {0}+3855+3860+1153+5656+6780+7702."
)


@click.command("fill")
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
    type=click.Choice(get_args(Format)),
    help="The format to write.  [default: each test's own]",
)
@click.option(
    "--engine", default=BUILT_IN.name, show_default=True, metavar="NAME", help="What computes."
)
@writing_fork_options
@contracts_option
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@click.option("--list-changes", is_flag=True, help="Name every case whose outcome has changed.")
@timeout_option("one test")
def command(
    named: str,
    output: Path | None,
    forks: Sequence[str],
    exclude_forks: Sequence[str],
    format_name: Format | None,
    engine: str,
    own: Own,
    contracts: "Contracts | None",
    overwrite: bool,
    list_changes: bool,
    timeout: float,
) -> None:
    """Compute what the tests in SOURCE should expect, and write them out.

    SOURCE is a file of tests, a Python file of drafts, a folder or archive, or the id of one test.
    A file is written only if all its tests do what they say. Exits 1 if any does not.
    """
    named = installed(named)
    id_ = None if os.path.exists(named) else named
    if (file := named if id_ is None else file_of(id_)) is None:
        raise click.UsageError(printable(f"{named}: no such file or folder"))
    source = Path(file)
    excluded = frozenset(listed(exclude_forks))
    with wrong_call(UnknownEngineError, UnknownForkError, ValueError):
        forks = forks_listed(listed(forks), excluded)
        job = FillJob(forks, excluded, format_name, options_for((), engine, own, contracts))
        two_tabled = [name for name in forks if schedule_named(name, own).fork_at(0, 0).after_merge]
    if source.is_dir() and output and source.resolve() in output.resolve().parents:
        raise click.UsageError("--output is inside SOURCE, so what is written would be read again")
    context = click.get_current_context()
    delegate = context.with_resource(Delegate(job.attempt, timeout))
    tally = _Tally(list_changes)
    for each in source_files(file, id_):
        target = _target(source if id_ is None else Path(each.path), each.path, output)
        if target is not None and target.resolve() == source.resolve():
            if source.suffix == ".py":
                raise click.UsageError("--output would replace the drafts themselves")
            if id_ is not None:
                raise click.UsageError("a part of a file cannot replace the whole; name the file")
        try:
            _fill_file(each, target, overwrite, delegate, tally)
        except click.ClickException as refusal:
            refusal.show()
            tally.has_failed = True
        has_random = any(
            isinstance(it, StateTest) and it.env.random is not None and it.post.keys() & two_tabled
            for it in each.tests
        )
        if has_random and "+" not in two_tabled[0]:
            _say(_MERGED_TABLE.format(two_tabled[0]))
            two_tabled.clear()
    if tally.cases:
        _say(tally.summary())
    elif not tally.has_failed:
        wanted = " for these forks and this format" * bool(tally.left_out)
        raise click.ClickException(printable(f"{named} holds no tests to fill{wanted}"))
    context.exit(int(tally.has_failed))


@define
class _Tally:
    lists_all: bool
    has_failed: bool = False
    cases: int = 0
    left_out: int = 0
    turns: Counter[tuple[Fate, Fate]] = Factory(Counter)

    def add(self, written: Written) -> None:
        self.cases += written.cases
        for case, before, after in written.changes:
            self.turns[before, after] += 1
            if self.lists_all or self.turns.total() <= _CHANGES_SHOWN:
                _say(f"  {before} to {after}: {case}")

    def summary(self) -> str:
        parts = [f"filled {self.cases} case{'s' * (self.cases > 1)}"]
        if self.left_out:
            parts.append(f"tests left out, as not for these forks or this format: {self.left_out}")
        if total := self.turns.total():
            counts = (f"{self.turns[old, new]} {old} to {new}" for old, new in _TURNS)
            is_cut = total > _CHANGES_SHOWN and not self.lists_all
            hint = " (--list-changes names them all)" * is_cut
            parts.append(f"{total} changed: {', '.join(counts)}{hint}")
        return "; ".join(parts)


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _fill_file(
    file: SourceFile,
    target: Path | None,
    overwrite: bool,
    attempt: Delegate[Written | str],
    tally: _Tally,
) -> None:
    """Every test is tried, so that one run tells of all that are wrong."""
    if target is not None and not overwrite and os.path.lexists(target):
        raise click.ClickException(printable(f"{target} exists; --overwrite replaces it"))
    written: list[Written] = []
    for test in file.tests:
        try:
            outcome = attempt(test)
        except LostCallError as error:
            outcome = str(error)
        if isinstance(outcome, str):
            _say(f"Error: {case_id(file.path, test.name)}: {outcome}")
            tally.has_failed = True
        else:
            written.append(outcome)
    if len(written) < len(file.tests):
        return
    tally.left_out += sum(not each.members for each in written)
    if not (members := [member for each in written for member in each.members]):
        return
    try:
        text = file_text(members)
    except FillError as error:
        raise click.ClickException(printable(f"{file.path}: {error}")) from None
    if target is None:
        click.echo(text, nl=False)
    else:
        save(target, text, overwrite=overwrite)
        _say(f"wrote {target}")
    for each in written:
        tally.add(each)


def _target(source: Path, path: str, output: Path | None) -> Path | None:
    """Where the tests of one file go. A folder or archive keeps its layout."""
    if Path(path) == source:
        return output / _file_name(source.name) if output and output.is_dir() else output
    if output is None:
        raise click.UsageError("a folder or archive needs --output, the folder to write to")
    # Rooting the name first keeps an archive's `..` from leading out of the folder.
    inside = os.path.normpath("/" + path.removeprefix(str(source)).lstrip("/!:"))
    return output / _file_name(inside.lstrip("/"))


def _file_name(name: str) -> str:
    return name.removesuffix(".py") + ".json" if name.endswith(".py") else plain_name(name)
