"""The four ways to store a state."""

from enum import StrEnum


class Scheme(StrEnum):
    """How trie nodes are keyed, and whether execution reads them or a flat snapshot."""

    HASH_TRIE = "hash/trie"
    HASH_SNAP = "hash/snap"
    PATH_TRIE = "path/trie"
    PATH_SNAP = "path/snap"


DEFAULT_SCHEME = Scheme.HASH_TRIE
