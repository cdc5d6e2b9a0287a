"""The state as transactions see it: changes over a database, undoable until a transaction ends."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.state.account import AccountChange
from ethfixtures.state.database import Database
from ethfixtures.state.live import (
    AccountUndo,
    ContractUndo,
    LiveAccount,
    SlotUndo,
    Undo,
    WarmAccountUndo,
    WarmSlotUndo,
)
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.receipt import Log

_WORD_MASK: Final = 2**256 - 1
_RIPEMD: Final = (3).to_bytes(20, "big")


@final
class Checkpoint:
    def __init__(self, undos: int, logs: int, refund: int) -> None:
        self.undos: Final = undos
        self.logs: Final = logs
        self.refund: Final = refund


@final
class State:
    def __init__(self, database: Database) -> None:
        self.database: Final = database
        self.logs: list[Log] = []
        self.refund = 0
        self._accounts: dict[bytes, LiveAccount] = {}
        self._changed: list[LiveAccount] = []
        self._transaction = 0
        self._touched: list[LiveAccount] = []
        self._touched_ripemd = False
        self._undos: list[Undo] = []

    def account(self, address: bytes) -> LiveAccount:
        """The account at an address, existing or not. Ask again in each transaction."""
        account = self._accounts.get(address)
        if account is None:
            account = LiveAccount(address, self.database.account(address))
            account.transaction = self._transaction
            self._accounts[address] = account
        elif account.transaction != self._transaction:
            account.enter(self._transaction)
        return account

    def code(self, account: LiveAccount) -> bytes:
        code = account.code
        if code is None:
            code = self.database.code(account.code_hash) if account.has_code() else b""
            account.code = code
        return code

    def load(self, account: LiveAccount, slot: int) -> int:
        value = account.storage.get(slot)
        if value is None:
            stored = account.stored
            value = 0 if stored is None else self.database.storage(account.address, stored, slot)
            account.storage[slot] = value
        return value

    def store(self, account: LiveAccount, slot: int, value: int) -> None:
        current = self.load(account, slot)
        if value == current:
            return
        if not account.touched:
            self._modify(account)
        account.originals.setdefault(slot, current)
        self._undos.append(SlotUndo(account.storage, slot, current))
        account.storage[slot] = value

    def store_transient(self, account: LiveAccount, slot: int, value: int) -> None:
        current = account.transient.get(slot, 0)
        if value != current:
            self._undos.append(SlotUndo(account.transient, slot, current))
            account.transient[slot] = value

    def credit(self, account: LiveAccount, amount: int) -> None:
        """Even nothing touches the account, which creates it, or marks it for EIP-161 clearing."""
        if amount:
            self._modify(account)
            account.balance = (account.balance + amount) & _WORD_MASK
        elif account.is_empty():
            # A consensus fault in block 2,675,119 made this one touch outlive a revert.
            self._touched_ripemd = self._touched_ripemd or account.address == _RIPEMD
            if not (account.touched and account.exists):
                self._modify(account)

    def debit(self, account: LiveAccount, amount: int) -> None:
        if amount:
            self._modify(account)
            account.balance -= amount

    def set_nonce(self, account: LiveAccount, nonce: int) -> None:
        self._modify(account)
        account.nonce = nonce

    def set_extra(self, account: LiveAccount, extra: int) -> None:
        self._modify(account)
        account.extra = extra

    def set_code(self, account: LiveAccount, code: bytes) -> None:
        self._modify(account)
        self._undos.append(ContractUndo(account))
        account.code = code
        account.code_hash = keccak(code)
        account.has_new_code = True

    def create_contract(self, account: LiveAccount) -> None:
        self._modify(account)
        self._undos.append(ContractUndo(account))
        account.keep_only_balance()
        account.created = True

    def destruct(self, account: LiveAccount) -> None:
        """Burn the balance now, and delete the account when the transaction ends."""
        self._modify(account)
        account.balance = 0
        account.destructed = True

    def warm(self, account: LiveAccount) -> bool:
        """EIP-2929. True if the account was cold."""
        if account.warm:
            return False
        account.warm = True
        self._undos.append(WarmAccountUndo(account))
        return True

    def warm_slot(self, account: LiveAccount, slot: int) -> bool:
        """EIP-2929. True if the slot was cold."""
        if slot in account.warm_slots:
            return False
        self.warm(account)  # As in geth. It shows where EIP-2929 is laid over an earlier fork.
        account.warm_slots.add(slot)
        self._undos.append(WarmSlotUndo(account, slot))
        return True

    def _modify(self, account: LiveAccount) -> None:
        self._undos.append(AccountUndo(account))
        account.exists = True
        if not account.touched:
            account.touched = True
            self._touched.append(account)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(len(self._undos), len(self.logs), self.refund)

    def revert(self, checkpoint: Checkpoint) -> None:
        while len(self._undos) > checkpoint.undos:
            self._undos.pop().undo()
        while len(self.logs) > checkpoint.logs:
            self.logs.pop()
        self.refund = checkpoint.refund

    def end_transaction(self, clear_empty: bool) -> None:
        """Make the changes final, deleting what self-destructed and, if asked, what is empty."""
        if self._touched_ripemd and self.account(_RIPEMD).exists:
            self._modify(self.account(_RIPEMD))
        for account in self._touched:
            if account.touched:  # A revert may have taken the touch back.
                self._settle(account, clear_empty)
            account.originals.clear()
        self._transaction += 1
        self._touched = []
        self._touched_ripemd = False
        self._undos = []
        self.logs = []
        self.refund = 0

    def _settle(self, account: LiveAccount, clear_empty: bool) -> None:
        account.touched = False
        if not account.changed:
            account.changed = True
            self._changed.append(account)
        if account.destructed or (clear_empty and account.is_empty()):
            account.keep_only_balance()
            account.balance = 0
            account.exists = False
        for slot in account.originals:
            account.written[slot] = account.storage[slot]

    def commit(self) -> bytes:
        """Write the ended transactions to the database, and return its new root."""
        changes = [
            AccountChange(
                account.address,
                not account.exists,
                account.cleared,
                account.nonce,
                account.balance,
                account.code_hash,
                account.code if account.has_new_code else None,
                account.extra,
                account.written,
            )
            for account in self._changed
        ]
        self._accounts = {}
        self._changed = []
        return self.database.commit(changes)
