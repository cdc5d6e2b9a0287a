"""Applying a transaction, or a system call, to a state."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.chain.first_frame import first_frame
from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.chain.validity import Breaches, above, stateless_faults
from ethfixtures.evm.delegation import delegate_of
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.frame import CALL, Frame, Machine
from ethfixtures.evm.halts import REVERTED
from ethfixtures.evm.messages import execute, take_back
from ethfixtures.evm.meter import GasMeter
from ethfixtures.evm.rules import SYSTEM_ADDRESS, rules_of
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import GAS_PER_BLOB, Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.footprint import NO_FOOTPRINT
from ethfixtures.state.journal import State
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.receipt import Log
from ethfixtures.wire.transaction import BLOB, Transaction

SYSTEM_CALL_GAS: Final = 30_000_000
_ZERO_ADDRESS: Final = bytes(20)


@final
class Outcome:
    """A transaction is rejected if it has `faults`. Otherwise `error` says why its call failed."""

    def __init__(self, faults: Breaches) -> None:
        self.faults: Final = faults
        self.succeeded = False
        self.gas_used = 0  # What the sender pays for.
        self.execution_gas = 0  # What it adds to each of the block's two sums.
        self.state_gas = 0
        self.logs: tuple[Log, ...] = ()
        self.output = b""
        self.error = ""
        self.footprint = NO_FOOTPRINT


@final
class Room:
    """What a block can still take. Each kind of gas has the whole gas limit (EIP-8037)."""

    def __init__(self, block: BlockEnvironment, fork: Fork) -> None:
        self.execution_gas = block.gas_limit
        self.state_gas = block.gas_limit
        self.blobs: int = 0 if fork.blobs is None else fork.blobs.max


@final
class Pending:
    """A transaction with its accounts and its price in one block."""

    def __init__(
        self,
        state: State,
        transaction: Transaction,
        sender: bytes,
        block: BlockEnvironment,
        fork: Fork,
        tracer: Tracer | None,
    ) -> None:
        rules = rules_of(fork)
        self.transaction: Final = transaction
        self.sender: Final = state.account(sender)
        payer = transaction.fee_payer
        self.payer: Final = self.sender if payer is None else state.account(payer)
        tip = block.required_tip
        if tip is None or rules.policy.sets_own_tip(self.sender):
            tip = transaction.max_priority_fee_per_gas
        self.tip: Final[int] = tip
        price = min(tip + block.base_fee, transaction.max_fee_per_gas)
        self.least: Final = LeastGas(transaction, sender, fork)
        most = fork.max_execution_gas
        limit = transaction.gas_limit
        self.execution_limit: Final[int] = limit if most is None else min(limit, most)
        self.blob_gas: Final = len(transaction.blob_hashes) * GAS_PER_BLOB
        self.blob_price: Final = block.blob_fee(fork) if transaction.type == BLOB else 0
        self.machine: Final = Machine(
            state, block, rules, self.sender, price, transaction.blob_hashes, tracer
        )


def apply_transaction(
    state: State,
    transaction: Transaction,
    sender: bytes,
    block: BlockEnvironment,
    fork: Fork,
    room: Room,
    tracer: Tracer | None = None,
) -> Outcome:
    """Validate and run a transaction whose signature is dealt with. A rejection changes nothing."""
    pending = Pending(state, transaction, sender, block, fork, tracer)
    faults = stateless_faults(transaction, pending.least, fork, pending.tip)
    _add_block_faults(faults, pending, room)
    _add_account_faults(faults, pending)
    outcome = Outcome(faults)
    if faults:
        return outcome
    census = pending.machine.rules.census
    if census is not None:
        census.transaction_types.add(transaction.type)
    start = state.checkpoint()
    gas = _buy_gas(pending, pending.least.intrinsic)
    frame = first_frame(pending.machine, transaction, pending.sender, gas)
    outcome.succeeded = execute(frame)
    take_back(gas, frame, outcome.succeeded)
    if frame.account_charge and frame.error not in ("", REVERTED):
        gas.drain()  # A halt also loses what the new account's charge has just given back.
    _settle(pending, gas, outcome)
    policy = pending.machine.rules.policy
    if transaction.fee_payer is not None and policy.is_barred(pending.payer):
        state.revert(start)  # go-stablenet judges the payer by the state that the call leaves.
        return Outcome({Rejection.BLACKLISTED_ACCOUNT: "the fee payer is blacklisted"})
    policy.record_transaction(state, pending.sender)
    room.execution_gas -= outcome.execution_gas
    room.state_gas -= outcome.state_gas
    room.blobs -= len(transaction.blob_hashes)
    return _end(frame, outcome)


def system_call(
    state: State,
    address: bytes,
    data: bytes,
    block: BlockEnvironment,
    fork: Fork,
    tracer: Tracer | None = None,
) -> Outcome:
    """A call by the protocol (EIP-4788), which pays no fee and counts against no limit."""
    caller, target = state.account(SYSTEM_ADDRESS), state.account(address)
    machine = Machine(state, block, rules_of(fork), caller, 0, (), tracer)
    # No precompile starts warm. As in geth, the contract and the zero address do.
    machine.always_warm = {address, _ZERO_ADDRESS}
    state.note_read(target)
    gas = GasMeter(SYSTEM_CALL_GAS, fork.state_gas.system_call_reservoir)
    frame = Frame(machine, None, CALL, caller, target, 0, gas)
    frame.data, frame.input_size = data, len(data)
    outcome = Outcome({})
    outcome.succeeded = execute(frame)
    return _end(frame, outcome)


def bare_call(
    state: State, transaction: Transaction, sender: bytes, block: BlockEnvironment, fork: Fork
) -> Frame:
    """A valid transaction's call, ready to execute. For benchmarks it pays no intrinsic gas."""
    pending = Pending(state, transaction, sender, block, fork, None)
    return first_frame(pending.machine, transaction, pending.sender, _buy_gas(pending, 0))


def _end(frame: Frame, outcome: Outcome) -> Outcome:
    state, fork = frame.machine.state, frame.machine.fork
    outcome.logs, outcome.output, outcome.error = tuple(state.logs), frame.output, frame.error
    outcome.footprint = state.end_transaction(fork.clears_empty_accounts, fork.self_destructs.burns)
    return outcome


def _add_block_faults(faults: Breaches, pending: Pending, room: Room) -> None:
    transaction, base_fee = pending.transaction, pending.machine.block.base_fee
    gas, cap, blobs = (
        transaction.gas_limit,
        transaction.max_fee_per_gas,
        len(transaction.blob_hashes),
    )
    if pending.execution_limit > room.execution_gas:
        detail = above("gas", pending.execution_limit, "block's room", room.execution_gas)
        faults[Rejection.GAS_ALLOWANCE_EXCEEDED] = detail
    elif gas > room.state_gas:
        detail = above("gas", gas, "block's room for state gas", room.state_gas)
        faults[Rejection.GAS_ALLOWANCE_EXCEEDED] = detail
    if cap < base_fee:
        faults[Rejection.INSUFFICIENT_MAX_FEE_PER_GAS] = above("base fee", base_fee, "fee cap", cap)
    if blobs > room.blobs and pending.machine.fork.blobs:
        detail = above("count of blobs", blobs, "block's room", room.blobs)
        faults[Rejection.TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED] = detail
    if transaction.max_fee_per_blob_gas < pending.blob_price:
        detail = above("blob fee", pending.blob_price, "cap", transaction.max_fee_per_blob_gas)
        faults[Rejection.INSUFFICIENT_MAX_FEE_PER_BLOB_GAS] = detail


def _add_account_faults(faults: Breaches, pending: Pending) -> None:
    transaction, sender, machine = pending.transaction, pending.sender, pending.machine
    state, fork, policy = machine.state, machine.fork, machine.rules.policy
    if transaction.nonce < sender.nonce:
        detail = above("sender's nonce", sender.nonce, "transaction's", transaction.nonce)
        faults[Rejection.NONCE_MISMATCH_TOO_LOW] = detail
    if transaction.nonce > sender.nonce:
        detail = above("transaction's nonce", transaction.nonce, "sender's", sender.nonce)
        faults[Rejection.NONCE_MISMATCH_TOO_HIGH] = detail
    if sender.has_code() and not (fork.follows_delegations and delegate_of(state.code(sender))):
        faults[Rejection.SENDER_NOT_EOA] = (
            f"the sender 0x{sender.address.hex()} has code"  # EIP-3607
        )
    if pending.payer is not sender and not fork.delegates_fees:
        faults[Rejection.TYPE_NOT_SUPPORTED] = f"{fork.name} takes no fee payer"
    if pending.payer is sender:
        fee = transaction.gas_limit * transaction.max_fee_per_gas
        blob_fee = pending.blob_gas * transaction.max_fee_per_blob_gas
        _require_funds(faults, sender, fee + blob_fee + transaction.value)
    else:  # A fee payer needs only the price, not the cap.
        _require_funds(faults, pending.payer, transaction.gas_limit * machine.gas_price)
        _require_funds(faults, sender, transaction.value)
    to = transaction.to
    if policy.is_barred(sender):
        faults[Rejection.BLACKLISTED_ACCOUNT] = "the sender is blacklisted"
    elif to is not None and policy.is_barred(state.account(to)):
        faults[Rejection.BLACKLISTED_ACCOUNT] = "the recipient is blacklisted"


def _require_funds(faults: Breaches, account: LiveAccount, cost: int) -> None:
    if cost > account.balance:
        detail = above("cost", cost, f"balance of 0x{account.address.hex()}", account.balance)
        faults[Rejection.INSUFFICIENT_ACCOUNT_FUNDS] = detail


def _buy_gas(pending: Pending, intrinsic: int) -> GasMeter:
    limit, machine = pending.transaction.gas_limit, pending.machine
    fee = limit * machine.gas_price + pending.blob_gas * pending.blob_price
    machine.state.debit(pending.payer, fee)
    return GasMeter(pending.execution_limit - intrinsic, limit - pending.execution_limit)


def _settle(pending: Pending, gas: GasMeter, outcome: Outcome) -> None:
    """Count the gas, refund the payer and tip the coinbase."""
    limit, machine, floor = pending.transaction.gas_limit, pending.machine, pending.least.floor
    state = machine.state
    spent = limit - gas.left - gas.reservoir
    refunded = spent - min(state.refund, spent // machine.prices.refund_divisor)
    used = outcome.gas_used = max(refunded, floor)
    outcome.state_gas = gas.state_used()
    counted = spent if machine.fork.counts_refunded_gas else refunded
    outcome.execution_gas = max(counted - outcome.state_gas, floor)
    state.credit(pending.payer, (limit - used) * machine.gas_price)
    tip = machine.gas_price - machine.block.base_fee
    state.credit(state.account(machine.block.coinbase), used * tip)
