"""Arithmetic on 256-bit words, where it is more than one Python operator."""

# Compiled by mypyc.

from functools import cache
from typing import Any, Final

MODULUS: Final = 2**256
MASK: Final = 2**256 - 1
_ADDRESS_MASK: Final = 2**160 - 1
from_bytes: Final = int.from_bytes  # Looking it up costs as much as calling it.


def wrap(value: int) -> int:
    """For a value that is not negative. Asking for its length is cheaper than masking it."""
    return value & MASK if value.bit_length() > 256 else value


def unsigned(value: int) -> int:
    return value + MODULUS if value < 0 else value


def signed(word: int) -> int:
    return word - MODULUS if word.bit_length() == 256 else word


def signed_divide(dividend: int, divisor: int) -> int:
    if divisor == 0:
        return 0
    dividend, divisor = signed(dividend), signed(divisor)
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else unsigned(-quotient)


def signed_modulo(dividend: int, divisor: int) -> int:
    if divisor == 0:
        return 0
    dividend = signed(dividend)
    remainder = abs(dividend) % abs(signed(divisor))
    return unsigned(-remainder) if dividend < 0 else remainder


def reduce_sum(total: int, modulus: int) -> int:
    """A sum is mostly of reduced terms, and subtracting is much cheaper than dividing."""
    if total < modulus:
        return total
    total -= modulus
    return total if total < modulus else total % modulus


def power(base: int, exponent: int) -> int:
    if exponent == 0:
        return 1
    if base & (base - 1) == 0:  # Zero or a power of two, as in compilers' masks.
        return shift_left((base.bit_length() - 1) * exponent, 1) if base else 0
    if exponent.bit_length() > 8:
        return int(_gmpy2().powmod(base, exponent, MODULUS))
    result = base
    for bit in range(exponent.bit_length() - 2, -1, -1):
        result = wrap(result * result)
        if exponent >> bit & 1:
            result = wrap(result * base)
    return result


@cache
def _gmpy2() -> Any:
    import gmpy2

    return gmpy2


def sign_extend(byte: int, word: int) -> int:
    if byte >= 31:
        return word
    low_bits = _LOW_BYTES[byte]
    value = word & low_bits
    return value | (MASK ^ low_bits) if value.bit_length() == 8 * byte + 8 else value


_LOW_BYTES: Final = [(1 << 8 * count) - 1 for count in range(1, 32)]


def byte_at(index: int, word: int) -> int:
    return word >> (248 - 8 * index) & 0xFF if index < 32 else 0


def shift_left(shift: int, word: int) -> int:
    return wrap(word << shift) if shift < 256 else 0


def shift_right(shift: int, word: int) -> int:
    return word >> shift if shift < 256 else 0


def shift_right_signed(shift: int, word: int) -> int:
    if word.bit_length() < 256:
        return shift_right(shift, word)
    return word >> shift | _HIGH_BITS[shift] if shift < 256 else MASK


_HIGH_BITS: Final = [MASK ^ MASK >> count for count in range(256)]


def word_count(size: int) -> int:
    return (size + 31) >> 5


def to_address(word: int) -> bytes:
    return (word & _ADDRESS_MASK if word.bit_length() > 160 else word).to_bytes(20, "big")


def to_word(data: bytes) -> int:
    return from_bytes(data)


def padded_slice(data: bytes, start: int, size: int) -> bytes:
    """`size` bytes from `start`, with zeros where the data has ended."""
    if start >= len(data):
        return bytes(size)
    piece = data[start : start + size]
    return piece if len(piece) == size else piece + bytes(size - len(piece))
