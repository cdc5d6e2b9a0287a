"""The group G1: the points of y² = x³ + 3 over the prime field."""

from itertools import zip_longest
from typing import Final

from gmpy2 import invert, mpz

from ethfixtures.evm.precompiles.bn254.parameters import ORDER, PRIME, SEED, signed_digits

Point = tuple[mpz, mpz]
Jacobian = tuple[mpz, mpz, mpz]  # Stands for (x / z², y / z³), which saves an inversion a step.

INFINITY: Final[Point] = (mpz(0), mpz(0))
_JACOBIAN_INFINITY: Final[Jacobian] = (mpz(1), mpz(1), mpz(0))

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
    total = _JACOBIAN_INFINITY
    for digit, rotated_digit in reversed(list(zip_longest(first, second, fillvalue=0))):
        total = _double(total)
        if digit:
            total = _add_affine(total, multiples[digit])
        if rotated_digit:
            total = _add_affine(total, rotated[rotated_digit])
    return _to_affine(total)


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


def _double(point: Jacobian) -> Jacobian:
    x, y, z = point
    twice_y = y + y
    twice_y_squared = twice_y * y % PRIME
    rise = 3 * x * x % PRIME
    scaled_x = (x + x) * twice_y_squared
    x = (rise * rise - scaled_x - scaled_x) % PRIME
    y = (rise * (scaled_x - x) - 2 * twice_y_squared * twice_y_squared) % PRIME
    return x, y, twice_y * z % PRIME


def _add_affine(left: Jacobian, right: Point) -> Jacobian:
    (x1, y1, z), (x2, y2) = left, right
    if not z:
        return x2, y2, mpz(1)
    z_squared = z * z
    run, rise = (x2 * z_squared - x1) % PRIME, (y2 * z * z_squared - y1) % PRIME
    if not run:
        return _JACOBIAN_INFINITY if rise else _double(left)
    run_squared = run * run
    run_cubed, scaled_x = run * run_squared, x1 * run_squared
    x = (rise * rise - run_cubed - scaled_x - scaled_x) % PRIME
    return x, (rise * (scaled_x - x) - y1 * run_cubed) % PRIME, z * run % PRIME


def _to_affine(point: Jacobian) -> Point:
    x, y, z = point
    if not z:
        return INFINITY
    scale = invert(z, PRIME)
    return x * scale**2 % PRIME, y * scale**3 % PRIME
