"""An account as the state trie holds it, and a change to one."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.state.errors import StorageError
from ethfixtures.wire.decoding import DecodeError, Sublist, decode_item, split
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list


@final
class StoredAccount:
    def __init__(
        self, nonce: int, balance: int, storage_root: bytes, code_hash: bytes, extra: int
    ) -> None:
        self.nonce: Final = nonce
        self.balance: Final = balance
        self.storage_root: Final = storage_root
        self.code_hash: Final = code_hash
        self.extra: Final = extra


@final
class AccountChange:
    """An account's new fields, and the slots that were written; zero deletes a slot.

    `cleared` drops the old storage before `storage` is written. `code` is given only when new.
    """

    def __init__(
        self,
        address: bytes,
        deleted: bool,
        cleared: bool,
        nonce: int,
        balance: int,
        code_hash: bytes,
        code: bytes | None,
        extra: int,
        storage: dict[int, int],
    ) -> None:
        self.address: Final = address
        self.deleted: Final = deleted
        self.cleared: Final = cleared
        self.nonce: Final = nonce
        self.balance: Final = balance
        self.code_hash: Final = code_hash
        self.code: Final = code
        self.extra: Final = extra
        self.storage: Final = storage


def encode_account(account: StoredAccount) -> bytes:
    items = [
        encode_integer(account.nonce),
        encode_integer(account.balance),
        encode_bytes(account.storage_root),
        encode_bytes(account.code_hash),
    ]
    if account.extra:  # StableNet's flags. Without them the encoding is Ethereum's.
        items.append(encode_integer(account.extra))
    return encode_list(items)


def decode_account(encoding: bytes) -> StoredAccount:
    try:
        whole = decode_item(encoding)
        items = split(whole) if isinstance(whole, Sublist) else []
    except DecodeError as fault:
        raise _damaged(encoding) from fault
    fields = [item for item in items if isinstance(item, bytes)]
    if not 4 <= len(fields) == len(items) <= 5:
        raise _damaged(encoding)
    account = StoredAccount(
        int.from_bytes(fields[0], "big"),
        int.from_bytes(fields[1], "big"),
        fields[2],
        fields[3],
        int.from_bytes(fields[4], "big") if len(fields) == 5 else 0,
    )
    if len(account.storage_root) != 32:
        raise _damaged(encoding)
    return account


def decode_slot(encoding: bytes) -> int:
    try:
        item = decode_item(encoding)
    except DecodeError as fault:
        raise _damaged(encoding) from fault
    if isinstance(item, Sublist):
        raise _damaged(encoding)
    return int.from_bytes(item, "big")


def _damaged(encoding: bytes) -> StorageError:
    return StorageError(f"the stored value 0x{encoding.hex()} is damaged")
