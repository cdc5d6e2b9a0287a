"""The hashing and copying precompiles."""

import hashlib


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def ripemd160(data: bytes) -> bytes:
    from Crypto.Hash import RIPEMD160  # Some builds of OpenSSL, and so of hashlib, lack it.

    return RIPEMD160.new(data).digest().rjust(32, b"\0")


def identity(data: bytes) -> bytes:
    return data
