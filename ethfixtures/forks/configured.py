"""A fork as one fixture's `config` adjusts it."""

from functools import lru_cache

from attrs import evolve

from ethfixtures.forks.anzeon_config import with_moved_contracts
from ethfixtures.forks.fork import Fork
from ethfixtures.models.config import Config


def chain_id_of(config: Config | None) -> int:
    """Fixtures are for chain 1 unless they say otherwise."""
    return 1 if config is None or config.chain_id is None else config.chain_id


def configured(fork: Fork, config: Config | None) -> Fork:
    """The fork with the blob schedule and the system contracts that the config gives, if any."""
    if config is None:
        return fork
    if fork.stablenet is not None:
        fork = with_moved_contracts(fork, config.chain)
    if fork.blobs is None:
        return fork
    name = fork.name.partition("+")[0]
    entry = config.blob_schedule.get(name) or config.blob_schedule.get(name.lower())
    if entry is None:
        return fork
    return _with_blobs(fork, entry.target, entry.max, entry.base_fee_update_fraction)


@lru_cache(maxsize=128)
def _with_blobs(fork: Fork, target: int, maximum: int, fraction: int) -> Fork:
    assert fork.blobs is not None
    blobs = evolve(fork.blobs, target=target, max=maximum, base_fee_update_fraction=fraction)
    return fork if blobs == fork.blobs else evolve(fork, blobs=blobs)
