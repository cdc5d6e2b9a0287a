"""Logs, their bloom filter, and receipts."""

# Compiled by mypyc.

from collections.abc import Sequence
from typing import ClassVar, Final, final

from ethfixtures.models.primitives import Address, as_address
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.hashing import EMPTY_LIST_HASH, keccak
from ethfixtures.wire.record import Record
from ethfixtures.wire.transaction import envelope

EMPTY_BLOOM: Final = bytes(256)


@final
class Log(Record):
    FIELDS: ClassVar[tuple[str, ...]] = ("address", "topics", "data")

    def __init__(self, address: Address, topics: tuple[bytes, ...], data: bytes) -> None:
        self.address: Final = as_address(address)
        self.topics: Final = topics
        self.data: Final = data


@final
class Receipt(Record):
    """What a block records of a transaction. `bloom` follows from the logs.

    Before Byzantium (EIP-658) it holds `state_root`, which is then encoded in place of `succeeded`.
    """

    FIELDS: ClassVar[tuple[str, ...]] = (
        "type",
        "succeeded",
        "cumulative_gas_used",
        "logs",
        "state_root",
    )

    def __init__(
        self,
        *,
        type: int,
        succeeded: bool,
        cumulative_gas_used: int,
        logs: tuple[Log, ...],
        state_root: bytes | None = None,
    ) -> None:
        self.type: Final = type
        self.succeeded: Final = succeeded
        self.cumulative_gas_used: Final = cumulative_gas_used
        self.logs: Final = logs
        self.state_root: Final = state_root
        self.bloom: Final = bloom(logs)


def encode_receipt(receipt: Receipt) -> bytes:
    """The bytes that go in the receipts trie."""
    root = receipt.state_root
    items = [
        encode_integer(int(receipt.succeeded)) if root is None else encode_bytes(root),
        encode_integer(receipt.cumulative_gas_used),
        encode_bytes(receipt.bloom),
        _encode_logs(receipt.logs),
    ]
    return envelope(receipt.type, items)


def logs_hash(logs: Sequence[Log]) -> bytes:
    """The hash by which a state test names a transaction's logs."""
    return keccak(_encode_logs(logs)) if logs else EMPTY_LIST_HASH


def bloom(logs: Sequence[Log]) -> bytes:
    """The 2,048-bit filter with three bits set for each address and topic."""
    if not logs:
        return EMPTY_BLOOM
    entries: set[bytes] = {log.address for log in logs}
    for log in logs:
        entries.update(log.topics)
    bits = bytearray(EMPTY_BLOOM)
    for entry in entries:
        digest = keccak(entry)
        for offset in range(0, 6, 2):
            bit = (digest[offset] << 8 | digest[offset + 1]) & 0x7FF
            bits[255 - (bit >> 3)] |= 1 << (bit & 7)
    return bytes(bits)


def _encode_logs(logs: Sequence[Log]) -> bytes:
    return encode_list([_encode_log(log) for log in logs])


def _encode_log(log: Log) -> bytes:
    topics = encode_list([encode_bytes(topic) for topic in log.topics])
    return encode_list([encode_bytes(log.address), topics, encode_bytes(log.data)])
