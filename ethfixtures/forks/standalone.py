"""The fork of a case that stands outside any chain: a state test's, or a transaction test's."""

from ethfixtures.forks.configured import configured
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import FORKS, Own
from ethfixtures.models.config import Config

_BEYOND_ALL = 2**264  # No threshold that a config can state is as high.


def latest_fork(name: str, config: Config | None, own: Own) -> Fork:
    """With no block to go by, every fork of a schedule has started."""
    return fork_in_block(name, config, own, _BEYOND_ALL, _BEYOND_ALL, True)


def fork_in_block(
    name: str, config: Config | None, own: Own, number: int, timestamp: int, has_random: bool
) -> Fork:
    """A lone block has no total difficulty, so as in geth a random value marks it as merged."""
    fork = FORKS.get(name)
    if fork is not None and not own and (config is None or not config.chain):
        return configured(fork, config)
    from ethfixtures.forks.chain_config import schedule_for  # Most cases name a plain fork.

    schedule = schedule_for(name, config, own)
    return schedule.fork_at(number, timestamp, _BEYOND_ALL if has_random else 0)
