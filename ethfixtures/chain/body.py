"""What can be judged of a block's body without a state."""

# Compiled by mypyc.

from collections.abc import Sequence

from ethfixtures.chain.faults import Fault, fault, invalid_transaction, wrong
from ethfixtures.chain.validity import identify_sender
from ethfixtures.forks.fork import GAS_PER_BLOB, Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.trie import ordered_root
from ethfixtures.wire.block import Block, Withdrawal, encode_uncles, encode_withdrawal
from ethfixtures.wire.hashing import EMPTY_LIST_HASH, keccak
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Receipt, encode_receipt


def uncles_hash(uncles: tuple[Header, ...]) -> bytes:
    return keccak(encode_uncles(uncles)) if uncles else EMPTY_LIST_HASH


def withdrawals_root(withdrawals: tuple[Withdrawal, ...]) -> bytes:
    return ordered_root([encode_withdrawal(each) for each in withdrawals])


def receipts_root(receipts: Sequence[Receipt]) -> bytes:
    return ordered_root([encode_receipt(each) for each in receipts])


def blob_gas_used(block: Block) -> int:
    return GAS_PER_BLOB * sum([len(each.blob_hashes) for each in block.transactions])


def body_faults(block: Block, size: int, fork: Fork) -> list[Fault]:
    """Where the body disagrees with the header or the fork. `size` is that of the block's RLP."""
    header = block.header
    faults = _withdrawal_faults(block, fork)
    if fork.max_block_size is not None and size > fork.max_block_size:
        detail = f"the block has {size} bytes, more than {fork.max_block_size}"
        faults.append(fault(detail, Rejection.RLP_BLOCK_LIMIT_EXCEEDED))
    root = ordered_root(list(block.raw_transactions))
    if header.transactions_root != root:
        reason = Rejection.INVALID_TRANSACTIONS_ROOT
        faults.append(wrong("transactionsTrie", header.transactions_root, root, reason))
    digest = uncles_hash(block.uncles)
    if header.uncles_hash != digest:
        faults.append(wrong("uncleHash", header.uncles_hash, digest, Rejection.INVALID_UNCLES_HASH))
    blob_gas = blob_gas_used(block)
    if header.blob_gas_used is not None and header.blob_gas_used != blob_gas:
        reason = Rejection.INCORRECT_BLOB_GAS_USED
        faults.append(wrong("blobGasUsed", header.blob_gas_used, blob_gas, reason))
    return faults


def identify_senders(
    block: Block, fork: Fork, chain_id: int
) -> tuple[tuple[bytes | None, ...], list[Fault]]:
    """Each transaction's sender where it has one, and the faults of their signatures."""
    senders: list[bytes | None] = []
    faults: list[Fault] = []
    for transaction in block.transactions:
        sender, reasons = identify_sender(transaction, fork, chain_id)
        if reasons:
            faults.append(invalid_transaction(len(senders), reasons))
        senders.append(sender)
    return tuple(senders), faults


def _withdrawal_faults(block: Block, fork: Fork) -> list[Fault]:
    malformed = Rejection.INCORRECT_BLOCK_FORMAT
    if block.withdrawals is None:
        if not fork.has_withdrawals:
            return []
        detail = f"{fork.name} needs a list of withdrawals"
        return [fault(detail, malformed, Rejection.RLP_WITHDRAWALS_NOT_READ)]
    if not fork.has_withdrawals:
        return [fault(f"{fork.name} has no withdrawals", malformed)]
    stated, root = block.header.withdrawals_root, withdrawals_root(block.withdrawals)
    if stated is None or stated == root:
        return []
    return [wrong("withdrawalsRoot", stated, root, Rejection.INVALID_WITHDRAWALS_ROOT)]
