"""Making blocks: from what a proposer chooses, everything that the rules decide."""

from ethfixtures.chain.block import execute_block
from ethfixtures.chain.body import (
    blob_gas_used,
    identify_senders,
    receipts_root,
    uncles_hash,
    withdrawals_root,
)
from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.fees import next_excess_blob_gas
from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.header import gas_limit_bounds
from ethfixtures.chain.link import Link
from ethfixtures.chain.system import requests_hash
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.state.database import Database
from ethfixtures.state.journal import State
from ethfixtures.state.trie import ordered_root
from ethfixtures.wire.access_list import access_list_hash
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header


def child_header(choices: Header, parent: Link, settings: ChainSettings) -> Header:
    """The header of an empty block on `parent`, with the free fields of `choices`."""
    fork, before = fork_after(parent, choices, settings), parent.header
    consensus = consensus_engine(fork, settings)
    inputs = choices.replace(
        parent_hash=parent.hash,
        number=before.number + 1,
        difficulty=consensus.difficulty(before, choices.timestamp, fork),
        gas_limit=_gas_limit(choices.gas_limit, before, fork),
        gas_used=0,
        nonce=choices.nonce if fork.consensus is Consensus.ETHASH else bytes(8),
        base_fee_per_gas=consensus.base_fee(before, fork),
        blob_gas_used=0,
        excess_blob_gas=next_excess_blob_gas(before, fork.blobs) if fork.blobs else 0,
    )
    return genesis_block(inputs, before.state_root, fork).header


def executed_block(
    block: Block, parent: Link, database: Database, settings: ChainSettings
) -> Block:
    """The block, with what its body and its execution give written into its header.

    `database` is the parent's, and stays so. A body that cannot run to its end gives a block that
    is invalid for that reason.
    """
    fork, schedule = fork_after(parent, block.header, settings), settings.schedule
    senders, _ = identify_senders(block, fork, schedule.chain_id)
    state = State(database.branch(), fork.has_block_access_list)
    consensus = consensus_engine(fork, settings)
    outcome = execute_block(state, block, senders, parent, fork, schedule, consensus, None)
    header = block.header.replace(
        uncles_hash=uncles_hash(block.uncles),
        state_root=outcome.state_root or parent.header.state_root,
        transactions_root=ordered_root(list(block.raw_transactions)),
        receipts_root=receipts_root(outcome.receipts),
        bloom=outcome.bloom(),
        gas_used=outcome.gas_used,
        withdrawals_root=None if block.withdrawals is None else withdrawals_root(block.withdrawals),
        blob_gas_used=blob_gas_used(block) if fork.blobs else None,
        requests_hash=requests_hash(outcome.requests) if fork.has_requests else None,
    )
    if outcome.access_list is not None:
        header = header.replace(block_access_list_hash=access_list_hash(outcome.access_list))
    return block.replace(header=consensus.conclude(header, parent, state))


def fork_after(parent: Link, choices: Header, settings: ChainSettings) -> Fork:
    number = parent.header.number + 1
    return settings.schedule.fork_at(number, choices.timestamp, parent.total_difficulty)


def _gas_limit(wish: int, parent: Header, fork: Fork) -> int:
    """As near to the wish as one block may move."""
    lowest, highest = gas_limit_bounds(parent, fork)
    return min(max(wish, lowest), highest)
