"""Modular exponentiation (EIP-198) and its three price formulas."""

from typing import Final

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.precompiles.words import read_number

MAX_OPERAND_SIZE: Final = 64 << 20
_EIP7823_OPERAND_SIZE: Final = 1024
_HEADER_SIZE: Final = 96
# Exponent bits times operand bits. Up to here `pow` takes microseconds, and GMP need not load.
_SMALL_WORK: Final = 4096
# Products of 64-bit words in one call of GMP, which no signal interrupts: about a second's worth.
_WORK_AT_ONCE: Final = 1 << 29


def gas_eip198(data: bytes) -> int:
    size, iterations = _measure(data, iterations_per_byte=8)
    if size <= 64:
        complexity = size**2
    elif size <= 1024:
        complexity = size**2 // 4 + 96 * size - 3072
    else:
        complexity = size**2 // 16 + 480 * size - 199_680
    return complexity * iterations // 20


def gas_eip2565(data: bytes) -> int:
    size, iterations = _measure(data, iterations_per_byte=8)
    return ((size + 7) // 8) ** 2 * iterations // 3


def gas_eip7883(data: bytes) -> int:
    size, iterations = _measure(data, iterations_per_byte=16)
    return (16 if size <= 32 else 2 * ((size + 7) // 8) ** 2) * iterations


def exponentiate(data: bytes) -> bytes:
    base_size, exponent_size, modulus_size = _sizes(data)
    _check_size(modulus_size)
    modulus = read_number(data, _HEADER_SIZE + base_size + exponent_size, modulus_size)
    if modulus == 0:  # The other two sizes may then be absurd at no cost.
        return bytes(modulus_size)
    _check_size(max(base_size, exponent_size))
    base = read_number(data, _HEADER_SIZE, base_size)
    exponent = read_number(data, _HEADER_SIZE + base_size, exponent_size)
    return _power(base, exponent, modulus).to_bytes(modulus_size)


def exponentiate_bounded(data: bytes) -> bytes | None:
    """With the input limits of EIP-7823."""
    return exponentiate(data) if max(_sizes(data)) <= _EIP7823_OPERAND_SIZE else None


def _sizes(data: bytes) -> tuple[int, int, int]:
    """The declared bytes of base, exponent and modulus."""
    return read_number(data, 0), read_number(data, 32), read_number(data, 64)


def _measure(data: bytes, iterations_per_byte: int) -> tuple[int, int]:
    """The size of the longer of base and modulus, and the squarings that are charged for."""
    base_size, exponent_size, modulus_size = _sizes(data)
    head = read_number(data, _HEADER_SIZE + base_size, min(exponent_size, 32))
    iterations = iterations_per_byte * max(exponent_size - 32, 0) + max(head.bit_length() - 1, 0)
    return max(base_size, modulus_size), max(iterations, 1)


def _check_size(size: int) -> None:
    if size > MAX_OPERAND_SIZE:
        raise LimitExceededError(
            f"a modexp operand of {size} bytes is over the limit of {MAX_OPERAND_SIZE >> 20} MiB"
        )


def _power(base: int, exponent: int, modulus: int) -> int:
    if exponent.bit_length() * max(base, modulus).bit_length() <= _SMALL_WORK:
        return pow(base, exponent, modulus)
    from gmpy2 import mpz, powmod

    words = modulus.bit_length() // 64 + 1
    size = max(_WORK_AT_ONCE // (8 * words * min(words, 1024)), 1)
    if exponent.bit_length() <= 8 * size:
        return int(powmod(base, exponent, modulus))
    digits, power = exponent.to_bytes((exponent.bit_length() + 7) // 8), mpz(1)
    for start in range(0, len(digits), size):
        part = digits[start : start + size]
        shifted = powmod(power, 1 << 8 * len(part), modulus)
        power = shifted * powmod(base, int.from_bytes(part), modulus) % modulus
    return int(power)
