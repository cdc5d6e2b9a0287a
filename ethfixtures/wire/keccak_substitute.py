"""What we use of safe-pysha3, on pycryptodome, for platforms where the former has no wheel."""

from Crypto.Hash import keccak


def keccak_256(data: bytes) -> keccak.Keccak_Hash:
    return keccak.Keccak_Hash(data, 32, False)


def keccak_512(data: bytes) -> keccak.Keccak_Hash:
    return keccak.Keccak_Hash(data, 64, False)
