"""`ethfixtures shrink`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
from attrs import evolve

from ethfixtures.cli.options import (
    Target,
    engine_options,
    matcher_options,
    minutes_option,
    reference_option,
    scheme_options,
    target_options,
    timeout_option,
    wrong_call,
)
from ethfixtures.cli.saving import save
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.engines.registry import engine_named
from ethfixtures.models.state import StateTest
from ethfixtures.models.text import dumps
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.cases import selected_under
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.reports.wording import counted, printable
from ethfixtures.suite.shrinking import CannotShrinkError, shrunk, sole_case
from ethfixtures.suite.shrinking.search import Pair, Test, Trials
from ethfixtures.suite.workers.delegate import Delegate
from ethfixtures.verifiers.explaining.replay import encoded_blocks
from ethfixtures.verifiers.formats.blockchain import decoded_block
from ethfixtures.verifiers.options import Options

_LONGEST_LISTING = 400


@click.command("shrink")
@target_options
@matcher_options
@scheme_options
@engine_options
@reference_option
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where the small test is saved.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@minutes_option("Stop with the smallest test so far after this long.", default=5)
@timeout_option("one try on one engine", default=30)
def command(
    *,
    target: Target,
    matcher: Matcher,
    schemes: tuple[Scheme, ...],
    options: Options,
    reference: str,
    output: Path,
    force: bool,
    minutes: float,
    timeout: float,
) -> None:
    """Minimise one failing case, to a test that the engine fails for the same cause.

    Exits 0 if a test is saved, 1 if the case gives no such failure, and 2 for a wrong call.
    """
    with wrong_call(UnknownEngineError):
        trusted = engine_named(reference)
    if trusted.name == options.engine.name:
        raise click.UsageError("name the engine that fails with --engine, or another --reference")
    if output.exists() and not force:
        raise click.UsageError(printable(f"{output} exists; --force replaces it"))
    job = Job(rules=rules_of(matcher, options), selection=target.selection, options=options)
    found = list(islice(selected_under(target.paths, job), 2))
    if len(found) != 1 or len(schemes) != 1:
        raise click.UsageError("select exactly one case; `ethfixtures list` prints their ids")
    [(loaded, case)] = found
    pair = Pair(loaded.options, trusted, schemes[0])
    try:
        test = sole_case(loaded.fixture, case)
        with Delegate(pair, timeout) as call:
            failure, tries, is_finished = shrunk(test, Trials(pair, call), 60 * minutes)
    except CannotShrinkError as error:
        raise click.ClickException(printable(str(error))) from None
    save(output, dumps(evolve(failure.test, name=output.stem)), overwrite=force)
    lines = [
        f"cause: {failure.cause}",
        f"from {_measured(test)}",
        f"to {_measured(failure.test)}, in {tries:,} tries",
        *listings(failure.test),
        *["the time ran out; shrink the saved test to go on"] * (not is_finished),
        f"saved as {output}",
    ]
    click.echo("\n".join(map(printable, lines)))


def listings(test: Test) -> Iterator[str]:
    codes = test.info.get("code")
    for place, text in codes.items() if isinstance(codes, dict) else ():
        yield f"  {place}: {text[:_LONGEST_LISTING]}{'...' * (len(text) > _LONGEST_LISTING)}"


def _measured(test: Test) -> str:
    accounts = (getattr(test, "pre", None) or {}).values()
    counts = {
        "account": len(accounts),
        "slot": sum(len(each.storage) for each in accounts),
        "code byte": sum(len(each.code) for each in accounts),
    }
    if blocks := list(map(decoded_block, encoded_blocks(test))):
        sent = sum(len(each.transactions) for each in blocks if each)
        counts = {"block": len(blocks), "transaction": sent, **counts}
    if isinstance(test, StateTest):
        counts["data byte"] = sum(map(len, test.transaction.data))
    return ", ".join(counted(count, noun) for noun, count in counts.items())
