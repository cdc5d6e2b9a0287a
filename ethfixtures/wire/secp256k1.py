"""The curve's three operations. A signature is r, s and the y parity; a public key is x and y.

Recovery is paid on every case, so it calls coincurve directly; a property holds it equal to
eth-keys. Signing is rare, and imports eth-keys on first use because that takes 0.1 s.
"""

from functools import lru_cache
from typing import Any

from coincurve import PublicKey


def recover_key(digest: bytes, signature: bytes) -> bytes:
    """Raises ValueError if no key gives this signature."""
    key: bytes = PublicKey.from_signature_and_message(signature, digest, None).format(False)
    return key[1:]


def public_key(secret_key: bytes) -> bytes:
    key: bytes = PublicKey.from_valid_secret(secret_key).format(False)
    return key[1:]


def sign(digest: bytes, secret_key: bytes) -> bytes:
    signature: bytes = _signing_key(secret_key).sign_msg_hash(digest).to_bytes()
    return signature


@lru_cache(maxsize=256)  # Making one costs more than signing with it.
def _signing_key(secret_key: bytes) -> Any:
    from eth_keys.datatypes import PrivateKey

    return PrivateKey(secret_key)
