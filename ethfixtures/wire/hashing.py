"""Keccak-256, and the hashes of empty things."""

# Compiled by mypyc.

from typing import Final

from sha3 import keccak_256


def keccak(data: bytes) -> bytes:
    digest: bytes = keccak_256(data).digest()
    return digest


EMPTY_CODE_HASH: Final = keccak(b"")
EMPTY_LIST_HASH: Final = keccak(b"\xc0")
EMPTY_TRIE_ROOT: Final = keccak(b"\x80")
