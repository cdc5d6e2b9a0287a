"""The three precompiles: decoding, checking and encoding points."""

from gmpy2 import mpz

from ethfixtures.evm.precompiles.bn254 import g1, g2, pairing
from ethfixtures.evm.precompiles.bn254.parameters import PRIME
from ethfixtures.evm.precompiles.prices import BN254_PAIR_SIZE
from ethfixtures.evm.precompiles.words import FALSE, TRUE, failing_on_bad_input, read_number, split


@failing_on_bad_input
def add(data: bytes) -> bytes:
    return _encode(g1.add(_read_g1(data, 0), _read_g1(data, 64)))


@failing_on_bad_input
def multiply(data: bytes) -> bytes:
    return _encode(g1.multiply(_read_g1(data, 0), read_number(data, 64)))


@failing_on_bad_input
def check_pairing(data: bytes) -> bytes:
    pairs = ((_read_g1(pair, 0), _read_g2(pair, 64)) for pair in split(data, BN254_PAIR_SIZE))
    return TRUE if pairing.product_is_one(pairs) else FALSE


def _read_coordinate(data: bytes, start: int) -> mpz:
    coordinate = mpz(read_number(data, start))
    if coordinate >= PRIME:
        raise ValueError("a coordinate is too large")
    return coordinate


def _read_g1(data: bytes, start: int) -> g1.Point:
    point = _read_coordinate(data, start), _read_coordinate(data, start + 32)
    if not g1.contains(point):
        raise ValueError("the point is not on the curve")
    return point


def _read_g2(data: bytes, start: int) -> g2.Point:
    """Imaginary parts come first."""
    x1, x0, y1, y0 = (_read_coordinate(data, start + offset) for offset in range(0, 128, 32))
    return (x0, x1), (y0, y1)


def _encode(point: g1.Point) -> bytes:
    return b"".join(int(coordinate).to_bytes(32) for coordinate in point)
