"""From a transaction that is paid for to its first frame: warming, authorizations, and the
charges that depend on the state (EIP-2780).
"""

# Compiled by mypyc.

from ethfixtures.evm.delegation import delegate_of, delegation_to
from ethfixtures.evm.frame import CALL, CREATE, Frame, Machine
from ethfixtures.evm.halts import OUT_OF_GAS, HaltError
from ethfixtures.evm.messages import MAX_NONCE
from ethfixtures.evm.meter import GasMeter
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.addresses import create_address
from ethfixtures.wire.signing import recover_authority
from ethfixtures.wire.transaction import Authorization, Transaction


def first_frame(
    machine: Machine, transaction: Transaction, sender: LiveAccount, gas: GasMeter
) -> Frame:
    """The frame has all that `gas` has left. If a charge cannot be paid, it has already halted."""
    state, to = machine.state, transaction.to
    target = state.account(create_address(sender.address, sender.nonce) if to is None else to)
    if machine.fork.warms_at_start:
        _warm(machine, transaction, sender, target)
    if to is not None:  # A creation raises the nonce itself.
        state.set_nonce(sender, sender.nonce + 1)
    start = state.checkpoint()
    try:
        if transaction.authorizations:
            _authorize_all(machine, transaction, sender, target, gas)
        account_charge = _reach(machine, transaction, target, gas)
    except HaltError:
        state.revert(start)
        if to is None:
            state.set_nonce(sender, sender.nonce + 1)
        frame = _hand_over(machine, transaction, sender, target, gas, True)
        frame.halt(OUT_OF_GAS)
        return frame
    frame = _hand_over(machine, transaction, sender, target, gas, False)
    frame.account_charge = account_charge
    return frame


def _hand_over(
    machine: Machine,
    transaction: Transaction,
    sender: LiveAccount,
    target: LiveAccount,
    gas: GasMeter,
    is_undone: bool,
) -> Frame:
    left = gas.left
    if is_undone:
        gas.revert()
    gas.drain()
    kind = CREATE if transaction.to is None else CALL
    frame = Frame(machine, None, kind, sender, target, transaction.value, gas.for_child(left))
    frame.data = transaction.data
    if kind == CALL:
        frame.input_size = len(transaction.data)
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


def _reach(machine: Machine, transaction: Transaction, target: LiveAccount, gas: GasMeter) -> int:
    """Pay for a new account, and return that charge, and for following a delegation."""
    state, fork, prices = machine.state, machine.fork, machine.prices
    state.note_read(target)
    charge = 0
    if (transaction.to is None or transaction.value) and target.is_empty():
        charge = machine.rules.new_account_state_gas
        gas.charge_state(charge)
    delegate = None if transaction.to is None else delegate_of(state.code(target))
    if delegate is not None and fork.follows_delegations:
        is_cold = machine.warm(state.account(delegate))
        if fork.charges_recipient_delegation:
            gas.charge(prices.cold_delegation if is_cold else prices.warm_delegation)
    return charge


def _authorize_all(
    machine: Machine,
    transaction: Transaction,
    sender: LiveAccount,
    target: LiveAccount,
    gas: GasMeter,
) -> None:
    """EIP-7702. An authority pays at most once for its write, and once for its indicator."""
    state, prices, state_prices = machine.state, machine.prices, machine.fork.state_gas
    written = {sender.address, target.address} if transaction.value else {sender.address}
    delegated: set[bytes] = set()
    for authorization in transaction.authorizations:
        authority = _authority(machine, authorization)
        if authority is None:
            continue
        address, code = authority.address, delegation_to(authorization.address)
        write = 0 if address in written else prices.authority_write
        growth = state_prices.new_account if authority.is_empty() else 0
        written.add(address)
        if authority.has_code():
            delegated.add(address)
        if code and address not in delegated:
            delegated.add(address)
            growth += state_prices.new_delegation
        gas.charge_both(write, growth)
        if authority.exists:
            state.refund += prices.authorization_refund
        state.set_nonce(authority, authority.nonce + 1)
        state.set_code(authority, code)


def _authority(machine: Machine, authorization: Authorization) -> LiveAccount | None:
    """None for an authorization that does not hold: it is skipped, and the transaction stays."""
    if authorization.chain_id not in (0, machine.block.chain_id):
        return None
    address = recover_authority(authorization) if authorization.nonce < MAX_NONCE else None
    if address is None:
        return None
    state = machine.state
    authority = state.account(address)
    state.warm(authority)
    state.note_read(authority)
    is_contract = authority.has_code() and delegate_of(state.code(authority)) is None
    return None if is_contract or authority.nonce != authorization.nonce else authority
