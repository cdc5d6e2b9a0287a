"""From the name given to `--engine` to an engine."""

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine


class UnknownEngineError(LookupError):
    pass


def engine_named(name: str) -> Engine:
    if name == BUILT_IN.name:
        return BUILT_IN
    raise UnknownEngineError(f"unknown engine {name!r}; the only one is {BUILT_IN.name}")
