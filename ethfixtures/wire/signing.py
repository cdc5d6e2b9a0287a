"""secp256k1 signatures: who signed a transaction, and signing one."""

# Compiled by mypyc.

from functools import lru_cache
from typing import Final

from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.transaction import (
    LEGACY,
    Authorization,
    Transaction,
    authority_message,
    fee_payer_message,
    sender_message,
)

try:
    from ethfixtures.wire.secp256k1 import public_key, recover_key, sign
except ModuleNotFoundError:
    from ethfixtures.wire.secp256k1_substitute import public_key, recover_key, sign

SECP256K1_ORDER: Final = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
MAX_LOW_S: Final = SECP256K1_ORDER // 2  # EIP-2


@lru_cache(maxsize=1024)  # Suites send one signed transaction under fork after fork.
def recover_address(digest: bytes, y_parity: int, r: int, s: int) -> bytes | None:
    """The address whose key signed `digest`, or None if there is none. A high `s` is allowed."""
    if not (0 <= y_parity <= 1 and 0 < r < SECP256K1_ORDER and 0 < s < SECP256K1_ORDER):
        return None
    signature = r.to_bytes(32, "big") + s.to_bytes(32, "big") + (b"\x01" if y_parity else b"\x00")
    try:
        key = recover_key(digest, signature)
    except ValueError:
        return None
    return _address(key)


def recover_sender(tx: Transaction) -> bytes | None:
    """The sender, or None. Whether the fork allows the chain id and a high `s` is not asked."""
    return recover_address(keccak(sender_message(tx)), tx.v - _v_offset(tx), tx.r, tx.s)


def recover_authority(authorization: Authorization) -> bytes | None:
    """The account that gave an authorization, or None if EIP-7702 says to skip it."""
    message = authority_message(authorization)
    return _recover_low_s(message, authorization.y_parity, authorization.r, authorization.s)


def recover_fee_payer(tx: Transaction) -> bytes | None:
    """Who countersigned a fee-delegated transaction. It need not be `tx.fee_payer`."""
    return _recover_low_s(fee_payer_message(tx), tx.fee_payer_v, tx.fee_payer_r, tx.fee_payer_s)


def is_secret_key(secret_key: bytes) -> bool:
    """Whether the functions below take this key. They raise `ValueError` for any other."""
    return len(secret_key) == 32 and 0 < int.from_bytes(secret_key, "big") < SECP256K1_ORDER


@lru_cache(maxsize=4096)
def address_of(secret_key: bytes) -> bytes:
    return _address(public_key(_checked(secret_key)))


def sign_transaction(tx: Transaction, secret_key: bytes) -> Transaction:
    """Sign as the sender. A legacy transaction is replay-protected if it has a `chain_id`."""
    y_parity, r, s = sign_digest(keccak(sender_message(tx)), secret_key)
    return tx.replace(v=y_parity + _v_offset(tx), r=r, s=s)


def sign_authorization(authorization: Authorization, secret_key: bytes) -> Authorization:
    y_parity, r, s = sign_digest(keccak(authority_message(authorization)), secret_key)
    return authorization.replace(y_parity=y_parity, r=r, s=s)


def sign_as_fee_payer(tx: Transaction, secret_key: bytes) -> Transaction:
    """Name the key's account as fee payer and countersign. The sender must have signed first."""
    tx = tx.replace(fee_payer=address_of(secret_key))
    y_parity, r, s = sign_digest(keccak(fee_payer_message(tx)), secret_key)
    return tx.replace(fee_payer_v=y_parity, fee_payer_r=r, fee_payer_s=s)


def sign_digest(digest: bytes, secret_key: bytes) -> tuple[int, int, int]:
    """The y parity, `r` and low `s` of the deterministic signature (RFC 6979)."""
    signature = sign(digest, _checked(secret_key))
    r, s = int.from_bytes(signature[:32], "big"), int.from_bytes(signature[32:64], "big")
    return signature[64], r, s


def _v_offset(tx: Transaction) -> int:
    if tx.type != LEGACY:
        return 0
    return 27 if tx.chain_id is None else 35 + 2 * tx.chain_id


def _recover_low_s(message: bytes, y_parity: int, r: int, s: int) -> bytes | None:
    return recover_address(keccak(message), y_parity, r, s) if s <= MAX_LOW_S else None


def _address(key: bytes) -> bytes:
    return keccak(key)[12:]


def _checked(secret_key: bytes) -> bytes:
    if not is_secret_key(secret_key):
        raise ValueError("a secret key is 32 bytes, above zero and below the order of secp256k1")
    return secret_key
