"""Accounts as fixtures write them, in `pre`, `postState` and the like."""

from collections.abc import Mapping

from attrs import field, frozen

from ethfixtures.models.primitives import Address


@frozen
class Account:
    nonce: int = 0
    balance: int = 0
    code: bytes = b""
    storage: Mapping[int, int] = field(factory=dict)
    """The slots as written, those that hold zero included."""
    extra: int = 0
    """StableNet's flag word, a fifth field of the account when it is not zero."""


Allocation = Mapping[Address, Account]
