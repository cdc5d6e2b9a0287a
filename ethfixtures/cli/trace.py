"""`ethfixtures trace`."""

import errno
import sys
from itertools import islice

import click
from attrs import evolve

from ethfixtures.chain.probe import Probe
from ethfixtures.cli.options import (
    Target,
    engine_options,
    matcher_options,
    scheme_options,
    target_options,
)
from ethfixtures.evm.trace_lines import TraceFormat, TraceWriter
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.cases import selected_under
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.reports.wording import printable, title
from ethfixtures.verifiers.dispatch import runner
from ethfixtures.verifiers.explaining.replay import encoded_blocks
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Status


@click.command("trace")
@target_options
@matcher_options
@scheme_options
@engine_options
@click.option("--block", type=click.IntRange(0), metavar="N", help="Only the Nth block, from 0.")
@click.option(
    "--transaction", type=click.IntRange(0), metavar="N", help="Only its Nth transaction, from 0."
)
@click.option("--memory", is_flag=True, help="Show memory in each step.")
@click.option("--return-data", is_flag=True, help="Show return data in each step.")
def command(
    *,
    target: Target,
    matcher: Matcher,
    schemes: tuple[Scheme, ...],
    options: Options,
    block: int | None,
    transaction: int | None,
    memory: bool,
    return_data: bool,
) -> None:
    """Print the JSON trace of one case, of any length, and its status on standard error.

    Exits 0 if the case ran, whether it passed or failed.
    """
    if not options.engine.traces:
        raise click.UsageError(f"{printable(options.engine.name)} has no tracer")
    if transaction is not None and block is None:
        raise click.UsageError("--transaction needs --block")
    job = Job(rules=rules_of(matcher, options), selection=target.selection, options=options)
    found = list(islice(selected_under(target.paths, job), 2))
    if len(found) != 1 or len(schemes) != 1:
        raise click.UsageError("select exactly one case; `ethfixtures list` prints their ids")
    [(loaded, case)] = found
    fixture, scheme = loaded.fixture, schemes[0]
    if block is not None and block >= (count := len(encoded_blocks(fixture))):
        raise click.UsageError(f"--block {block}: the case has {count} blocks")
    writer = TraceWriter(sys.stdout.write, TraceFormat(memory=memory, return_data=return_data))
    probe = None if block is None else Probe(transaction, writer, block=block)
    result = runner(fixture, evolve(loaded.options, tracer=probe or writer))(case, scheme)
    if result.reason.startswith(BrokenPipeError.__name__):  # As under `| head`.
        raise BrokenPipeError(errno.EPIPE, result.reason)  # Click leaves quietly.
    sys.stdout.flush()
    if probe and not probe.reached:
        click.echo(
            f"block {block} was not reached, or the engine takes only whole chains", err=True
        )
    reason = f": {printable(result.reason)}" if result.reason else ""
    click.echo(f"{result.status} {title(result)}{reason}", err=True)
    sys.exit(result.status not in (Status.PASS, Status.FAIL))
