"""The rules that make a transaction invalid. Each function returns every rule that is broken."""

# Compiled by mypyc.

from typing import Final, TypeAlias

from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.evm.messages import MAX_NONCE
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.signing import MAX_LOW_S, SECP256K1_ORDER, recover_sender
from ethfixtures.wire.transaction import BLOB, LEGACY, SET_CODE, Transaction

Breaches: TypeAlias = dict[Rejection, str]
"""Each rule that is broken, with its figures."""

_KZG_HASH_VERSION: Final = 1
_PRE_FORK: Final = {
    1: Rejection.TYPE_1_TX_PRE_FORK,
    2: Rejection.TYPE_2_TX_PRE_FORK,
    3: Rejection.TYPE_3_TX_PRE_FORK,
    4: Rejection.TYPE_4_TX_PRE_FORK,
}


def identify_sender(
    transaction: Transaction, fork: Fork, chain_id: int
) -> tuple[bytes | None, Breaches]:
    """Whose key signed, if anyone's, and what is wrong with the signature."""
    sender = recover_sender(transaction)
    return sender, signature_faults(transaction, sender, fork, chain_id)


def signature_faults(
    transaction: Transaction, sender: bytes | None, fork: Fork, chain_id: int
) -> Breaches:
    """`sender` is what recovery gave, which no fork changes."""
    faults: Breaches = {}
    is_legacy, v, invalid = (
        transaction.type == LEGACY,
        transaction.v,
        Rejection.INVALID_SIGNATURE_VRS,
    )
    if is_legacy and v in (27, 28):
        pass
    elif is_legacy and not fork.has_replay_protection:
        faults[invalid] = f"v is {v}, and {fork.name} takes only 27 and 28"
    else:
        if transaction.chain_id != chain_id:
            faults[Rejection.INVALID_CHAINID] = other_chain(transaction.chain_id, chain_id)
        if transaction.chain_id is None or (not is_legacy and v > 1):
            faults[invalid] = f"v is {v}"
    highest_s = MAX_LOW_S if fork.requires_low_s else SECP256K1_ORDER - 1
    if not (0 < transaction.r < SECP256K1_ORDER and 0 < transaction.s <= highest_s):
        faults[invalid] = "r or s is out of range"
    if sender is None and invalid not in faults:
        # ethereum/tests has a name for this, and EEST counts it among the invalid signatures.
        faults[Rejection.EC_RECOVERY_FAIL] = faults[invalid] = "the signature gives no key"
    return faults


def unsigned_faults(transaction: Transaction, chain_id: int) -> Breaches:
    """For one that is given as fields. A legacy one for chain 0 is bound to none."""
    stated = transaction.chain_id
    if stated == chain_id or (transaction.type == LEGACY and not stated):
        return {}
    return {Rejection.INVALID_CHAINID: other_chain(stated, chain_id)}


def other_chain(stated: int | None, ours: int) -> str:
    named = "no chain" if stated is None else f"chain {_figure(stated)}"
    return f"it is for {named}, and this is chain {_figure(ours)} (config.chainid sets that)"


def stateless_faults(
    transaction: Transaction, least: LeastGas, fork: Fork, tip: int | None = None
) -> Breaches:
    """What is wrong whatever the state and block. A `tip` replaces the declared one."""
    faults = range_faults(transaction)
    kind, cap = transaction.type, transaction.max_fee_per_gas
    if kind not in fork.transaction_types:
        faults[_PRE_FORK.get(kind, Rejection.TYPE_NOT_SUPPORTED)] = (
            f"{fork.name} has no type {kind}"
        )
    if transaction.nonce == MAX_NONCE:
        faults[Rejection.NONCE_IS_MAX] = "the nonce is 2**64 - 1"
    if (transaction.gas_limit * cap).bit_length() > 256:
        faults[Rejection.GASLIMIT_PRICE_PRODUCT_OVERFLOW] = "the fee is wider than 256 bits"
    offered = transaction.max_priority_fee_per_gas if tip is None else tip
    if offered > cap:
        faults[Rejection.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS] = above(
            "tip", offered, "fee cap", cap
        )
    _add_gas_faults(faults, transaction, least, fork)
    if kind == BLOB:
        faults.update(blob_faults(transaction, fork))
    elif kind == SET_CODE:
        if transaction.to is None:
            faults[Rejection.TYPE_4_TX_CONTRACT_CREATION] = "type 4 needs a recipient"
        if not transaction.authorizations:
            faults[Rejection.TYPE_4_EMPTY_AUTHORIZATION_LIST] = "type 4 needs an authorization"
    return faults


def lone_faults(transaction: Transaction, sender: bytes | None, fork: Fork) -> Breaches:
    """`stateless_faults`, for a transaction that will not be run."""
    return stateless_faults(transaction, LeastGas(transaction, sender, fork), fork)


def range_faults(transaction: Transaction) -> Breaches:
    """Fields too wide to decode, which a transaction built from JSON can still have."""
    faults: Breaches = {}
    if transaction.nonce.bit_length() > 64:
        faults[Rejection.NONCE_OVERFLOW] = faults[Rejection.NONCE_IS_MAX] = _wide("the nonce", 64)
    if transaction.gas_limit.bit_length() > 64:
        faults[Rejection.GASLIMIT_OVERFLOW] = _wide("the gas limit", 64)
    if transaction.value.bit_length() > 256:
        detail = _wide("the value", 256)
        faults[Rejection.VALUE_OVERFLOW] = faults[Rejection.RLP_INVALID_VALUE] = detail
    if max(transaction.max_fee_per_gas, transaction.max_fee_per_blob_gas).bit_length() > 256:
        faults[Rejection.GASPRICE_OVERFLOW] = _wide("a fee cap", 256)
    if transaction.max_priority_fee_per_gas.bit_length() > 256:
        faults[Rejection.PRIORITY_OVERFLOW] = _wide("the tip", 256)
    for each in transaction.authorizations:
        widest_word = max(each.chain_id, max(each.r, each.s))
        if widest_word.bit_length() > 256 or each.nonce > MAX_NONCE or each.y_parity > 0xFF:
            detail = "a field of an authorization is too wide"
            faults[Rejection.TYPE_4_INVALID_AUTHORIZATION_FORMAT] = detail
    return faults


def _add_gas_faults(
    faults: Breaches, transaction: Transaction, least: LeastGas, fork: Fork
) -> None:
    gas, size = transaction.gas_limit, len(transaction.data)
    if gas < least.intrinsic:
        faults[Rejection.INTRINSIC_GAS_TOO_LOW] = f"it has {gas} gas and needs {least.intrinsic}"
    if gas < least.floor:
        detail = f"it has {gas} gas and its floor is {least.floor}"
        faults[Rejection.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST] = detail
    most = fork.max_execution_gas
    if most is not None and least.needed > most:
        faults[Rejection.INTRINSIC_GAS_TOO_LOW] = above("least gas", least.needed, "cap", most)
    most = fork.max_transaction_gas
    if most is not None and gas > most:
        faults[Rejection.GAS_LIMIT_EXCEEDS_MAXIMUM] = above("gas limit", gas, "cap", most)
    if transaction.to is None and fork.gas.transaction_initcode_word != 0:
        most = fork.max_initcode_size
        if most is not None and size > most:
            faults[Rejection.INITCODE_SIZE_EXCEEDED] = above("initcode's size", size, "limit", most)


def blob_faults(transaction: Transaction, fork: Fork) -> Breaches:
    faults: Breaches = {}
    hashes, blobs = transaction.blob_hashes, fork.blobs
    if transaction.to is None:
        faults[Rejection.TYPE_3_TX_CONTRACT_CREATION] = "type 3 needs a recipient"
    if not hashes:
        faults[Rejection.TYPE_3_TX_ZERO_BLOBS] = "type 3 needs a blob"
    if any(blob_hash[0] != _KZG_HASH_VERSION for blob_hash in hashes):
        faults[Rejection.TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH] = (
            "a blob's hash is not of version 1"
        )
    if blobs is not None:
        own_limit = blobs.max_per_transaction
        most = blobs.max if own_limit is None else min(own_limit, blobs.max)
        if len(hashes) > most:
            detail = above("count of blobs", len(hashes), "limit", most)
            faults[Rejection.TYPE_3_TX_BLOB_COUNT_EXCEEDED] = detail
    return faults


def told(faults: Breaches) -> str:
    """The figures of all the broken rules, each once."""
    return "; ".join(dict.fromkeys(faults.values()))


def above(name: str, amount: int, bound_name: str, bound: int) -> str:
    return f"the {name}, {_figure(amount)}, is above the {bound_name}, {_figure(bound)}"


def _wide(name: str, bits: int) -> str:
    return f"{name} is wider than {bits} bits"


def _figure(number: int) -> str:
    """A number from JSON may have more digits than Python will print."""
    bits = number.bit_length()
    return str(number) if bits <= 512 else f"a number of {bits} bits"
