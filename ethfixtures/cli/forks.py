"""`ethfixtures forks`."""

import json
from collections.abc import Mapping, Sequence

import click

from ethfixtures.cli.options import fork_file_option, wrong_call
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.describing import differences, features
from ethfixtures.forks.eips import EIPS
from ethfixtures.forks.names import ALIASES, FORKS, Own, UnknownForkError
from ethfixtures.forks.schedule import Activation
from ethfixtures.forks.standalone import latest_fork
from ethfixtures.suite.inputs.fork_files import forks_in
from ethfixtures.suite.reports.wording import printable


@click.command("forks")
@click.argument("names", nargs=-1, metavar="[NAME [OTHER]]")
@fork_file_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object instead of a table.")
def command(names: Sequence[str], fork_files: Sequence[str], as_json: bool) -> None:
    """List the forks, show what one has, or show how two differ.

    A name may have overrides, as in Berlin+1884. A transition or a chain config stands for its
    last fork.
    """
    if len(names) > 2:
        raise click.UsageError("name one fork to show, or two to compare")
    with wrong_call(ValueError, OSError, UnknownForkError):
        rows = _rows(names, forks_in(fork_files))
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    elif len(names) == 2 and not rows:
        click.echo("They have the same rules.")
    else:
        cells = [[key, *([row] if isinstance(row, str) else row)] for key, row in rows.items()]
        _print_table([["", *names], *cells] if len(names) == 2 else cells)
        if not names:
            click.echo(f"\nAny name takes overrides: +{', +'.join(map(str, EIPS))}")


def _rows(names: Sequence[str], own: Own) -> Mapping[str, str | tuple[str, str]]:
    forks = [latest_fork(name, None, own) for name in names]
    if len(forks) == 2:
        return differences(*forks)
    if forks:
        return {"schedule": _schedule(names[0], own)} | features(forks[0])
    return {name: _summary(name, own) for name in (*FORKS, *(each.name for each in own))}


def _summary(name: str, own: Own) -> str:
    fork = latest_fork(name, None, own)
    notes = [f"{len(fork.opcodes)} opcodes", f"{len(fork.precompiles)} precompiles"]
    notes += [f"also called {alias}" for alias, meant in ALIASES.items() if meant == name]
    if any(each.name == name for each in own):
        notes.append(f"yours: {_schedule(name, own)}")
    return ", ".join([fork.consensus.value, *notes])


def _schedule(name: str, own: Own) -> str:
    """Leaves out a fork that the next one replaces from the start."""
    activations = schedule_for(name, None, own).activations
    by_start = {_start(each): each.fork.name for each in activations}
    return ", then ".join(fork + start for start, fork in by_start.items())


def _start(activation: Activation) -> str:
    thresholds = {
        "block": activation.block,
        "time": activation.time,
        "total difficulty": activation.total_difficulty,
    }
    return "".join(f" from {kind} {at}" for kind, at in thresholds.items() if at)


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    texts = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts))
