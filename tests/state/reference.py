"""The state as plain dictionaries, with roots from the `trie` package."""

import rlp
from attrs import evolve
from trie import HexaryTrie

from ethfixtures.models.account import Account
from ethfixtures.state.account import AccountChange
from ethfixtures.state.node import Node
from ethfixtures.wire.hashing import keccak


def reference_root(entries):
    trie = HexaryTrie({})
    for key, value in entries.items():
        trie[key] = value
    return trie.root_hash


def state_root(accounts):
    return reference_root(
        {keccak(address): _leaf(account) for address, account in accounts.items()}
    )


def _leaf(account):
    slots = without_zeros(account).storage.items()
    root = reference_root({keccak(slot.to_bytes(32)): rlp.encode(value) for slot, value in slots})
    extra = [account.extra] if account.extra else []
    return rlp.encode([account.nonce, account.balance, root, keccak(account.code), *extra])


def without_zeros(account):
    return evolve(account, storage={slot: word for slot, word in account.storage.items() if word})


def change(address, account, cleared=False):
    """Write this account, or delete it if it is None."""
    new = account or Account()
    fields = (new.nonce, new.balance, keccak(new.code), new.code, new.extra, dict(new.storage))
    return AccountChange(address, account is None, cleared, *fields)


def after(accounts, address, account, cleared=False):
    """What `change` with the same arguments should leave."""
    others = {other: held for other, held in accounts.items() if other != address}
    if account is None:
        return others
    kept = {} if cleared else accounts.get(address, Account()).storage
    return others | {address: without_zeros(evolve(account, storage=kept | account.storage))}


def stored_nodes(table):
    return {key: node.encode() for key, node in table.entries().items()}


def altered(node):
    if len(node.children) == 1:
        return Node(node.path + b"0", node.children, b"")
    return Node(node.path, node.children, node.value + b"\x01")
