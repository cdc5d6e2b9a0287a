"""The RLP of a block access list (EIP-7928). A header holds its hash."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.models.access_list import (
    AccountAccess,
    BalanceChange,
    BlockAccessList,
    CodeChange,
    NonceChange,
    SlotChanges,
    StorageChange,
)
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError, Item, decode_item
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.fields import Field, Reader
from ethfixtures.wire.hashing import keccak


def access_list_hash(accounts: BlockAccessList) -> bytes:
    return keccak(encode_access_list(accounts))


def encode_access_list(accounts: BlockAccessList) -> bytes:
    return encode_list([_encode_account(each) for each in accounts])


def _encode_account(account: AccountAccess) -> bytes:
    slots = [
        encode_list([encode_integer(each.slot), _encode_changes(each.changes)])
        for each in account.storage_changes
    ]
    return encode_list(
        [
            encode_bytes(account.address),
            encode_list(slots),
            encode_list([encode_integer(slot) for slot in account.storage_reads]),
            _encode_changes(account.balance_changes),
            _encode_changes(account.nonce_changes),
            _encode_changes(account.code_changes),
        ]
    )


def _encode_changes(
    changes: tuple[StorageChange | BalanceChange | NonceChange | CodeChange, ...],
) -> bytes:
    rows: list[bytes] = []
    for change in changes:
        value = change.value
        encoded = encode_bytes(value) if isinstance(value, bytes) else encode_integer(value)
        rows.append(encode_list([encode_integer(change.index), encoded]))
    return encode_list(rows)


_INVALID: Final = (Rejection.INVALID_BLOCK_ACCESS_LIST,)
_ACCOUNTS: Final = Field("the list of accounts", invalid=_INVALID)
_ADDRESS: Final = Field("an address", 20, invalid=_INVALID)
_SLOTS: Final = Field("a list of slots", invalid=_INVALID)
_CHANGES: Final = Field("a list of changes", invalid=_INVALID)
_INDEX: Final = Field("an index", 4, invalid=_INVALID)
_WORD: Final = Field("a slot, value or balance", 32, invalid=_INVALID)
_NONCE: Final = Field("a nonce", 8, invalid=_INVALID)
_CODE: Final = Field("code", invalid=_INVALID)


def decode_access_list(raw: bytes) -> BlockAccessList:
    """Raises `DecodeError` for another shape. Order and repeats are left to validation."""
    try:
        whole = decode_item(raw)
    except DecodeError as error:
        raise DecodeError(str(error), _INVALID) from None
    reader = Reader()
    accounts = tuple([_account(reader, row) for row in reader.rows(whole, _ACCOUNTS, 6)])
    reader.finish()
    return accounts


def _account(reader: Reader, row: list[Item]) -> AccountAccess:
    return AccountAccess(
        Address(reader.fixed(row[0], _ADDRESS)),
        tuple([_slot(reader, each) for each in reader.rows(row[1], _SLOTS, 2)]),
        tuple([reader.integer(each, _WORD) for each in reader.items(row[2], _SLOTS)]),
        tuple([BalanceChange(i, reader.integer(v, _WORD)) for i, v in _changes(reader, row[3])]),
        tuple([NonceChange(i, reader.integer(v, _NONCE)) for i, v in _changes(reader, row[4])]),
        tuple([CodeChange(i, reader.string(v, _CODE)) for i, v in _changes(reader, row[5])]),
    )


def _slot(reader: Reader, row: list[Item]) -> SlotChanges:
    changes = [StorageChange(i, reader.integer(v, _WORD)) for i, v in _changes(reader, row[1])]
    return SlotChanges(reader.integer(row[0], _WORD), tuple(changes))


def _changes(reader: Reader, item: Item) -> list[tuple[int, Item]]:
    return [(reader.integer(row[0], _INDEX), row[1]) for row in reader.rows(item, _CHANGES, 2)]
