"""The paths of accounts and slots, and the owners that tell one trie from another."""

# Compiled by mypyc.

from binascii import hexlify
from functools import lru_cache
from typing import Final

from ethfixtures.wire.hashing import keccak

PATH_LENGTH: Final = 64
STATE_OWNER: Final = b"A"


@lru_cache(maxsize=4096)
def account_path(address: bytes) -> bytes:
    return hexlify(keccak(address))


@lru_cache(maxsize=4096)
def slot_path(slot: int) -> bytes:
    return hexlify(keccak(slot.to_bytes(32, "big")))


def storage_owner(path: bytes) -> bytes:
    """The owner of the storage trie of the account at this path."""
    return b"O" + path
