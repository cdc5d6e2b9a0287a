"""The field Fp2: pairs (a, b) that stand for a + bi, where i² = -1."""

from typing import Final

from gmpy2 import invert, mpz

from ethfixtures.evm.precompiles.bn254.parameters import PRIME

Fp2 = tuple[mpz, mpz]

XI: Final[Fp2] = (mpz(9), mpz(1))  # Neither a square nor a cube: it defines the twist and Fp12.


def subtract(left: Fp2, right: Fp2) -> Fp2:
    return (left[0] - right[0]) % PRIME, (left[1] - right[1]) % PRIME


def multiply(left: Fp2, right: Fp2) -> Fp2:
    (a, b), (c, d) = left, right
    return (a * c - b * d) % PRIME, (a * d + b * c) % PRIME


def divide(left: Fp2, right: Fp2) -> Fp2:
    """Raises ZeroDivisionError if `right` is zero."""
    (a, b), (c, d) = left, right
    scale = invert(c * c + d * d, PRIME)
    return (a * c + b * d) * scale % PRIME, (b * c - a * d) * scale % PRIME


def conjugate(value: Fp2) -> Fp2:
    """The value to the power p."""
    return value[0], -value[1] % PRIME


def _frobenius_factors() -> list[Fp2]:
    factor = XI
    for bit in f"{(PRIME - 1) // 6:b}"[1:]:
        factor = multiply(factor, factor)
        if bit == "1":
            factor = multiply(factor, XI)
    factors = [(mpz(1), mpz(0))]
    while len(factors) < 6:
        factors.append(multiply(factors[-1], factor))
    return factors


# Where w⁶ = XI, raising wᵏ to the power p multiplies it by the k-th of these.
FROBENIUS_FACTORS: Final = _frobenius_factors()
