"""Executing a block on its parent's state, and holding the header against the outcome."""

# Compiled by mypyc.

from collections.abc import Sequence
from typing import Final, final

from ethfixtures.chain.access_list import AccessListBuilder, item_count
from ethfixtures.chain.body import receipts_root
from ethfixtures.chain.consensus.protocol import ConsensusEngine
from ethfixtures.chain.dao import drain_dao
from ethfixtures.chain.executor import Executed
from ethfixtures.chain.faults import Fault, fault, invalid_transaction, wrong
from ethfixtures.chain.link import Link, RecentHashes
from ethfixtures.chain.probe import FINISHED, tracer_at
from ethfixtures.chain.system import BEACON_ROOTS, HISTORY, logged_deposits, queues, requests_hash
from ethfixtures.chain.transaction import Outcome, Room, apply_transaction, system_call
from ethfixtures.chain.validity import Breaches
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
from ethfixtures.wire.block import Block, Withdrawal
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import EMPTY_BLOOM, Receipt
from ethfixtures.wire.transaction import Transaction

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
class BlockRun:
    """A block's execution: `open`, `apply` for each transaction, `withdraw` and `close`.

    For a fork with a block access list, the state must be one that records.
    """

    def __init__(self, state: State, environment: BlockEnvironment, fork: Fork) -> None:
        self.state: Final = state
        self.environment: Final = environment
        self.fork: Final = fork
        self.room: Final = Room(environment, fork)
        self.system_tracer: Tracer | None = None
        self.receipts: Final[list[Receipt]] = []
        self.faults: list[Fault] = []
        self.gas_used = 0  # The larger of its execution gas and its state gas.
        self.requests: list[bytes] = []
        self.access_list: BlockAccessList | None = None
        self.state_root: bytes | None = None  # None until a block without faults is committed.
        self._accesses: Final = AccessListBuilder() if fork.has_block_access_list else None

    def open(self, beacon_root: bytes | None, parent_hash: bytes | None) -> None:
        """The calls before the first transaction. Neither makes a block invalid by failing."""
        if self.fork.has_beacon_root and beacon_root is not None:
            self._call(0, BEACON_ROOTS, beacon_root)
        if self.fork.stores_block_hashes and parent_hash is not None:
            self._call(0, HISTORY, parent_hash)

    def apply(self, transaction: Transaction, sender: bytes, tracer: Tracer | None) -> Breaches:
        """Add a transaction, unless it breaks a rule. The block can go on after one that does."""
        state, fork, receipts = self.state, self.fork, self.receipts
        result = apply_transaction(
            state, transaction, sender, self.environment, fork, self.room, tracer
        )
        if not result.faults:
            self._list(len(receipts) + 1, result.footprint)
            left = min(self.room.execution_gas, self.room.state_gas)
            self.gas_used = self.environment.gas_limit - left
            paid = receipts[-1].cumulative_gas_used if receipts else 0
            receipts.append(
                Receipt(
                    type=transaction.type,
                    succeeded=result.succeeded,
                    cumulative_gas_used=paid + result.gas_used,
                    logs=result.logs,
                    state_root=None if fork.receipts_have_status else state.commit(),
                )
            )
        return result.faults

    def withdraw(self, withdrawals: Sequence[Withdrawal]) -> None:
        for withdrawal in withdrawals:
            self.state.credit(self.state.account(withdrawal.address), withdrawal.amount * _GWEI)

    def close(self, deposit_contract: bytes) -> None:
        """Settle withdrawals and rewards, gather the requests (EIP-7685), and commit if valid."""
        index = len(self.receipts) + 1
        self._list(index, self.state.end_transaction(self.fork.clears_empty_accounts))
        if self.fork.has_requests:
            self._gather_requests(index, deposit_contract)
        if self._accesses is not None:
            self.access_list = self._accesses.build()
        if not self.faults:
            self.state_root = self.state.commit()

    def adopt(self, done: Executed) -> None:
        """Take what another has made of the whole block, in place of every step above."""
        self.faults.extend(done.faults)
        self.receipts.extend(done.receipts)
        self.requests, self.access_list = list(done.requests), done.access_list
        self.gas_used = done.gas_used
        self.state_root = None if done.faults else self.state.database.root

    def bloom(self) -> bytes:
        bits = 0
        for receipt in self.receipts:
            if receipt.logs:
                bits |= int.from_bytes(receipt.bloom, "big")
        return bits.to_bytes(len(EMPTY_BLOOM), "big") if bits else EMPTY_BLOOM

    def _gather_requests(self, index: int, deposit_contract: bytes) -> None:
        """Each request stands behind its type byte."""
        deposits, faults = logged_deposits(self.receipts, deposit_contract)
        self.faults.extend(faults)
        self.requests = [b"\x00" + deposits] if deposits else []
        for position, address in enumerate(queues(self.fork)):
            if not self.state.account(address).has_code():
                detail = f"the system contract 0x{address.hex()} has no code"
                self.faults.append(fault(detail, Rejection.SYSTEM_CONTRACT_EMPTY))
                continue
            outcome = self._call(index, address, b"")
            if not outcome.succeeded:
                detail = f"the system contract 0x{address.hex()} failed: {outcome.error}"
                self.faults.append(fault(detail, Rejection.SYSTEM_CONTRACT_CALL_FAILED))
            elif outcome.output:
                self.requests.append(bytes([position + 1]) + outcome.output)

    def _call(self, index: int, address: bytes, data: bytes) -> Outcome:
        outcome = system_call(
            self.state, address, data, self.environment, self.fork, self.system_tracer
        )
        self._list(index, outcome.footprint)
        return outcome

    def _list(self, index: int, footprint: Footprint) -> None:
        if self._accesses is not None:
            self._accesses.add(index, footprint)


def execute_block(
    state: State,
    block: Block,
    senders: tuple[bytes | None, ...],
    parent: Link,
    fork: Fork,
    schedule: Schedule,
    consensus: ConsensusEngine,
    tracer: Tracer | None,
) -> BlockRun:
    """Run the block and commit it. Of the header, only the inputs are read.

    Execution ends at a transaction that has no sender or is invalid.
    """
    header = block.header
    run = BlockRun(state, _environment(header, parent, schedule.chain_id, consensus), fork)
    if (executor := consensus.settings.executor) is not None:
        run.adopt(executor(state.database, block, run.environment, fork, schedule, tracer))
        return run
    if header.number == schedule.dao_block:
        drain_dao(state, fork)
    run.open(header.parent_beacon_block_root, header.parent_hash)
    for index, transaction in enumerate(block.transactions):
        sender = senders[index]
        own_tracer = None if tracer is None else tracer_at(index, state, tracer)
        if sender is None:
            return run
        if breaches := run.apply(transaction, sender, own_tracer):
            run.faults.append(invalid_transaction(index, breaches))
            return run
    if tracer is not None:
        tracer_at(len(senders), state, tracer)
    run.withdraw(block.withdrawals or ())
    if block.header.gas_used != run.gas_used:  # As in a block that is being made.
        block = block.replace(header=block.header.replace(gas_used=run.gas_used))
    run.faults.extend(consensus.finalize(state, block, parent, fork))
    run.close(schedule.deposit_contract)
    if tracer is not None and not run.faults:
        tracer_at(FINISHED, state, tracer)
    return run


def outcome_faults(header: Header, outcome: BlockRun, fork: Fork) -> list[Fault]:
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
