"""`ethfixtures import-chain`."""

from pathlib import Path

import click

from ethfixtures.cli.saving import save
from ethfixtures.models.text import dumps
from ethfixtures.suite.inputs.importing import ChainImportError, import_chain
from ethfixtures.suite.reports.wording import printable

_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("import-chain")
@click.argument("genesis", type=_INPUT)
@click.argument("chain", type=_INPUT)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The fixture file to write.",
)
@click.option("--name", help="The test's name.  [default: that of the output file]")
@click.option(
    "--contracts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="go-stablenet's systemcontracts/artifacts, for code that the genesis lacks.",
)
@click.option("--overwrite", is_flag=True, help="Replace the output file if it exists.")
def command(
    *,
    genesis: Path,
    chain: Path,
    output: Path,
    name: str | None,
    contracts: Path | None,
    overwrite: bool,
) -> None:
    """Turn a geth or go-stablenet genesis and block export into a blockchain test."""
    try:
        if output.exists() and (output.samefile(genesis) or output.samefile(chain)):
            raise click.UsageError(printable(f"{output} is one of the inputs"))
        if output.exists() and not overwrite:
            raise click.UsageError(printable(f"{output} exists; --overwrite replaces it"))
        test = import_chain(genesis, chain, name=name or output.stem, contracts=contracts)
        save(output, dumps(test), overwrite=overwrite)
    except ChainImportError as error:
        raise click.ClickException(printable(str(error))) from None
    except OSError as error:
        message = f"{output} cannot be written: {error.strerror}"
        raise click.ClickException(printable(message)) from None
    head = test.last_block_hash.hex()
    click.echo(printable(f"{output}: {len(test.blocks):,} blocks, {test.network}, head 0x{head}"))
