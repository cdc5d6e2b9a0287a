"""The test validators, known by their numbers. Their keys are no secret, so blocks can be made."""

import hashlib
import hmac
from collections.abc import Callable, Iterable
from functools import cache

from ethfixtures.evm.precompiles.bls12_points import G1Point, G2Point, Scalar
from ethfixtures.evm.precompiles.bls_signatures import SIGNING_DOMAIN
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import address_of

COUNT = 512
_BLS_ORDER = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001


def name(number: int) -> str:
    if type(number) is not int or not 0 <= number < COUNT:
        raise ValueError(f"a test validator's number is from 0 to {COUNT - 1}, not {number!r:.80}")
    return f"validator {number}"


def secret_key(number: int) -> bytes:
    return keccak(name(number).encode())


@cache
def address(number: int) -> bytes:
    return address_of(secret_key(number))


@cache
def bls_key(number: int) -> bytes:
    return bytes((G1Point() * Scalar(_bls_secret(number))).to_compressed_bytes())


def with_address(wanted: bytes) -> int | None:
    return _number_with(address, wanted)


def with_bls_key(wanted: bytes) -> int | None:
    return _number_with(bls_key, wanted)


def sign_together(numbers: Iterable[int], message: bytes) -> bytes:
    """The sum of their signatures is the signature of the sum of their secrets."""
    secret = Scalar(sum(map(_bls_secret, numbers)) % _BLS_ORDER)
    return bytes((G2Point.hash_to_curve(message, SIGNING_DOMAIN) * secret).to_compressed_bytes())


def bls_secret_of(node_key: bytes) -> int:
    """The IETF's KeyGen, by which a node derives it."""
    salt = hashlib.sha256(b"BLS-SIG-KEYGEN-SALT-").digest()
    key = hmac.digest(salt, node_key + b"\0", "sha256")
    first = hmac.digest(key, b"\0\x30\1", "sha256")
    second = hmac.digest(key, first + b"\0\x30\2", "sha256")
    return int.from_bytes((first + second)[:48]) % _BLS_ORDER


@cache
def _bls_secret(number: int) -> int:
    return bls_secret_of(secret_key(number))


def _number_with(derive: Callable[[int], bytes], wanted: bytes) -> int | None:
    return next((number for number in range(COUNT) if derive(number) == wanted), None)
