"""Instructions that call, create or self-destruct. A call only prepares its frame, as a child."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.evm.delegation import delegate_of
from ethfixtures.evm.frame import (
    CALL,
    CALLCODE,
    CREATE,
    DELEGATECALL,
    STATICCALL,
    Frame,
    memory_end,
)
from ethfixtures.evm.halts import (
    GAS_OVERFLOW,
    OUT_OF_GAS,
    WRITE_PROTECTION,
    HaltError,
    UnpricedError,
)
from ethfixtures.evm.instructions.accounts import access_cost, pop_account
from ethfixtures.evm.messages import refusal
from ethfixtures.evm.words import word_count
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.addresses import create2_address, create_address

_GAS_MASK: Final = 2**64 - 1


def call(frame: Frame) -> None:
    _call(frame, CALL)


def call_code(frame: Frame) -> None:
    _call(frame, CALLCODE)


def delegate_call(frame: Frame) -> None:
    _call(frame, DELEGATECALL)


def static_call(frame: Frame) -> None:
    _call(frame, STATICCALL)


def _call(frame: Frame, kind: int) -> None:
    machine = frame.machine
    requested = frame.pop()
    target = pop_account(frame)
    value = frame.pop() if kind in (CALL, CALLCODE) else 0
    input_offset, input_size = frame.pop(), frame.pop()
    output_offset, output_size = frame.pop(), frame.pop()
    end = max(memory_end(input_offset, input_size), memory_end(output_offset, output_size))

    cost = _call_cost(frame, kind, target, value, end)
    charge = machine.rules.new_account_state_gas
    if charge and kind == CALL and value and target.is_empty():
        _require_gas(frame, cost + frame.growth_cost(end) + frame.gas.spill_of(charge))
        frame.gas.charge_state(charge)
    else:
        charge = 0
    forwarded = _forwarded_gas(frame, requested, frame.gas.left - cost - frame.growth_cost(end))
    frame.charge_with_memory(end, cost + forwarded)
    gas = frame.gas.for_child(forwarded + machine.prices.call_stipend if value else forwarded)
    if kind == DELEGATECALL:
        child = Frame(machine, frame, kind, frame.caller, target, frame.value, gas)
    else:
        child = Frame(machine, frame, kind, frame.account, target, value, gas)
    child.account_charge = charge
    child.input_offset, child.input_size = input_offset, input_size
    child.output_offset, child.output_size = output_offset, output_size
    frame.child = child


def _call_cost(frame: Frame, kind: int, target: LiveAccount, value: int, end: int) -> int:
    """All execution gas but memory and what is forwarded. It gives up early where geth does."""
    machine = frame.machine
    state, prices = machine.state, machine.prices
    cold_delegation = machine.rules.cold_delegation
    cost = access_cost(frame, target, machine.rules.cold_call)
    if kind == CALL and value and frame.static and (cold_delegation or cost <= frame.gas.left):
        raise UnpricedError(WRITE_PROTECTION)
    _require_gas(frame, cost)
    memory = frame.growth_cost(end)
    if value:
        cost += prices.call_value
    if kind == CALL or cold_delegation:
        _require_gas(frame, cost + memory)
    state.note_read(target)
    if kind == CALL and _is_new(frame, target, value):
        cost += prices.new_account
    if cold_delegation:
        address = delegate_of(state.code(target))
        if address is not None:
            delegate = state.account(address)
            cost += cold_delegation if machine.warm(delegate) else prices.warm_delegation
            _require_gas(frame, cost + memory)
            state.note_read(delegate)
        _require_gas(frame, cost + memory)
    return cost


def _require_gas(frame: Frame, gas: int) -> None:
    if gas > frame.gas.left:
        raise UnpricedError(OUT_OF_GAS)


def _is_new(frame: Frame, account: LiveAccount, value: int) -> bool:
    """Whether sending this value brings an account into being (EIP-161)."""
    if frame.machine.fork.clears_empty_accounts:
        return value != 0 and account.is_empty()
    return not account.exists


def _forwarded_gas(frame: Frame, requested: int, available: int) -> int:
    if frame.machine.rules.retains_call_gas:
        if available < 0:  # The call cannot be paid. geth's sum wraps, and may then overflow.
            available &= _GAS_MASK
        most = available - (available >> 6)
        return most if requested.bit_length() > 64 else min(requested, most)
    if (requested + frame.gas.left - available).bit_length() > 64:
        raise UnpricedError(GAS_OVERFLOW)
    return requested


def create(frame: Frame) -> None:
    value, offset, size = frame.pop(), frame.pop(), frame.pop()
    initcode = _pay_for_initcode(frame, offset, size, 0)
    _create(frame, create_address(frame.account.address, frame.account.nonce), value, initcode)


def create2(frame: Frame) -> None:
    value, offset, size, salt = frame.pop(), frame.pop(), frame.pop(), frame.pop()
    initcode = _pay_for_initcode(frame, offset, size, frame.machine.prices.keccak_word)
    _create(frame, create2_address(frame.account.address, salt, initcode), value, initcode)


def _pay_for_initcode(frame: Frame, offset: int, size: int, hashing_price: int) -> bytes:
    end = memory_end(offset, size)
    if frame.static:
        raise UnpricedError(WRITE_PROTECTION)
    word_price, limit = frame.machine.prices.initcode_word, frame.machine.fork.max_initcode_size
    if word_price and limit is not None and size > limit:
        frame.growth_cost(end)  # Memory past all pricing is refused first.
        raise UnpricedError(f"max initcode size exceeded: code size {size} limit {limit}")
    frame.charge_with_memory(end, word_count(size) * (word_price + hashing_price))
    return frame.memory.read(offset, size)


def _create(frame: Frame, address: bytes, value: int, initcode: bytes) -> None:
    machine, gas = frame.machine, frame.gas
    account, charge = machine.state.account(address), machine.rules.new_account_state_gas
    if charge and refusal(machine, frame, CREATE, frame.account, account, value):
        frame.set_return_data(b"")  # EIP-8037: so early that no frame is entered.
        frame.push(0)
        return
    if charge and account.is_empty():
        machine.state.note_read(account)
        gas.charge_state(charge)
    else:
        charge = 0
    forwarded = gas.left - (gas.left >> 6) if machine.rules.retains_call_gas else gas.left
    gas.charge(forwarded)
    child = Frame(machine, frame, CREATE, frame.account, account, value, gas.for_child(forwarded))
    child.data, child.account_charge = initcode, charge
    frame.child = child


def self_destruct(frame: Frame) -> None:
    machine, account = frame.machine, frame.account
    state, policy, terms = machine.state, machine.rules.policy, machine.fork.self_destructs
    if frame.static:
        raise UnpricedError(WRITE_PROTECTION)
    heir = pop_account(frame)
    amount = account.balance
    cost = access_cost(frame, heir, terms.cold)
    _require_gas(frame, cost)
    state.note_read(heir)
    if not account.destructed:
        state.refund += terms.refund
    # EIP-2929's pricing takes EIP-161 for granted, also where it is laid over an earlier fork.
    is_new = (amount != 0 and heir.is_empty()) if terms.cold else _is_new(frame, heir, amount)
    frame.gas.charge(cost + terms.gas + (terms.new_account if is_new else 0))
    if is_new:
        frame.gas.charge_state(machine.rules.new_account_state_gas)
    if reason := policy.refusal_between(account, heir):
        raise HaltError(reason)

    state.debit(account, amount)
    state.credit(heir, amount)
    if amount:
        machine.log_transfer(account.address, heir.address, amount)
    if not terms.only_new_contracts or policy.is_new_contract(account):
        if terms.burns:
            state.debit(account, account.balance)  # All that it has left to itself.
        state.destruct(account)
    frame.finish(b"", "")
