"""Holding the parts of a block that a fixture spells out against its RLP and its execution."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import astuple

from ethfixtures.chain.body import receipts_root
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Import
from ethfixtures.models.blockchain import DecodedBlock
from ethfixtures.models.decoded import DecodedWithdrawal
from ethfixtures.models.receipt import DecodedReceipt
from ethfixtures.verifiers.claims.access_list import compare_access_lists
from ethfixtures.verifiers.claims.headers import compare_header, header_from
from ethfixtures.verifiers.claims.receipts import claimed_receipts, compare_receipt, is_whole
from ethfixtures.verifiers.claims.transactions import compare_transaction, transaction_from
from ethfixtures.verifiers.claims.values import compare, compare_fields, compare_length
from ethfixtures.verifiers.results import Culprit, Found, Mismatch
from ethfixtures.wire.access_list import access_list_hash
from ethfixtures.wire.block import Block, Withdrawal, encode_withdrawal
from ethfixtures.wire.decoding import DecodeError, Sublist, decode_item, split
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import encode_header
from ethfixtures.wire.receipt import Receipt
from ethfixtures.wire.signing import recover_sender
from ethfixtures.wire.transaction import encode_transaction


def compare_block(
    where: str, claimed: DecodedBlock, block: Block, result: Import, settings: ChainSettings
) -> Iterator[Found]:
    if claimed.header is not None:
        found_hash = block_hash(block.header, settings)
        yield compare_header(f"{where}.blockHeader", claimed.header, block.header, found_hash), None
    if claimed.transactions is not None:
        senders = result.senders or tuple(map(recover_sender, block.transactions))
        key, chain_id = f"{where}.transactions", settings.schedule.chain_id
        yield compare_length(key, claimed.transactions, block.transactions), None
        rows = zip(claimed.transactions, block.transactions, senders, strict=False)
        for index, row in enumerate(rows):
            if found := compare_transaction(f"{key}[{index}]", *row, chain_id):
                yield found, Culprit(index, "it is the first whose decoded form differs")
    if claimed.uncles or (claimed.uncles is not None and block.uncles):
        key = f"{where}.uncleHeaders"
        yield compare_length(key, claimed.uncles, block.uncles), None
        for index, (header, uncle) in enumerate(zip(claimed.uncles, block.uncles, strict=False)):
            yield compare_header(f"{key}[{index}]", header, uncle, uncle.hash), None
    if claimed.withdrawals or (claimed.withdrawals is not None and block.withdrawals):
        key = f"{where}.withdrawals"
        yield _compare_withdrawals(key, claimed.withdrawals, block.withdrawals or ()), None
    if claimed.receipts is not None:
        yield from _compare_receipts(f"{where}.receipts", claimed.receipts, block, result)


def compare_listed(
    where: str, claimed: DecodedBlock, block: Block | None, result: Import, is_valid: bool
) -> Iterator[Found]:
    """An invalid block's access list is the one behind its hash, or else the one that it needs."""
    listed, built, key = claimed.access_list, result.access_list, f"{where}.blockAccessList"
    if listed is None or listed == built:
        return
    header = claimed.header if block is None else block.header
    stated = None if header is None else header.block_access_list_hash
    if is_valid and block is not None and built is not None:
        yield from compare_access_lists(key, listed, built, len(block.transactions))
    elif is_valid or stated is not None:
        yield compare(f"{key} (its hash)", access_list_hash(listed), stated), None


def can_check_receipts(claims: Sequence[DecodedReceipt], result: Import) -> bool:
    """An engine that gives none vouches for their root by accepting the block, and no more."""
    if result.receipts is not None or result.reasons:
        return True
    return not result.rejected and all(map(is_whole, claims))


def _compare_receipts(
    key: str, claims: Sequence[DecodedReceipt], block: Block, result: Import
) -> Iterator[Found]:
    receipts = result.receipts
    if receipts is None:
        if not can_check_receipts(claims, result) or (result.rejected and not claims):
            return
        receipts = claimed_receipts(claims, (each.type for each in block.transactions))
        yield _compare_root(key, receipts, block.header.receipts_root), None
        if receipts is None:
            return
    if claims or not result.rejected:  # A filler may give a rejected block none.
        yield compare_length(key, claims, receipts), None
    rows = zip(claims, receipts, block.raw_transactions, strict=False)
    for index, (claim, receipt, raw) in enumerate(rows):
        if found := [*compare_receipt(f"{key}[{index}]", claim, receipt, keccak(raw))]:
            yield found, Culprit(index, "it is the first whose receipt differs")


def _compare_root(
    key: str, claimed: Sequence[Receipt] | None, stated: bytes | None
) -> tuple[Mismatch, ...]:
    """Where there are no real receipts, those that are spelled out in full must give the root."""
    if claimed is None or stated is None:
        return (Mismatch(key, "receipts", "none, as the block is rejected before it runs"),)
    return compare(f"{key} (their root)", receipts_root(claimed), stated)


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
        encoded = encode_transaction(transaction_from(transaction))
        parts[f"transactions[{index}]"] = encoded[1:]
    for index, withdrawal in enumerate(claimed.withdrawals or ()):
        parts[f"withdrawals[{index}]"] = encode_withdrawal(Withdrawal(*astuple(withdrawal)))
    if claimed.receipts:
        types = [each.type or 0 for each in claimed.transactions or ()]
        receipts = claimed_receipts(claimed.receipts, types)
        stated = None if claimed.header is None else claimed.header.receipts_root
        yield from _compare_root(f"{where}.receipts", receipts, stated)
        if receipts is not None:
            yield from compare_length(f"{where}.receipts", claimed.receipts, receipts)
    lists = {
        "transactions": claimed.transactions,
        "uncleHeaders": claimed.uncles,
        "withdrawals": claimed.withdrawals,
    }
    with suppress(DecodeError):  # If even its lists cannot be told apart.
        body = split(whole)[1:] if isinstance(whole := decode_item(raw), Sublist) else []
        for (key, listed), item in zip(lists.items(), body, strict=False):
            if listed is not None and isinstance(item, Sublist):
                yield from compare_length(f"{where}.{key}", listed, split(item))
    for key, encoded in parts.items():
        if encoded not in raw:
            yield Mismatch(f"{where}.{key}", "its encoding in the block's RLP", "other bytes")


def _compare_withdrawals(
    where: str, claimed: Sequence[DecodedWithdrawal], found: Sequence[Withdrawal]
) -> Iterator[Mismatch]:
    yield from compare_length(where, claimed, found)
    for index, (each, real) in enumerate(zip(claimed, found, strict=False)):
        yield from compare_fields(
            f"{where}[{index}]",
            ("index", each.index, real.index),
            ("validatorIndex", each.validator_index, real.validator_index),
            ("address", each.address, real.address),
            ("amount", each.amount, real.amount),
        )
