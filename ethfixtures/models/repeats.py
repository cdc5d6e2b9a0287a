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

    The tests of a file repeat their accounts, so those without storage are read only once.
    """

    def __init__(self, general: Reader) -> None:
        self.general: Final = general
        self.seen: Final[dict[tuple[str, str, str], Account]] = {}
        self.seen_bytes = 0

    def read(self, value: object, _: object = None) -> dict[bytes, Account]:
        written = scalars.members(value)
        found = {scalars.address(key): self._account(item) for key, item in written.items()}
        return scalars.distinct(found, written, scalars.address)

    def _account(self, value: object) -> Account:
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
            if len(storage) == 0:
                return plain
            slots = {scalars.slot(slot): scalars.slot(held) for slot, held in storage.items()}
            scalars.distinct(slots, storage, scalars.slot)
            return Account(plain.nonce, plain.balance, plain.code, ReadOnlyDict(slots))
        account: Account = self.general(fields, None)
        return account

    def _without_storage(self, nonce: str, balance: str, code: str) -> Account:
        key = (nonce, balance, code)
        account = self.seen.get(key)
        if account is None:
            numbers = scalars.word(nonce), scalars.word(balance)
            account = Account(numbers[0], numbers[1], scalars.data(code), _NO_SLOTS)
            self.seen_bytes += _ENTRY_BYTES + len(nonce) + len(balance) + len(code)
            self.seen[key] = account
            if self.seen_bytes > _MEMO_BYTES:
                self.seen.clear()
                self.seen_bytes = 0
        return account
