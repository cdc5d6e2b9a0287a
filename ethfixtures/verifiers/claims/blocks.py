"""Holding the parts of a block that a fixture spells out against its RLP and its execution."""

from collections.abc import Iterator, Sequence

from ethfixtures.chain.body import receipts_root
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Import
from ethfixtures.models.authority import Authorization
from ethfixtures.models.blockchain import DecodedBlock
from ethfixtures.models.decoded import DecodedTransaction, DecodedWithdrawal
from ethfixtures.models.receipt import DecodedReceipt
from ethfixtures.verifiers.claims.headers import compare_header, header_from
from ethfixtures.verifiers.claims.receipts import claimed_receipts, compare_receipt
from ethfixtures.verifiers.claims.values import compare, compare_fields
from ethfixtures.verifiers.formats.state_transaction import (
    authorization_from,
    compare_authorization,
)
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire import transaction as wire
from ethfixtures.wire.block import Block, Withdrawal, encode_withdrawal
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import encode_header
from ethfixtures.wire.signing import recover_sender


def compare_block(
    where: str, claimed: DecodedBlock, block: Block, result: Import, settings: ChainSettings
) -> Iterator[Mismatch]:
    if claimed.header is not None:
        found_hash = block_hash(block.header, settings)
        yield from compare_header(f"{where}.blockHeader", claimed.header, block.header, found_hash)
    if claimed.transactions is not None:
        senders = result.senders or tuple(map(recover_sender, block.transactions))
        chain_id = settings.schedule.chain_id
        key = f"{where}.transactions"
        yield from _compare_length(key, claimed.transactions, block.transactions)
        rows = zip(claimed.transactions, block.transactions, senders, strict=False)
        for index, (each, found, sender) in enumerate(rows):
            yield from _compare_transaction(f"{key}[{index}]", each, found, sender, chain_id)
    if claimed.uncles or (claimed.uncles is not None and block.uncles):
        key = f"{where}.uncleHeaders"
        yield from _compare_length(key, claimed.uncles, block.uncles)
        for index, (header, uncle) in enumerate(zip(claimed.uncles, block.uncles, strict=False)):
            yield from compare_header(f"{key}[{index}]", header, uncle, uncle.hash)
    if claimed.withdrawals or (claimed.withdrawals is not None and block.withdrawals):
        key = f"{where}.withdrawals"
        yield from _compare_withdrawals(key, claimed.withdrawals, block.withdrawals or ())
    if claimed.receipts is not None:
        yield from _compare_receipts(f"{where}.receipts", claimed.receipts, block, result)


def _compare_receipts(
    key: str, claims: Sequence[DecodedReceipt], block: Block, result: Import
) -> Iterator[Mismatch]:
    receipts = result.receipts
    if receipts is None:
        # An engine that gives none has still vouched for their root, by accepting the block.
        if result.rejected or (receipts := claimed_receipts(claims, block)) is None:
            return
        root = receipts_root(receipts)
        yield from compare(f"{key} (their root)", root, block.header.receipts_root)
    yield from _compare_length(key, claims, receipts)
    rows = zip(claims, receipts, block.raw_transactions, strict=False)
    for index, (claim, receipt, raw) in enumerate(rows):
        yield from compare_receipt(f"{key}[{index}]", claim, receipt, keccak(raw))


def compare_undecodable(where: str, claimed: DecodedBlock, raw: bytes) -> Iterator[Mismatch]:
    """RLP that is no block has no fields to compare, but must still hold each part's encoding."""
    parts: dict[str, bytes] = {}
    headers = {f"uncleHeaders[{index}]": each for index, each in enumerate(claimed.uncles or ())}
    if claimed.header is not None:
        headers["blockHeader"] = claimed.header
    for key, each in headers.items():
        header = header_from(each)
        parts[key] = encode_header(header)
        yield from compare(f"{where}.{key}.hash", each.hash, header.hash)
    for index, transaction in enumerate(claimed.transactions or ()):
        # Less the type byte: a blob transaction's network form puts a list between the two.
        encoded = wire.encode_transaction(_transaction_from(transaction))
        parts[f"transactions[{index}]"] = encoded[1:]
    for index, withdrawal in enumerate(claimed.withdrawals or ()):
        parts[f"withdrawals[{index}]"] = encode_withdrawal(_withdrawal_from(withdrawal))
    for key, encoded in parts.items():
        if encoded not in raw:
            yield Mismatch(f"{where}.{key}", "its encoding in the block's RLP", "other bytes")


def _compare_length(
    where: str, claimed: Sequence[object], found: Sequence[object]
) -> tuple[Mismatch, ...]:
    if len(claimed) == len(found):
        return ()
    return (Mismatch(f"{where}.length", str(len(claimed)), str(len(found))),)


def _compare_withdrawals(
    where: str, claimed: Sequence[DecodedWithdrawal], found: Sequence[Withdrawal]
) -> Iterator[Mismatch]:
    yield from _compare_length(where, claimed, found)
    for index, (each, real) in enumerate(zip(claimed, found, strict=False)):
        yield from compare_fields(
            f"{where}[{index}]",
            ("index", each.index, real.index),
            ("validatorIndex", each.validator_index, real.validator_index),
            ("address", each.address, real.address),
            ("amount", each.amount, real.amount),
        )


def _compare_transaction(
    where: str,
    claimed: DecodedTransaction,
    found: wire.Transaction,
    sender: bytes | None,
    chain_id: int,
) -> Iterator[Mismatch]:
    # For a signature that is bound to no chain, fillers write the chain's id or zero.
    unbound = found.chain_id is None and claimed.chain_id in (0, chain_id)
    access_list = None if claimed.access_list is None else _access_list(claimed)
    yield from compare_fields(
        where,
        ("type", claimed.type, found.type),
        ("chainId", None if unbound else claimed.chain_id, found.chain_id),
        ("nonce", claimed.nonce, found.nonce),
        ("gasPrice", claimed.gas_price, found.max_fee_per_gas),
        ("maxFeePerGas", claimed.max_fee_per_gas, found.max_fee_per_gas),
        ("maxPriorityFeePerGas", claimed.max_priority_fee_per_gas, found.max_priority_fee_per_gas),
        ("gasLimit", claimed.gas_limit, found.gas_limit),
        ("to", claimed.to or b"", found.to or b""),
        ("value", claimed.value, found.value),
        ("data", claimed.data, found.data),
        ("accessList", access_list, found.access_list),
        ("maxFeePerBlobGas", claimed.max_fee_per_blob_gas, found.max_fee_per_blob_gas),
        ("blobVersionedHashes", claimed.blob_hashes, found.blob_hashes),
        ("v", claimed.v, found.v),
        ("r", claimed.r, found.r),
        ("s", claimed.s, found.s),
        ("sender", sender and claimed.sender, sender),  # A void signature has none to compare.
        ("feePayer", claimed.fee_payer, found.fee_payer),
        ("fv", claimed.fee_payer_v, found.fee_payer_v),
        ("fr", claimed.fee_payer_r, found.fee_payer_r),
        ("fs", claimed.fee_payer_s, found.fee_payer_s),
    )
    if claimed.authorizations is not None:
        key = f"{where}.authorizationList"
        yield from _compare_length(key, claimed.authorizations, found.authorizations)
        pairs = zip(claimed.authorizations, found.authorizations, strict=False)
        for index, (each, real) in enumerate(pairs):
            yield from _compare_authorization(f"{key}[{index}]", each, real)


def _compare_authorization(
    where: str, claimed: Authorization, found: wire.Authorization
) -> tuple[Mismatch, ...]:
    return compare_authorization(where, claimed, found) + compare_fields(
        where,
        ("chainId", claimed.chain_id, found.chain_id),
        ("address", claimed.address, found.address),
        ("nonce", claimed.nonce, found.nonce),
        ("v", claimed.v, found.y_parity),
        ("r", claimed.r, found.r),
        ("s", claimed.s, found.s),
    )


def _access_list(claimed: DecodedTransaction) -> wire.AccessList:
    return tuple((each.address, each.storage_keys) for each in claimed.access_list or ())


def _withdrawal_from(claimed: DecodedWithdrawal) -> Withdrawal:
    return Withdrawal(claimed.index, claimed.validator_index, claimed.address, claimed.amount)


def _transaction_from(claimed: DecodedTransaction) -> wire.Transaction:
    return wire.Transaction(
        type=claimed.type or wire.LEGACY,
        chain_id=claimed.chain_id,
        nonce=claimed.nonce,
        max_fee_per_gas=claimed.max_fee_per_gas or claimed.gas_price or 0,
        max_priority_fee_per_gas=claimed.max_priority_fee_per_gas or 0,
        gas_limit=claimed.gas_limit,
        to=claimed.to,
        value=claimed.value,
        data=claimed.data,
        access_list=_access_list(claimed),
        max_fee_per_blob_gas=claimed.max_fee_per_blob_gas or 0,
        blob_hashes=claimed.blob_hashes or (),
        authorizations=tuple(map(authorization_from, claimed.authorizations or ())),
        v=claimed.v,
        r=claimed.r,
        s=claimed.s,
        fee_payer=claimed.fee_payer,
        fee_payer_v=claimed.fee_payer_v or 0,
        fee_payer_r=claimed.fee_payer_r or 0,
        fee_payer_s=claimed.fee_payer_s or 0,
    )
