"""Readers of single JSON values, lenient about spelling and strict about meaning.

Each is a cattrs hook: it takes the value and the type asked for, and raises ValueError.
"""

# Compiled by mypyc.

from binascii import a2b_hex
from collections.abc import Callable
from reprlib import repr as abbreviated
from typing import Any, Final

from ethfixtures.models.primitives import as_address, as_hash32, as_hex

Reader = Callable[[Any, Any], Any]

OVERSIZED: Final = "0x:bigint "
"""Marks a value that is out of range on purpose."""

# Fixtures repeat a few short values endlessly. Each table is emptied when it is full.
_MEMO_ENTRIES: Final = 4096
_MEMO_TEXT: Final = 66
_quantities: Final[dict[str, int]] = {}
_addresses: Final[dict[str, bytes]] = {}
_hashes: Final[dict[str, bytes]] = {}
_WORD_LIMIT: Final = 1 << 256


def unexpected(wanted: str, value: object) -> ValueError:
    if isinstance(value, dict | list):
        found = "an object" if isinstance(value, dict) else "a list"
    elif value is None or isinstance(value, bool):
        found = "null" if value is None else str(value).lower()
    else:
        found = abbreviated(value)
    return ValueError(f"expected {wanted}, found {found}")


def quantity(value: object, _: object = None) -> int:
    if isinstance(value, str):
        number = _quantities.get(value)
        if number is None:
            number = _parse_quantity(value)
            if len(value) <= _MEMO_TEXT:
                if len(_quantities) >= _MEMO_ENTRIES:
                    _quantities.clear()
                _quantities[value] = number
        return number
    if isinstance(value, int) and not isinstance(value, bool) and value >= 0:
        return value
    # Some tools write 1 as 1.0. From 2**53 on, such a number may already have been rounded.
    if isinstance(value, float) and 0 <= value < 2.0**53 and value.is_integer():
        return int(value)
    if isinstance(value, float) and value >= 2.0**53:
        raise ValueError(f"{value} may have been rounded: write all its digits, with no point")
    raise unexpected("a whole number that is not negative", value)


def _parse_quantity(spelled: str) -> int:
    digits = spelled.removeprefix(OVERSIZED)
    if digits == "0x" or digits == "":
        return 0
    # Go tools write 32-byte words in hex without a prefix.
    is_bare_word = len(digits) == 64 and (digits.startswith("0") or not digits.isdigit())
    is_hex = digits.startswith(("0x", "0X")) or is_bare_word
    # `int` alone would also take signs, spaces, underscores and other scripts' digits.
    if digits.isascii() and digits.isalnum():
        try:
            return int(digits, 16 if is_hex else 10)
        except ValueError:
            pass
    raise unexpected("a number, in decimal or in hex after 0x", spelled)


def word(value: object, _: object = None) -> int:
    number = quantity(value)
    if number >= _WORD_LIMIT:
        raise unexpected("a number of at most 256 bits", value)
    return number


def slot(value: object, _: object = None) -> int:
    """The Go runners and `--dump` know no decimal in storage."""
    if not isinstance(value, str) or value.startswith(("0x", "0X")):
        return word(value)
    try:
        return word("0x" + value)
    except ValueError:
        raise unexpected("hex digits for at most 256 bits", value) from None


def signed(value: object, _: object = None) -> int:
    if isinstance(value, str) and value.startswith("-"):
        return -quantity(value[1:])
    if isinstance(value, int) and value < 0:
        return value
    return quantity(value)


def data(value: object, _: object = None) -> bytes:
    return as_hex(_unhexed(value))


def _unhexed(value: object) -> bytes:
    if isinstance(value, str):
        digits = value[len(OVERSIZED) :] if value.startswith(OVERSIZED) else value
        if digits.startswith(("0x", "0X")):
            digits = digits[2:]
        try:
            return a2b_hex(digits)
        except ValueError:
            pass
    raise unexpected("hex digits in pairs", value)


def _sized(value: object, size: int, kind: str) -> bytes:
    found = _unhexed(value)
    if len(found) != size:
        raise ValueError(f"expected {kind} of {size} bytes, found {len(found)} bytes")
    return found


def hash32(value: object, _: object = None) -> bytes:
    if not isinstance(value, str):
        raise unexpected("a hash", value)
    found = _hashes.get(value)
    return _kept(_hashes, value, as_hash32(_sized(value, 32, "a hash"))) if found is None else found


def address(value: object, _: object = None) -> bytes:
    if not isinstance(value, str):
        raise unexpected("an address", value)
    found = _addresses.get(value)
    if found is None:
        found = _kept(_addresses, value, as_address(_sized(value, 20, "an address")))
    return found


def _kept(memo: dict[str, bytes], spelled: str, found: bytes) -> bytes:
    if len(memo) >= _MEMO_ENTRIES:
        memo.clear()
    memo[spelled] = found
    return found


def recipient(value: object, _: object = None) -> bytes | None:
    return None if value is None or value == "" or value == "0x" else address(value)


def text(value: object, _: object = None) -> str:
    if isinstance(value, str):
        return value
    raise unexpected("a string", value)


def optional_text(value: object, _: object = None) -> str | None:
    return None if value is None or value == "" else text(value)


def flag(value: object, _: object = None) -> bool:
    """Receipts have `true` in fixtures and `0x1` in RPC."""
    if isinstance(value, bool):
        return value
    if value in ("true", "0x1", "0x01", "1", 1):
        return True
    if value in ("false", "0x0", "0x00", "0", 0):
        return False
    raise unexpected("true or false", value)


def members(value: object, _: object = None) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    raise unexpected("an object", value)


def items(value: object, _: object = None) -> list[Any]:
    if isinstance(value, list):
        return value
    raise unexpected("a list", value)


def distinct(found: dict[Any, Any], written: dict[str, Any], read_key: Reader) -> dict[Any, Any]:
    """What was found in an object, unless two of its keys were read as one."""
    if len(found) != len(written):
        spellings: dict[object, str] = {}
        for key in written:
            first = spellings.setdefault(read_key(key, None), key)
            if first != key:
                raise ValueError(f"{key!r:.80} is the same key as {first!r:.80}")
    return found


def padded_hex(number: int) -> str:
    if number < 0:
        raise ValueError(f"a fixture cannot hold the negative quantity {number}")
    digits = format(number, "x")
    return ("0x0" if len(digits) % 2 else "0x") + digits


def prefixed_hex(value: bytes) -> str:
    return "0x" + value.hex()
