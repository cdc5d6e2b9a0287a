"""A block as `t8n` runs it: from an environment and no header, leaving invalid transactions out."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve

from ethfixtures.chain.block import BlockRun
from ethfixtures.chain.body import receipts_root, withdrawals_root
from ethfixtures.chain.consensus.difficulty import next_difficulty
from ethfixtures.chain.consensus.ethash import pay_miners
from ethfixtures.chain.dao import drain_dao
from ethfixtures.chain.fees import next_base_fee, next_excess_blob_gas
from ethfixtures.chain.system import requests_hash
from ethfixtures.chain.validity import Breaches
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import GAS_PER_BLOB, Consensus, Fork, variant
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Allocation
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.transition import (
    TransitionEnvironment,
    TransitionLog,
    TransitionReceipt,
    TransitionResult,
)
from ethfixtures.state.database import open_database
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.state.trie import ordered_root
from ethfixtures.wire.access_list import encode_access_list
from ethfixtures.wire.addresses import create_address
from ethfixtures.wire.block import Withdrawal
from ethfixtures.wire.hashing import EMPTY_LIST_HASH, keccak
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import logs_hash
from ethfixtures.wire.transaction import BLOB, Transaction, encode_transaction

_BLOCK_HASH = b"\x13\x37" + bytes(30)  # What geth's receipts name, as there is no header to hash.


class IncompleteEnvironmentError(ValueError):
    """The environment lacks what its fork needs. The words are geth's."""


class MissingHashError(LookupError):
    """BLOCKHASH asked for a block that the environment does not list."""


class Included(NamedTuple):
    transaction: Transaction
    sender: bytes
    encoded: bytes


class Transition:
    """`open`, `add` each transaction, and `close`."""

    def __init__(
        self,
        accounts: Allocation,
        given: TransitionEnvironment,
        schedule: Schedule,
        eip7610: bool | None,
    ) -> None:
        fork = schedule.fork_at(given.number, given.timestamp)
        self.env = env = _completed(given, fork, schedule)
        if env.random is not None and not env.difficulty:
            fork = fork.after_merge or fork
        if eip7610 is not None and fork.stablenet is None:
            fork = variant(fork, storage_blocks_creation=eip7610)
        block = BlockEnvironment(
            chain_id=schedule.chain_id,
            coinbase=env.coinbase,
            number=env.number,
            timestamp=env.timestamp,
            gas_limit=env.gas_limit,
            difficulty=env.difficulty or 0,
            block_hash=_hashes(env),
            random=env.random if fork.has_base_fee else None,
            base_fee=(env.base_fee or 0) if fork.has_base_fee else 0,
            excess_blob_gas=env.excess_blob_gas or 0,
            slot_number=env.slot_number or 0,
        )
        state = State(open_database(accounts, DEFAULT_SCHEME), fork.has_block_access_list)
        self.run = BlockRun(state, block, fork)
        self.included: list[Included] = []
        self._schedule = schedule

    def open(self) -> None:
        env, hashes = self.env, self.env.block_hashes
        if env.number == self._schedule.dao_block:
            drain_dao(self.run.state, self.run.fork)
        parent = None if hashes is None else hashes.get(env.number - 1, bytes(32))
        self.run.open(env.parent_beacon_block_root, parent)

    def add(self, transaction: Transaction, sender: bytes, tracer: Tracer | None) -> Breaches:
        """The rules that it breaks. With any, it is left out."""
        breaches = self.run.apply(transaction, sender, tracer)
        if not breaches:
            self.included.append(Included(transaction, sender, encode_transaction(transaction)))
        return breaches

    def close(self, reward: int | None) -> TransitionResult:
        """Even a reward of 0 touches the coinbase. An invalid block has `run.faults`."""
        env, run = self.env, self.run
        state, fork = run.state, run.fork
        if reward is not None:
            uncles = [(bytes(each.address), each.delta) for each in env.ommers or ()]
            pay_miners(state, env.coinbase, uncles, reward)
            state.end_transaction(fork.clears_empty_accounts)  # No part of the access list.
        withdrawals = tuple(
            Withdrawal(each.index, each.validator_index, each.address, each.amount)
            for each in env.withdrawals or ()
        )
        run.withdraw(withdrawals if fork.has_withdrawals else ())
        run.close(self._schedule.deposit_contract)
        blobs = sum(len(each.transaction.blob_hashes) for each in self.included)
        listed = None if run.access_list is None else encode_access_list(run.access_list)
        return TransitionResult(
            state_root=Hash32(run.state_root or state.commit()),
            transactions_root=Hash32(ordered_root([each.encoded for each in self.included])),
            receipts_root=Hash32(receipts_root(run.receipts)),
            logs_hash=Hash32(logs_hash([log for each in run.receipts for log in each.logs])),
            bloom=run.bloom(),
            receipts=tuple(self._receipts()),
            difficulty=env.difficulty,
            gas_used=run.gas_used,
            base_fee=env.base_fee,
            withdrawals_root=None
            if env.withdrawals is None
            else Hash32(withdrawals_root(withdrawals)),
            excess_blob_gas=env.excess_blob_gas,
            blob_gas_used=None if env.excess_blob_gas is None else blobs * GAS_PER_BLOB,
            requests_hash=Hash32(requests_hash(run.requests)) if fork.has_requests else None,
            requests=tuple(run.requests) if fork.has_requests else None,
            block_access_list=listed,
            block_access_list_hash=None if listed is None else Hash32(keccak(listed)),
        )

    def _receipts(self) -> Iterator[TransitionReceipt]:
        block, paid, logged = self.run.environment, 0, 0
        pairs = zip(self.included, self.run.receipts, strict=True)
        for index, ((tx, sender, encoded), receipt) in enumerate(pairs):
            digest, has_blobs = Hash32(keccak(encoded)), tx.type == BLOB
            logs = tuple(
                TransitionLog(
                    address=log.address,
                    topics=tuple(map(Hash32, log.topics)),
                    data=log.data,
                    block_number=block.number,
                    transaction_hash=digest,
                    transaction_index=index,
                    block_hash=_BLOCK_HASH,
                    block_timestamp=block.timestamp,
                    log_index=position,
                )
                for position, log in enumerate(receipt.logs, logged)
            )
            offered = tx.max_priority_fee_per_gas + block.base_fee
            yield TransitionReceipt(
                type=tx.type,
                root=receipt.state_root or b"",
                status=receipt.succeeded,
                cumulative_gas_used=receipt.cumulative_gas_used,
                bloom=receipt.bloom,
                logs=logs,
                transaction_hash=digest,
                contract_address=Address(bytes(20) if tx.to else create_address(sender, tx.nonce)),
                gas_used=receipt.cumulative_gas_used - paid,
                effective_gas_price=min(offered, tx.max_fee_per_gas),
                blob_gas_used=len(tx.blob_hashes) * GAS_PER_BLOB if has_blobs else None,
                blob_gas_price=block.blob_fee(self.run.fork) if has_blobs else None,
                block_hash=_BLOCK_HASH,
                block_number=block.number,
                transaction_index=index,
            )
            paid, logged = receipt.cumulative_gas_used, logged + len(logs)


def _hashes(env: TransitionEnvironment) -> Callable[[int], bytes]:
    def lookup(number: int) -> bytes:
        if env.block_hashes is None:
            raise MissingHashError(f"getHash({number}) invoked, no blockhashes provided")
        if number not in env.block_hashes:
            raise MissingHashError(
                f"getHash({number}) invoked, blockhash for that block not provided"
            )
        return env.block_hashes[number]

    return lookup


def _completed(env: TransitionEnvironment, fork: Fork, schedule: Schedule) -> TransitionEnvironment:
    """With what follows from the parent, and without what the fork has no use for."""
    parent = Header(
        gas_limit=env.parent_gas_limit or 0,
        gas_used=env.parent_gas_used or 0,
        base_fee_per_gas=env.parent_base_fee,
        excess_blob_gas=env.parent_excess_blob_gas,
        blob_gas_used=env.parent_blob_gas_used,
    )
    base_fee, excess = env.base_fee, env.excess_blob_gas
    if fork.has_base_fee and base_fee is None:
        _require(fork.consensus is not Consensus.WBFT, f"{fork.name} needs 'currentBaseFee' in env")
        is_known = env.parent_base_fee is not None and env.number > 0
        _require(is_known, "EIP-1559 config but missing 'parentBaseFee' in env section")
        is_first = not schedule.fork_at(env.number - 1, env.timestamp).has_base_fee
        base_fee = next_base_fee(Header() if is_first else parent)
    if fork.has_withdrawals:
        missing = "Shanghai config but missing 'withdrawals' in env section"
        _require(env.withdrawals is not None, missing)
    difficulty = _difficulty(env, fork)
    if fork.has_beacon_root:
        missing = "post-cancun env requires parentBeaconBlockRoot to be set"
        _require(env.parent_beacon_block_root is not None, missing)
    if fork.blobs is None:
        excess = None
    elif excess is None and None not in (parent.excess_blob_gas, parent.blob_gas_used):
        excess = next_excess_blob_gas(parent, fork.blobs)
    return evolve(env, base_fee=base_fee, difficulty=difficulty, excess_blob_gas=excess)


def _difficulty(env: TransitionEnvironment, fork: Fork) -> int | None:
    if fork.consensus is Consensus.BEACON:
        _require(env.random is not None, "post-merge requires currentRandom to be defined in env")
        _require(not env.difficulty, "post-merge difficulty must be zero (or omitted) in env")
        return None
    if env.difficulty is not None:
        return env.difficulty
    if env.parent_difficulty is None:
        raise IncompleteEnvironmentError(
            "currentDifficulty was not provided, and cannot be calculated due to missing "
            "parentDifficulty"
        )
    _require(env.number > 0, "currentDifficulty needs to be provided for block number 0")
    before = env.parent_timestamp or 0
    _require(
        env.timestamp > before,
        f"currentDifficulty cannot be calculated -- currentTime ({env.timestamp}) needs to be "
        f"after parent time ({before})",
    )
    has_uncles = env.parent_uncle_hash not in (None, bytes(32), EMPTY_LIST_HASH)
    elapsed = env.timestamp - before
    return next_difficulty(fork, env.number, elapsed, env.parent_difficulty, has_uncles)


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise IncompleteEnvironmentError(complaint)
