"""Solidity's storage layout, and the slots of GovValidator that consensus reads."""

from collections.abc import Sequence

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.words import to_address
from ethfixtures.state.journal import State
from ethfixtures.wire.hashing import keccak

Storage = dict[int, int]

CANDIDATES = 0x33
KEYS = 0x37
GAS_TIP = 0x39

# A length in storage costs one write, however large it is.
_MAX_CANDIDATES = 10_000
_MAX_KEY_SIZE = 1024


def entry(mapping: int, key: int | bytes) -> int:
    """The slot of a mapping's value."""
    spelled = key.to_bytes(32, "big") if isinstance(key, int) else key.rjust(32, b"\0")
    return int.from_bytes(keccak(spelled + mapping.to_bytes(32, "big")), "big")


def item_slots(array: int, count: int) -> list[int]:
    first = int.from_bytes(keccak(array.to_bytes(32, "big")), "big")
    return [(first + index) % 2**256 for index in range(count)]


def array_storage(slot: int, items: Sequence[int]) -> Storage:
    if not items:
        return {}
    return {slot: len(items), **dict(zip(item_slots(slot, len(items)), items, strict=True))}


def positions_storage(mapping: int, items: Sequence[int]) -> Storage:
    """A mapping from each item to its position, counted from 1."""
    return {entry(mapping, item): position for position, item in enumerate(items, 1)}


def set_storage(slot: int, items: Sequence[int]) -> Storage:
    return array_storage(slot, items) | positions_storage(slot + 1, items)


def bytes_storage(slot: int, data: bytes) -> Storage:
    words = [
        int.from_bytes(data[start : start + 32].ljust(32, b"\0"), "big")
        for start in range(0, len(data), 32)
    ]
    if len(data) < 32:
        return {slot: sum(words) + 2 * len(data)}
    return array_storage(slot, words) | {slot: 2 * len(data) + 1}


class Registry:
    """GovValidator, as it stands in a state."""

    def __init__(self, state: State, address: bytes) -> None:
        self._state = state
        self._address = address

    def gas_tip(self) -> int:
        return self._load(GAS_TIP)

    def candidates(self) -> list[bytes]:
        count = self._load(CANDIDATES) % 2**64
        if count > _MAX_CANDIDATES:
            raise LimitExceededError(f"{count} candidates, over the limit of {_MAX_CANDIDATES}")
        return [to_address(self._load(slot)) for slot in item_slots(CANDIDATES, count)]

    def key(self, candidate: bytes) -> bytes:
        slot = entry(KEYS, candidate)
        head = self._load(slot)
        if head % 2 == 0:
            return head.to_bytes(32, "big")[: head % 256 // 2]
        size = head // 2
        if size > _MAX_KEY_SIZE:
            raise LimitExceededError(f"a key of {size} bytes, over the limit of {_MAX_KEY_SIZE}")
        words = map(self._load, item_slots(slot, (size + 31) // 32))
        return b"".join(word.to_bytes(32, "big") for word in words)[:size]

    def _load(self, slot: int) -> int:
        return self._state.load(self._state.account(self._address), slot)
