"""Blocks and withdrawals."""

# Compiled by mypyc.

from collections.abc import Sequence
from typing import ClassVar, Final, final

from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError, Item, Sublist
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.fields import Field, Reader
from ethfixtures.wire.header import (
    NOT_A_BLOCK,
    Header,
    block_field,
    decode_outer,
    encode_header,
    read_header,
)
from ethfixtures.wire.record import Record
from ethfixtures.wire.transaction import LEGACY, Transaction, encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction, transaction_type


@final
class Withdrawal(Record):
    """A payment from the beacon chain (EIP-4895). `amount` is in gwei."""

    FIELDS: ClassVar[tuple[str, ...]] = ("index", "validator_index", "address", "amount")

    def __init__(self, index: int, validator_index: int, address: bytes, amount: int) -> None:
        self.index: Final = index
        self.validator_index: Final = validator_index
        self.address: Final = address
        self.amount: Final = amount


@final
class Block(Record):
    """A header and a body. `withdrawals` is None where the body has no such list.

    `raw_transactions` are the transactions encoded; a caller that has them can save the work.
    """

    FIELDS: ClassVar[tuple[str, ...]] = ("header", "transactions", "uncles", "withdrawals")

    def __init__(
        self,
        *,
        header: Header,
        transactions: tuple[Transaction, ...] = (),
        uncles: tuple[Header, ...] = (),
        withdrawals: tuple[Withdrawal, ...] | None = None,
        raw_transactions: tuple[bytes, ...] = (),
    ) -> None:
        self.header: Final = header
        self.transactions: Final = transactions
        self.uncles: Final = uncles
        self.withdrawals: Final = withdrawals
        self.raw_transactions: Final = raw_transactions or tuple(
            [encode_transaction(tx) for tx in transactions]
        )


def encode_block(block: Block) -> bytes:
    transactions = encode_transactions(block.raw_transactions)
    items = [encode_header(block.header), transactions, encode_uncles(block.uncles)]
    if block.withdrawals is not None:
        items.append(encode_list([encode_withdrawal(each) for each in block.withdrawals]))
    return encode_list(items)


def encode_transactions(encodings: Sequence[bytes]) -> bytes:
    return encode_list(
        [raw if transaction_type(raw) == LEGACY else encode_bytes(raw) for raw in encodings]
    )


def encode_uncles(uncles: Sequence[Header]) -> bytes:
    """The bytes whose hash a header holds as `uncles_hash`."""
    return encode_list([encode_header(uncle) for uncle in uncles])


def encode_withdrawal(withdrawal: Withdrawal) -> bytes:
    return encode_list(
        [
            encode_integer(withdrawal.index),
            encode_integer(withdrawal.validator_index),
            encode_bytes(withdrawal.address),
            encode_integer(withdrawal.amount),
        ]
    )


_BLOCK: Final = block_field("block")
_TRANSACTIONS: Final = block_field("transaction list")
_UNCLES: Final = block_field("uncle list")
_WITHDRAWALS: Final = Field(
    "withdrawal list", invalid=(*NOT_A_BLOCK, Rejection.RLP_WITHDRAWALS_NOT_READ)
)
_INDEX: Final = block_field("withdrawal index", 8)
_VALIDATOR_INDEX: Final = block_field("validator index", 8)
_ADDRESS: Final = Field(
    "withdrawal address", 20, invalid=(*NOT_A_BLOCK, Rejection.RLP_INVALID_ADDRESS)
)
_AMOUNT: Final = block_field("withdrawal amount", 8)


def decode_block(raw: bytes) -> Block:
    """Decode a block of any fork, or raise `DecodeError`.

    Whether the fields and lists that are present suit the fork is left to validation.
    """
    reader = Reader()
    items = reader.items(decode_outer(raw), _BLOCK)
    reader.finish()
    if len(items) not in (3, 4):
        reasons = [*NOT_A_BLOCK, Rejection.INCORRECT_BLOCK_FORMAT]
        raise DecodeError(f"a block has 3 or 4 parts, not {len(items)}", reasons)
    raw_transactions = tuple(
        [_unwrap(reader, each) for each in reader.items(items[1], _TRANSACTIONS)]
    )
    block = Block(
        header=read_header(reader, items[0]),
        transactions=_transactions(reader, raw_transactions),
        uncles=tuple([read_header(reader, each) for each in reader.items(items[2], _UNCLES)]),
        withdrawals=_withdrawals(reader, items[3]) if len(items) == 4 else None,
        raw_transactions=raw_transactions,
    )
    reader.finish()
    return block


def _unwrap(reader: Reader, item: Item) -> bytes:
    """A legacy transaction is a list in the body, and a typed one a string (EIP-2718)."""
    if isinstance(item, Sublist):
        return encode_list([item.payload])
    if transaction_type(item) == LEGACY:
        reasons = (*NOT_A_BLOCK, Rejection.TYPE_NOT_SUPPORTED)
        reader.fault(_TRANSACTIONS, "holds a string that has no type byte", reasons)
    return item


def _transactions(reader: Reader, raw_transactions: tuple[bytes, ...]) -> tuple[Transaction, ...]:
    transactions: list[Transaction] = []
    for raw in raw_transactions:
        try:
            transactions.append(decode_transaction(raw))
        except DecodeError as error:
            problem = f"is broken at index {len(transactions)}: {error}"
            reader.fault(_TRANSACTIONS, problem, (*NOT_A_BLOCK, *error.reasons))
            break
    return tuple(transactions)


def _withdrawals(reader: Reader, item: Item) -> tuple[Withdrawal, ...]:
    return tuple([_withdrawal(reader, row) for row in reader.rows(item, _WITHDRAWALS, 4)])


def _withdrawal(reader: Reader, row: list[Item]) -> Withdrawal:
    return Withdrawal(
        reader.integer(row[0], _INDEX),
        reader.integer(row[1], _VALIDATOR_INDEX),
        reader.fixed(row[2], _ADDRESS),
        reader.integer(row[3], _AMOUNT),
    )
