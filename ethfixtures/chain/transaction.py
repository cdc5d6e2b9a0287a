"""Applying a transaction, or a system call, to a state."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.chain.intrinsic import floor_gas, intrinsic_gas
from ethfixtures.chain.validity import stateless_faults
from ethfixtures.evm.delegation import delegate_of, delegation_to
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.frame import CALL, CREATE, Frame, Machine
from ethfixtures.evm.messages import MAX_NONCE, execute
from ethfixtures.evm.rules import rules_of
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import GAS_PER_BLOB, Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.journal import State
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.addresses import create_address
from ethfixtures.wire.receipt import Log
from ethfixtures.wire.signing import recover_authority
from ethfixtures.wire.transaction import BLOB, Authorization, Transaction

SYSTEM_ADDRESS: Final = b"\xff" * 19 + b"\xfe"
_SYSTEM_CALL_GAS: Final = 30_000_000
_ACCEPTED: Final[frozenset[Rejection]] = frozenset()


@final
class Outcome:
    """A transaction is rejected if it has `reasons`. Otherwise `error` says why its call failed."""

    def __init__(
        self,
        reasons: frozenset[Rejection],
        succeeded: bool = False,
        gas_used: int = 0,
        logs: tuple[Log, ...] = (),
        output: bytes = b"",
        error: str = "",
    ) -> None:
        self.reasons: Final = reasons
        self.succeeded: Final = succeeded
        self.gas_used: Final = gas_used
        self.logs: Final = logs
        self.output: Final = output
        self.error: Final = error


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
        self.blob_gas: Final = len(transaction.blob_hashes) * GAS_PER_BLOB
        self.blob_price: Final = block.blob_fee(fork) if transaction.type == BLOB else 0
        self.machine: Final = Machine(
            state, block, rules, sender, price, transaction.blob_hashes, tracer
        )


def apply_transaction(
    state: State,
    transaction: Transaction,
    sender: bytes,
    block: BlockEnvironment,
    fork: Fork,
    gas_left: int,
    blobs_left: int,
    tracer: Tracer | None = None,
) -> Outcome:
    """Validate and run a transaction whose signature is dealt with. A rejection changes nothing."""
    pending = Pending(state, transaction, sender, block, fork, tracer)
    faults = stateless_faults(transaction, fork, pending.tip)
    faults += _block_faults(pending, gas_left, blobs_left)
    faults += _account_faults(pending)
    if faults:
        return Outcome(frozenset(faults))

    start = state.checkpoint()
    frame = _prepare(pending)
    succeeded = execute(frame)
    gas_used = _settle(pending, frame.gas)
    policy = pending.machine.rules.policy
    if transaction.fee_payer is not None and policy.is_barred(pending.payer):
        state.revert(start)  # go-stablenet judges the payer by the state that the call leaves.
        return Outcome(frozenset([Rejection.BLACKLISTED_ACCOUNT]))
    policy.record_transaction(state, pending.sender)
    return _end(frame, succeeded, gas_used)


def system_call(
    state: State, address: bytes, data: bytes, block: BlockEnvironment, fork: Fork
) -> Outcome:
    """A call by the protocol (EIP-4788), which pays no fee and counts against no limit."""
    machine = Machine(state, block, rules_of(fork), SYSTEM_ADDRESS, 0, (), None)
    caller, target = state.account(SYSTEM_ADDRESS), state.account(address)
    state.warm(target)
    frame = Frame(machine, None, CALL, caller, target, 0, _SYSTEM_CALL_GAS)
    frame.data, frame.input_size = data, len(data)
    succeeded = execute(frame)
    return _end(frame, succeeded, _SYSTEM_CALL_GAS - frame.gas)


def bare_call(
    state: State, transaction: Transaction, sender: bytes, block: BlockEnvironment, fork: Fork
) -> Frame:
    """A valid transaction's call, ready to execute. For benchmarks it has the whole gas limit."""
    frame = _prepare(Pending(state, transaction, sender, block, fork, None))
    frame.gas = frame.initial_gas = transaction.gas_limit
    return frame


def _end(frame: Frame, succeeded: bool, gas_used: int) -> Outcome:
    state = frame.machine.state
    logs = tuple(state.logs)
    state.end_transaction(frame.machine.fork.clears_empty_accounts)
    return Outcome(_ACCEPTED, succeeded, gas_used, logs, frame.output, frame.error)


def _block_faults(pending: Pending, gas_left: int, blobs_left: int) -> list[Rejection]:
    transaction = pending.transaction
    faults: list[Rejection] = []
    if transaction.gas_limit > gas_left:
        faults.append(Rejection.GAS_ALLOWANCE_EXCEEDED)
    if transaction.max_fee_per_gas < pending.machine.block.base_fee:
        faults.append(Rejection.INSUFFICIENT_MAX_FEE_PER_GAS)
    if len(transaction.blob_hashes) > blobs_left and pending.machine.fork.blobs:
        faults.append(Rejection.TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED)
    if transaction.max_fee_per_blob_gas < pending.blob_price:
        faults.append(Rejection.INSUFFICIENT_MAX_FEE_PER_BLOB_GAS)
    return faults


def _account_faults(pending: Pending) -> list[Rejection]:
    transaction, sender, machine = pending.transaction, pending.sender, pending.machine
    state, fork, policy = machine.state, machine.fork, machine.rules.policy
    faults: list[Rejection] = []
    if transaction.nonce < sender.nonce:
        faults.append(Rejection.NONCE_MISMATCH_TOO_LOW)
    if transaction.nonce > sender.nonce:
        faults.append(Rejection.NONCE_MISMATCH_TOO_HIGH)
    if sender.has_code() and not (fork.follows_delegations and delegate_of(state.code(sender))):
        faults.append(Rejection.SENDER_NOT_EOA)  # EIP-3607
    if pending.payer is not sender and not fork.delegates_fees:
        faults.append(Rejection.TYPE_NOT_SUPPORTED)
    if not _is_funded(pending):
        faults.append(Rejection.INSUFFICIENT_ACCOUNT_FUNDS)
    to = transaction.to
    if policy.is_barred(sender) or (to is not None and policy.is_barred(state.account(to))):
        faults.append(Rejection.BLACKLISTED_ACCOUNT)
    return faults


def _is_funded(pending: Pending) -> bool:
    transaction, sender = pending.transaction, pending.sender
    if pending.payer is not sender:  # A fee payer needs only the price, not the cap.
        fee = transaction.gas_limit * pending.machine.gas_price
        return pending.payer.balance >= fee and sender.balance >= transaction.value
    fee = transaction.gas_limit * transaction.max_fee_per_gas
    blob_fee = pending.blob_gas * transaction.max_fee_per_blob_gas
    return sender.balance >= fee + blob_fee + transaction.value


def _prepare(pending: Pending) -> Frame:
    """Buy the gas and do all else that a failed call does not undo."""
    transaction, sender, machine = pending.transaction, pending.sender, pending.machine
    state, to = machine.state, transaction.to
    fee = transaction.gas_limit * machine.gas_price + pending.blob_gas * pending.blob_price
    state.debit(pending.payer, fee)
    target = state.account(create_address(sender.address, sender.nonce) if to is None else to)
    if machine.fork.warms_at_start:
        _warm(machine, transaction, sender, target)

    gas = transaction.gas_limit - intrinsic_gas(transaction, machine.fork)
    kind = CREATE if to is None else CALL
    frame = Frame(machine, None, kind, sender, target, transaction.value, gas)
    frame.data = transaction.data
    if to is not None:  # A creation raises the nonce itself.
        frame.input_size = len(transaction.data)
        state.set_nonce(sender, sender.nonce + 1)
        for authorization in transaction.authorizations:
            _authorize(machine, authorization)
        delegate = delegate_of(state.code(target))
        if delegate is not None and machine.fork.follows_delegations:
            state.warm(state.account(delegate))
    return frame


def _warm(machine: Machine, transaction: Transaction, *accounts: LiveAccount) -> None:
    state = machine.state
    for account in accounts:
        state.warm(account)
    if machine.fork.warms_coinbase:
        state.warm(state.account(machine.block.coinbase))
    for address, slots in transaction.access_list:
        account = state.account(address)
        state.warm(account)
        for slot in slots:
            state.warm_slot(account, slot)


def _authorize(machine: Machine, authorization: Authorization) -> None:
    """EIP-7702. One that does not hold is skipped, and the transaction stays valid."""
    if authorization.chain_id not in (0, machine.block.chain_id):
        return
    address = recover_authority(authorization) if authorization.nonce < MAX_NONCE else None
    if address is None:
        return
    state = machine.state
    authority = state.account(address)
    state.warm(authority)
    is_contract = authority.has_code() and delegate_of(state.code(authority)) is None
    if is_contract or authority.nonce != authorization.nonce:
        return
    if authority.exists:
        state.refund += machine.prices.authorization_refund
    state.set_nonce(authority, authority.nonce + 1)
    state.set_code(authority, delegation_to(authorization.address))


def _settle(pending: Pending, gas_left: int) -> int:
    """Refund the payer, tip the coinbase, and return the gas used."""
    transaction, machine = pending.transaction, pending.machine
    state = machine.state
    used = transaction.gas_limit - gas_left
    used -= min(state.refund, used // machine.prices.refund_divisor)
    used = max(used, floor_gas(transaction, machine.fork))
    state.credit(pending.payer, (transaction.gas_limit - used) * machine.gas_price)
    tip = machine.gas_price - machine.block.base_fee
    state.credit(state.account(machine.block.coinbase), used * tip)
    return used
