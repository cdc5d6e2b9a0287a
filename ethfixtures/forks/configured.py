"""A fork as one fixture's `config` adjusts it."""

from functools import lru_cache

from ethfixtures.forks.fork import Fork, variant
from ethfixtures.forks.names import FORKS, ChainConfigError
from ethfixtures.models.config import Config
from ethfixtures.models.keys import meant_for


def configured(fork: Fork, config: Config | None) -> Fork:
    """The fork with any chain id, blob schedule and system contracts that the config gives."""
    if config is None:
        return fork
    if config.chain_id is not None and config.chain_id != fork.chain_id:
        fork = variant(fork, chain_id=config.chain_id)
    if fork.stablenet is not None:
        from ethfixtures.forks.anzeon_config import with_moved_contracts

        fork = with_moved_contracts(fork, config.chain)
    if fork.blobs is None:
        return fork
    name = fork.name.partition("+")[0]
    entry = config.blob_schedule.get(name) or next(
        (each for key, each in config.blob_schedule.items() if key.lower() == name.lower()), None
    )
    if entry is None:
        for key in config.blob_schedule.keys() - FORKS.keys():
            if meant_for(key, (name,)):
                raise ChainConfigError(f"blobSchedule has {key!r} and no {name}: is that a slip?")
        return fork
    try:
        return _with_blobs(fork, entry.target, entry.max, entry.base_fee_update_fraction)
    except ValueError as error:
        raise ChainConfigError(f"blobSchedule of {name}: {error}") from None


@lru_cache(maxsize=128)
def _with_blobs(fork: Fork, target: int, maximum: int, fraction: int) -> Fork:
    other = fork.with_blobs(target=target, max=maximum, base_fee_update_fraction=fraction)
    return fork if other.blobs == fork.blobs else other
