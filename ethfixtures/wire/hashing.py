"""Keccak-256, and the hashes of empty things."""

# Compiled by mypyc.

from typing import Final

try:
    from sha3 import keccak_256, keccak_512
except ModuleNotFoundError:
    from ethfixtures.wire.keccak_substitute import keccak_256, keccak_512


def keccak(data: bytes) -> bytes:
    digest: bytes = keccak_256(data).digest()
    return digest


def long_keccak(data: bytes) -> bytes:
    """Keccak-512, which only Ethash uses."""
    digest: bytes = keccak_512(data).digest()
    return digest


EMPTY_CODE_HASH: Final = keccak(b"")
EMPTY_LIST_HASH: Final = keccak(b"\xc0")
EMPTY_TRIE_ROOT: Final = keccak(b"\x80")
