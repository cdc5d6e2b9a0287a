"""The block access list (EIP-7928): all that a block reads, and each value that it changes.

Index 0 is for the system calls before the transactions, and transaction i has i + 1. The next
index is for the withdrawals and the later system calls. An invalid list, with repeats or out of
order, is held as it stands.
"""

from typing import Annotated, TypeAlias

from attrs import frozen

from ethfixtures.models.layout import Key
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value

_Index = Annotated[int, Key("blockAccessIndex")]


@frozen
class StorageChange(Value):
    index: _Index
    value: Annotated[int, Key("postValue")]


@frozen
class BalanceChange(Value):
    index: _Index
    value: Annotated[int, Key("postBalance")]


@frozen
class NonceChange(Value):
    index: _Index
    value: Annotated[int, Key("postNonce")]


@frozen
class CodeChange(Value):
    index: _Index
    value: Annotated[bytes, Key("newCode")]


@frozen
class SlotChanges(Value):
    slot: int
    changes: Annotated[tuple[StorageChange, ...], Key("slotChanges")]


@frozen
class AccountAccess(Value):
    """An account that was only read has nothing but its address."""

    address: Address
    storage_changes: tuple[SlotChanges, ...] = ()
    storage_reads: tuple[int, ...] = ()
    balance_changes: tuple[BalanceChange, ...] = ()
    nonce_changes: tuple[NonceChange, ...] = ()
    code_changes: tuple[CodeChange, ...] = ()


BlockAccessList: TypeAlias = tuple[AccountAccess, ...]
