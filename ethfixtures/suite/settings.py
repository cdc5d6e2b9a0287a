"""From the words of a command line or of pytest's settings to a verifier's options."""

from attrs import evolve

from ethfixtures.engines.registry import engine_named
from ethfixtures.forks.names import FORKS
from ethfixtures.verify.options import Options


def options_named(engine: str, any_reason: bool, no_eip7610: bool) -> Options:
    forks = FORKS.values() if no_eip7610 else ()
    return Options(
        engine=engine_named(engine),
        any_reason=any_reason,
        forks=tuple(evolve(fork, storage_blocks_creation=False) for fork in forks),
    )
