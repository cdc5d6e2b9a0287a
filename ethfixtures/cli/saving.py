"""Writing fixture files, for the commands that make them."""

from pathlib import Path

import click

from ethfixtures.suite.reports.wording import printable


def save(path: Path, text: str, *, overwrite: bool = False) -> None:
    """A file that is overwritten is replaced in one step, so that a failure leaves the old one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic = overwrite and path.is_file()
        mode = "w" if overwrite else "x"
        with click.open_file(str(path), mode, encoding="utf-8", atomic=atomic) as file:
            file.write(text)
    except OSError as error:
        raise click.ClickException(printable(f"cannot write {path}: {error.strerror}")) from None
