"""The Engine API's `newPayload`: which calls are well formed, and the block that one carries."""

from ethfixtures.chain.body import withdrawals_root
from ethfixtures.chain.faults import Fault, fault, invalid_transaction, wrong
from ethfixtures.chain.system import requests_hash
from ethfixtures.chain.validity import lone_faults
from ethfixtures.forks.fork import Fork
from ethfixtures.models.engine import PayloadParameters
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.trie import ordered_root
from ethfixtures.wire.access_list import decode_access_list
from ethfixtures.wire.block import Block, Withdrawal
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import Header
from ethfixtures.wire.signing import recover_sender
from ethfixtures.wire.transaction import Transaction
from ethfixtures.wire.transaction_decoding import decode_transaction

METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
UNSUPPORTED_FORK = -38005

_LATEST_VERSION = 5


def new_payload_version(fork: Fork) -> int:
    if fork.has_block_access_list:
        return 5
    return 4 if fork.has_requests else forkchoice_version(fork)


def forkchoice_version(fork: Fork) -> int:
    if fork.has_block_access_list:
        return 4
    return 3 if fork.has_beacon_root else 2 if fork.has_withdrawals else 1


def call_error(params: PayloadParameters, version: int, fork: Fork) -> tuple[int, Fault] | None:
    """The JSON-RPC error code with which a client refuses the call, and why."""
    method, malformed = f"engine_newPayloadV{version}", Rejection.INCORRECT_BLOCK_FORMAT
    if not 1 <= version <= _LATEST_VERSION:
        return METHOD_NOT_FOUND, fault(f"there is no {method}", malformed)
    payload = params.payload
    # Version 2 alone serves two forks, and takes the payload of whichever is active.
    expectations = (
        (
            "withdrawals",
            payload.withdrawals,
            version > 2 or (version == 2 and fork.has_withdrawals),
        ),
        ("blobGasUsed", payload.blob_gas_used, version >= 3),
        ("excessBlobGas", payload.excess_blob_gas, version >= 3),
        ("expectedBlobVersionedHashes", params.blob_hashes, version >= 3),
        ("parentBeaconBlockRoot", params.parent_beacon_root, version >= 3),
        ("executionRequests", params.requests, version >= 4),
        ("blockAccessList", payload.block_access_list, version >= 5),
        ("slotNumber", payload.slot_number, version >= 5),
    )
    for name, value, wanted in expectations:
        if wanted == (value is None):
            detail = f"{method} {'needs' if wanted else 'takes no'} {name} under {fork.name}"
            return INVALID_PARAMS, fault(detail, malformed)
    due = new_payload_version(fork)
    # Version 1 never asks for the fork: under a later one, its block is merely invalid.
    if version not in (1, due) and (version, due) != (2, 1):
        return UNSUPPORTED_FORK, fault(f"{method} is not for {fork.name}", malformed)
    requests = params.requests or ()
    kinds = [each[:1] for each in requests]
    if any(len(each) < 2 for each in requests) or kinds != sorted(set(kinds)):
        detail = "a request is empty, repeated or out of order"
        return INVALID_PARAMS, fault(detail, Rejection.INVALID_REQUESTS)
    return None


def payload_block(params: PayloadParameters) -> Block:
    """The block, with its transactions left encoded: they need not be valid."""
    payload = params.payload
    withdrawals, listed = None, payload.block_access_list
    if payload.withdrawals is not None:
        withdrawals = tuple(
            Withdrawal(each.index, each.validator_index, each.address, each.amount)
            for each in payload.withdrawals
        )
    header = Header(
        parent_hash=payload.parent_hash,
        coinbase=payload.coinbase,
        state_root=payload.state_root,
        transactions_root=ordered_root(list(payload.transactions)),
        receipts_root=payload.receipts_root,
        bloom=payload.bloom,
        number=payload.number,
        gas_limit=payload.gas_limit,
        gas_used=payload.gas_used,
        timestamp=payload.timestamp,
        extra_data=payload.extra_data,
        mix_hash=payload.mix_hash,
        base_fee_per_gas=payload.base_fee,
        withdrawals_root=None if withdrawals is None else withdrawals_root(withdrawals),
        blob_gas_used=payload.blob_gas_used,
        excess_blob_gas=payload.excess_blob_gas,
        parent_beacon_block_root=params.parent_beacon_root,
        requests_hash=None if params.requests is None else requests_hash(params.requests),
        block_access_list_hash=None if listed is None else keccak(listed),
        slot_number=payload.slot_number,
    )
    return Block(header=header, withdrawals=withdrawals, raw_transactions=payload.transactions)


def envelope_faults(params: PayloadParameters, header: Header) -> list[Fault]:
    """What a client finds before it imports the block: a call that contradicts itself."""
    transactions, faults = _decode(params.payload.transactions)
    blob_hashes = tuple(blob_hash for each in transactions for blob_hash in each.blob_hashes)
    if not faults and blob_hashes != (params.blob_hashes or ()):
        detail = "the blob hashes of the call are not those of its transactions"
        faults.append(fault(detail, Rejection.INVALID_VERSIONED_HASHES))
    if params.payload.block_access_list is not None:
        try:
            decode_access_list(params.payload.block_access_list)
        except DecodeError as error:
            faults.append(Fault(error.reasons, f"blockAccessList does not decode: {error}"))
    stated = params.payload.block_hash
    if stated != header.hash:
        faults.append(wrong("blockHash", stated, header.hash, Rejection.INVALID_BLOCK_HASH))
    return faults


def transaction_faults(params: PayloadParameters, fork: Fork) -> list[Fault]:
    """What is wrong with the transactions whatever the state, for a block that is never run."""
    faults = []
    for index, each in enumerate(_decode(params.payload.transactions)[0]):
        if reasons := lone_faults(each, recover_sender(each), fork):
            faults.append(invalid_transaction(index, reasons))
    return faults


def _decode(encodings: tuple[bytes, ...]) -> tuple[list[Transaction], list[Fault]]:
    """The transactions before the first that does not decode, and the fault of that one."""
    transactions: list[Transaction] = []
    try:
        transactions.extend(map(decode_transaction, encodings))
    except DecodeError as error:
        reasons = error.reasons | {Rejection.RLP_STRUCTURES_ENCODING}
        return transactions, [Fault(reasons, f"does not decode: {error}", len(transactions))]
    return transactions, []
