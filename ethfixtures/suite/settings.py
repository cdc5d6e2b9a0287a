"""From the words of a command line or of pytest's settings to a verifier's options."""

from collections.abc import Sequence

from attrs import evolve

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import FORKS, Own
from ethfixtures.suite.inputs.fork_files import forks_in
from ethfixtures.verifiers.options import Options


def options_named(
    engine: str, any_reason: bool, no_eip7610: bool, fork_files: Sequence[str] = ()
) -> Options:
    return Options(engine=engine, any_reason=any_reason, forks=forks_named(no_eip7610, fork_files))


def forks_named(no_eip7610: bool, fork_files: Sequence[str]) -> Own:
    own = forks_in(fork_files)
    return _without_eip7610(own) if no_eip7610 else own


def _without_eip7610(own: Own) -> Own:
    named = {**FORKS, **{each.name: each for each in own}}
    return tuple(
        evolve(each, storage_blocks_creation=False) if isinstance(each, Fork) else each
        for each in named.values()
    )
