"""`ethfixtures compare`."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO

import click

from ethfixtures.cli.options import wrong_call
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.suite.reports.comparing import Change, compared
from ethfixtures.suite.reports.lines import Outcome, outcomes
from ethfixtures.suite.reports.setting import shared_folder
from ethfixtures.suite.reports.wording import ACCEPTED, counted, printable, short_id

_Changes = Mapping[Change, Sequence[Outcome]]
_LISTED = (Change.BROKEN, Change.FIXED, Change.EXCUSED, Change.ADDED, Change.GONE)
_MOST_IDS = 20
_MOST_CAUSES = 30


@click.command("compare")
@click.argument("old", type=click.File("rb"))
@click.argument("new", type=click.File("rb"))
@click.option(
    "--markdown",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Add a summary to this file, such as $GITHUB_STEP_SUMMARY; - for stdout.",
)
@click.option("-v", "--verbose", is_flag=True, help="List every id.")
def command(old: IO[bytes], new: IO[bytes], markdown: str | None, verbose: bool) -> None:
    """List what newly fails, was fixed, was added and is gone between two --report files.

    Exits 1 if anything newly fails, 2 for a wrong call, and 0 otherwise.
    """
    with wrong_call(ValueError):
        reports = {"old": _read(old), "new": _read(new)}
        if markdown and (markdown.endswith((".json", ".jsonl")) or _is_among(markdown, old, new)):
            raise ValueError(f"{markdown} is no place for Markdown, so it is left alone")
    changes = compared(*reports.values())
    tested = [f"{side}: {_tested(report)}" for side, report in reports.items() if _tested(report)]
    if markdown:
        with wrong_call(OSError), click.open_file(markdown, "a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in _markdown(changes, tested, verbose))
    if markdown != "-":
        click.echo("\n".join(map(printable, _text(changes, tested, verbose))))
    click.get_current_context().exit(1 if changes[Change.BROKEN] else 0)


def _is_among(path: str, *files: IO[bytes]) -> bool:
    return any(os.path.realpath(path) == os.path.realpath(_name(file)) for file in files)


def _name(file: IO[bytes]) -> str:
    return str(getattr(file, "name", "-"))


def _read(file: IO[bytes]) -> list[Outcome]:
    try:
        report = list(outcomes(file))
    except ValueError as error:
        raise ValueError(f"{_name(file)}: {error}") from None
    if not report:  # A run that never began must not pass for one that broke nothing.
        raise ValueError(f"{_name(file)} holds no results")
    return report


def _tested(report: Sequence[Outcome]) -> str:
    run = next((each.run for each in report if each.run), None)
    if run is None:
        return ""
    engine = " ".join(filter(None, (run.get("engine"), run.get("engine_version"))))
    return f"{engine}, under ethfixtures {run.get('ethfixtures')}"


def _text(changes: _Changes, tested: Sequence[str], verbose: bool) -> Iterator[str]:
    yield from tested
    for change in filter(changes.__getitem__, _LISTED):
        yield from ("", f"{len(changes[change]):,} {change}")
        for depth, line in _listing(changes[change], verbose, str):
            yield "  " * (depth + 1) + line
    verdict = "FAILED" if changes[Change.BROKEN] else "ok"
    counts = (f"{len(each):,} {change}" for change, each in changes.items() if each)
    yield from ("", f"{verdict}: {', '.join(counts)}")


def _markdown(changes: _Changes, tested: Sequence[str], verbose: bool) -> Iterator[str]:
    broken = len(changes[Change.BROKEN])
    yield from ("", f"## ethfixtures: {counted(broken, 'new failure')}", "")
    yield f"| {' | '.join(change.capitalize() for change in changes)} |"
    yield "|" + "---:|" * len(changes)
    yield from (f"| {' | '.join(f'{len(each):,}' for each in changes.values())} |", "")
    yield from (f"- {_code(line)}" for line in tested)
    for change in filter(changes.__getitem__, _LISTED):
        yield from ("", f"### {change.capitalize()}", "")
        for depth, line in _listing(changes[change], verbose, _code):
            yield f"{'  ' * depth}- {line}"


def _listing(
    results: Sequence[Outcome], verbose: bool, quote: Callable[[str], str]
) -> Iterator[tuple[int, str]]:
    """Lines with their depth: ids, under their cause where they have one."""
    groups: defaultdict[str, list[Outcome]] = defaultdict(list)
    for each in results:
        groups["" if each.status in ACCEPTED else each.told_cause].append(each)
    root = shared_folder({each.path for each in results})
    ordered = sorted(groups.items(), key=lambda each: (bool(each[0]), -len(each[1]), each[0]))
    for cause, members in ordered[: None if verbose else _MOST_CAUSES]:
        if cause:
            yield 0, f"{len(members):,}: {quote(cause)}"
        members.sort(key=lambda each: (each.id, each.scheme))
        for each in members[: None if verbose else _MOST_IDS]:
            scheme = f" [{each.scheme}]" * (each.scheme not in ("", DEFAULT_SCHEME))
            yield bool(cause), quote((each.id if verbose else short_id(each, root)) + scheme)
        if not verbose and len(members) > _MOST_IDS:
            yield bool(cause), f"and {len(members) - _MOST_IDS:,} more; -v lists all"
    if not verbose and len(ordered) > _MOST_CAUSES:
        yield 0, f"and {counted(len(ordered) - _MOST_CAUSES, 'more cause')}; -v lists all"


def _code(text: str) -> str:
    """A code span, in which nothing is markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * (len(fence) > 1)
    return f"{fence}{pad}{printable(text)}{pad}{fence}"
