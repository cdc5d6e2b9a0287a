"""Transactions of every type, their encoding, and the messages that their signers sign."""

# Compiled by mypyc.

from typing import ClassVar, Final, TypeAlias, final

from ethfixtures.models.primitives import Address
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.record import Record

LEGACY: Final = 0
ACCESS_LIST: Final = 1  # EIP-2930
DYNAMIC_FEE: Final = 2  # EIP-1559
BLOB: Final = 3  # EIP-4844
SET_CODE: Final = 4  # EIP-7702
FEE_DELEGATED: Final = 0x16  # StableNet: a signed type 2 transaction, countersigned by a payer

AccessList: TypeAlias = tuple[tuple[bytes, tuple[int, ...]], ...]


@final
class Authorization(Record):
    """An account's signed consent to run the code at `address` (EIP-7702)."""

    FIELDS: ClassVar[tuple[str, ...]] = ("chain_id", "address", "nonce", "y_parity", "r", "s")

    def __init__(
        self, chain_id: int, address: bytes, nonce: int, y_parity: int = 0, r: int = 0, s: int = 0
    ) -> None:
        self.chain_id: Final = chain_id
        self.address: Final = address
        self.nonce: Final = nonce
        self.y_parity: Final = y_parity
        self.r: Final = r
        self.s: Final = s


@final
class Transaction(Record):
    """A transaction. Fields that its type lacks keep their defaults.

    In types 0 and 1, both fees hold the gas price. `v` is the number on the wire: the y parity in
    a typed transaction. `chain_id` is None in a legacy one without replay protection (EIP-155).
    """

    FIELDS: ClassVar[tuple[str, ...]] = (
        "type", "chain_id", "nonce", "max_fee_per_gas", "max_priority_fee_per_gas", "gas_limit",
        "to", "value", "data", "access_list", "max_fee_per_blob_gas", "blob_hashes",
        "authorizations", "v", "r", "s", "fee_payer", "fee_payer_v", "fee_payer_r", "fee_payer_s",
    )  # fmt: skip

    def __init__(
        self,
        *,
        type: int = LEGACY,
        chain_id: int | None = None,
        nonce: int = 0,
        max_fee_per_gas: int = 0,
        max_priority_fee_per_gas: int = 0,
        gas_limit: int = 0,
        to: Address | None = None,
        value: int = 0,
        data: bytes = b"",
        access_list: AccessList = (),
        max_fee_per_blob_gas: int = 0,
        blob_hashes: tuple[bytes, ...] = (),
        authorizations: tuple[Authorization, ...] = (),
        v: int = 0,
        r: int = 0,
        s: int = 0,
        fee_payer: bytes | None = None,
        fee_payer_v: int = 0,
        fee_payer_r: int = 0,
        fee_payer_s: int = 0,
    ) -> None:
        self.type: Final = type
        self.chain_id: Final = chain_id
        self.nonce: Final = nonce
        self.max_fee_per_gas: Final = max_fee_per_gas
        self.max_priority_fee_per_gas: Final = max_priority_fee_per_gas
        self.gas_limit: Final = gas_limit
        self.to: Final = to
        self.value: Final = value
        self.data: Final = data
        self.access_list: Final = access_list
        self.max_fee_per_blob_gas: Final = max_fee_per_blob_gas
        self.blob_hashes: Final = blob_hashes
        self.authorizations: Final = authorizations
        self.v: Final = v
        self.r: Final = r
        self.s: Final = s
        self.fee_payer: Final = fee_payer
        self.fee_payer_v: Final = fee_payer_v
        self.fee_payer_r: Final = fee_payer_r
        self.fee_payer_s: Final = fee_payer_s


def legacy_chain_id(v: int) -> int | None:
    """The chain that a legacy transaction's `v` names, if it names one (EIP-155)."""
    return (v - 35) >> 1 if v >= 35 else None


def envelope(transaction_type: int, items: list[bytes]) -> bytes:
    """A list of encoded items, behind its type byte unless it is legacy (EIP-2718)."""
    encoded = encode_list(items)
    return encoded if transaction_type == LEGACY else bytes([transaction_type]) + encoded


def encode_transaction(tx: Transaction) -> bytes:
    """The bytes that are hashed, broadcast and put in the transactions trie."""
    if tx.type == FEE_DELEGATED:
        signature = _signature(tx.fee_payer_v, tx.fee_payer_r, tx.fee_payer_s)
        return envelope(tx.type, _fee_payer_items(tx) + signature)
    return envelope(tx.type, _signed_items(tx))


def sender_message(tx: Transaction) -> bytes:
    """The bytes whose hash the sender signs."""
    items = _unsigned_items(tx)
    if tx.type == LEGACY and tx.chain_id is not None:
        items += _signature(tx.chain_id, 0, 0)
    return envelope(DYNAMIC_FEE if tx.type == FEE_DELEGATED else tx.type, items)


def fee_payer_message(tx: Transaction) -> bytes:
    """The bytes whose hash the fee payer signs."""
    return envelope(FEE_DELEGATED, _fee_payer_items(tx))


def authority_message(authorization: Authorization) -> bytes:
    """The bytes whose hash an authority signs."""
    return b"\x05" + encode_list(_authorization_items(authorization))


def _unsigned_items(tx: Transaction) -> list[bytes]:
    items = [] if tx.type == LEGACY else [encode_integer(tx.chain_id or 0)]
    items.append(encode_integer(tx.nonce))
    if tx.type >= DYNAMIC_FEE:
        items.append(encode_integer(tx.max_priority_fee_per_gas))
    items.append(encode_integer(tx.max_fee_per_gas))
    items.append(encode_integer(tx.gas_limit))
    items.append(encode_bytes(tx.to or b""))
    items.append(encode_integer(tx.value))
    items.append(encode_bytes(tx.data))
    if tx.type != LEGACY:
        items.append(encode_list([_access(address, keys) for address, keys in tx.access_list]))
    if tx.type == BLOB:
        items.append(encode_integer(tx.max_fee_per_blob_gas))
        items.append(encode_list([encode_bytes(blob_hash) for blob_hash in tx.blob_hashes]))
    elif tx.type == SET_CODE:
        items.append(encode_list([_authorization(each) for each in tx.authorizations]))
    return items


def _signed_items(tx: Transaction) -> list[bytes]:
    return _unsigned_items(tx) + _signature(tx.v, tx.r, tx.s)


def _fee_payer_items(tx: Transaction) -> list[bytes]:
    return [encode_list(_signed_items(tx)), encode_bytes(tx.fee_payer or b"")]


def _signature(v: int, r: int, s: int) -> list[bytes]:
    return [encode_integer(v), encode_integer(r), encode_integer(s)]


def _access(address: bytes, keys: tuple[int, ...]) -> bytes:
    words = [encode_bytes(key.to_bytes(32, "big")) for key in keys]
    return encode_list([encode_bytes(address), encode_list(words)])


def _authorization_items(authorization: Authorization) -> list[bytes]:
    return [
        encode_integer(authorization.chain_id),
        encode_bytes(authorization.address),
        encode_integer(authorization.nonce),
    ]


def _authorization(authorization: Authorization) -> bytes:
    signature = _signature(authorization.y_parity, authorization.r, authorization.s)
    return encode_list(_authorization_items(authorization) + signature)
