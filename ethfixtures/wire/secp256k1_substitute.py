"""`secp256k1.py` on another binding of libsecp256k1, for Pythons where coincurve has no wheel."""

from btclib_secp256k1 import keys, recovery


def recover_key(digest: bytes, signature: bytes) -> bytes:
    key: bytes = recovery.recover(digest, signature[:64], signature[64], compressed=False)
    return key[1:]


def public_key(secret_key: bytes) -> bytes:
    key: bytes = keys.pubkey_from_prvkey(secret_key, compressed=False)
    return key[1:]


def sign(digest: bytes, secret_key: bytes) -> bytes:
    r_and_s, y_parity = recovery.sign(digest, secret_key, verify=False)
    return bytes([*r_and_s, y_parity])
