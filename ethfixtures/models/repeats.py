"""Hooks that read once what the tests of a file repeat. They do not say where a fault is."""

# Compiled by mypyc.

from typing import Any, Final, final

from ethfixtures.models import scalars
from ethfixtures.models.account import Account
from ethfixtures.models.primitives import ReadOnlyDict
from ethfixtures.models.scalars import Reader

_MEMO_BYTES: Final = 1 << 22
_ENTRY_BYTES: Final = 512
_NO_SLOTS: Final = ReadOnlyDict()


@final
class RepeatReader:
    """Gives the last model again for equal JSON: a file holds one test under many forks."""

    def __init__(self, fresh: Reader) -> None:
        self.fresh: Final = fresh
        # One attribute, so that another thread never sees half of a pair.
        self.last: list[object] = [object(), None]

    def read(self, value: object, _: object = None) -> Any:
        last = self.last
        if value == last[0]:
            return last[1]
        model = self.fresh(value, None)
        if _is_all_text(value):  # To Python, 1 equals true, and 2**60 the float near it.
            self.last = [value, model]
        return model


def _is_all_text(value: object) -> bool:
    if isinstance(value, dict):
        return all(_is_all_text(item) for item in value.values())
    if isinstance(value, list):
        return all(_is_all_text(item) for item in value)
    return isinstance(value, str) or value is None


@final
class AllocationReader:
    """Reads accounts of the usual four fields directly, and any other by `general`.

    The tests of a file repeat their accounts, so those without storage are read only once, and
    the others only if they differ from the last at their address.
    """

    def __init__(self, general: Reader) -> None:
        self.general: Final = general
        self.seen: Final[dict[tuple[str, str, str], Account]] = {}
        self.seen_bytes = 0
        self.last: Final[dict[str, tuple[object, bytes, Account]]] = {}

    def read(self, value: object, _: object = None) -> dict[bytes, Account]:
        written = scalars.members(value)
        found: dict[bytes, Account] = {}
        for key, item in written.items():
            last = self.last.get(key)
            if last is not None and last[0] == item:
                found[last[1]] = last[2]
            else:
                address = scalars.address(key)
                found[address] = self._account(key, address, item)
        return scalars.distinct(found, written, scalars.address)

    def _account(self, key: str, address: bytes, value: object) -> Account:
        fields = scalars.members(value)
        nonce: object = fields.get("nonce")
        balance: object = fields.get("balance")
        code: object = fields.get("code")
        storage: object = fields.get("storage")
        if (
            len(fields) == 4
            and isinstance(nonce, str)
            and isinstance(balance, str)
            and isinstance(code, str)
            and isinstance(storage, dict)
        ):
            plain = self._without_storage(nonce, balance, code)
            if len(storage) != 0:
                slots = {scalars.slot(slot): scalars.slot(held) for slot, held in storage.items()}
                scalars.distinct(slots, storage, scalars.slot)
                plain = Account(plain.nonce, plain.balance, plain.code, ReadOnlyDict(slots))
            if _is_all_text(storage):
                self._spend(len(code) + _ENTRY_BYTES * (1 + len(storage)))
                self.last[key] = fields, address, plain
            return plain
        account: Account = self.general(fields, None)
        return account

    def _without_storage(self, nonce: str, balance: str, code: str) -> Account:
        key = (nonce, balance, code)
        account = self.seen.get(key)
        if account is None:
            numbers = scalars.word(nonce), scalars.word(balance)
            account = Account(numbers[0], numbers[1], scalars.data(code), _NO_SLOTS)
            self._spend(_ENTRY_BYTES + len(nonce) + len(balance) + len(code))
            self.seen[key] = account
        return account

    def _spend(self, size: int) -> None:
        self.seen_bytes += size
        if self.seen_bytes > _MEMO_BYTES:
            self.seen.clear()
            self.last.clear()
            self.seen_bytes = size
