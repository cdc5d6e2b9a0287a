"""Building a block's access list (EIP-7928) from what its transactions read and changed."""

# Compiled by mypyc.

from typing import Any, Final, final

from ethfixtures.models.access_list import (
    AccountAccess,
    BalanceChange,
    BlockAccessList,
    CodeChange,
    NonceChange,
    SlotChanges,
    StorageChange,
)
from ethfixtures.models.primitives import Address
from ethfixtures.state.footprint import Footprint


@final
class _History:
    """One value through the block. Changes net over a whole index."""

    def __init__(self, first: object) -> None:
        self.first: Final = first
        self.values: Final[list[tuple[int, Any]]] = []

    def add(self, index: int, value: object) -> None:
        values = self.values
        if values and values[-1][0] == index:
            values.pop()
        if value != (values[-1][1] if values else self.first):
            values.append((index, value))


@final
class _Account:
    def __init__(self) -> None:
        self.slots: Final[set[int]] = set()
        self.histories: Final[dict[str | int, _History]] = {}  # By a field's name, or by slot.

    def changes(self, key: str | int) -> list[tuple[int, Any]]:
        history = self.histories.get(key)
        return [] if history is None else history.values

    def listed(self, address: bytes) -> AccountAccess:
        written: list[SlotChanges] = []
        read: list[int] = []
        for slot in sorted(self.slots):
            if changes := self.changes(slot):
                written.append(SlotChanges(slot, tuple([StorageChange(i, v) for i, v in changes])))
            else:
                read.append(slot)
        return AccountAccess(
            Address(address),
            tuple(written),
            tuple(read),
            tuple([BalanceChange(i, v) for i, v in self.changes("balance")]),
            tuple([NonceChange(i, v) for i, v in self.changes("nonce")]),
            tuple([CodeChange(i, v) for i, v in self.changes("code")]),
        )


@final
class AccessListBuilder:
    def __init__(self) -> None:
        self._accounts: Final[dict[bytes, _Account]] = {}

    def add(self, index: int, footprint: Footprint) -> None:
        """Footprints come in the order in which they were made."""
        for address, slots in footprint.reads.items():
            account = self._accounts.get(address)
            if account is None:
                account = self._accounts[address] = _Account()
            account.slots.update(slots)
        for change in footprint.changes:
            histories = self._accounts[change.address].histories
            key = change.field if change.slot is None else change.slot
            history = histories.get(key)
            if history is None:
                history = histories[key] = _History(change.before)
            history.add(index, change.after)

    def build(self) -> BlockAccessList:
        accounts = self._accounts
        return tuple([accounts[address].listed(address) for address in sorted(accounts)])


def item_count(accounts: BlockAccessList) -> int:
    """The accounts and slots, which the block's gas limit bounds."""
    return sum([1 + len(each.storage_changes) + len(each.storage_reads) for each in accounts])
