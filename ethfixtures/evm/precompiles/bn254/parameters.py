"""The numbers that define the curve, and the signed digits that its loops run over."""

from typing import Final

from gmpy2 import mpz

SEED: Final = mpz(4965661367192848881)
PRIME: Final = 36 * SEED**4 + 36 * SEED**3 + 24 * SEED**2 + 6 * SEED + 1
ORDER: Final = PRIME - 6 * SEED**2


def signed_digits(number: int, width: int) -> list[int]:
    """The windowed non-adjacent form, highest digit first.

    Each digit is zero or odd and below 2**(width - 1) in size; one in `width + 1` is not zero.
    """
    digits: list[int] = []
    half = 1 << width - 1
    while number:
        digit = (number + half) % (2 * half) - half if number & 1 else 0
        digits.append(digit)
        number = number - digit >> 1
    return digits[::-1]
