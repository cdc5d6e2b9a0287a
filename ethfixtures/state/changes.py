"""How one state differs from another."""

from collections.abc import Iterator

from attrs import frozen

from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value

_ABSENT = Account()


@frozen
class Change(Value):
    """One value that differs. An account that is not there counts as zeros and no code."""

    address: Address
    field: str  # `exists`, `nonce`, `balance`, `code`, `extra` or `storage`.
    slot: int | None  # Given for `storage`.
    before: int | bytes
    after: int | bytes


def state_changes(before: Allocation, after: Allocation) -> tuple[Change, ...]:
    """In order of address, and then of slot."""
    return tuple(
        change
        for address in sorted({*before, *after})
        if before.get(address) != after.get(address)
        for change in _account_values(address, before.get(address), after.get(address))
        if change.before != change.after
    )


def _account_values(address: Address, old: Account | None, new: Account | None) -> Iterator[Change]:
    yield Change(address, "exists", None, old is not None, new is not None)
    old, new = old or _ABSENT, new or _ABSENT
    for field in ("nonce", "balance", "code", "extra"):
        yield Change(address, field, None, getattr(old, field), getattr(new, field))
    for slot in sorted({*old.storage, *new.storage}):
        yield Change(address, "storage", slot, old.storage.get(slot, 0), new.storage.get(slot, 0))
