"""The values that every fixture format is made of."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Final, NewType, TypeAlias


class HexBytes(bytes):
    """Bytes that print as fixtures write them. They equal plain bytes, and hash like them."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"0x{self.hex()}"

    __str__ = __repr__


if TYPE_CHECKING:  # To mypyc these stay `bytes`, so compiled code takes plain bytes at full speed.
    Address = NewType("Address", bytes)
    Hash32 = NewType("Hash32", bytes)
else:

    class Address(HexBytes):
        """20 bytes."""

        __slots__ = ()

    class Hash32(HexBytes):
        """32 bytes."""

        __slots__ = ()


# For compiled code, in which a call of a NewType does nothing.
as_hex: Final[Callable[[bytes], bytes]] = HexBytes
as_address: Final[Callable[[bytes], Address]] = Address
as_hash32: Final[Callable[[bytes], Hash32]] = Hash32

Json: TypeAlias = bool | int | float | str | Sequence["Json"] | Mapping[str, "Json"] | None
"""Data that is kept as the file has it."""
