"""The plain values that drafts are written with, and accounts standing in for their addresses."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, TypeAlias, TypeVar

from attrs import field, frozen

from ethfixtures.forks.checks import suggestion
from ethfixtures.models.account import Account
from ethfixtures.models.arguments import require
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value
from ethfixtures.wire.addresses import create_address
from ethfixtures.wire.record import Record

Wire = TypeVar("Wire", bound=Record)

_WORDS: Final = 2**256


@frozen
class Party(Value):
    """A named account. A draft that mentions it starts with it."""

    name: str
    address: Address
    account: Account = field(repr=False)
    mentions: tuple["Party", ...] = field(repr=False)
    """Those that its code and storage speak of."""

    def creates(self, nonce: int | None = None) -> Address:
        """Where its contract of this nonce goes; by default, its first."""
        return Address(create_address(self.address, self.account.nonce if nonce is None else nonce))


Who: TypeAlias = Party | int | bytes | str
"""An account, or a bare address as a number, 20 bytes or hex."""
Word: TypeAlias = Party | int | bytes
"""A negative number is its two's complement, and bytes are a number's digits."""

Tampering: TypeAlias = Mapping[str, object | Callable[[Any], object]]
"""For each field, a wrong value or a function from the right one to it."""


def address_of(who: Who) -> Address:
    if isinstance(who, Party):
        return who.address
    require("an address", who, int | bytes | str, "an account, a number, 20 bytes or hex")
    try:
        raw = bytes.fromhex(who.removeprefix("0x")) if isinstance(who, str) else who
        raw = raw.to_bytes(20) if isinstance(raw, int) else raw
    except (ValueError, OverflowError):
        raw = b""
    if len(raw) != 20:
        raise ValueError(f"{who!r:.80} is not an address of 20 bytes")
    return Address(raw)


def word_of(word: Word) -> int:
    require("a word", word, Word, "a number, an account or bytes")
    held = word.address if isinstance(word, Party) else word
    if len(held) > 32 if isinstance(held, bytes) else not -_WORDS // 2 <= held < _WORDS:
        raise ValueError(f"{word!r:.80} does not fit a word of 32 bytes")
    return int.from_bytes(held) if isinstance(held, bytes) else held % _WORDS


def slots_of(storage: Mapping[Word, Word]) -> dict[int, int]:
    require("storage", storage, Mapping, "a mapping from slots to words")
    return {word_of(slot): word_of(word) for slot, word in storage.items()}


def require_numbers(**numbers: object) -> None:
    """Catches `1e18`, which Python would let through until it is encoded."""
    for name, number in numbers.items():
        require(name, number, int | None, "a whole number")
        if isinstance(number, int) and number < 0:
            raise ValueError(f"{name} cannot be negative")


def several(name: str, given: Any, kind: Any) -> tuple[Any, ...]:
    """One item may stand without a list."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    items = tuple(given) if is_many else (given,)
    for each in items:
        require(f"each of {name}", each, kind, f"of the type {getattr(kind, '__name__', kind)}")
    return items


def require_fields(tampering: Tampering, known: Iterable[str]) -> None:
    for name in tampering.keys() - set(known):
        raise ValueError(f"there is no field {name!r} to tamper with{suggestion(name, known)}")


def tampered(record: Wire, tampering: Tampering) -> Wire:
    changes = {
        name: wrong(getattr(record, name)) if callable(wrong) else wrong
        for name, wrong in tampering.items()
        if name in record.FIELDS
    }
    plain = {name: it.address if isinstance(it, Party) else it for name, it in changes.items()}
    return record.replace(**plain) if plain else record
