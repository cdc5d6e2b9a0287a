"""Accounts as fixtures write them, in `pre`, `postState` and the like."""

from collections.abc import Mapping
from typing import Annotated

from attrs import field, frozen

from ethfixtures.models.layout import QUIET, SHARED, Key, Slot, Word
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value


@frozen(eq=True)  # Compared so often that a method of its own pays.
class Account(Value):
    nonce: Word = 0
    balance: Annotated[Word, Key("balance", "wei")] = 0
    code: bytes = b""
    storage: Annotated[Mapping[Slot, Slot], SHARED] = field(factory=dict)
    """The slots as written, those that hold zero included."""
    extra: Annotated[Word, QUIET] = 0
    """StableNet's flag word, a fifth field of the account when it is not zero."""


Allocation = Mapping[Address, Account]
