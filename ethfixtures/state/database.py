"""The committed state, under any of the four storage variants."""

# Compiled by mypyc.

from __future__ import annotations

from functools import lru_cache
from typing import Final, final

from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address, as_address, as_hash32, as_hex
from ethfixtures.state.account import (
    AccountChange,
    StoredAccount,
    decode_account,
    decode_slot,
    encode_account,
)
from ethfixtures.state.errors import StorageError
from ethfixtures.state.keys import STATE_OWNER, account_path, slot_path, storage_owner
from ethfixtures.state.node import Node
from ethfixtures.state.scheme import Scheme
from ethfixtures.state.snapshot import check_roots, leaves_by_owner
from ethfixtures.state.stores import HashStore, NodeStore, PathStore
from ethfixtures.state.table import Revision, Table
from ethfixtures.state.trie import Trie
from ethfixtures.wire.encoding import encode_integer
from ethfixtures.wire.hashing import EMPTY_CODE_HASH, EMPTY_TRIE_ROOT, keccak

_BY_PATH: Final = frozenset({Scheme.PATH_TRIE, Scheme.PATH_SNAP})
_WITH_SNAPSHOT: Final = frozenset({Scheme.HASH_SNAP, Scheme.PATH_SNAP})
_WORTH_KEEPING: Final = range(3, 257)  # Slots of an account.
_CONTRACTS_KEPT: Final = 64
_LONGEST_KEPT: Final = 2**16


@final
class Version:
    """A committed state that its database can return to."""

    def __init__(
        self, database: Database, nodes: Revision[Node] | None, snapshot: Revision[bytes] | None
    ) -> None:
        self.database: Final = database
        self.root: Final = database.root
        self.nodes: Final = nodes
        self.snapshot: Final = snapshot


@final
class Database:
    """Made by `open_database`. A method that meets damage raises `StorageError`."""

    def __init__(
        self,
        scheme: Scheme,
        root: bytes,
        nodes: Table[Node],
        snapshot: Table[bytes] | None,
        preimages: Table[bytes],
    ) -> None:
        self.scheme: Final = scheme
        self.root = root
        self.store: Final[NodeStore] = PathStore(nodes) if scheme in _BY_PATH else HashStore(nodes)
        self.snapshot: Final = snapshot
        # Code by its hash, and addresses and slots by their paths. True in every version.
        self.preimages: Final = preimages
        # Set by a creation over bare storage (EIP-7610). No revert or restore clears it.
        self.creation_collided: bool | None = None
        self._steps = 0  # Taken between versions, since `to_build_on` last made a branch.

    def account(self, address: bytes) -> StoredAccount | None:
        encoding = self._read(STATE_OWNER, self.root, account_path(address))
        return None if encoding is None else decode_account(encoding)

    def storage(self, address: bytes, account: StoredAccount, slot: int) -> int:
        if account.storage_root == EMPTY_TRIE_ROOT:
            return 0
        owner = storage_owner(account_path(address))
        encoding = self._read(owner, account.storage_root, slot_path(slot))
        return 0 if encoding is None else decode_slot(encoding)

    def code(self, code_hash: bytes) -> bytes:
        return b"" if code_hash == EMPTY_CODE_HASH else self._preimage(code_hash)

    def commit(self, changes: list[AccountChange]) -> bytes:
        """Apply at most one change for each address, and return the new state root."""
        leaves: dict[bytes, bytes] = {}
        for change in changes:
            path = account_path(change.address)
            leaves[path] = self.commit_account(path, change)
        return self.commit_leaves(leaves)

    def commit_leaves(self, leaves: dict[bytes, bytes]) -> bytes:
        self.root = as_hash32(self._write(STATE_OWNER, self.root, leaves))
        return self.root

    def mark(self) -> Version:
        # The hash store still has the nodes of every earlier root.
        nodes = self.store.table.mark() if isinstance(self.store, PathStore) else None
        return Version(self, nodes, None if self.snapshot is None else self.snapshot.mark())

    def restore(self, version: Version) -> None:
        """Go to any version that this database marked. All the others stay valid."""
        if version.database is not self:
            raise ValueError("the version was marked in another database")
        if version.nodes is not None:
            self._steps += self.store.table.restore(version.nodes)
        if version.snapshot is not None and self.snapshot is not None:
            self._steps += self.snapshot.restore(version.snapshot)
        self.root = version.root

    def branch(self) -> Database:
        """An independent database that starts from the current state, with no versions."""
        snapshot = None if self.snapshot is None else self.snapshot.branch()
        nodes = self.store.table.branch()
        return Database(self.scheme, self.root, nodes, snapshot, self.preimages.branch())

    def to_build_on(self) -> Database:
        """This database or, once going between versions has cost more than a copy, a branch.

        So chains that grow by turns each end up with their own, and the time stays linear.
        """
        size = self.store.table.own_size() + self.preimages.own_size()
        if self._steps <= size + (0 if self.snapshot is None else self.snapshot.own_size()):
            return self
        self._steps = 0
        return self.branch()

    def check_snapshot(self) -> None:
        """Under `snap`, require that the flat layer alone gives every root."""
        if self.snapshot is not None:
            check_roots(self.snapshot, self.root)

    def accounts(self) -> dict[Address, Account]:
        """The whole state, read from where execution reads it."""
        flat = None if self.snapshot is None else leaves_by_owner(self.snapshot)
        accounts = {}
        for path, encoding in self._leaves(flat, STATE_OWNER, self.root).items():
            stored = decode_account(encoding)
            slots = self._leaves(flat, storage_owner(path), stored.storage_root)
            accounts[as_address(self._preimage(path))] = Account(
                nonce=stored.nonce,
                balance=stored.balance,
                code=as_hex(self.code(stored.code_hash)),
                storage={
                    int.from_bytes(self._preimage(slot), "big"): decode_slot(value)
                    for slot, value in slots.items()
                },
                extra=stored.extra,
            )
        return accounts

    def holds(self, accounts: Allocation) -> bool:
        """Whether `accounts()` would give exactly these, apart from their zero slots."""
        flat = None if self.snapshot is None else leaves_by_owner(self.snapshot)
        leaves = self._leaves(flat, STATE_OWNER, self.root)
        if len(leaves) != len(accounts):
            return False
        for address, account in accounts.items():
            path = account_path(address)
            encoding = leaves.get(path)
            if encoding is None:
                return False
            stored = decode_account(encoding)
            if (
                stored.nonce != account.nonce
                or stored.balance != account.balance
                or stored.extra != account.extra
                or self.code(stored.code_hash) != account.code
            ):
                return False
            slots = {
                slot_path(slot): encode_integer(value)
                for slot, value in account.storage.items()
                if value
            }
            if slots != self._leaves(flat, storage_owner(path), stored.storage_root):
                return False
        return True

    def commit_account(self, path: bytes, change: AccountChange) -> bytes:
        """Write the account's storage and code, and return its leaf; empty if it is deleted."""
        old = self._read(STATE_OWNER, self.root, path)
        root = EMPTY_TRIE_ROOT if old is None else decode_account(old).storage_root
        if (change.deleted or change.cleared) and root != EMPTY_TRIE_ROOT:
            owner = storage_owner(path)
            root = self._write(
                owner, root, dict.fromkeys(Trie(self.store, owner).entries(root), b"")
            )
        if change.deleted:
            return b""
        if old is None:
            self.preimages.put(path, change.address)
        if change.code:
            self.preimages.put(change.code_hash, change.code)
        if change.storage:
            slots: dict[bytes, bytes] = {}
            for slot, value in change.storage.items():
                key = slot_path(slot)
                slots[key] = encode_integer(value) if value else b""
                self.preimages.put(key, slot.to_bytes(32, "big"))
            root = self._write(storage_owner(path), root, slots)
        return encode_account(
            StoredAccount(change.nonce, change.balance, root, change.code_hash, change.extra)
        )

    def _read(self, owner: bytes, root: bytes, path: bytes) -> bytes | None:
        if self.snapshot is not None:
            return self.snapshot.get(owner + path)
        return Trie(self.store, owner).get(root, path)

    def _write(self, owner: bytes, root: bytes, leaves: dict[bytes, bytes]) -> bytes:
        if self.snapshot is not None:
            for path, value in leaves.items():
                self.snapshot.put(owner + path, value or None)
        return Trie(self.store, owner).update(root, leaves)

    def _leaves(
        self, flat: dict[bytes, dict[bytes, bytes]] | None, owner: bytes, root: bytes
    ) -> dict[bytes, bytes]:
        return Trie(self.store, owner).entries(root) if flat is None else flat.get(owner, {})

    def _preimage(self, key: bytes) -> bytes:
        preimage = self.preimages.get(key)
        if preimage is None:
            raise StorageError("the code, address or slot behind a stored hash is missing")
        return preimage


def open_database(accounts: Allocation, scheme: Scheme) -> Database:
    """A database of exactly these accounts, empty ones included."""
    nodes: dict[bytes, Node] = {}
    flat: dict[bytes, bytes] = {}
    preimages: dict[bytes, bytes] = {}
    leaves: dict[bytes, bytes] = {}
    draft = _blank(scheme)
    for address, account in accounts.items():
        path = account_path(address)
        if len(account.storage) in _WORTH_KEEPING:
            part = _contract(address, account, scheme)
            nodes.update(part.nodes)
            flat.update(part.flat)
            preimages.update(part.preimages)
            leaves[path] = part.leaf
        else:
            leaves[path] = draft.commit_account(path, replacement(address, account))
    root = draft.commit_leaves(leaves)
    return Database(
        scheme,
        root,
        draft.store.table.flattened(nodes),
        None if draft.snapshot is None else draft.snapshot.flattened(flat),
        draft.preimages.flattened(preimages),
    )


def _blank(scheme: Scheme) -> Database:
    snapshot: Table[bytes] | None = Table({}) if scheme in _WITH_SNAPSHOT else None
    return Database(scheme, EMPTY_TRIE_ROOT, Table({}), snapshot, Table({}))


@final
class _Contract:
    """What one account adds to a new database. Each chain test has the same system contracts."""

    def __init__(self, address: bytes, account: Account, scheme: Scheme) -> None:
        self.change: Final = replacement(address, account)
        draft = _blank(scheme)
        self.leaf: Final = draft.commit_account(account_path(address), self.change)
        self.nodes: Final = draft.store.table.entries()
        self.flat: Final = {} if draft.snapshot is None else draft.snapshot.entries()
        self.preimages: Final = draft.preimages.entries()

    def stands_for(self, account: Account) -> bool:
        change = self.change
        return (
            change.nonce == account.nonce
            and change.balance == account.balance
            and change.extra == account.extra
            and change.code == account.code
            and change.storage == account.storage
        )


_CONTRACTS: Final[dict[tuple[bytes, Scheme], _Contract]] = {}


def _contract(address: bytes, account: Account, scheme: Scheme) -> _Contract:
    contract = _CONTRACTS.get((address, scheme))
    if contract is None or not contract.stands_for(account):
        if len(_CONTRACTS) >= _CONTRACTS_KEPT:
            _CONTRACTS.clear()
        contract = _CONTRACTS[address, scheme] = _Contract(address, account, scheme)
    return contract


@lru_cache(maxsize=256)
def _hash_of_code(code: bytes) -> bytes:
    return keccak(code)


def replacement(address: bytes, account: Account | None) -> AccountChange:
    """The change that puts this account in place of any other, or deletes it."""
    if account is None:
        return AccountChange(address, True, True, 0, 0, EMPTY_CODE_HASH, None, 0, {})
    code = account.code
    return AccountChange(
        address,
        False,
        True,
        account.nonce,
        account.balance,
        _hash_of_code(code) if len(code) <= _LONGEST_KEPT else keccak(code),
        code,
        account.extra,
        dict(account.storage),
    )
