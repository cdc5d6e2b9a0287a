"""The group G1: the points of y² = x³ + 3 over the prime field."""

from itertools import zip_longest
from typing import Final

from gmpy2 import invert, mpz

from ethfixtures.evm.precompiles.bn254.parameters import ORDER, PRIME, SEED, signed_digits

Point = tuple[mpz, mpz]

INFINITY: Final[Point] = (mpz(0), mpz(0))

# Multiplying x by this cube root of one multiplies the point by a cube root of one, λ, modulo
# the order. The two short vectors (a, b) have a + bλ = 0.
_CUBE_ROOT: Final = 18 * SEED**3 + 18 * SEED**2 + 9 * SEED + 1
_A1, _B1 = 2 * SEED + 1, -6 * SEED**2 - 2 * SEED
_A2, _B2 = 6 * SEED**2 + 4 * SEED + 1, 2 * SEED + 1
_WINDOW: Final = 4


def contains(point: Point) -> bool:
    x, y = point
    return point == INFINITY or (y * y - x * x * x - 3) % PRIME == 0


def add(left: Point, right: Point) -> Point:
    if INFINITY in (left, right):
        return right if left == INFINITY else left
    (x1, y1), (x2, y2) = left, right
    if x1 != x2:
        slope = (y2 - y1) * invert(x2 - x1, PRIME) % PRIME
    elif y1 == y2:
        slope = 3 * x1 * x1 * invert(2 * y1, PRIME) % PRIME
    else:
        return INFINITY
    x = (slope * slope - x1 - x2) % PRIME
    return x, (slope * (x1 - x) - y1) % PRIME


def multiply(point: Point, scalar: int) -> Point:
    """By the GLV method: two scalars of half the length share one run of doublings."""
    if point == INFINITY:
        return INFINITY
    multiples = _odd_multiples(point)
    rotated = {digit: (x * _CUBE_ROOT % PRIME, y) for digit, (x, y) in multiples.items()}
    first, second = (signed_digits(half, _WINDOW)[::-1] for half in _halve(scalar % ORDER))
    total = INFINITY
    for digit, rotated_digit in reversed(list(zip_longest(first, second, fillvalue=0))):
        total = add(total, total)
        if digit:
            total = add(total, multiples[digit])
        if rotated_digit:
            total = add(total, rotated[rotated_digit])
    return total


def _halve(scalar: mpz) -> tuple[int, int]:
    """Two numbers of about 128 bits with first + second * λ = scalar, modulo the order."""
    c1, c2 = scalar * _B2 // ORDER, scalar * -_B1 // ORDER
    return int(scalar - c1 * _A1 - c2 * _A2), int(-c1 * _B1 - c2 * _B2)


def _odd_multiples(point: Point) -> dict[int, Point]:
    twice = add(point, point)
    multiples = {1: point}
    for digit in range(3, 1 << _WINDOW - 1, 2):
        multiples[digit] = add(multiples[digit - 2], twice)
    return multiples | {-digit: (x, PRIME - y) for digit, (x, y) in multiples.items()}
