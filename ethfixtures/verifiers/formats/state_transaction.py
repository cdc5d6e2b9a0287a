"""The transaction of a state test's case, and whether its fields, bytes and sender agree."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.chain.validity import range_faults
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.state import Indexes, TransactionTemplate
from ethfixtures.verifiers.claims.transactions import (
    KEYS,
    UNSIGNED,
    access_list_from,
    authorization_from,
    compare_authorization,
)
from ethfixtures.verifiers.claims.values import compare, compare_given, mismatch
from ethfixtures.verifiers.results import MalformedCaseError, Mismatch
from ethfixtures.wire.decoding import DecodeError, Sublist, decode_item, split
from ethfixtures.wire.signing import address_of, is_secret_key, recover_sender
from ethfixtures.wire.transaction import (
    ACCESS_LIST,
    BLOB,
    DYNAMIC_FEE,
    LEGACY,
    SET_CODE,
    Transaction,
    encode_transaction,
    legacy_chain_id,
)
from ethfixtures.wire.transaction_decoding import decode_transaction


@final
class CaseTransaction:
    """What is to be run: the bytes where a case has them, and else the fields, unsigned."""

    def __init__(
        self,
        transaction: Transaction,
        sender: bytes | None,
        undecodable: frozenset[Rejection],
        mismatches: list[Mismatch],
    ) -> None:
        self.transaction: Final = transaction
        self.sender: Final = sender
        self.undecodable: Final = undecodable
        self.mismatches: Final = mismatches


def case_transaction(
    template: TransactionTemplate,
    indexes: Indexes,
    encoded: bytes | None,
    chain_id: int,
    is_forged: bool = False,
) -> CaseTransaction:
    """A signature that `is_forged` is meant to be refused, and may recover to anyone."""
    described = described_transaction(template, indexes, chain_id)
    mismatches = _authorization_mismatches(template, described)
    if not encoded:
        # As in the Go runners. Generators pair any sender with one fixed key, or with zeros.
        sender = template.sender or _key_holder(template)
        if sender is None:
            raise MalformedCaseError("the case has no txbytes, secretKey or sender")
        return CaseTransaction(described, sender, frozenset(), mismatches)

    key_holder = _key_holder(template)
    undecodable: frozenset[Rejection] = frozenset()
    try:
        transaction = decode_transaction(encoded)
        # EEST states the chain's own id beside a `v` that is meant to name another.
        is_astray = is_forged and transaction.type == LEGACY and template.chain_id == chain_id
        mismatches += _field_mismatches(template, described, transaction, is_astray)
    except DecodeError as error:
        undecodable = error.reasons
        transaction = _signed_as(described, encoded)
        # Fields can describe a number too wide to decode, but not broken RLP.
        if range_faults(described) or not undecodable.isdisjoint(_TOO_WIDE):
            mismatches += compare("txbytes", encoded, encode_transaction(transaction))
    signer = recover_sender(transaction)
    is_signed = signer is not None and not is_forged
    if is_signed and (not undecodable or encoded == encode_transaction(transaction)):
        mismatches += compare_given("transaction.sender", template.sender, signer)
        mismatches += compare_given("transaction.secretKey", key_holder, signer)
    elif key_holder is not None:
        mismatches += compare_given("transaction.sender", template.sender, key_holder)
    return CaseTransaction(transaction, signer, undecodable, mismatches)


_TOO_WIDE: Final = frozenset(
    {
        Rejection.NONCE_OVERFLOW,
        Rejection.GASLIMIT_OVERFLOW,
        Rejection.VALUE_OVERFLOW,
        Rejection.GASPRICE_OVERFLOW,
        Rejection.PRIORITY_OVERFLOW,
    }
)


def described_transaction(
    template: TransactionTemplate, indexes: Indexes, chain_id: int
) -> Transaction:
    """The unsigned transaction that the fields describe. Its type follows from which are there."""
    data, gas, value = indexes.data, indexes.gas, indexes.value
    _require_index("data", data, len(template.data))
    _require_index("gasLimit", gas, len(template.gas_limit))
    _require_index("value", value, len(template.value))
    accesses = None
    if template.access_lists:
        _require_index("accessLists", data, len(template.access_lists))
        accesses = template.access_lists[data]

    fee_cap, tip = template.max_fee_per_gas, template.max_priority_fee_per_gas
    if template.authorizations is not None:
        kind = SET_CODE
    elif template.blob_hashes is not None or template.max_fee_per_blob_gas is not None:
        kind = BLOB
    elif fee_cap is not None or tip is not None:
        kind = DYNAMIC_FEE
    else:
        kind = LEGACY if accesses is None else ACCESS_LIST
    if fee_cap is None:
        fee_cap = template.gas_price or 0
    return Transaction(
        type=kind,
        chain_id=chain_id if template.chain_id is None else template.chain_id,
        nonce=template.nonce,
        max_fee_per_gas=fee_cap,
        max_priority_fee_per_gas=fee_cap if tip is None else tip,
        gas_limit=template.gas_limit[gas],
        to=template.to,
        value=template.value[value],
        data=template.data[data],
        access_list=access_list_from(accesses) if accesses else (),
        max_fee_per_blob_gas=template.max_fee_per_blob_gas or 0,
        blob_hashes=template.blob_hashes or (),
        authorizations=tuple([authorization_from(each) for each in template.authorizations or ()]),
    )


def _require_index(name: str, index: int, length: int) -> None:
    if not 0 <= index < length:
        raise MalformedCaseError(f"the case asks for transaction.{name}[{index}], of {length}")


def _key_holder(template: TransactionTemplate) -> bytes | None:
    key = template.secret_key
    if key and is_secret_key(key):
        return address_of(key)
    if key and template.sender is None:
        raise MalformedCaseError("transaction.secretKey is not a secp256k1 key")
    return None


def _signed_as(described: Transaction, encoded: bytes) -> Transaction:
    """The described transaction with the signature that ends `encoded`, if one can be read."""
    try:
        body = decode_item(encoded if described.type == LEGACY else encoded[1:])
        items = split(body)[-3:] if isinstance(body, Sublist) else []
    except DecodeError:
        return described
    numbers = [int.from_bytes(item) for item in items if isinstance(item, bytes)]
    if len(numbers) < 3:
        return described
    v, r, s = numbers
    chain_id = legacy_chain_id(v) if described.type == LEGACY else described.chain_id
    return described.replace(chain_id=chain_id, v=v, r=r, s=s)


_ALWAYS_COMPARED: Final = [
    name for name in UNSIGNED if name not in ("type", "chain_id", "max_priority_fee_per_gas")
]


def _field_mismatches(
    template: TransactionTemplate, fields: Transaction, signed: Transaction, is_astray: bool
) -> list[Mismatch]:
    price = "maxFeePerGas" if template.max_fee_per_gas is not None else "gasPrice"
    names = list(_ALWAYS_COMPARED)
    if fields.type >= DYNAMIC_FEE or signed.type >= DYNAMIC_FEE:
        names.append("max_priority_fee_per_gas")
    if template.chain_id is not None and signed.chain_id is not None and not is_astray:
        names.append("chain_id")
    mismatches: list[Mismatch] = []
    for name in names:
        claimed, found = getattr(fields, name), getattr(signed, name)
        if claimed != found:
            key = {"max_fee_per_gas": price, "access_list": "accessLists"}.get(name, KEYS[name])
            mismatches.append(mismatch(f"transaction.{key}", claimed, found))
    return mismatches


def _authorization_mismatches(template: TransactionTemplate, fields: Transaction) -> list[Mismatch]:
    mismatches: list[Mismatch] = []
    for index, claimed in enumerate(template.authorizations or ()):
        where = f"transaction.authorizationList[{index}]"
        mismatches += compare_authorization(where, claimed, fields.authorizations[index])
    return mismatches
