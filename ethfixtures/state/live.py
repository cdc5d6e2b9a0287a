"""An account while transactions work on it, and the records that undo their work."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.state.account import StoredAccount
from ethfixtures.wire.hashing import EMPTY_CODE_HASH, EMPTY_TRIE_ROOT


@final
class LiveAccount:
    """Read it freely, but change it only through `State`, which can undo."""

    def __init__(self, address: bytes, stored: StoredAccount | None) -> None:
        self.address: Final = address
        self._word = -1
        self.stored = stored  # Where unread slots come from; None once the storage is dropped.
        self.exists = stored is not None
        self.nonce = 0 if stored is None else stored.nonce
        self.balance = 0 if stored is None else stored.balance
        self.extra = 0 if stored is None else stored.extra
        self.code_hash = EMPTY_CODE_HASH if stored is None else stored.code_hash
        self.code: bytes | None = None  # Read when first needed.
        self.storage: dict[int, int] = {}  # The current value of each slot read or written.

        # Since the last commit:
        self.changed = False
        self.cleared = False
        self.has_new_code = False
        self.written: dict[int, int] = {}

        # In the transaction of this number:
        self.transaction = 0
        self.existed = self.exists
        self.touched = False
        self.created = False
        self.destructed = False
        self.warm = False
        self.warm_slots: set[int] = set()
        self.originals: dict[int, int] = {}  # The first value of each slot written.
        self.transient: dict[int, int] = {}

    def enter(self, transaction: int) -> None:
        """Forget what held only for an earlier transaction."""
        self.transaction = transaction
        self.existed = self.exists
        self.created = False
        self.destructed = False
        self.warm = False
        self.warm_slots.clear()

    def word(self) -> int:
        """The address as a number."""
        if self._word == -1:
            self._word = int.from_bytes(self.address, "big")
        return self._word

    def has_code(self) -> bool:
        return self.code_hash != EMPTY_CODE_HASH

    def has_stored_slots(self) -> bool:
        return self.stored is not None and self.stored.storage_root != EMPTY_TRIE_ROOT

    def is_empty(self) -> bool:
        """EIP-161. An account that does not exist is empty too."""
        return self.nonce == 0 and self.balance == 0 and self.extra == 0 and not self.has_code()

    def keep_only_balance(self) -> None:
        self.nonce = 0
        self.extra = 0
        self.code = b""
        self.code_hash = EMPTY_CODE_HASH
        self.stored = None
        self.cleared = True
        self.storage = {}
        self.written = {}
        self.originals = {}


class Undo:
    def undo(self) -> None:
        raise NotImplementedError


@final
class AccountUndo(Undo):
    def __init__(self, account: LiveAccount) -> None:
        self.account: Final = account
        self.exists: Final = account.exists
        self.nonce: Final = account.nonce
        self.balance: Final = account.balance
        self.extra: Final = account.extra
        self.touched: Final = account.touched
        self.destructed: Final = account.destructed

    def undo(self) -> None:
        account = self.account
        account.exists = self.exists
        account.nonce = self.nonce
        account.balance = self.balance
        account.extra = self.extra
        account.touched = self.touched
        account.destructed = self.destructed


@final
class ContractUndo(Undo):
    """For what only creation and delegation replace: the code and the storage as a whole."""

    def __init__(self, account: LiveAccount) -> None:
        self.account: Final = account
        self.code: Final = account.code
        self.code_hash: Final = account.code_hash
        self.has_new_code: Final = account.has_new_code
        self.created: Final = account.created
        self.cleared: Final = account.cleared
        self.stored: Final = account.stored
        self.storage: Final = account.storage
        self.written: Final = account.written
        self.originals: Final = account.originals

    def undo(self) -> None:
        account = self.account
        account.code = self.code
        account.code_hash = self.code_hash
        account.has_new_code = self.has_new_code
        account.created = self.created
        account.cleared = self.cleared
        account.stored = self.stored
        account.storage = self.storage
        account.written = self.written
        account.originals = self.originals


@final
class SlotUndo(Undo):
    def __init__(self, slots: dict[int, int], slot: int, value: int) -> None:
        self.slots: Final = slots
        self.slot: Final = slot
        self.value: Final = value

    def undo(self) -> None:
        self.slots[self.slot] = self.value


@final
class WarmAccountUndo(Undo):
    def __init__(self, account: LiveAccount) -> None:
        self.account: Final = account

    def undo(self) -> None:
        self.account.warm = False


@final
class WarmSlotUndo(Undo):
    def __init__(self, account: LiveAccount, slot: int) -> None:
        self.account: Final = account
        self.slot: Final = slot

    def undo(self) -> None:
        self.account.warm_slots.discard(self.slot)
