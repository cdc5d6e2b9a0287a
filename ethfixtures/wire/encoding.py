"""RLP encoding for hot paths. A property holds it equal to the `rlp` package."""

# Compiled by mypyc.

from typing import Final

_BYTE: Final = [bytes([value]) for value in range(256)]


def minimal_bytes(number: int) -> bytes:
    """Big-endian, without leading zeros."""
    return number.to_bytes((number.bit_length() + 7) >> 3, "big")


def encode_bytes(data: bytes) -> bytes:
    if len(data) == 1 and data[0] < 0x80:
        return data
    return _prefix(0x80, len(data)) + data


def encode_integer(number: int) -> bytes:
    return encode_bytes(minimal_bytes(number))


def encode_list(items: list[bytes]) -> bytes:
    """The list of items that are already encoded."""
    payload = b"".join(items)
    return _prefix(0xC0, len(payload)) + payload


def _prefix(base: int, length: int) -> bytes:
    if length < 56:
        return _BYTE[base + length]
    digits = minimal_bytes(length)
    return _BYTE[base + 55 + len(digits)] + digits
