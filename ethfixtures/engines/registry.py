"""From the name given to `--engine` to an engine."""

import os
import re
import sys
from functools import cache
from importlib import import_module
from operator import attrgetter

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.engines.protocol import Engine

_IMPORT_PATH = re.compile(r"([\w.]+):([\w.]+)")


def engine_named(name: Engine | str | os.PathLike[str]) -> Engine:
    """`built-in`, `py-evm`, `module:name` of an `Engine` or its class, or a client program."""
    if isinstance(name, Engine):
        return name
    if not isinstance(name, str | os.PathLike):
        raise UnknownEngineError(f"{name!r} is neither an Engine instance nor the name of one")
    if name == BUILT_IN.name:
        return BUILT_IN
    if name == "py-evm":
        return _py_evm()
    if isinstance(name, str) and (parts := _IMPORT_PATH.fullmatch(name)):
        return _imported(parts[1], parts[2])
    name = os.fspath(name)
    changed = os.stat(name).st_mtime_ns if os.path.isfile(name) else None
    return _client(name, (os.getcwd(), os.environ.get("PATH"), changed))


def _py_evm() -> Engine:
    """Imported now, as that takes a second; and by name, or mypyc would read it at every build."""
    from ethfixtures.engines.pyevm.recursion import deep_recursion

    try:
        with deep_recursion():
            engine: Engine = import_module("ethfixtures.engines.pyevm.engine").PyEvmEngine()
    except ImportError as error:
        advice = "pip install 'ethfixtures[py-evm]'"
        raise UnknownEngineError(f"the py-evm engine needs its extra: {advice} ({error})") from None
    return engine


def _imported(module: str, attribute: str) -> Engine:
    # Last, so that it hides no installed package. It stays, for workers and for later imports.
    if (here := os.getcwd()) not in sys.path:
        sys.path.append(here)
    try:
        found = attrgetter(attribute)(import_module(module))
        engine = found() if isinstance(found, type) and issubclass(found, Engine) else found
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise UnknownEngineError(f"cannot load engine {module}:{attribute}: {cause}") from error
    if not isinstance(engine, Engine):
        raise UnknownEngineError(f"{module}:{attribute} does not derive from ethfixtures.Engine")
    return engine


@cache
def _client(name: str, place: tuple[object, ...]) -> Engine:
    """One for each name and `place`, so that it is looked into once and its processes serve on."""
    from ethfixtures.engines.client.engine import ClientEngine

    return ClientEngine(name)
