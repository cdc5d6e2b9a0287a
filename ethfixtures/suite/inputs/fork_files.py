"""Users' forks from the files that a command line or pytest's settings name."""

import os
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from ethfixtures.forks.names import Own, own_forks


def split_name(argument: str) -> tuple[str | None, str]:
    """`NAME=FILE`, unless a file has that whole name."""
    name, equals, path = argument.partition("=")
    return (name, path) if equals and not os.path.exists(argument) else (None, argument)


def forks_in(arguments: Iterable[str]) -> Own:
    return own_forks(fork for argument in arguments for fork in _forks_in(*split_name(argument)))


def _forks_in(name: str | None, path: str) -> Own:
    if not os.path.exists(path):
        raise ValueError(f"{path}: no such fork file")
    if not path.endswith(".py"):
        from ethfixtures.forks.network_file import load_network

        return (load_network(path, name),)
    if name is not None:
        raise ValueError(f"{path}: a Python file names its forks itself, so leave out {name}=")
    return _defined_in(path)


def _defined_in(path: str) -> Own:
    """The module is importable nowhere, so its functions reach workers by value."""
    module = ModuleType("<fork file>")
    module.__file__ = path
    try:
        exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
        forks = own_forks(getattr(module, "FORKS", ()))
    except Exception as error:
        import traceback

        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at[0] == path]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise ValueError(f"{place}: {type(error).__name__}: {error}") from None
    if not forks:
        raise ValueError(f"{path}: a Python fork file must set FORKS to a list of forks")
    return forks
