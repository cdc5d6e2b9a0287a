"""Trie nodes and their encoding (Yellow Paper, appendices C and D).

A path is a run of nibbles spelled as lower-case hex digits, so that `binascii` converts it and
`sorted` orders it. A reference is what a parent's RLP holds for a child: the encoded keccak of
the child or, if the child is shorter than 32 bytes, the child itself.
"""

# Compiled by mypyc.

from binascii import hexlify, unhexlify
from typing import Final, final

from ethfixtures.wire.decoding import Item, Sublist, split
from ethfixtures.wire.encoding import encode_bytes, encode_list
from ethfixtures.wire.hashing import keccak

ABSENT: Final = b"\x80"
"""The reference to no node."""

HASH_PREFIX: Final = b"\xa0"
NO_CHILDREN: Final[list[bytes]] = []


@final
class Node:
    """Immutable. A leaf has no children, an extension has one and a branch has 16."""

    def __init__(self, path: bytes, children: list[bytes], value: bytes) -> None:
        self.path: Final = path
        self.children: Final = children
        self.value: Final = value
        self._reference = b""

    def reference(self) -> bytes:
        """Always derived from the node's own contents, which is what exposes a damaged node."""
        if not self._reference:
            encoding = self.encode()
            self._reference = encoding if len(encoding) < 32 else HASH_PREFIX + keccak(encoding)
        return self._reference

    def encode(self) -> bytes:
        if not self.children:
            path = encode_bytes(pack_path(self.path, True))
            return encode_list([path, encode_bytes(self.value)])
        if len(self.children) == 1:
            return encode_list([encode_bytes(pack_path(self.path, False)), self.children[0]])
        return encode_list([b"".join(self.children), encode_bytes(self.value)])


def is_hash(reference: bytes) -> bool:
    return len(reference) == 33


def as_hash(reference: bytes) -> bytes:
    """A root is referred to by its hash however short it is."""
    return reference if is_hash(reference) else HASH_PREFIX + keccak(reference)


def decode_embedded(reference: bytes) -> Node:
    items = split(Sublist(reference[1:]))  # So short a list has a one-byte prefix.
    first, last = items[0], items[-1]
    if len(items) == 17:
        assert isinstance(last, bytes)
        return Node(b"", [_reference_in(item) for item in items[:16]], last)
    assert isinstance(first, bytes)
    path = unpack_path(first)[0]
    # An extension that held a hash would be too long to embed, so a string is a leaf's value.
    if isinstance(last, bytes):
        return Node(path, NO_CHILDREN, last)
    return Node(path, [_reference_in(last)], b"")


def _reference_in(item: Item) -> bytes:
    return encode_bytes(item) if isinstance(item, bytes) else encode_list([item.payload])


def pack_path(path: bytes, is_leaf: bool) -> bytes:
    """The hex-prefix encoding."""
    if len(path) & 1:
        return unhexlify((b"3" if is_leaf else b"1") + path)
    return unhexlify((b"20" if is_leaf else b"00") + path)


def unpack_path(packed: bytes) -> tuple[bytes, bool]:
    """The path, and whether it is a leaf's."""
    flags = packed[0] >> 4
    return hexlify(packed)[2 - (flags & 1) :], flags >= 2
