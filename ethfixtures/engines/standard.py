"""Forks for engines that know them by name."""

from functools import lru_cache

from attrs import asdict, evolve, frozen

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.forks.names import UnknownForkError, fork_named
from ethfixtures.models.base import BaseFixture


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


@frozen(kw_only=True, unsafe_hash=True, cache_hash=True)
class StandIn(Fork):
    """A fork of which we know only the name. Its rules are a guess, and decide no verdict."""


@lru_cache(maxsize=256)
def stand_in(name: str, shape: tuple[tuple[str, object], ...]) -> StandIn:
    """After the latest fork that has these values in its fields."""
    fitting = [fork for fork in MAINNET if all(getattr(fork, key) == each for key, each in shape)]
    return StandIn(**asdict(evolve((fitting or MAINNET)[-1], name=name), recurse=False))


def has_new_fields(test: BaseFixture) -> bool:
    """Whether a chain's headers or payloads have keys that we do not know, and so cannot hash."""
    return any("Header." in path or ".params" in path for path in test.unchecked)
