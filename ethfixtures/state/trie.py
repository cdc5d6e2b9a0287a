"""The Merkle Patricia trie, over any node store. Keys are paths, as `node` spells them."""

# Compiled by mypyc.

from binascii import hexlify
from collections.abc import Mapping
from typing import Final, final

from ethfixtures.state.errors import StorageError
from ethfixtures.state.node import (
    ABSENT,
    HASH_PREFIX,
    NO_CHILDREN,
    Node,
    as_hash,
    decode_embedded,
    is_hash,
)
from ethfixtures.state.stores import NodeStore
from ethfixtures.state.table import Table
from ethfixtures.wire.encoding import encode_integer
from ethfixtures.wire.hashing import EMPTY_TRIE_ROOT

_DIGITS: Final = [b"%x" % nibble for nibble in range(16)]
_EMPTY_BRANCH: Final = [ABSENT] * 16


@final
class Trie:
    """One owner's nodes in a store. Each method takes the root hash to start from."""

    def __init__(self, store: NodeStore, owner: bytes) -> None:
        self._store: Final = store
        self._owner: Final = owner

    def get(self, root: bytes, key: bytes) -> bytes | None:
        if root == EMPTY_TRIE_ROOT:
            return None
        reference = HASH_PREFIX + root
        depth = 0
        while reference != ABSENT:
            node = self._load(reference, key, depth)
            if len(node.children) == 16:
                if depth == len(key):
                    return node.value or None
                reference = node.children[_nibble(key, depth)]
                depth += 1
            elif not node.children:
                return node.value if key[depth:] == node.path else None
            elif key[depth : depth + len(node.path)] == node.path:
                reference = node.children[0]
                depth += len(node.path)
            else:
                break
        return None

    def entries(self, root: bytes) -> dict[bytes, bytes]:
        """Every key and its value, in the order of the keys."""
        found: dict[bytes, bytes] = {}
        if root != EMPTY_TRIE_ROOT:
            self._collect(HASH_PREFIX + root, b"", found)
        return found

    def update(self, root: bytes, changes: dict[bytes, bytes]) -> bytes:
        """Write a batch, in which an empty value deletes its key, and return the new root."""
        if not changes:
            return root
        keys = list(changes)
        keys.sort()
        old = ABSENT if root == EMPTY_TRIE_ROOT else HASH_PREFIX + root
        node = self._merge(self._take(old, b"", 0), 0, keys, changes)
        if node is None:
            return EMPTY_TRIE_ROOT
        reference = as_hash(node.reference())
        self._store.put(self._owner, b"", 0, reference, node)
        return reference[1:]

    def _load(self, reference: bytes, key: bytes, depth: int) -> Node:
        if not is_hash(reference):
            return decode_embedded(reference)
        node = self._store.get(self._owner, key, depth, reference)
        if node is None or as_hash(node.reference()) != reference:
            fault = "missing" if node is None else "damaged"
            where = f"at path [{key[:depth].decode()}]"
            raise StorageError(f"trie node 0x{reference[1:].hex()} {where} is {fault}")
        return node

    def _take(self, reference: bytes, key: bytes, depth: int) -> Node | None:
        """Load a node that is about to be replaced, moved or deleted."""
        if reference == ABSENT:
            return None
        node = self._load(reference, key, depth)
        self._store.release(self._owner, key, depth)
        return node

    def _place(self, node: Node, key: bytes, depth: int) -> bytes:
        reference = node.reference()
        if is_hash(reference):
            self._store.put(self._owner, key, depth, reference, node)
        return reference

    def _collect(self, reference: bytes, position: bytes, found: dict[bytes, bytes]) -> None:
        node = self._load(reference, position, len(position))
        if node.value:
            found[position + node.path] = node.value
        for nibble, child in enumerate(node.children):
            if child != ABSENT:
                self._collect(child, position + (node.path or _DIGITS[nibble]), found)

    def _merge(
        self, node: Node | None, depth: int, keys: list[bytes], values: dict[bytes, bytes]
    ) -> Node | None:
        """What replaces `node` once the sorted keys below it are written; not yet placed."""
        first = keys[0]
        if node is None or not node.children:
            if len(keys) == 1 and (node is None or first[depth:] == node.path):
                value = values[first]
                return Node(first[depth:], NO_CHILDREN, value) if value else None
            if node is None:
                fork = _shared_until(first, keys[-1], depth)
                below = self._merge_branch(_EMPTY_BRANCH, b"", fork, keys, values)
                return self._extend(below, first, depth, fork)
            # The leaf becomes one more write into an empty subtrie.
            own = first[:depth] + node.path
            if own not in values:
                values = {key: values[key] for key in keys}
                values[own] = node.value
                keys = sorted(values)
            return self._merge(None, depth, keys, values)
        if len(node.children) == 16:
            return self._merge_branch(node.children, node.value, depth, keys, values)
        return self._merge_extension(node, depth, keys, values)

    def _merge_extension(
        self, node: Node, depth: int, keys: list[bytes], values: dict[bytes, bytes]
    ) -> Node | None:
        own = keys[0][:depth] + node.path
        fork = min(_shared_until(own, keys[0], depth), _shared_until(own, keys[-1], depth))
        child = node.children[0]
        if fork == len(own):
            below = self._merge(self._take(child, own, fork), fork, keys, values)
        else:
            if fork + 1 < len(own):
                child = self._place(Node(own[fork + 1 :], [child], b""), own, fork + 1)
            children = _EMPTY_BRANCH.copy()
            children[_nibble(own, fork)] = child
            below = self._merge_branch(children, b"", fork, keys, values)
        return self._extend(below, own, depth, fork)

    def _merge_branch(
        self,
        old_children: list[bytes],
        value: bytes,
        depth: int,
        keys: list[bytes],
        values: dict[bytes, bytes],
    ) -> Node | None:
        children = old_children.copy()
        may_collapse = False
        start = 0
        if len(keys[0]) == depth:
            value = values[keys[0]]
            may_collapse = not value
            start = 1
        while start < len(keys):
            key = keys[start]
            end = start + 1
            while end < len(keys) and keys[end][depth] == key[depth]:
                end += 1
            nibble = _nibble(key, depth)
            old = self._take(children[nibble], key, depth + 1)
            child = self._merge(old, depth + 1, keys[start:end], values)
            if child is None:
                children[nibble] = ABSENT
                may_collapse = True
            else:
                children[nibble] = self._place(child, key, depth + 1)
            start = end
        if may_collapse:
            return self._collapse(children, value, keys[0][:depth])
        return Node(b"", children, value)

    def _collapse(self, children: list[bytes], value: bytes, position: bytes) -> Node | None:
        """A branch needs two entries. With fewer it gives way to what is left."""
        used = [nibble for nibble in range(16) if children[nibble] != ABSENT]
        if not used:
            return Node(b"", NO_CHILDREN, value) if value else None
        if value or len(used) > 1:
            return Node(b"", children, value)
        key = position + _DIGITS[used[0]]
        only = self._take(children[used[0]], key, len(key))
        return self._extend(only, key, len(position), len(key))

    def _extend(self, node: Node | None, key: bytes, start: int, end: int) -> Node | None:
        """The node at depth `start` that leads along `key` to a node at depth `end`."""
        if node is None or start == end:
            return node
        if len(node.children) == 16:
            return Node(key[start:end], [self._place(node, key, end)], b"")
        return Node(key[start:end] + node.path, node.children, node.value)


_UNSTORED: Final = Trie(NodeStore(Table({})), b"")


def root_of_paths(entries: dict[bytes, bytes]) -> bytes:
    # A deletion may load a node back, which this store cannot do.
    live = {path: value for path, value in entries.items() if value}
    return _UNSTORED.update(EMPTY_TRIE_ROOT, live)


def trie_root(entries: Mapping[bytes, bytes]) -> bytes:
    """The root of the trie of these keys and values. An empty value is no entry."""
    return root_of_paths({hexlify(key): value for key, value in entries.items()})


def ordered_root(items: list[bytes]) -> bytes:
    """The root of a block's encoded transactions, receipts or withdrawals."""
    return root_of_paths({hexlify(encode_integer(index)): item for index, item in enumerate(items)})


def _nibble(key: bytes, depth: int) -> int:
    digit = key[depth]
    return digit - 48 if digit < 97 else digit - 87  # "0" is 48 and "a" is 97.


def _shared_until(left: bytes, right: bytes, depth: int) -> int:
    """The first depth, from this one on, at which two paths differ or one ends."""
    limit = min(len(left), len(right))
    while depth < limit and left[depth] == right[depth]:
        depth += 1
    return depth
