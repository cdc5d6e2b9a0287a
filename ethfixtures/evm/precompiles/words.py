"""Reading a precompile's input and writing its output."""

from collections.abc import Callable
from functools import wraps
from typing import Final

Routine = Callable[[bytes], bytes | None]

FALSE: Final = (0).to_bytes(32)
TRUE: Final = (1).to_bytes(32)


def failing_on_bad_input(compute: Callable[[bytes], bytes]) -> Routine:
    """Make a routine that fails the call where `compute` raises ValueError, as decoders do."""

    @wraps(compute)
    def routine(data: bytes) -> bytes | None:
        try:
            return compute(data)
        except ValueError:
            return None

    return routine


def read_number(data: bytes, start: int, size: int = 32) -> int:
    """A big-endian number from input that goes on with zeros for ever."""
    present = data[start : start + size]
    return int.from_bytes(present) << 8 * (size - len(present))


def split(data: bytes, size: int) -> list[bytes]:
    """Cut into equal parts. Raises ValueError if anything is left over."""
    if len(data) % size:
        raise ValueError(f"{len(data)} bytes do not divide into parts of {size}")
    return [data[start : start + size] for start in range(0, len(data), size)]
