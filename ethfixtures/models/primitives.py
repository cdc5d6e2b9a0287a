"""The values that every fixture format is made of."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final, NewType, NoReturn, TypeAlias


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


ZERO_ADDRESS: Final = Address(bytes(20))
ZERO_HASH: Final = Hash32(bytes(32))
UNSTATED: Final = Hash32(b"")
"""In place of a hash that a file leaves out."""

# For compiled code, in which a call of a NewType does nothing.
as_hex: Final[Callable[[bytes], bytes]] = HexBytes
as_address: Final[Callable[[bytes], Address]] = Address
as_hash32: Final[Callable[[bytes], Hash32]] = Hash32


class ReadOnlyDict(dict[Any, Any]):
    """A mapping that several models may hold. A `MappingProxyType` could not be pickled."""

    __slots__ = ()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a loaded model is read-only: give `attrs.evolve` a changed copy")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return ReadOnlyDict, (dict(self),)


Json: TypeAlias = bool | int | float | str | Sequence["Json"] | Mapping[str, "Json"] | None
"""Data that is kept as the file has it."""
