"""Arithmetic on BLS12-381 (EIP-2537)."""

from typing import Final, TypeVar

from ethfixtures.evm.precompiles.bls12_points import GT, G1Point, G2Point, Scalar
from ethfixtures.evm.precompiles.prices import (
    BLS12_G1_TERM_SIZE,
    BLS12_G2_TERM_SIZE,
    BLS12_PAIR_SIZE,
)
from ethfixtures.evm.precompiles.words import FALSE, TRUE, failing_on_bad_input, split

Point = TypeVar("Point", G1Point, G2Point)

_PADDING: Final = bytes(16)  # Before each 48-byte field element.
_ELEMENT_SIZE: Final = 64
_G1_SIZE: Final = 2 * _ELEMENT_SIZE
_G2_SIZE: Final = 4 * _ELEMENT_SIZE


@failing_on_bad_input
def add_g1(data: bytes) -> bytes:
    return _add(G1Point, _G1_SIZE, data)


@failing_on_bad_input
def add_g2(data: bytes) -> bytes:
    return _add(G2Point, _G2_SIZE, data)


@failing_on_bad_input
def sum_multiples_g1(data: bytes) -> bytes:
    return _sum_multiples(G1Point, BLS12_G1_TERM_SIZE, data)


@failing_on_bad_input
def sum_multiples_g2(data: bytes) -> bytes:
    return _sum_multiples(G2Point, BLS12_G2_TERM_SIZE, data)


@failing_on_bad_input
def check_pairing(data: bytes) -> bytes:
    pairs = _split_some(data, BLS12_PAIR_SIZE)
    firsts = [G1Point.from_xy_bytes_be(_unpad(pair[:_G1_SIZE])) for pair in pairs]
    seconds = [G2Point.from_xy_bytes_be(_unpad(pair[_G1_SIZE:])) for pair in pairs]
    return TRUE if GT.pairing_check(firsts, seconds) else FALSE


@failing_on_bad_input
def map_to_g1(data: bytes) -> bytes:
    return _encode(G1Point.map_from_fp_be(_unpad(data)))


@failing_on_bad_input
def map_to_g2(data: bytes) -> bytes:
    return _encode(G2Point.map_from_fp2_be(_unpad(data)))


def decompress(group: type[Point], data: bytes) -> Point:
    """Raises ValueError unless this is the one compressed form of a point in the subgroup."""
    point = group.from_compressed_bytes(data)
    if point.to_compressed_bytes() != data:  # The library lets stray bits through at infinity.
        raise ValueError("the point's encoding is not canonical")
    return point


def _add(group: type[Point], size: int, data: bytes) -> bytes:
    # "Unchecked" leaves out only the subgroup check, as the EIP does for addition.
    left, right = (
        group.from_xy_bytes_unchecked_be(_unpad(half)) for half in (data[:size], data[size:])
    )
    return _encode(left + right)


def _sum_multiples(group: type[Point], term_size: int, data: bytes) -> bytes:
    terms = _split_some(data, term_size)
    points = [group.from_xy_bytes_be(_unpad(term[:-32])) for term in terms]
    scalars = [Scalar.from_be_bytes_mod_order(term[-32:]) for term in terms]
    if len(terms) == 1:
        return _encode(points[0] * scalars[0])
    return _encode(group.multiexp_unchecked(points, scalars))


def _split_some(data: bytes, size: int) -> list[bytes]:
    if not data:
        raise ValueError("the input is empty")
    return split(data, size)


def _unpad(data: bytes) -> bytes:
    elements = split(data, _ELEMENT_SIZE)
    if not all(element.startswith(_PADDING) for element in elements):
        raise ValueError("a field element is too large")
    return b"".join(element.removeprefix(_PADDING) for element in elements)


def _encode(point: G1Point | G2Point) -> bytes:
    return b"".join(_PADDING + element for element in split(point.to_xy_bytes_be(), 48))
