"""`ethfixtures fetch`."""

import sys

import click

from ethfixtures.cli.console import progress_bar
from ethfixtures.suite.inputs.fetching import FetchError, fetch
from ethfixtures.suite.reports.wording import printable

_LINE_BYTES = 100 * 10**6


@click.command("fetch")
@click.argument("release")
@click.option("--asset", metavar="NAME", help="Which file of the tag, if not its usual one.")
@click.option(
    "--cache",
    metavar="FOLDER",
    help="Where archives are kept.  [default: $ETHFIXTURES_CACHE or the user's cache]",
)
@click.option("--sha256", metavar="HEX", help="Refuse an archive with another checksum.")
@click.option("--refresh", is_flag=True, help="Download even if the cache has it.")
def command(
    *, release: str, asset: str | None, cache: str | None, sha256: str | None, refresh: bool
) -> None:
    """Download a release, and print the path of its archive.

    RELEASE is a version (21.0.3), a tag or title (tests@v21.0.3, stable@v5.4.0), latest, or a URL.
    """
    on_terminal = sys.stderr.isatty()
    next_line = 0
    with progress_bar(unit="B", unit_scale=True, disable=not on_terminal) as bar:

        def show(received: int, total: int | None) -> None:
            nonlocal next_line
            if on_terminal:
                bar.total = total
                bar.update(received - bar.n)
            elif received >= next_line or received == total:
                next_line = received + _LINE_BYTES
                click.echo(f"{received:,}{f' of {total:,}' if total else ''} bytes", err=True)

        try:
            path = fetch(
                release, asset=asset, cache=cache, sha256=sha256, refresh=refresh, progress=show
            )
        except FetchError as error:
            raise click.ClickException(printable(str(error))) from None
    click.echo(path)
