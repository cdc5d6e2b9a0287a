"""Strict decoding of transactions, with EEST's fine-grained name for each fault."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError, Item, Sublist, decode_item, split
from ethfixtures.wire.fields import Field, Reader
from ethfixtures.wire.transaction import (
    ACCESS_LIST,
    BLOB,
    DYNAMIC_FEE,
    FEE_DELEGATED,
    LEGACY,
    SET_CODE,
    AccessList,
    Authorization,
    Transaction,
    legacy_chain_id,
)

_ITEM_COUNT: Final = {
    LEGACY: 9, ACCESS_LIST: 11, DYNAMIC_FEE: 12, BLOB: 14, SET_CODE: 13, FEE_DELEGATED: 5
}  # fmt: skip

_BAD_SIGNATURE: Final = (Rejection.INVALID_SIGNATURE_VRS,)
_BAD_FORMAT: Final = (Rejection.TYPE_4_INVALID_AUTHORIZATION_FORMAT,)
_BAD_AUTHORITY: Final = (*_BAD_FORMAT, Rejection.TYPE_4_INVALID_AUTHORITY_SIGNATURE)

_CHAIN_ID: Final = Field("chain id", 32, too_long=(Rejection.INVALID_CHAINID,))
_NONCE: Final = Field(
    "nonce",
    8,
    invalid=(Rejection.RLP_INVALID_NONCE,),
    padded=(Rejection.RLP_LEADING_ZEROS_NONCE,),
    too_long=(Rejection.NONCE_OVERFLOW,),
)
_GAS_PRICE: Final = Field(
    "gas price",
    32,
    padded=(Rejection.RLP_LEADING_ZEROS_GASPRICE,),
    too_long=(Rejection.GASPRICE_OVERFLOW,),
)
_FEE_CAP: Final = Field(
    "max fee per gas",
    32,
    padded=(Rejection.RLP_LEADING_ZEROS_BASEFEE,),
    too_long=(Rejection.GASPRICE_OVERFLOW,),
)
_TIP: Final = Field(
    "max priority fee per gas",
    32,
    padded=(Rejection.RLP_LEADING_ZEROS_PRIORITY_FEE,),
    too_long=(Rejection.PRIORITY_OVERFLOW,),
)
_GAS_LIMIT: Final = Field(
    "gas limit",
    8,
    invalid=(Rejection.RLP_INVALID_GASLIMIT,),
    padded=(Rejection.RLP_LEADING_ZEROS_GASLIMIT,),
    too_long=(Rejection.GASLIMIT_OVERFLOW,),
)
_TO: Final = Field(
    "recipient",
    20,
    invalid=(Rejection.RLP_INVALID_TO,),
    too_short=(Rejection.ADDRESS_TOO_SHORT,),
    too_long=(Rejection.ADDRESS_TOO_LONG,),
)
_VALUE: Final = Field(
    "value",
    32,
    invalid=(Rejection.RLP_INVALID_VALUE,),
    padded=(Rejection.RLP_LEADING_ZEROS_VALUE,),
    too_long=(Rejection.VALUE_OVERFLOW,),
)
_DATA: Final = Field("data", invalid=(Rejection.RLP_INVALID_DATA,))
_V: Final = Field(
    "v",
    32,
    padded=(Rejection.RLP_LEADING_ZEROS_V,),
    too_long=(*_BAD_SIGNATURE, Rejection.INVALID_CHAINID),
)
_R: Final = Field(
    "r",
    32,
    invalid=(Rejection.RLP_INVALID_SIGNATURE_R,),
    padded=(Rejection.RLP_LEADING_ZEROS_R,),
    too_long=_BAD_SIGNATURE,
)
_S: Final = Field(
    "s",
    32,
    invalid=(Rejection.RLP_INVALID_SIGNATURE_S,),
    padded=(Rejection.RLP_LEADING_ZEROS_S,),
    too_long=_BAD_SIGNATURE,
)
_ACCESSES: Final = Field("access list")
_ACCESS_ADDRESS: Final = Field(
    "access list address",
    20,
    too_short=(Rejection.RLP_INVALID_ACCESS_LIST_ADDRESS_TOO_SHORT,),
    too_long=(Rejection.RLP_INVALID_ACCESS_LIST_ADDRESS_TOO_LONG,),
)
_ACCESS_KEY: Final = Field(
    "access list key",
    32,
    too_short=(Rejection.RLP_INVALID_ACCESS_LIST_STORAGE_TOO_SHORT,),
    too_long=(Rejection.RLP_INVALID_ACCESS_LIST_STORAGE_TOO_LONG,),
)
_BLOB_FEE_CAP: Final = Field("max fee per blob gas", 32, too_long=(Rejection.GASPRICE_OVERFLOW,))
_BAD_BLOB_HASH: Final = (
    Rejection.RLP_INVALID_FIELD,
    Rejection.TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH,
)
_BLOB_HASH: Final = Field("blob hash", 32, too_short=_BAD_BLOB_HASH, too_long=_BAD_BLOB_HASH)
_AUTHORIZATIONS: Final = Field("authorization list", invalid=_BAD_FORMAT)
_AUTHORIZATION_CHAIN_ID: Final = Field("authorization chain id", 32, invalid=_BAD_FORMAT)
_AUTHORIZATION_ADDRESS: Final = Field("authorization address", 20, invalid=_BAD_FORMAT)
_AUTHORIZATION_NONCE: Final = Field("authorization nonce", 8, invalid=_BAD_FORMAT)
_AUTHORIZATION_Y: Final = Field(
    "authorization y parity", 1, invalid=_BAD_FORMAT, too_long=_BAD_AUTHORITY
)
_AUTHORIZATION_R: Final = Field("authorization r", 32, invalid=_BAD_FORMAT, too_long=_BAD_AUTHORITY)
_AUTHORIZATION_S: Final = Field(
    "authorization s",
    32,
    invalid=_BAD_FORMAT,
    too_long=(*_BAD_AUTHORITY, Rejection.TYPE_4_INVALID_AUTHORITY_SIGNATURE_S_TOO_HIGH),
)
_FEE_PAYER: Final = Field("fee payer", 20, invalid=(Rejection.INVALID_FEE_PAYER,))
# go-stablenet reads these as integers of any width, and accepts blocks whatever they hold.
_FEE_PAYER_SIGNATURE: Final = Field(
    "fee payer signature", 1 << 32, invalid=(Rejection.INVALID_FEE_PAYER,)
)


def transaction_type(raw: bytes) -> int:
    """The type that encoded bytes claim, whether or not they decode (EIP-2718)."""
    return raw[0] if len(raw) > 0 and raw[0] < 0x80 else LEGACY


def decode_transaction(raw: bytes) -> Transaction:
    """Decode a transaction of any known type, or raise `DecodeError`.

    Rules that depend on the fork are left to validation, and so is a missing recipient.
    """
    reader = Reader()
    tx = read_transaction(reader, raw)
    reader.finish()
    return tx


def read_transaction(reader: Reader, raw: bytes) -> Transaction:
    """The same, but a fault within a field is only noted in the reader."""
    kind = transaction_type(raw)
    if kind not in _ITEM_COUNT or (len(raw) > 0 and raw[0] == LEGACY):
        raise DecodeError(f"type {kind:#04x} is unknown", [Rejection.TYPE_NOT_SUPPORTED])
    items = _split(_body(raw, kind), kind)
    if kind == FEE_DELEGATED:
        return _read(reader, _split(items[0], DYNAMIC_FEE), DYNAMIC_FEE).replace(
            type=kind,
            fee_payer=_optional_address(reader, items[1], _FEE_PAYER),
            fee_payer_v=reader.integer(items[2], _FEE_PAYER_SIGNATURE),
            fee_payer_r=reader.integer(items[3], _FEE_PAYER_SIGNATURE),
            fee_payer_s=reader.integer(items[4], _FEE_PAYER_SIGNATURE),
        )
    return _read(reader, items, kind)


def _body(raw: bytes, kind: int) -> Item:
    try:
        return decode_item(raw if kind == LEGACY else raw[1:])
    except DecodeError as error:
        if kind != SET_CODE:
            raise
        # EEST blames the authorizations also for a byte too many or too few at the very end.
        raise DecodeError(str(error), [*error.reasons, *_BAD_FORMAT]) from None


def _split(body: Item, kind: int) -> list[Item]:
    if not isinstance(body, Sublist):
        # In a block, a string stands for a typed transaction, so clients also blame the type.
        reasons = [Rejection.RLP_INVALID_HEADER, Rejection.TYPE_NOT_SUPPORTED]
        raise DecodeError(
            "the transaction is not a list", reasons if kind == LEGACY else reasons[:1]
        )
    try:
        items = split(body)
    except DecodeError as error:
        raise _blame_field(error, kind) from None
    if len(items) != _ITEM_COUNT[kind]:
        raise _wrong_count(items, kind)
    return items


def _blame_field(error: DecodeError, kind: int) -> DecodeError:
    """Add the names that EEST has for an overlong size on the nonce and on the data."""
    if error.index == (0 if kind == LEGACY else 1):
        name, reason = _NONCE.name, Rejection.RLP_LEADING_ZEROS_NONCE_SIZE
    elif error.index == _gas_limit_index(kind) + 3:
        name, reason = _DATA.name, Rejection.RLP_LEADING_ZEROS_DATA_SIZE
    else:
        return error
    return DecodeError(f"{name}: {error}", [reason, *error.reasons])


def _wrong_count(items: list[Item], kind: int) -> DecodeError:
    # The network form has four items (EIP-4844) or five (EIP-7594), and the transaction first.
    if kind == BLOB and len(items) in (4, 5) and isinstance(items[0], Sublist):
        return DecodeError("the blobs are attached", [Rejection.TYPE_3_TX_WITH_FULL_BLOBS])
    count = _ITEM_COUNT[kind]
    reason = (
        Rejection.RLP_TOO_FEW_ELEMENTS if len(items) < count else Rejection.RLP_TOO_MANY_ELEMENTS
    )
    return DecodeError(f"type {kind} has {count} fields, not {len(items)}", [reason])


def _gas_limit_index(kind: int) -> int:
    """Type 1 puts a chain id before the nonce and the price; later types add a tip as well."""
    return 2 + min(kind, DYNAMIC_FEE)


def _read(reader: Reader, items: list[Item], kind: int) -> Transaction:
    gas = _gas_limit_index(kind)
    has_tip = kind >= DYNAMIC_FEE
    fee_cap = reader.integer(items[gas - 1], _FEE_CAP if has_tip else _GAS_PRICE)
    v = reader.integer(items[-3], _V)
    return Transaction(
        type=kind,
        chain_id=legacy_chain_id(v) if kind == LEGACY else reader.integer(items[0], _CHAIN_ID),
        nonce=reader.integer(items[0 if kind == LEGACY else 1], _NONCE),
        max_fee_per_gas=fee_cap,
        max_priority_fee_per_gas=reader.integer(items[2], _TIP) if has_tip else fee_cap,
        gas_limit=reader.integer(items[gas], _GAS_LIMIT),
        to=_optional_address(reader, items[gas + 1], _TO),
        value=reader.integer(items[gas + 2], _VALUE),
        data=reader.string(items[gas + 3], _DATA),
        access_list=() if kind == LEGACY else _access_list(reader, items[gas + 4]),
        max_fee_per_blob_gas=reader.integer(items[9], _BLOB_FEE_CAP) if kind == BLOB else 0,
        blob_hashes=_blob_hashes(reader, items[10]) if kind == BLOB else (),
        authorizations=_authorizations(reader, items[9]) if kind == SET_CODE else (),
        v=v,
        r=reader.integer(items[-2], _R),
        s=reader.integer(items[-1], _S),
    )


def _optional_address(reader: Reader, item: Item, field: Field) -> Address | None:
    is_empty = isinstance(item, bytes) and len(item) == 0
    return None if is_empty else Address(reader.fixed(item, field))


def _access_list(reader: Reader, item: Item) -> AccessList:
    rows = reader.rows(item, _ACCESSES, 2)
    return tuple([(reader.fixed(row[0], _ACCESS_ADDRESS), _keys(reader, row[1])) for row in rows])


def _keys(reader: Reader, item: Item) -> tuple[int, ...]:
    keys = reader.items(item, _ACCESSES)
    return tuple([int.from_bytes(reader.fixed(key, _ACCESS_KEY), "big") for key in keys])


def _blob_hashes(reader: Reader, item: Item) -> tuple[bytes, ...]:
    return tuple([reader.fixed(each, _BLOB_HASH) for each in reader.items(item, _BLOB_HASH)])


def _authorizations(reader: Reader, item: Item) -> tuple[Authorization, ...]:
    return tuple([_authorization(reader, row) for row in reader.rows(item, _AUTHORIZATIONS, 6)])


def _authorization(reader: Reader, row: list[Item]) -> Authorization:
    return Authorization(
        reader.integer(row[0], _AUTHORIZATION_CHAIN_ID),
        reader.fixed(row[1], _AUTHORIZATION_ADDRESS),
        reader.integer(row[2], _AUTHORIZATION_NONCE),
        reader.integer(row[3], _AUTHORIZATION_Y),
        reader.integer(row[4], _AUTHORIZATION_R),
        reader.integer(row[5], _AUTHORIZATION_S),
    )
