"""How `ethfixtures-evm` prints JSON and fails, which is as geth does."""

from typing import IO, Any, Final

import click
import msgspec

# The exit codes of `t8n` and `t9n`.
BAD_BLOCK: Final = 2
BAD_CONFIG: Final = 3
MISSING_HASH: Final = 4
BAD_JSON: Final = 10
BAD_IO: Final = 11


class NumberedError(click.ClickException):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.exit_code = code  # type: ignore[misc]

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(f"ERROR({self.exit_code}): {self.message}", err=True)


def go_json(value: object, indent: int = 2) -> bytes:
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent)
    return text.replace(b"<", rb"\u003c").replace(b">", rb"\u003e").replace(b"&", rb"\u0026")
