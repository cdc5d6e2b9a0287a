"""Writing fixture files, for the commands that make them."""

from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory

import click

from ethfixtures.suite.reports.wording import printable


def save(path: Path, text: str, *, overwrite: bool = False) -> None:
    """A file that is overwritten is replaced in one step, so that a failure leaves the old one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if overwrite and path.is_file():
            _replace(path.resolve(), text)
        else:
            with path.open("w" if overwrite else "x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise click.ClickException(
            printable(f"{path} cannot be written: {error.strerror}")
        ) from None


def _replace(path: Path, text: str) -> None:
    # Not click's `atomic`, which puts the new file in place even after a failed write.
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_text(text, encoding="utf-8")
        copymode(path, draft)
        draft.replace(path)
