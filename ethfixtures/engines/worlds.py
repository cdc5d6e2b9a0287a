"""States for engines that keep theirs in a form of their own."""

from collections.abc import Callable

from attrs import frozen

from ethfixtures.engines.chains import StateView
from ethfixtures.models.account import Allocation
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import DEFAULT_SCHEME


def world_of(accounts: Allocation) -> StateView:
    """The state of exactly these accounts, for an engine that has no trie."""
    return open_database(accounts, DEFAULT_SCHEME)


@frozen
class RootedWorld:
    """A root that an engine computed, with accounts that are fetched only when asked for."""

    root: bytes
    accounts: Callable[[], Allocation]

    def holds(self, accounts: Allocation) -> bool:
        return world_of(accounts).root == self.root
