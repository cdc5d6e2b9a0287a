"""Executing a block on its parent's state, and holding the header against the outcome."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.chain.access_list import AccessListBuilder, item_count
from ethfixtures.chain.body import receipts_root
from ethfixtures.chain.consensus.protocol import ConsensusEngine
from ethfixtures.chain.dao import drain_dao
from ethfixtures.chain.faults import Fault, fault, invalid_transaction, wrong
from ethfixtures.chain.link import Link, RecentHashes
from ethfixtures.chain.probe import FINISHED, tracer_at
from ethfixtures.chain.system import call_opening_contracts, gather_requests, requests_hash
from ethfixtures.chain.transaction import Room, apply_transaction
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.footprint import Footprint
from ethfixtures.state.journal import State
from ethfixtures.wire.access_list import access_list_hash
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import EMPTY_BLOOM, Receipt

_GWEI: Final = 10**9
# A block's RLP holds only the hash, which cannot tell what is wrong with the list behind it.
_WRONG_LIST: Final = (
    Rejection.INVALID_BLOCK_ACCESS_LIST,
    Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.INVALID_BAL_HASH,
    Rejection.INVALID_BLOCK_HASH,
    Rejection.INVALID_BAL_EXTRA_ACCOUNT,
    Rejection.INVALID_BAL_MISSING_ACCOUNT,
)


@final
class BlockOutcome:
    """What executing a block gave. With any fault it stopped there, and has no state root."""

    def __init__(self) -> None:
        self.receipts: Final[list[Receipt]] = []
        self.faults: list[Fault] = []
        self.requests: list[bytes] = []
        self.gas_used = 0  # The larger of its execution gas and its state gas.
        self.access_list: BlockAccessList | None = None
        self.state_root: bytes | None = None

    def bloom(self) -> bytes:
        bits = 0
        for receipt in self.receipts:
            if receipt.logs:
                bits |= int.from_bytes(receipt.bloom, "big")
        return bits.to_bytes(len(EMPTY_BLOOM), "big") if bits else EMPTY_BLOOM


def execute_block(
    state: State,
    block: Block,
    senders: tuple[bytes | None, ...],
    parent: Link,
    fork: Fork,
    schedule: Schedule,
    consensus: ConsensusEngine,
    tracer: Tracer | None,
) -> BlockOutcome:
    """Run the block and commit it. Of the header, only the inputs are read.

    Execution ends before a transaction that has no sender. For a fork with a block access list,
    the state must be one that records.
    """
    header = block.header
    environment = _environment(header, parent, schedule.chain_id, consensus)
    outcome = BlockOutcome()
    if header.number == schedule.dao_block:
        drain_dao(state, fork)
    accesses = AccessListBuilder() if fork.has_block_access_list else None
    _list(accesses, 0, call_opening_contracts(state, header, environment, fork))
    _run_transactions(state, block, senders, environment, fork, tracer, accesses, outcome)
    if len(outcome.receipts) < len(senders):
        return outcome
    for withdrawal in block.withdrawals or ():
        state.credit(state.account(withdrawal.address), withdrawal.amount * _GWEI)
    outcome.faults = consensus.finalize(state, block, parent, fork)
    _list(accesses, len(senders) + 1, [state.end_transaction(fork.clears_empty_accounts)])
    if fork.has_requests:
        outcome.requests, footprints, faults = gather_requests(
            state, outcome.receipts, schedule.deposit_contract, environment, fork
        )
        outcome.faults += faults
        _list(accesses, len(senders) + 1, footprints)
    if accesses is not None:
        outcome.access_list = accesses.build()
    if not outcome.faults:
        outcome.state_root = state.commit()
        if tracer is not None:
            tracer_at(FINISHED, state, tracer)
    return outcome


def outcome_faults(header: Header, outcome: BlockOutcome, fork: Fork) -> list[Fault]:
    """Where the header misstates what an execution that reached its end gave."""
    faults: list[Fault] = []
    if header.gas_used != outcome.gas_used:
        reason = Rejection.INVALID_GAS_USED
        faults.append(wrong("gasUsed", header.gas_used, outcome.gas_used, reason))
    if header.state_root != outcome.state_root:
        reason = Rejection.INVALID_STATE_ROOT
        faults.append(wrong("stateRoot", header.state_root, outcome.state_root, reason))
    root = receipts_root(outcome.receipts)
    if header.receipts_root != root:
        reason = Rejection.INVALID_RECEIPTS_ROOT
        faults.append(wrong("receiptTrie", header.receipts_root, root, reason))
    bloom = outcome.bloom()
    if header.bloom != bloom:
        faults.append(wrong("bloom", header.bloom, bloom, Rejection.INVALID_LOG_BLOOM))
    if header.requests_hash is not None:
        digest = requests_hash(outcome.requests)
        if header.requests_hash != digest:
            reason = Rejection.INVALID_REQUESTS
            faults.append(wrong("requestsHash", header.requests_hash, digest, reason))
    if outcome.access_list is not None:
        faults += _access_list_faults(header, outcome.access_list, fork)
    return faults


def _access_list_faults(header: Header, accounts: BlockAccessList, fork: Fork) -> list[Fault]:
    faults: list[Fault] = []
    count, price = item_count(accounts), fork.gas_per_listed_item
    if count * price > header.gas_limit:
        detail = f"the access list's {count} items need a gasLimit of {count * price}"
        faults.append(fault(detail, Rejection.BLOCK_ACCESS_LIST_GAS_LIMIT_EXCEEDED))
    stated, digest = header.block_access_list_hash, access_list_hash(accounts)
    if stated != digest:
        faults.append(wrong("blockAccessListHash", stated, digest, *_WRONG_LIST))
    return faults


def _list(accesses: AccessListBuilder | None, index: int, footprints: list[Footprint]) -> None:
    if accesses is not None:
        for footprint in footprints:
            accesses.add(index, footprint)


def _environment(
    header: Header, parent: Link, chain_id: int, consensus: ConsensusEngine
) -> BlockEnvironment:
    return BlockEnvironment(
        chain_id=chain_id,
        coinbase=Address(header.coinbase),
        number=header.number,
        timestamp=header.timestamp,
        gas_limit=header.gas_limit,
        difficulty=header.difficulty,
        block_hash=RecentHashes(parent).lookup,
        random=consensus.random(header),
        base_fee=header.base_fee_per_gas or 0,
        excess_blob_gas=header.excess_blob_gas or 0,
        slot_number=header.slot_number or 0,
        required_tip=consensus.required_tip(header),
    )


def _run_transactions(
    state: State,
    block: Block,
    senders: tuple[bytes | None, ...],
    environment: BlockEnvironment,
    fork: Fork,
    tracer: Tracer | None,
    accesses: AccessListBuilder | None,
    outcome: BlockOutcome,
) -> None:
    room, paid = Room(environment, fork), 0
    has_status = fork.receipts_have_status
    for index, transaction in enumerate(block.transactions):
        sender = senders[index]
        own_tracer = None if tracer is None else tracer_at(index, state, tracer)
        if sender is None:
            return
        result = apply_transaction(state, transaction, sender, environment, fork, room, own_tracer)
        if result.faults:
            outcome.faults.append(invalid_transaction(index, result.faults))
            return
        paid += result.gas_used
        outcome.gas_used = environment.gas_limit - min(room.execution_gas, room.state_gas)
        if accesses is not None:
            accesses.add(index + 1, result.footprint)
        outcome.receipts.append(
            Receipt(
                type=transaction.type,
                succeeded=result.succeeded,
                cumulative_gas_used=paid,
                logs=result.logs,
                state_root=None if has_status else state.commit(),
            )
        )
    if tracer is not None:
        tracer_at(len(senders), state, tracer)
