"""`ethfixtures diff`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import click

from ethfixtures.cli.options import (
    Target,
    eip7610_option,
    fork_options,
    matcher_options,
    target_options,
    timeout_option,
    wrong_call,
)
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import ClientError, UnknownEngineError
from ethfixtures.engines.registry import engine_named
from ethfixtures.evm.trace_lines import TraceFormat, trace_line
from ethfixtures.forks.names import Own
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.suite.cases import selected_under
from ethfixtures.suite.diffing import FIELDS, CannotCompareError, Difference, Parting, diff
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.reports.wording import printable
from ethfixtures.suite.workers.delegate import Delegate, LostCallError
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case

_SHOWN = TraceFormat(memory=True, return_data=True)
_NOT_COMPARED = "not compared"


@click.command("diff")
@target_options
@matcher_options
@eip7610_option
@fork_options
@click.option(
    "--engine",
    "names",
    multiple=True,
    metavar="NAME",
    help="Give it twice, or once to compare with the built-in engine.",
)
@click.option(
    "--against", metavar="FORK", help="Compare the rules of --fork with these, not two engines."
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Workers for --against.  [default: all]",
)
@click.option("-v", "--verbose", is_flag=True, help="With --against, list every case that changes.")
@click.option(
    "--context",
    type=click.IntRange(0, 10_000),
    metavar="N",
    default=5,
    show_default=True,
    help="How many steps to show before the one that differs.",
)
@click.option("--memory", is_flag=True, help="Compare the contents of memory too.")
@click.option(
    "--ignore", multiple=True, type=click.Choice(FIELDS), help="Do not compare this field of steps."
)
@timeout_option("one case on both sides")
def command(
    *,
    target: Target,
    matcher: Matcher,
    eip7610: bool | None,
    own: Own,
    names: Sequence[str],
    against: str | None,
    jobs: int | None,
    verbose: bool,
    context: int,
    memory: bool,
    ignore: Sequence[str],
    timeout: float,
) -> None:
    """Run each case on two engines or under two forks, and show where they part.

    Exits 0 only if something was compared, and the two agree on every case not skipped.
    """
    if bool(names) == (against is not None):
        raise click.UsageError("give either --engine, or --fork with --against")
    if against is not None:
        from ethfixtures.cli.diff_forks import compare_forks

        options = Options(forks=own, eip7610=eip7610)
        code = compare_forks(target, against, options, matcher, timeout, jobs, verbose=verbose)
        click.get_current_context().exit(code)
    if len(names) > 2:
        raise click.UsageError("--engine can be given once or twice")
    with wrong_call(UnknownEngineError, ValueError, OSError):
        left, right = map(engine_named, [BUILT_IN.name, *names][-2:])
    click.echo(printable(f"left:  {left.name}") + "\n" + printable(f"right: {right.name}"))
    if untraced := [engine.name for engine in (left, right) if not engine.traces]:
        click.echo(printable(f"{untraced[0]} has no tracer, so only outcomes are compared"))

    job = Job(rules=rules_of(matcher, DEFAULT_OPTIONS), selection=target.selection)
    compare = partial(
        diff,
        left=left,
        right=right,
        context=context,
        memory=memory,
        ignore=ignore,
        forks=own,
        eip7610=eip7610,
    )
    tally, obstacles, seen = Counter[str](), Counter[str](), Sightings()
    with Delegate(partial(_compared, compare), timeout) as compared:
        for loaded, case in selected_under(target.paths, job, seen):
            if loaded.skip_reason(case) is not None:
                tally["skipped"] += 1
                continue
            try:
                status, lines = compared(loaded.fixture, case, loaded.options.config)
            except LostCallError as error:
                status, lines = str(error.status), [str(error)]
            tally[status] += 1
            if status == _NOT_COMPARED:
                obstacles[lines[0]] += 1
                if obstacles[lines[0]] > 1:
                    continue
            if lines:
                head = printable(f"{status}: {loaded.id_of(case)}")
                click.echo("\n  ".join([f"\n{head}", *map(printable, lines)]))
    misses = seen.misses(target.selection, own)
    repeats = (
        f"{count:,} cases were {_NOT_COMPARED}: {why}"
        for why, count in obstacles.items()
        if count > 1
    )
    for note in (*repeats, *misses):
        click.echo(f"note: {printable(note)}")
    if not tally:
        raise click.ClickException("nothing is selected")
    click.echo("\n" + ", ".join(f"{count:,} {status}" for status, count in sorted(tally.items())))
    click.get_current_context().exit(int(bool(misses) or set(tally) - {"skipped"} != {"agree"}))


def _compared(
    compare: Callable[..., Difference], fixture: BaseFixture, case: Case, config: Config | None
) -> tuple[str, list[str]]:
    try:
        difference = compare(fixture, case, config=config)
    except (CannotCompareError, ClientError) as error:
        return _NOT_COMPARED, [str(error)]
    return "differ" if difference else "agree", [*_lines(difference)]


def _lines(difference: Difference) -> Iterator[str]:
    if difference.parting:
        yield from _parting_lines(difference.parting)
    elif difference and difference.steps is not None:
        yield f"the traces agree in all {difference.steps:,} steps"
    for each in difference.mismatches:
        yield f"{each.claim}: left {each.expected}, right {each.found}"


def _parting_lines(parting: Parting) -> Iterator[str]:
    where = f", in {', '.join(parting.fields)}" if parting.fields else ""
    yield f"the traces part at step {parting.index}{where}"
    for index, earlier in enumerate(parting.before, parting.index - len(parting.before)):
        yield f"{index:>7} {trace_line(earlier, _SHOWN)}"
    for side, step in (("left", parting.left), ("right", parting.right)):
        yield f"{side:>7} {trace_line(step, _SHOWN) if step else '(the trace has ended)'}"
