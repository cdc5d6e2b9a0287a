"""The rules that make a transaction invalid. Each function returns every rule that is broken."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.chain.intrinsic import floor_gas, intrinsic_gas
from ethfixtures.evm.messages import MAX_NONCE
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.signing import MAX_LOW_S, SECP256K1_ORDER, recover_sender
from ethfixtures.wire.transaction import BLOB, LEGACY, SET_CODE, Transaction

_KZG_HASH_VERSION: Final = 1
_PRE_FORK: Final = {
    1: Rejection.TYPE_1_TX_PRE_FORK,
    2: Rejection.TYPE_2_TX_PRE_FORK,
    3: Rejection.TYPE_3_TX_PRE_FORK,
    4: Rejection.TYPE_4_TX_PRE_FORK,
}


def identify_sender(
    transaction: Transaction, fork: Fork, chain_id: int
) -> tuple[bytes | None, frozenset[Rejection]]:
    """Whose key signed, if anyone's, and what is wrong with the signature."""
    sender = recover_sender(transaction)
    return sender, frozenset(signature_faults(transaction, sender, fork, chain_id))


def signature_faults(
    transaction: Transaction, sender: bytes | None, fork: Fork, chain_id: int
) -> list[Rejection]:
    """`sender` is what recovery gave, which no fork changes."""
    faults: list[Rejection] = []
    is_legacy = transaction.type == LEGACY
    if is_legacy and transaction.v in (27, 28):
        pass
    elif is_legacy and not fork.has_replay_protection:
        faults.append(Rejection.INVALID_SIGNATURE_VRS)
    else:
        if transaction.chain_id != chain_id:
            faults.append(Rejection.INVALID_CHAINID)
        if transaction.chain_id is None or (not is_legacy and transaction.v > 1):
            faults.append(Rejection.INVALID_SIGNATURE_VRS)
    highest_s = MAX_LOW_S if fork.requires_low_s else SECP256K1_ORDER - 1
    if not (0 < transaction.r < SECP256K1_ORDER and 0 < transaction.s <= highest_s):
        faults.append(Rejection.INVALID_SIGNATURE_VRS)
    if sender is None and Rejection.INVALID_SIGNATURE_VRS not in faults:
        # ethereum/tests has a name for this, and EEST counts it among the invalid signatures.
        faults += [Rejection.EC_RECOVERY_FAIL, Rejection.INVALID_SIGNATURE_VRS]
    return faults


def stateless_faults(transaction: Transaction, fork: Fork, tip: int) -> list[Rejection]:
    """What is wrong whatever the state and block. `tip` is the declared one, or its replacement."""
    faults = range_faults(transaction)
    if transaction.type not in fork.transaction_types:
        faults.append(_PRE_FORK.get(transaction.type, Rejection.TYPE_NOT_SUPPORTED))
    if transaction.nonce == MAX_NONCE:
        faults.append(Rejection.NONCE_IS_MAX)
    if (transaction.gas_limit * transaction.max_fee_per_gas).bit_length() > 256:
        faults.append(Rejection.GASLIMIT_PRICE_PRODUCT_OVERFLOW)
    if tip > transaction.max_fee_per_gas:
        faults.append(Rejection.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS)
    _add_gas_faults(faults, transaction, fork)
    if transaction.type == BLOB:
        faults += blob_faults(transaction, fork)
    elif transaction.type == SET_CODE:
        if transaction.to is None:
            faults.append(Rejection.TYPE_4_TX_CONTRACT_CREATION)
        if not transaction.authorizations:
            faults.append(Rejection.TYPE_4_EMPTY_AUTHORIZATION_LIST)
    return faults


def range_faults(transaction: Transaction) -> list[Rejection]:
    """Fields too wide to decode, which a transaction built from JSON can still have."""
    faults: list[Rejection] = []
    if transaction.nonce.bit_length() > 64:
        faults += [Rejection.NONCE_OVERFLOW, Rejection.NONCE_IS_MAX]
    if transaction.gas_limit.bit_length() > 64:
        faults.append(Rejection.GASLIMIT_OVERFLOW)
    if transaction.value.bit_length() > 256:
        faults += [Rejection.VALUE_OVERFLOW, Rejection.RLP_INVALID_VALUE]
    if max(transaction.max_fee_per_gas, transaction.max_fee_per_blob_gas).bit_length() > 256:
        faults.append(Rejection.GASPRICE_OVERFLOW)
    if transaction.max_priority_fee_per_gas.bit_length() > 256:
        faults.append(Rejection.PRIORITY_OVERFLOW)
    for each in transaction.authorizations:
        widest_word = max(each.chain_id, max(each.r, each.s))
        if widest_word.bit_length() > 256 or each.nonce > MAX_NONCE or each.y_parity > 0xFF:
            faults.append(Rejection.TYPE_4_INVALID_AUTHORIZATION_FORMAT)
    return faults


def _add_gas_faults(faults: list[Rejection], transaction: Transaction, fork: Fork) -> None:
    if transaction.gas_limit < intrinsic_gas(transaction, fork):
        faults.append(Rejection.INTRINSIC_GAS_TOO_LOW)
    if transaction.gas_limit < floor_gas(transaction, fork):
        faults.append(Rejection.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST)
    if _exceeds(transaction.gas_limit, fork.max_transaction_gas):
        faults.append(Rejection.GAS_LIMIT_EXCEEDS_MAXIMUM)
    meters_initcode = transaction.to is None and fork.gas.transaction_initcode_word != 0
    if meters_initcode and _exceeds(len(transaction.data), fork.max_initcode_size):
        faults.append(Rejection.INITCODE_SIZE_EXCEEDED)


def blob_faults(transaction: Transaction, fork: Fork) -> list[Rejection]:
    faults: list[Rejection] = []
    hashes, blobs = transaction.blob_hashes, fork.blobs
    if transaction.to is None:
        faults.append(Rejection.TYPE_3_TX_CONTRACT_CREATION)
    if not hashes:
        faults.append(Rejection.TYPE_3_TX_ZERO_BLOBS)
    if any(blob_hash[0] != _KZG_HASH_VERSION for blob_hash in hashes):
        faults.append(Rejection.TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH)
    if blobs and (len(hashes) > blobs.max or _exceeds(len(hashes), blobs.max_per_transaction)):
        faults.append(Rejection.TYPE_3_TX_BLOB_COUNT_EXCEEDED)
    return faults


def _exceeds(amount: int, limit: int | None) -> bool:
    return limit is not None and amount > limit
