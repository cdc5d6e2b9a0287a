"""The field Fp12, with each element packed into one integer and known only up to a factor in Fp6.

An element is a polynomial in w, where w⁶ = 9 + i and so w¹² = 18w⁶ - 82. Its twelve coefficients
lie side by side in wide slots (Kronecker substitution). One GMP multiplication then multiplies two
polynomials, and a few more reduce all the slots at once. That is several times faster than a tower
of fields, whose hundreds of small steps would each pay the interpreter's overhead.

The pairing's final exponentiation sends all of Fp6 to one, so factors in Fp6 do not matter.
Montgomery reduction therefore needs no conversions, and the conjugate serves as the inverse.
"""

from typing import Final, TypeAlias

from gmpy2 import mpz

from ethfixtures.evm.precompiles.bn254 import fp2
from ethfixtures.evm.precompiles.bn254.fp2 import Fp2
from ethfixtures.evm.precompiles.bn254.parameters import PRIME

Fp12: TypeAlias = mpz

# A reduced coefficient is at most 3p. Those of a folded product then lie within 2**525 of zero,
# the offset keeps them positive and below 2p times the radix, and reducing gives under 3p again.
_RADIX_BITS: Final = 272
_SLOT_BITS: Final = 2 * _RADIX_BITS
_HALF_BITS: Final = 6 * _SLOT_BITS
_FULL_BITS: Final = 12 * _SLOT_BITS


def _repeat(coefficient: mpz, slots: range) -> Fp12:
    return sum((coefficient << slot * _SLOT_BITS for slot in slots), mpz(0))


_SLOT_MASK: Final = (mpz(1) << _SLOT_BITS) - 1
_HALF_MASK: Final = _repeat(_SLOT_MASK, range(6))
_FULL_MASK: Final = _repeat(_SLOT_MASK, range(12))
_ODD_MASK: Final = _repeat(_SLOT_MASK, range(1, 12, 2))
_RADIX_MASK: Final = _repeat((mpz(1) << _RADIX_BITS) - 1, range(12))
_MONTGOMERY_FACTOR: Final = pow(-PRIME, -1, 1 << _RADIX_BITS)
# Multiples of p that keep every slot from going below zero.
_FOLD_OFFSET: Final = _repeat(PRIME << _RADIX_BITS, range(6))
_NEGATION_OFFSET: Final = _repeat(3 * PRIME, range(1, 12, 2))

ONE: Final[Fp12] = mpz(1)


def embed(value: Fp2, degree: int) -> Fp12:
    """The value times w to a degree below 6."""
    real, imaginary = value
    return ((real - 9 * imaginary) % PRIME | imaginary << _HALF_BITS) << degree * _SLOT_BITS


def reduce(wide: Fp12) -> Fp12:
    """Montgomery reduction of all twelve slots, each of which is below 2p times the radix."""
    quotients = (wide & _RADIX_MASK) * _MONTGOMERY_FACTOR & _RADIX_MASK
    return (wide + quotients * PRIME) >> _RADIX_BITS


def multiply(left: Fp12, right: Fp12) -> Fp12:
    product = left * right
    # Fold degrees 18 and up into the rest, then degrees 12 and up.
    high = product >> _FULL_BITS
    top = high >> _HALF_BITS
    middle = (high & _HALF_MASK) + 18 * top
    folded = (18 * middle - 82 * top << _HALF_BITS) + (_FOLD_OFFSET - 82 * middle)
    return reduce((product & _FULL_MASK) + folded)


def square(value: Fp12) -> Fp12:
    return multiply(value, value)


def conjugate(value: Fp12) -> Fp12:
    """The value to the power p⁶, which turns w into -w."""
    return value + _NEGATION_OFFSET - 2 * (value & _ODD_MASK)


# Each power of w, raised to the power p.
_FROBENIUS_IMAGES: Final = [
    embed(fp2.multiply(factor, scale), degree)
    for scale in ((mpz(1), mpz(0)), fp2.conjugate(fp2.XI))
    for degree, factor in enumerate(fp2.FROBENIUS_FACTORS)
]


def frobenius(value: Fp12) -> Fp12:
    """The value to the power p."""
    terms = zip(_coefficients(value), _FROBENIUS_IMAGES, strict=True)
    return reduce(sum((coefficient * image for coefficient, image in terms), mpz(0)))


def is_in_fp6(value: Fp12) -> bool:
    return all(coefficient % PRIME == 0 for coefficient in _coefficients(value)[1::2])


def _coefficients(value: Fp12) -> list[mpz]:
    return [value >> start & _SLOT_MASK for start in range(0, _FULL_BITS, _SLOT_BITS)]
