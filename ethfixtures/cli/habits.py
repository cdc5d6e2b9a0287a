"""What to say to someone who calls us as they would `go test` or `evm`."""

import os
from collections.abc import Container, Sequence

_GO_FLAGS = {
    "-run": "--run REGEX, --format NAME and --fork NAME",
    "-short": "--short",
    "-failfast": "--fail-fast",
    "-parallel": "--jobs N",
    "-timeout": "--timeout SECONDS, for one case",
    "-json": "--report FILE",
    "-bench": "`ethfixtures bench`",
}


def advice(arguments: Sequence[str], commands: Container[str]) -> str | None:
    """How to write a call that was refused, where its intent is plain."""
    first = arguments[0] if arguments else ""
    if first in ("statetest", "blocktest"):
        return f"Try `ethfixtures run`, or `ethfixtures-evm {first}` for geth's flags and output."
    for argument in arguments:
        flag = argument.partition("=")[0]
        if flag in _GO_FLAGS:
            return f"In place of Go's {flag}, there is {_GO_FLAGS[flag]}."
        if argument.endswith("/..."):
            return "Folders are searched to any depth, so leave out Go's /..."
    if first not in commands and os.path.exists(first):
        return "To verify a path, put `run` before it."
    return None
