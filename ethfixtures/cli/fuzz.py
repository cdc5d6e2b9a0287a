"""`ethfixtures fuzz`."""

import secrets
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from math import inf
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click
from attrs import evolve

from ethfixtures.cli.options import (
    contracts_option,
    exclude_fork_option,
    jobs_option,
    listed,
    minutes_option,
    reference_option,
    timeout_option,
    writing_fork_options,
    wrong_call,
)
from ethfixtures.cli.saving import save
from ethfixtures.cli.shrink import listings
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import Own, UnknownForkError, fork_named
from ethfixtures.forks.ranges import forks_listed
from ethfixtures.models.text import dumps
from ethfixtures.suite.reports.wording import counted, printable
from ethfixtures.suite.run import cores

if TYPE_CHECKING:
    from ethfixtures.models.anzeon import Contracts
    from ethfixtures.strategies.differential import Disagreement, Fuzzer

_EXAMPLES = 1000
_MOST_MISMATCHES = 5
_LINE_INTERVAL = 10.0


@click.command("fuzz")
@click.option("--engine", required=True, metavar="NAME", help="What to test.")
@reference_option
@click.option(
    "--fork",
    "forks",
    multiple=True,
    metavar="NAME",
    help="Generate for this fork or range.  [default: all that both engines have]",
)
@exclude_fork_option
@writing_fork_options
@contracts_option
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["state", "blockchain", "transaction"]),
    help="The kind of test to generate.  [default: state; for a node, blockchain]",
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
    metavar="N",
    help="How many tests to generate.  [default: 1000, or no limit with --minutes]",
)
@minutes_option("Search for this long.")
@jobs_option
@click.option("--seed", type=int, help="Repeat an earlier search.")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="fixtures/found",
    show_default=True,
    help="The folder in which disagreements are saved.",
)
@timeout_option("one test on one engine", default=60)
def command(
    engine: str,
    reference: str,
    forks: Sequence[str],
    exclude_forks: Sequence[str],
    own: Own,
    contracts: "Contracts | None",
    format_name: str | None,
    avoid: Sequence[str],
    examples: int | None,
    minutes: float | None,
    jobs: int | None,
    seed: int | None,
    output: Path,
    timeout: float,
) -> None:
    """Run generated tests on two engines, and save a shrunk fixture for each cause of disagreement.

    Exits 0 if they agree on all, and 1 if not.
    """
    with wrong_call(ModuleNotFoundError):
        from ethfixtures.strategies.differential import Fuzzer

    excluded = listed(exclude_forks)
    seed = secrets.randbits(32) if seed is None else seed
    click.echo(f"seed {seed}")
    causes, began = 0, monotonic()
    told = began
    with wrong_call(ValueError, UnknownEngineError, UnknownForkError):
        chosen = _chosen(forks_listed(listed(forks), excluded), own)
        fuzzer = Fuzzer(
            engine, reference, chosen, excluded, format_name, listed(avoid), timeout, contracts
        )
        search = fuzzer.search(
            examples or (inf if minutes else _EXAMPLES),
            seed,
            jobs=jobs or cores(),
            seconds=60 * (minutes or inf),
        )
        with closing(search):
            for found in search:
                if found is not None:
                    causes += 1
                    _keep(found, output)
                elif monotonic() - told > _LINE_INTERVAL:
                    told = monotonic()
                    click.echo(f"[{told - began:.0f} s] {_counts(fuzzer, causes)}", err=True)
    click.echo(_counts(fuzzer, causes))
    click.get_current_context().exit(1 if causes else 0)


def _counts(fuzzer: "Fuzzer", causes: int) -> str:
    others = f", and {fuzzer.disagreed:,} disagree for {counted(causes, 'cause')}"
    return f"{fuzzer.agreed:,} cases agree{others * bool(causes)}"


def _keep(found: "Disagreement", folder: Path) -> None:
    # Named after its content, so that finding it again adds no file and harms no other.
    fixture = evolve(found.fixture, name="found")
    name = f"{found.result.fork}_{sha256(dumps(fixture).encode()).hexdigest()[:8]}"
    path = folder / f"{name}.json"
    if not path.exists():
        save(path, dumps(evolve(fixture, name=name)))
    told = found.result.mismatches[:_MOST_MISMATCHES] or [found.result.reason]
    lines = [
        f"the engines disagree under {found.result.fork}: {found.cause}",
        *(f"  {each}" for each in told),
        *listings(fixture),
        f"saved as {path}",
    ]
    click.echo("\n".join(map(printable, lines)))


def _chosen(names: Sequence[str], own: Own) -> list[Fork]:
    if own and not names:
        raise ValueError("with forks of your own, say which to generate for with --fork")
    return [fork_named(name, own) for name in names]
