"""The state as transactions see it: changes over a database, undoable until a transaction ends."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.models.primitives import Address
from ethfixtures.state.account import AccountChange
from ethfixtures.state.changes import Change
from ethfixtures.state.database import Database
from ethfixtures.state.footprint import NO_FOOTPRINT, Footprint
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

# About what each thing weighs in bytes. A write counts with the nodes that its commit makes.
_UNDO_BYTES: Final = 120
_ACCOUNT_BYTES: Final = 2500
_SLOT_BYTES: Final = 250
_WRITE_BYTES: Final = 1000
_LOG_BYTES: Final = 256


@final
class Checkpoint:
    def __init__(self, undos: int, logs: int, refund: int) -> None:
        self.undos: Final = undos
        self.logs: Final = logs
        self.refund: Final = refund


@final
class State:
    """One that `records` gives each transaction's footprint when that ends."""

    def __init__(self, database: Database, records: bool = False) -> None:
        self.database: Final = database
        self.logs: list[Log] = []
        self.refund = 0
        self._accounts: dict[bytes, LiveAccount] = {}
        self._changed: list[LiveAccount] = []
        self._transaction = 0
        self._touched: list[LiveAccount] = []
        self._touched_ripemd = False
        self._undos: list[Undo] = []
        self._footprint = Footprint() if records else None
        self._transients: list[dict[int, int]] = []
        self._transient_slots = 0
        self._weight = 0  # Of what outlasts a transaction.

    def weight(self) -> int:
        """Roughly the bytes that execution has made this state hold."""
        return self._weight + _UNDO_BYTES * len(self._undos) + _SLOT_BYTES * self._transient_slots

    def note_read(self, account: LiveAccount) -> None:
        """EIP-7928. Asking for an account is not yet reading it: that waits until it is paid."""
        if self._footprint is not None:
            self._footprint.slots_of(account.address)

    def note_slot(self, account: LiveAccount, slot: int) -> None:
        if self._footprint is not None:
            self._footprint.slots_of(account.address).add(slot)

    def log(self, log: Log) -> None:
        self.logs.append(log)
        self._weight += _LOG_BYTES + len(log.data)

    def account(self, address: bytes) -> LiveAccount:
        """The account at an address, existing or not. Ask again in each transaction."""
        account = self._accounts.get(address)
        if account is None:
            account = LiveAccount(address, self.database.account(address))
            account.transaction = self._transaction
            self._accounts[address] = account
            self._weight += _ACCOUNT_BYTES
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
            self._weight += _SLOT_BYTES
        return value

    def store(self, account: LiveAccount, slot: int, value: int) -> None:
        current = self.load(account, slot)
        if value == current:
            return
        if not account.touched:
            self._modify(account)
        if slot not in account.originals:
            account.originals[slot] = current
            self.note_slot(account, slot)
            self._weight += _WRITE_BYTES
        self._undos.append(SlotUndo(account.storage, slot, current))
        account.storage[slot] = value

    def store_transient(self, account: LiveAccount, slot: int, value: int) -> None:
        current = account.transient.get(slot, 0)
        if value != current:
            if not account.transient:
                self._transients.append(account.transient)
            if slot not in account.transient:
                self._transient_slots += 1
            self._undos.append(SlotUndo(account.transient, slot, current))
            account.transient[slot] = value

    def credit(self, account: LiveAccount, amount: int) -> None:
        """Even nothing touches the account, which creates it, or marks it for EIP-161 clearing."""
        self.note_read(account)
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
        self._weight += len(code)

    def create_contract(self, account: LiveAccount, keeps_storage: bool = False) -> None:
        self._modify(account)
        self._undos.append(ContractUndo(account))
        if not keeps_storage:
            account.keep_only_balance()
        account.created = True

    def destruct(self, account: LiveAccount) -> None:
        """Delete the account when the transaction ends."""
        self._modify(account)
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
            self.note_read(account)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(len(self._undos), len(self.logs), self.refund)

    def revert(self, checkpoint: Checkpoint) -> None:
        while len(self._undos) > checkpoint.undos:
            self._undos.pop().undo()
        while len(self.logs) > checkpoint.logs:
            self.logs.pop()
        self.refund = checkpoint.refund

    def end_transaction(self, clear_empty: bool, burn: bool = True) -> Footprint:
        """Make the changes final, deleting what self-destructed and, if asked, what is empty.

        Without `burn`, an account that self-destructed keeps any balance (EIP-8246).
        """
        if self._touched_ripemd and self.account(_RIPEMD).exists:
            self._modify(self.account(_RIPEMD))
        footprint = self._footprint
        for account in self._touched:
            if account.touched:  # A revert may have taken the touch back.
                self._settle(account, clear_empty, burn)
                if footprint is not None:
                    _add_slot_changes(footprint, account)
            account.originals.clear()
        if footprint is not None:
            self._add_account_changes(footprint)
            self._footprint = Footprint()
        while self._transients:
            self._transients.pop().clear()
        self._transient_slots = 0
        self._transaction += 1
        self._touched = []
        self._touched_ripemd = False
        self._undos = []
        self.logs = []
        self.refund = 0
        return NO_FOOTPRINT if footprint is None else footprint

    def _settle(self, account: LiveAccount, clear_empty: bool, burn: bool) -> None:
        account.touched = False
        if not account.changed:
            account.changed = True
            self._changed.append(account)
        if account.destructed or (clear_empty and account.is_empty()):
            account.keep_only_balance()
            if burn:
                account.balance = 0
            account.exists = account.balance != 0
        for slot in account.originals:
            account.written[slot] = account.storage[slot]

    def _add_account_changes(self, footprint: Footprint) -> None:
        """An account's first undo of each kind holds what it had when the transaction began."""
        recoded: set[bytes] = set()
        for undo in self._undos:
            if isinstance(undo, AccountUndo) and not undo.touched:
                account = undo.account
                _add_change(footprint, account, "nonce", None, undo.nonce, account.nonce)
                _add_change(footprint, account, "balance", None, undo.balance, account.balance)
            elif isinstance(undo, ContractUndo) and undo.account.address not in recoded:
                account, code = undo.account, undo.code
                recoded.add(account.address)
                before = self.database.code(undo.code_hash) if code is None else code
                _add_change(footprint, account, "code", None, before, self.code(account))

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


def _add_slot_changes(footprint: Footprint, account: LiveAccount) -> None:
    for slot, original in account.originals.items():
        _add_change(footprint, account, "storage", slot, original, account.storage[slot])


def _add_change(
    footprint: Footprint,
    account: LiveAccount,
    field: str,
    slot: int | None,
    before: int | bytes,
    after: int | bytes,
) -> None:
    if before != after:
        footprint.changes.append(Change(Address(account.address), field, slot, before, after))
