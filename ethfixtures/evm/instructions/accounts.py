"""Instructions that read other accounts, or read and write storage."""

# Compiled by mypyc.

from ethfixtures.evm.frame import Frame
from ethfixtures.evm.halts import WRITE_PROTECTION, HaltError, UnpricedError
from ethfixtures.evm.instructions.data import pay_for_copy
from ethfixtures.evm.words import padded_slice, to_word
from ethfixtures.forks.gas import StorageWrites
from ethfixtures.state.journal import State
from ethfixtures.state.live import LiveAccount


def pop_account(frame: Frame) -> LiveAccount:
    return frame.machine.account_at(frame.pop())


def access_cost(frame: Frame, account: LiveAccount, cold_price: int) -> int:
    return cold_price if cold_price and frame.machine.warm(account) else 0


def _pop_and_access(frame: Frame) -> LiveAccount:
    account = pop_account(frame)
    frame.gas.charge(access_cost(frame, account, frame.machine.prices.cold_account))
    frame.machine.state.note_read(account)
    return account


def balance(frame: Frame) -> None:
    frame.push(_pop_and_access(frame).balance)


def external_code_size(frame: Frame) -> None:
    frame.push(len(frame.machine.state.code(_pop_and_access(frame))))


def external_code_hash(frame: Frame) -> None:
    account = _pop_and_access(frame)
    frame.push(0 if account.is_empty() else to_word(account.code_hash))


def external_code_copy(frame: Frame) -> None:
    account = pop_account(frame)
    offset, start, size = frame.pop(), frame.pop(), frame.pop()
    pay_for_copy(
        frame, offset, size, access_cost(frame, account, frame.machine.prices.cold_account)
    )
    frame.machine.state.note_read(account)
    frame.memory.write(offset, padded_slice(frame.machine.state.code(account), start, size))


def storage_load(frame: Frame) -> None:
    state, prices = frame.machine.state, frame.machine.prices
    slot = frame.pop()
    cold_price = prices.cold_sload
    is_cold = cold_price != 0 and state.warm_slot(frame.account, slot)
    frame.gas.charge(cold_price if is_cold else prices.warm_sload)
    state.note_slot(frame.account, slot)
    frame.push(state.load(frame.account, slot))


def storage_store(frame: Frame) -> None:
    state, account, writes = frame.machine.state, frame.account, frame.machine.fork.storage_writes
    if frame.static:
        raise UnpricedError(WRITE_PROTECTION)
    sentry = writes.sentry
    if sentry and frame.gas.left <= sentry:
        raise UnpricedError("not enough gas for reentrancy sentry")
    slot, value = frame.pop(), frame.pop()
    state.note_slot(account, slot)
    current = state.load(account, slot)
    original = account.originals.get(slot, current)
    if writes.net_metered:
        cost = _meter_net(state, writes, original, current, value)
    else:
        cost = _meter(state, writes, current, value)
    cold_price = writes.cold
    frame.gas.charge(cost + cold_price if cold_price and state.warm_slot(account, slot) else cost)
    if original == 0 and (current == 0) != (value == 0):  # EIP-8037: a slot comes or goes again.
        if value:
            frame.gas.charge_state(frame.machine.rules.new_slot_state_gas)
        else:
            frame.gas.return_state(frame.machine.rules.new_slot_state_gas)
    state.store(account, slot, value)


def _meter(state: State, writes: StorageWrites, current: int, value: int) -> int:
    """The price of a write. Any refund goes to the state."""
    if current and not value:
        state.refund += writes.clear_refund
    return writes.set if value and not current else writes.reset


def _meter_net(state: State, writes: StorageWrites, original: int, current: int, value: int) -> int:
    """EIP-2200: a slot pays in full once, and is refunded if it ends where it began."""
    if value == current:
        return writes.unchanged
    if original == current:
        return _meter(state, writes, current, value)
    if original and not current:
        state.refund -= writes.clear_refund
    elif original and not value:
        state.refund += writes.clear_refund
    if value == original:
        state.refund += (writes.reset if original else writes.set) - writes.unchanged
    return writes.unchanged


def transient_load(frame: Frame) -> None:
    frame.push(frame.account.transient.get(frame.pop(), 0))


def transient_store(frame: Frame) -> None:
    if frame.static:
        raise HaltError(WRITE_PROTECTION)
    frame.machine.state.store_transient(frame.account, frame.pop(), frame.pop())
