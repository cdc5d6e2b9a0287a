"""The hashing and copying precompiles."""

import hashlib


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def ripemd160(data: bytes) -> bytes:
    try:
        digest = hashlib.new("ripemd160", data).digest()
    except ValueError:  # OpenSSL 3.0.0 to 3.0.6 leave it out. This is slower, above all to import.
        from Crypto.Hash import RIPEMD160

        digest = RIPEMD160.new(data).digest()
    return digest.rjust(32, b"\0")


def identity(data: bytes) -> bytes:
    return data
