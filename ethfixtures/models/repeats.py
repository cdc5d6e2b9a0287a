"""Hooks that read once what the tests of a file repeat. They do not say where a fault is."""

# Compiled by mypyc.

from typing import Any, Final, final

from ethfixtures.models import scalars
from ethfixtures.models.account import Account
from ethfixtures.models.scalars import Reader

_MEMO_BYTES: Final = 1 << 22
_ENTRY_BYTES: Final = 512


@final
class RepeatReader:
    """Gives the last model again for equal JSON: a file holds one test under many forks."""

    def __init__(self, fresh: Reader) -> None:
        self.fresh: Final = fresh
        # One attribute, so that another thread never sees half of a pair.
        self.last: list[object] = [object(), None]

    def read(self, value: object, _: object = None) -> Any:
        last = self.last
        if value != last[0]:
            last = [value, self.fresh(value, None)]
            self.last = last
        return last[1]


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
            slots = {scalars.word(slot): scalars.word(held) for slot, held in storage.items()}
            slots = scalars.distinct(slots, storage, scalars.word)
            return Account(plain.nonce, plain.balance, plain.code, slots)
        account: Account = self.general(fields, None)
        return account

    def _without_storage(self, nonce: str, balance: str, code: str) -> Account:
        key = (nonce, balance, code)
        account = self.seen.get(key)
        if account is None:
            account = Account(scalars.word(nonce), scalars.word(balance), scalars.data(code))
            self.seen_bytes += _ENTRY_BYTES + len(nonce) + len(balance) + len(code)
            self.seen[key] = account
            if self.seen_bytes > _MEMO_BYTES:
                self.seen.clear()
                self.seen_bytes = 0
        return account
