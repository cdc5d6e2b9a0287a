"""The first block of a chain, and its state."""

from collections.abc import Mapping

from ethfixtures.chain.system import requests_hash
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address
from ethfixtures.state.database import Database, open_database, replacement
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.block import Block
from ethfixtures.wire.hashing import EMPTY_LIST_HASH, EMPTY_TRIE_ROOT
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import EMPTY_BLOOM

_NO_REQUESTS = requests_hash(())
_latest: dict[Scheme, tuple[Allocation, Database]] = {}


def genesis_database(accounts: Allocation, scheme: Scheme) -> Database:
    """A fresh database of these accounts.

    The last one of each variant is kept to branch from, since thousands of engine-x tests in a row
    can start from one large state.
    """
    latest = _latest.get(scheme)
    if latest is None or latest[0] != accounts:
        latest = _latest[scheme] = dict(accounts), open_database(accounts, scheme)
    return latest[1].branch()


def root_after(
    accounts: Allocation, changes: Mapping[Address, Account | None], scheme: Scheme
) -> bytes:
    """The state root once each changed account is replaced whole, or deleted if it is None."""
    database = genesis_database(accounts, scheme)
    return database.commit([replacement(address, each) for address, each in changes.items()])


def genesis_block(inputs: Header, state_root: bytes, fork: Fork) -> Block:
    """The block with the free fields of `inputs`. The rest follows from having no body."""
    has_blobs = fork.blobs is not None
    beacon_root = inputs.parent_beacon_block_root or bytes(32)
    header = Header(
        parent_hash=inputs.parent_hash,
        uncles_hash=EMPTY_LIST_HASH,
        coinbase=inputs.coinbase,
        state_root=state_root,
        transactions_root=EMPTY_TRIE_ROOT,
        receipts_root=EMPTY_TRIE_ROOT,
        bloom=EMPTY_BLOOM,
        difficulty=inputs.difficulty,
        number=inputs.number,
        gas_limit=inputs.gas_limit,
        gas_used=inputs.gas_used,
        timestamp=inputs.timestamp,
        extra_data=inputs.extra_data,
        mix_hash=inputs.mix_hash,
        nonce=inputs.nonce,
        base_fee_per_gas=(inputs.base_fee_per_gas or 0) if fork.has_base_fee else None,
        withdrawals_root=EMPTY_TRIE_ROOT if fork.has_withdrawals else None,
        blob_gas_used=(inputs.blob_gas_used or 0) if has_blobs else None,
        excess_blob_gas=(inputs.excess_blob_gas or 0) if has_blobs else None,
        parent_beacon_block_root=beacon_root if fork.has_beacon_root else None,
        requests_hash=_NO_REQUESTS if fork.has_requests else None,
        block_access_list_hash=EMPTY_LIST_HASH if fork.has_block_access_list else None,
        slot_number=(inputs.slot_number or 0) if fork.has_slot_number else None,
    )
    return Block(header=header, withdrawals=() if fork.has_withdrawals else None)
