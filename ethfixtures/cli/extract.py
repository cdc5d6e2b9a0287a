"""`ethfixtures extract`."""

import os
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path, PurePath

import click
from attrs import evolve

from ethfixtures.cli.listing import runnable
from ethfixtures.cli.options import Target, matcher_options, target_options
from ethfixtures.cli.saving import save
from ethfixtures.cli.surveying import Surveying, surveying_options
from ethfixtures.suite.cases import LoadedTest
from ethfixtures.suite.extracting import Layout, file_text, kept_text
from ethfixtures.suite.inputs.source import ARCHIVE_SUFFIXES
from ethfixtures.suite.job import Piece
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.pieces import find_pieces
from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.results import Case


@click.command("extract")
@target_options
@matcher_options
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="A new or empty folder.",
)
@click.option(
    "--smallest", is_flag=True, help="Only a few quick cases that reach and notice all the rest do."
)
@surveying_options
def command(
    *, target: Target, matcher: Matcher, output: Path, smallest: bool, surveying: Surveying
) -> None:
    """Write the cases that `run` would run into a folder, as they are written in their files.

    Exits 1 if there is no case, or if something that is asked for is not there or cannot be read.
    With --smallest, also if a case does not pass: it is left out.
    """
    if output.exists() and any(output.iterdir()):
        raise click.UsageError(printable(f"{output} is not empty"))
    for path in target.paths:
        if output.resolve().is_relative_to(os.path.realpath(path)):
            raise click.UsageError(printable(f"{output} lies inside {path}, which is read"))
    is_whole, of = True, ""
    if smallest:
        from ethfixtures.verifiers.coverage.api import smallest_subset

        found = surveying.survey(target, matcher, mutate=True)
        for note in found.notes:
            click.echo(f"note: {printable(note)}", err=True)
        if not (ids := smallest_subset(found.samples, found.forks)):
            raise click.ClickException(f"no case passes under a fork: {found.tally}")
        is_whole, of = found.is_whole and found.tally.succeeded, f" of {len(found.samples):,}"
        target = Target(target.paths, evolve(target.selection, ids=ids, forks=()))
    job, seen, faults = surveying.job(target, matcher), Sightings(), list[str]()
    layout, counts = Layout(), []
    for root in dict.fromkeys(target.paths):
        for piece in find_pieces([root], job, seen):
            name = _name(piece, root, is_alone=len(target.paths) == 1)
            if count := _write(runnable(piece, job, seen, faults), name, output, layout):
                counts.append(count)
    for miss in (misses := seen.misses(target.selection, job.options.forks)):
        click.echo(f"note: {printable(miss)}", err=True)
    if not counts:
        raise click.ClickException("nothing is selected")
    click.echo(printable(f"wrote {sum(counts):,}{of} cases in {len(counts):,} files to {output}"))
    sys.exit(0 if is_whole and not faults and not misses else 1)


def _name(piece: Piece, root: str, *, is_alone: bool) -> str:
    """The path below the folder or archive that was named; with several, under its name."""
    holds_files = os.path.isdir(root) or root.lower().endswith(ARCHIVE_SUFFIXES)
    above = PurePath(os.path.abspath(root)).name if holds_files and not is_alone else ""
    return f"{above}/{piece.names.near}"


def _write(
    cases: Iterable[tuple[LoadedTest, Case]], name: str, output: Path, layout: Layout
) -> int:
    """One file, and the groups that it needs. Gives the count of its cases."""
    tests, count, place, style = {}, 0, None, ""
    for loaded, pairs in groupby(cases, key=lambda pair: pair[0]):
        test, kept = loaded.fixture, [case for _, case in pairs]
        assert test.origin is not None
        tests[test.name], style = kept_text(test, kept), test.origin.place
        count += len(kept)
        place = place or layout.place_of(name)
        if (group := getattr(test, "group", None)) is not None:
            text = group.origin.text
            if beside := layout.group_place(place, group.name, text):
                save(output / beside, file_text({"": text}, "file"))
    if place is not None:
        save(output / place, file_text(tests, style))
    return count
