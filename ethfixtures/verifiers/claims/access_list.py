"""Holding a block access list that a fixture gives against the one that execution makes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.verifiers.claims.values import mismatch, show
from ethfixtures.verifiers.results import Culprit, Found, Mismatch

_Entry: TypeAlias = tuple[bytes, str, int | None, int | None]
"""An address, a field of its row, and the slot and index where that field has them."""

_LISTED = "an entry"


def compare_access_lists(
    where: str, claimed: BlockAccessList, built: BlockAccessList, transactions: int
) -> Iterator[Found]:
    """Each entry that differs, earliest index first, since later ones often follow from it."""
    if claimed == built:
        return
    expected, found = dict(_entries(claimed)), dict(_entries(built))
    differing = [key for key in expected | found if expected.get(key) != found.get(key)]
    for key in sorted(differing, key=lambda key: (key[3] is None, key[3] or 0)):
        address, field, slot, index = key
        claim = f"{where}[{show(address)}]{field}" + ("" if slot is None else f"[{slot:#x}]")
        culprit = None
        if index is not None:
            claim += f" at index {index} ({_moment(index, transactions)})"
            if 0 < index <= transactions:
                culprit = Culprit(index - 1, "it is the first whose entry in the list differs")
        yield [mismatch(claim, expected.get(key), found.get(key))], culprit
    yield _compare_form(where, claimed), None


def _entries(accounts: BlockAccessList) -> Iterator[tuple[_Entry, object]]:
    for account in accounts:
        address = account.address
        yield (address, "", None, None), _LISTED
        for slot in account.storage_reads:
            yield (address, ".storageReads", slot, None), _LISTED
        for each in account.storage_changes:
            for write in each.changes:
                yield (address, ".storageChanges", each.slot, write.index), write.value
        for field, changes in (
            (".balanceChanges", account.balance_changes),
            (".nonceChanges", account.nonce_changes),
            (".codeChanges", account.code_changes),
        ):
            for change in changes:
                yield (address, field, None, change.index), change.value


def _moment(index: int, transactions: int) -> str:
    if index == 0:
        return "before the transactions"
    return f"transaction {index - 1}" if index <= transactions else "after the transactions"


def _compare_form(where: str, accounts: BlockAccessList) -> Iterator[Mismatch]:
    """What entries alone do not show: repeats, disorder, and a slot that lists no change."""
    yield from _ascending(where, [each.address for each in accounts])
    for account in accounts:
        row = f"{where}[{show(account.address)}]"
        yield from _ascending(f"{row}.storageReads", account.storage_reads)
        yield from _ascending(f"{row}.storageChanges", [x.slot for x in account.storage_changes])
        yield from _ascending(f"{row}.balanceChanges", [x.index for x in account.balance_changes])
        yield from _ascending(f"{row}.nonceChanges", [x.index for x in account.nonce_changes])
        yield from _ascending(f"{row}.codeChanges", [x.index for x in account.code_changes])
        for each in account.storage_changes:
            claim = f"{row}.storageChanges[{each.slot:#x}]"
            yield from _ascending(claim, [write.index for write in each.changes])
            if not each.changes:
                yield Mismatch(claim, "a slot without changes", "no such entry")


def _ascending(where: str, keys: Sequence[int] | Sequence[bytes]) -> Iterator[Mismatch]:
    numbers = [int.from_bytes(key) if isinstance(key, bytes) else key for key in keys]
    for position, (first, second) in enumerate(pairwise(numbers)):
        if first >= second:
            order = f"{show(keys[position + 1])} after {show(keys[position])}"
            yield Mismatch(where, order, "each once, in rising order")
