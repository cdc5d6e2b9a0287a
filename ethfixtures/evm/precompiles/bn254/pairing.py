"""Whether a product of optimal ate pairings is one."""

from collections.abc import Iterable
from functools import reduce
from typing import Final

from ethfixtures.evm.precompiles.bn254 import fp12, g1, g2
from ethfixtures.evm.precompiles.bn254.fp12 import Fp12, conjugate, frobenius, multiply, square
from ethfixtures.evm.precompiles.bn254.parameters import PRIME, SEED, signed_digits

_WINDOW: Final = 4
_SEED_DIGITS: Final = signed_digits(int(SEED), _WINDOW)
_BATCH_SIZE: Final = 32  # Pairs that share one Miller loop. Their lines take 110 kB each.


def product_is_one(pairs: Iterable[tuple[g1.Point, g2.Point]]) -> bool:
    """Raises ValueError if a second point is not in G2, whatever it is paired with."""
    sums: dict[g2.Point, g1.Point] = {}  # e(A, Q) * e(B, Q) = e(A + B, Q)
    for first, second in pairs:
        if second != g2.INFINITY:
            sums[second] = g1.add(sums.get(second, g1.INFINITY), first)
    merged = list(sums.items())
    product = fp12.ONE
    for start in range(0, len(merged), _BATCH_SIZE):
        product = multiply(product, _miller_loop(merged[start : start + _BATCH_SIZE]))
    return fp12.is_in_fp6(product) or fp12.is_in_fp6(_final_exponentiation(product))


def _miller_loop(pairs: list[tuple[g2.Point, g1.Point]]) -> Fp12:
    checked = [(g2.miller_lines(second), first) for second, first in pairs]
    live = [(lines, x, PRIME - y) for lines, (x, y) in checked if (x, y) != g1.INFINITY]
    value = fp12.ONE
    for step, is_tangent in enumerate(g2.TANGENTS if live else ()):
        if is_tangent:
            value = square(value)
        for lines, x, minus_y in live:
            slope, intercept = lines[step]
            value = multiply(value, fp12.reduce(slope * x + intercept + minus_y))
    return value


def _final_exponentiation(value: Fp12) -> Fp12:
    """All of it but the factor p⁶ - 1, which would send just the elements of Fp6 to one.

    The hard part raises to a multiple of (p⁴ - p² + 1) / r, by the chain of Fuentes-Castañeda,
    Knapp and Rodríguez-Henríquez. Comments give exponents of `f` in the seed u.
    """
    f = multiply(frobenius(frobenius(value)), value)
    double = square(_to_seed(f))  # 2u
    linear = multiply(square(double), double)  # 6u
    quadratic = _to_seed(linear)  # 6u²
    a = multiply(multiply(_to_seed(square(quadratic)), quadratic), linear)  # 12u³ + 6u² + 6u
    b = multiply(a, conjugate(double))
    powers_of_p = (multiply(b, conjugate(f)), a, b, multiply(multiply(a, quadratic), f))
    return reduce(lambda higher, lower: multiply(frobenius(higher), lower), powers_of_p)


def _to_seed(base: Fp12) -> Fp12:
    squared = square(base)
    powers = {1: base}
    for digit in range(3, 1 << _WINDOW - 1, 2):
        powers[digit] = multiply(powers[digit - 2], squared)
    value = powers[_SEED_DIGITS[0]]
    for digit in _SEED_DIGITS[1:]:
        value = square(value)
        if digit:
            value = multiply(value, powers[digit] if digit > 0 else conjugate(powers[-digit]))
    return value
