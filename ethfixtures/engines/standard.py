"""Engines that know forks by name can run only the rules that the name stands for."""

from functools import lru_cache

from attrs import evolve

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import UnknownForkError, fork_named


@lru_cache(maxsize=256)
def published(fork: Fork) -> Fork | None:
    """The fork of this name, unless it differs in more than chain id, blobs and EIP-7610."""
    try:
        named = fork_named(fork.name)
    except UnknownForkError:
        return None
    alike = evolve(
        fork,
        chain_id=named.chain_id,
        blobs=named.blobs,
        storage_blocks_creation=named.storage_blocks_creation,
    )
    return named if alike in (named, named.after_merge) else None
