"""The group G2, on the twist y² = x³ + 3/XI over Fp2, and the lines of its Miller loop."""

from functools import lru_cache
from typing import Final

from gmpy2 import mpz

from ethfixtures.evm.precompiles.bn254 import fp2, fp12
from ethfixtures.evm.precompiles.bn254.fp2 import Fp2
from ethfixtures.evm.precompiles.bn254.fp12 import Fp12
from ethfixtures.evm.precompiles.bn254.parameters import PRIME, SEED, signed_digits

Point = tuple[Fp2, Fp2]
Line = tuple[Fp12, Fp12]  # Its value at (x, y) in G1 is first * x + second - y.

_ZERO: Final[Fp2] = (mpz(0), mpz(0))
_TWIST_CONSTANT: Final = fp2.divide((mpz(3), mpz(0)), fp2.XI)
_LOOP_DIGITS: Final = signed_digits(int(6 * SEED + 2), 2)[1:]

INFINITY: Final[Point] = (_ZERO, _ZERO)

# For each line that `miller_lines` gives, whether it is a tangent.
TANGENTS: Final = [
    *(tangent for digit in _LOOP_DIGITS for tangent in ((True, False) if digit else (True,))),
    False,
    False,
]


@lru_cache(maxsize=64)  # 7 MB when full. A verifier's key comes back call after call.
def miller_lines(point: Point) -> tuple[Line, ...]:
    """The lines of the optimal ate pairing. Raises ValueError unless the point is in G2.

    The walk ends at [6u + 2]Q + ψ(Q) - ψ²(Q), where u is the seed. Of the twist's points, only
    those in G2 have that equal to -ψ³(Q), so the subgroup check comes free with the lines.
    """
    x, y = point
    if fp2.subtract(fp2.multiply(y, y), fp2.multiply(fp2.multiply(x, x), x)) != _TWIST_CONSTANT:
        raise ValueError("the point is not on the twist")
    multiples = {1: point, -1: _negate(point)}
    once = _frobenius(point)
    twice = _negate(_frobenius(once))
    lines: list[Line] = []
    walker = point
    for digit in _LOOP_DIGITS:
        walker = _step(walker, walker, lines)
        if digit:
            walker = _step(walker, multiples[digit], lines)
    if _step(_step(walker, once, lines), twice, lines) != _frobenius(twice):
        raise ValueError("the point is outside the subgroup")
    return tuple(lines)


def _step(left: Point, right: Point, lines: list[Line]) -> Point:
    """Add two points, and note the line through them."""
    ((x0, x1), (y0, y1)), ((u0, u1), (v0, v1)) = left, right
    if left == right:
        rise, run = (3 * (x0 + x1) * (x0 - x1), 6 * x0 * x1), (y0 + y0, y1 + y1)
    else:
        rise, run = (v0 - y0, v1 - y1), (u0 - x0, u1 - x1)
    if run == _ZERO:  # The walk of a point in G2 never reaches infinity.
        raise ValueError("the point is outside the subgroup")
    slope = s0, s1 = fp2.divide(rise, run)
    intercept = c0, c1 = (y0 - s0 * x0 + s1 * x1) % PRIME, (y1 - s0 * x1 - s1 * x0) % PRIME
    lines.append((fp12.embed(slope, 1), fp12.embed(intercept, 3)))
    x0, x1 = ((s0 + s1) * (s0 - s1) - x0 - u0) % PRIME, (2 * s0 * s1 - x1 - u1) % PRIME
    return (x0, x1), ((s1 * x1 - s0 * x0 - c0) % PRIME, -(s0 * x1 + s1 * x0 + c1) % PRIME)


def _negate(point: Point) -> Point:
    return point[0], fp2.subtract(_ZERO, point[1])


def _frobenius(point: Point) -> Point:
    """The map ψ, which multiplies a point of G2 by p."""
    x, y = point
    return (
        fp2.multiply(fp2.conjugate(x), fp2.FROBENIUS_FACTORS[2]),
        fp2.multiply(fp2.conjugate(y), fp2.FROBENIUS_FACTORS[3]),
    )
