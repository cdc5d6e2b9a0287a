"""BLS signatures with 48-byte keys in G1 and 96-byte signatures in G2, as StableNet uses them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from ethfixtures.evm.precompiles.bls12 import decompress
from ethfixtures.evm.precompiles.bls12_points import GT, G1Point, G2Point
from ethfixtures.evm.precompiles.words import FALSE, TRUE, failing_on_bad_input

SIGNING_DOMAIN: Final = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_"
_KEY_SIZE: Final = 48


@lru_cache(maxsize=1024)  # The same validators sign block after block.
def decode_key(data: bytes) -> G1Point:
    """Raises ValueError for a key that is malformed, outside the subgroup or at infinity."""
    key = decompress(G1Point, data)
    if key == G1Point.identity():
        raise ValueError("the public key is at infinity")
    return key


def decode_signature(data: bytes) -> G2Point:
    """Raises ValueError for a signature that is malformed or outside the subgroup."""
    return decompress(G2Point, data)


def verify_aggregate(keys: Sequence[G1Point], message: bytes, signature: G2Point) -> bool:
    """Whether all these keys signed the message. Keys that sum to infinity prove nothing."""
    key = sum(keys, G1Point.identity())
    hashed = G2Point.hash_to_curve(message, SIGNING_DOMAIN)
    return key != G1Point.identity() and GT.pairing_check([key, -G1Point()], [hashed, signature])


@failing_on_bad_input
def check_possession(data: bytes) -> bytes:
    """StableNet's precompile: whether a key signed its own bytes.

    The proof is made under the signing domain, not under the IETF's domain for possession.
    """
    key, signature = data[:_KEY_SIZE], data[_KEY_SIZE:]
    return TRUE if verify_aggregate([decode_key(key)], key, decode_signature(signature)) else FALSE
