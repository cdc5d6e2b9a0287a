"""`ethfixtures fuzz`."""

import secrets
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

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
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import Own, UnknownForkError, fork_named
from ethfixtures.forks.ranges import forks_listed
from ethfixtures.models.text import dumps
from ethfixtures.suite.reports.wording import printable

_MOST_MISMATCHES = 10


@click.command("fuzz", short_help="Run generated tests on two engines.")
@click.option("--engine", required=True, metavar="NAME", help="What to test.")
@click.option(
    "--reference",
    default=BUILT_IN.name,
    show_default=True,
    metavar="NAME",
    help="What computes the expected values.",
)
@click.option(
    "--fork",
    "forks",
    multiple=True,
    metavar="NAME",
    help="Generate for this fork or range.  [default: all that both engines have]",
)
@exclude_fork_option
@writing_fork_options
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["state", "blockchain", "transaction"]),
    default="state",
    show_default=True,
    help="The kind of test to generate.",
)
@click.option(
    "--avoid",
    multiple=True,
    metavar="NAME",
    help="An opcode, a precompile, a rule or bare_storage, to get past a fault that you know.",
)
@click.option(
    "--examples",
    type=click.IntRange(1),
    default=1000,
    show_default=True,
    metavar="N",
    help="How many tests to generate.",
)
@click.option("--seed", type=int, help="Repeat an earlier search.")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="fixtures/found",
    show_default=True,
    help="The folder in which a disagreement is saved.",
)
@timeout_option("one test on one engine", default=60)
def command(
    engine: str,
    reference: str,
    forks: Sequence[str],
    exclude_forks: Sequence[str],
    own: Own,
    format_name: str,
    avoid: Sequence[str],
    examples: int,
    seed: int | None,
    output: Path,
    timeout: float,
) -> None:
    """Run generated tests on two engines, and save the first disagreement, shrunk, as a fixture.

    Exits 0 if they agree on all, and 1 if not.
    """
    with wrong_call(ModuleNotFoundError):
        from ethfixtures.strategies import find_disagreement

    excluded = listed(exclude_forks)
    seed = secrets.randbits(32) if seed is None else seed
    click.echo(f"seed {seed}")
    with wrong_call(ValueError, UnknownEngineError, UnknownForkError):
        search = find_disagreement(
            engine,
            reference=reference,
            forks=_chosen(forks_listed(listed(forks), excluded), own),
            exclude_forks=excluded,
            format=format_name,
            avoid=listed(avoid),
            examples=examples,
            seed=seed,
            timeout=timeout,
        )
    click.echo(f"{search.agreed:,} cases agree")
    if (found := search.disagreement) is None:
        return
    click.echo(f"the engines disagree under {found.result.fork}:")
    for line in found.result.mismatches[:_MOST_MISMATCHES] or [found.result.reason]:
        click.echo(f"  {printable(str(line))}")
    # Named after its content, so that finding it again adds no file and harms no other.
    name = f"{found.result.fork}_{sha256(dumps(found.fixture).encode()).hexdigest()[:8]}"
    path = output / f"{name}.json"
    if not path.exists():
        save(path, dumps(evolve(found.fixture, name=name)))
    click.echo(printable(f"saved as {path}"))
    click.get_current_context().exit(1)


def _chosen(names: Sequence[str], own: Own) -> list[Fork]:
    if own and not names:
        raise ValueError("with forks of your own, say which to generate for with --fork")
    return [fork_named(name, own) for name in names]
