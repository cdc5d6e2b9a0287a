"""ECDSA verification on P-256 (EIP-7951)."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ec import ECDSA, SECP256R1, EllipticCurvePublicKey
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed, encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256

from ethfixtures.evm.precompiles.words import TRUE, read_number


def verify(data: bytes) -> bytes:
    """Takes digest, r, s, x and y. Any fault gives no output, and does not fail the call."""
    if len(data) != 160:
        return b""
    signature = encode_dss_signature(read_number(data, 32), read_number(data, 64))
    try:
        # Unlike `EllipticCurvePublicNumbers`, this refuses a coordinate that is not reduced.
        key = EllipticCurvePublicKey.from_encoded_point(SECP256R1(), b"\x04" + data[96:])
        key.verify(signature, data[:32], ECDSA(Prehashed(SHA256())))
    except (ValueError, InvalidSignature):
        return b""
    return TRUE
