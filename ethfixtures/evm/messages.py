"""Calls and creations, on an explicit stack of frames: depth 1,024 needs no recursion."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.evm.counting import OpcodeCounter
from ethfixtures.evm.delegation import delegate_of
from ethfixtures.evm.frame import CALL, CREATE, DELEGATECALL, STATICCALL, Frame, Machine
from ethfixtures.evm.halts import OUT_OF_GAS, REVERTED, HaltError
from ethfixtures.evm.interpreter import run
from ethfixtures.evm.limits import let_signals_in
from ethfixtures.evm.meter import GasMeter
from ethfixtures.evm.precompiles import routines
from ethfixtures.evm.program import PROGRAMS, Program
from ethfixtures.evm.stepping import report_entry, report_exit, step
from ethfixtures.evm.words import to_word, word_count
from ethfixtures.forks.precompiles import Precompile
from ethfixtures.state.live import LiveAccount

MAX_NONCE: Final = 2**64 - 1  # EIP-2681
_BLOCKS_BETWEEN_SIGNALS: Final = 4096
_WORK_BETWEEN_SIGNALS: Final = 1_000_000
_WORK_OF_A_TURN: Final = 20_000
_CODE_UNPAID: Final = "contract creation code storage out of gas"


def execute(frame: Frame) -> bool:
    """Run a transaction's frame, and all that it calls, and say whether it succeeded."""
    machine = frame.machine
    tracer = machine.tracer
    counter = tracer if isinstance(tracer, OpcodeCounter) else None
    if counter is not None:
        tracer = counter.tracer
    if tracer is not None:
        report_entry(frame, tracer, "CREATE" if frame.kind == CREATE else "CALL")
    if not frame.error:
        _enter(frame)
    unseen = 0
    while True:
        program, child = frame.program, frame.child
        if child is not None:
            frame.child = None
            frame = child
            _enter(frame)
        elif program is not None:
            before = frame.gas.left
            if counter is not None:
                counter.advance(frame, program)
            elif tracer is None:
                _run(frame, program)
            else:
                step(frame, program, tracer)
            machine.hold(0)  # The state may have grown.
            # Gas stands for work, but a fork may price things at nothing.
            unseen += _WORK_OF_A_TURN + before - frame.gas.left
            if frame.child is not None:
                unseen -= frame.child.gas.left
            elif frame.program is not None:
                unseen = _WORK_BETWEEN_SIGNALS
            if unseen >= _WORK_BETWEEN_SIGNALS:
                let_signals_in()
                unseen = 0
        else:
            succeeded = _leave(frame)
            if tracer is not None:
                report_exit(frame, tracer)
            parent = frame.parent
            if parent is None:
                return succeeded
            _resume(parent, frame, succeeded)
            frame = parent


def _run(frame: Frame, program: Program) -> None:
    census = frame.machine.rules.census
    if census is not None:
        census.advance(frame, program)
        return
    try:
        run(frame, program, _BLOCKS_BETWEEN_SIGNALS)
    except HaltError as halt:
        frame.halt(str(halt))


def _enter(frame: Frame) -> None:
    """Leave the frame either finished or with a program to run."""
    machine, kind, parent = frame.machine, frame.kind, frame.parent
    actor = frame.caller if parent is None else parent.account
    reason = refusal(machine, parent, kind, actor, frame.target, frame.value)
    if not reason and frame.value and kind == CALL:
        reason = machine.rules.policy.refusal_to_pay(frame)
    if reason:
        frame.finish(b"", reason)  # All of its gas goes back.
    elif kind == CREATE:
        _enter_creation(frame)
    else:
        _enter_call(frame)


def refusal(
    machine: Machine,
    parent: Frame | None,
    kind: int,
    actor: LiveAccount,
    target: LiveAccount,
    value: int,
) -> str:
    """Why a call or creation may not start. Empty if it may."""
    if parent is not None and parent.depth > machine.rules.max_call_depth:
        return "max call depth exceeded"
    if reason := machine.rules.policy.refusal_between(actor, actor if kind == CREATE else target):
        return reason
    if value and kind != DELEGATECALL and value > actor.balance:
        return "insufficient balance for transfer"
    return "nonce uint64 overflow" if kind == CREATE and actor.nonce >= MAX_NONCE else ""


def _enter_call(frame: Frame) -> None:
    machine, target = frame.machine, frame.target
    state, rules = machine.state, machine.rules
    frame.checkpoint = state.checkpoint()
    precompile = rules.precompiles.get(target.address)
    is_native = len(rules.natives) > 0 and target.address in rules.natives
    if frame.kind == CALL:
        is_absent = not target.exists and precompile is None and not is_native
        if is_absent and frame.value == 0 and machine.fork.clears_empty_accounts:
            return
        _transfer(frame)
    elif frame.kind == STATICCALL:
        state.credit(target, 0)

    if precompile is not None:
        if rules.census is not None:
            rules.census.before_precompile(frame, precompile)
        _run_precompile(frame, precompile)
        if rules.census is not None:
            rules.census.after_precompile(frame, precompile)
    elif is_native:
        rules.policy.run_native(frame)
    else:
        code = state.code(target)
        delegate = delegate_of(code)
        if delegate is not None and machine.fork.follows_delegations:
            account = state.account(delegate)
            state.note_read(account)
            code = state.code(account)
        _load(frame, code)


def _enter_creation(frame: Frame) -> None:
    machine, account = frame.machine, frame.account
    state, fork = machine.state, machine.fork
    state.set_nonce(frame.caller, frame.caller.nonce + 1)
    if fork.warms_at_start:
        state.warm(account)
    state.note_read(account)
    is_taken = account.nonce != 0 or account.has_code()
    if not is_taken and account.has_stored_slots():
        is_taken = state.database.creation_collided = fork.storage_blocks_creation
    if is_taken:
        frame.halt("contract address collision")
        return
    frame.checkpoint = state.checkpoint()
    state.create_contract(account, fork.creation_keeps_storage)
    if fork.clears_empty_accounts:
        state.set_nonce(account, 1)
    _transfer(frame)
    _load(frame, frame.data)


def _transfer(frame: Frame) -> None:
    state, source, target = frame.machine.state, frame.caller, frame.account
    state.debit(source, frame.value)
    state.credit(target, frame.value)
    if frame.value:
        frame.machine.log_transfer(source.address, target.address, frame.value)


def _load(frame: Frame, code: bytes) -> None:
    if code:
        rules = frame.machine.rules
        table = rules.table if frame.machine.tracer is None else rules.stepping_table
        frame.program = PROGRAMS.get(code, table)


def _run_precompile(frame: Frame, precompile: Precompile) -> None:
    data = frame.read_input(0, frame.input_size)
    price = routines.price(precompile, data)
    if price > frame.gas.left:
        frame.halt(OUT_OF_GAS)
        return
    frame.gas.charge(price)
    machine = frame.machine
    if precompile.run is not None:  # A user's own may not be pure.
        output = routines.run_own(precompile, data, frame)
    else:
        if precompile is not machine.last_precompile or data != machine.last_input:
            machine.last_output = routines.run(precompile, data)
            machine.last_precompile, machine.last_input = precompile, data
        output = machine.last_output
    if output is not None:
        frame.output = output
    elif not frame.error:
        frame.halt(f"{precompile.name} refused its input")


def _leave(frame: Frame) -> bool:
    """Keep or undo what the frame did, and say whether it is kept."""
    machine = frame.machine
    machine.bytes_held -= frame.memory_size + len(frame.return_data)
    if frame.kind == CREATE and not frame.error:
        _deposit_code(frame)
    if not frame.error or (frame.error == _CODE_UNPAID and not _unpaid_code_fails(frame)):
        return True
    frame.gas.revert()
    if frame.checkpoint is not None:
        machine.state.revert(frame.checkpoint)
    return False


def _unpaid_code_fails(frame: Frame) -> bool:
    """Before EIP-2, a creation that cannot pay for its code succeeds without any."""
    return frame.machine.fork.unpaid_code_fails_creation


def _deposit_code(frame: Frame) -> None:
    machine, code, gas = frame.machine, frame.output, frame.gas
    limit = machine.fork.max_code_size
    by_byte = len(code) * machine.prices.code_deposit_byte
    cost = by_byte + word_count(len(code)) * machine.prices.code_deposit_word
    state_cost = len(code) * machine.fork.state_gas.code_byte
    if code.startswith(b"\xef") and machine.fork.rejects_ef_code:
        frame.halt("invalid code: must not begin with 0xef")
    elif limit is not None and len(code) > limit and by_byte <= gas.left:  # In geth's order.
        frame.halt(f"max code size exceeded: code size {len(code)} limit {limit}")
    elif cost + gas.spill_of(state_cost) > gas.left:
        if _unpaid_code_fails(frame):
            gas.halt()
        frame.error = _CODE_UNPAID
    elif code:
        gas.charge_both(cost, state_cost)
        machine.state.set_code(frame.account, code)


def take_back(gas: GasMeter, child: Frame, succeeded: bool) -> None:
    """Settle with a frame that has ended."""
    gas.take_back(child.gas)
    if child.account_charge and not succeeded:
        gas.return_state(child.account_charge)


def _resume(parent: Frame, child: Frame, succeeded: bool) -> None:
    take_back(parent.gas, child, succeeded)
    parent.set_return_data(child.output if child.kind != CREATE or child.error == REVERTED else b"")
    if child.kind == CREATE:
        parent.push(to_word(child.account.address) if succeeded else 0)
    else:
        if child.output_size:
            parent.memory.write(child.output_offset, child.output[: child.output_size])
        parent.push(1 if succeeded else 0)
