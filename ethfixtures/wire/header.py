"""Block headers, from Frontier's 15 fields to Amsterdam's 23."""

# Compiled by mypyc.

from typing import ClassVar, Final, final

from ethfixtures.models.primitives import as_hash32
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError, Item, decode_item
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.fields import Field, Reader
from ethfixtures.wire.hashing import EMPTY_LIST_HASH, EMPTY_TRIE_ROOT, keccak
from ethfixtures.wire.receipt import EMPTY_BLOOM
from ethfixtures.wire.record import Record

_ZERO_HASH: Final = bytes(32)
_ZERO_ADDRESS: Final = bytes(20)
_ZERO_NONCE: Final = bytes(8)


@final
class Header(Record):
    """A header and its `hash`. A field that its fork lacks is None, and is not encoded."""

    FIELDS: ClassVar[tuple[str, ...]] = (
        "parent_hash", "uncles_hash", "coinbase", "state_root", "transactions_root",
        "receipts_root", "bloom", "difficulty", "number", "gas_limit", "gas_used", "timestamp",
        "extra_data", "mix_hash", "nonce", "base_fee_per_gas", "withdrawals_root", "blob_gas_used",
        "excess_blob_gas", "parent_beacon_block_root", "requests_hash", "block_access_list_hash",
        "slot_number",
    )  # fmt: skip

    def __init__(
        self,
        *,
        parent_hash: bytes = _ZERO_HASH,
        uncles_hash: bytes = EMPTY_LIST_HASH,
        coinbase: bytes = _ZERO_ADDRESS,
        state_root: bytes = EMPTY_TRIE_ROOT,
        transactions_root: bytes = EMPTY_TRIE_ROOT,
        receipts_root: bytes = EMPTY_TRIE_ROOT,
        bloom: bytes = EMPTY_BLOOM,
        difficulty: int = 0,
        number: int = 0,
        gas_limit: int = 0,
        gas_used: int = 0,
        timestamp: int = 0,
        extra_data: bytes = b"",
        mix_hash: bytes = _ZERO_HASH,
        nonce: bytes = _ZERO_NONCE,
        base_fee_per_gas: int | None = None,
        withdrawals_root: bytes | None = None,
        blob_gas_used: int | None = None,
        excess_blob_gas: int | None = None,
        parent_beacon_block_root: bytes | None = None,
        requests_hash: bytes | None = None,
        block_access_list_hash: bytes | None = None,
        slot_number: int | None = None,
    ) -> None:
        self.parent_hash: Final = parent_hash
        self.uncles_hash: Final = uncles_hash
        self.coinbase: Final = coinbase
        self.state_root: Final = state_root
        self.transactions_root: Final = transactions_root
        self.receipts_root: Final = receipts_root
        self.bloom: Final = bloom
        self.difficulty: Final = difficulty
        self.number: Final = number
        self.gas_limit: Final = gas_limit
        self.gas_used: Final = gas_used
        self.timestamp: Final = timestamp
        self.extra_data: Final = extra_data
        self.mix_hash: Final = mix_hash
        self.nonce: Final = nonce
        self.base_fee_per_gas: Final = base_fee_per_gas  # EIP-1559
        self.withdrawals_root: Final = withdrawals_root  # EIP-4895
        self.blob_gas_used: Final = blob_gas_used  # EIP-4844
        self.excess_blob_gas: Final = excess_blob_gas  # EIP-4844
        self.parent_beacon_block_root: Final = parent_beacon_block_root  # EIP-4788
        self.requests_hash: Final = requests_hash  # EIP-7685
        self.block_access_list_hash: Final = block_access_list_hash  # EIP-7928
        self.slot_number: Final = slot_number  # EIP-7843
        self._hash = b""

    @property
    def hash(self) -> bytes:
        if not self._hash:
            self._hash = as_hash32(keccak(encode_header(self)))
        return self._hash


def encode_header(header: Header) -> bytes:
    return encode_list(header_items(header))


def header_items(header: Header) -> list[bytes]:
    """Each field that is present, encoded, in order. Seals hash a part of these."""
    values = [getattr(header, name) for name in Header.FIELDS]
    return [
        encode_bytes(value) if isinstance(value, bytes) else encode_integer(value)
        for value in values
        if value is not None
    ]


NOT_A_BLOCK: Final = (Rejection.RLP_STRUCTURES_ENCODING,)
# A header that leaves out a field has the next one in its place, and the size gives that away.
_WRONG_FORMAT: Final = (*NOT_A_BLOCK, Rejection.INCORRECT_BLOCK_FORMAT)


def block_field(name: str, size: int = 0) -> Field:
    """A field of a header or a body, whose faults have only the general names."""
    overflow = (*NOT_A_BLOCK, Rejection.RLP_INVALID_FIELD_OVERFLOW_64) if size == 8 else ()
    return Field(name, size, invalid=NOT_A_BLOCK, too_long=overflow)


_HEADER: Final = block_field("header")
_PARENT_HASH: Final = block_field("parent hash", 32)
_UNCLES_HASH: Final = block_field("uncles hash", 32)
_COINBASE: Final = block_field("coinbase", 20)
_STATE_ROOT: Final = block_field("state root", 32)
_TRANSACTIONS_ROOT: Final = block_field("transactions root", 32)
_RECEIPTS_ROOT: Final = block_field("receipts root", 32)
_BLOOM: Final = block_field("bloom", 256)
_DIFFICULTY: Final = block_field("difficulty", 32)
_NUMBER: Final = block_field("number", 32)
_GAS_LIMIT: Final = block_field("block gas limit", 8)
_GAS_USED: Final = block_field("gas used", 8)
_TIMESTAMP: Final = block_field("timestamp", 8)
_EXTRA_DATA: Final = block_field("extra data")
_MIX_HASH: Final = block_field("mix hash", 32)
_NONCE: Final = block_field("block nonce", 8)
_BASE_FEE: Final = Field("base fee", 32, invalid=_WRONG_FORMAT)
_WITHDRAWALS_ROOT: Final = Field("withdrawals root", 32, invalid=_WRONG_FORMAT)
_BLOB_GAS: Final = Field(
    "blob gas",
    8,
    invalid=_WRONG_FORMAT,
    too_long=(*_WRONG_FORMAT, Rejection.RLP_INVALID_FIELD_OVERFLOW_64),
)
_BEACON_ROOT: Final = Field("parent beacon block root", 32, invalid=_WRONG_FORMAT)
_REQUESTS_HASH: Final = Field("requests hash", 32, invalid=_WRONG_FORMAT)
# With 22 fields, nothing tells which of the last two is missing or surplus.
ACCESS_LIST_FORMAT: Final = (
    Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.INVALID_BAL_HASH,
    Rejection.INVALID_BLOCK_HASH,
)
_ACCESS_LIST: Final = Field("access list hash", 32, invalid=(*NOT_A_BLOCK, *ACCESS_LIST_FORMAT))
_SLOT_NUMBER: Final = Field("slot number", 8, invalid=_WRONG_FORMAT)


def decode_header(raw: bytes) -> Header:
    """Decode a header of any fork, or raise `DecodeError`."""
    reader = Reader()
    header = read_header(reader, decode_outer(raw))
    reader.finish()
    return header


def decode_outer(raw: bytes) -> Item:
    """The one item in `raw`, with a block's name added to any fault."""
    try:
        return decode_item(raw)
    except DecodeError as error:
        raise DecodeError(str(error), [*NOT_A_BLOCK, *error.reasons]) from None


def read_header(reader: Reader, item: Item) -> Header:
    items = reader.items(item, _HEADER)
    count = len(items)
    if not 15 <= count <= len(Header.FIELDS):
        reader.fault(_HEADER, f"has {count} fields", _WRONG_FORMAT)
        return Header()
    return Header(
        parent_hash=reader.fixed(items[0], _PARENT_HASH),
        uncles_hash=reader.fixed(items[1], _UNCLES_HASH),
        coinbase=reader.fixed(items[2], _COINBASE),
        state_root=reader.fixed(items[3], _STATE_ROOT),
        transactions_root=reader.fixed(items[4], _TRANSACTIONS_ROOT),
        receipts_root=reader.fixed(items[5], _RECEIPTS_ROOT),
        bloom=reader.fixed(items[6], _BLOOM),
        difficulty=reader.integer(items[7], _DIFFICULTY),
        number=reader.integer(items[8], _NUMBER),
        gas_limit=reader.integer(items[9], _GAS_LIMIT),
        gas_used=reader.integer(items[10], _GAS_USED),
        timestamp=reader.integer(items[11], _TIMESTAMP),
        extra_data=reader.string(items[12], _EXTRA_DATA),
        mix_hash=reader.fixed(items[13], _MIX_HASH),
        nonce=reader.fixed(items[14], _NONCE),
        base_fee_per_gas=reader.integer(items[15], _BASE_FEE) if count > 15 else None,
        withdrawals_root=reader.fixed(items[16], _WITHDRAWALS_ROOT) if count > 16 else None,
        blob_gas_used=reader.integer(items[17], _BLOB_GAS) if count > 17 else None,
        excess_blob_gas=reader.integer(items[18], _BLOB_GAS) if count > 18 else None,
        parent_beacon_block_root=reader.fixed(items[19], _BEACON_ROOT) if count > 19 else None,
        requests_hash=reader.fixed(items[20], _REQUESTS_HASH) if count > 20 else None,
        block_access_list_hash=reader.fixed(items[21], _ACCESS_LIST) if count > 21 else None,
        slot_number=reader.integer(items[22], _SLOT_NUMBER) if count > 22 else None,
    )
