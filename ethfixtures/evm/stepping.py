"""Running one instruction at a time, for a tracer."""

from attrs import evolve

from ethfixtures.evm.frame import CREATE, STATICCALL, Frame
from ethfixtures.evm.halts import INVALID_OPCODE, OUT_OF_GAS, HaltError, stack_underflow
from ethfixtures.evm.interpreter import run
from ethfixtures.evm.program import Instruction, Program
from ethfixtures.evm.tracing import CallTracer, Entry, Exit, Step, Tracer, opcode_name
from ethfixtures.evm.words import to_address


def step(frame: Frame, program: Program, tracer: Tracer) -> None:
    """The program must have been decoded with one instruction to a block."""
    before, gas = _observe(frame, program, tracer), frame.gas
    state_before, balance = gas.state_used(), frame.account.balance
    try:
        run(frame, program, 1)
    except HaltError as halt:
        error = _error(str(halt), before, frame.machine.rules.table.instructions[before.opcode])
        tracer.record(evolve(before, refund=frame.machine.state.refund, error=error))
        frame.halt(error)
        return
    state_cost = gas.state_used() - state_before
    cost = before.gas + before.reservoir - gas.left - gas.reservoir - state_cost
    if frame.child is not None and frame.child.kind == CREATE:
        cost -= frame.child.gas.left
    # geth prints the refund after pricing, so SSTORE's step already shows its own.
    refund = frame.machine.state.refund
    tracer.record(evolve(before, gas_cost=cost, state_gas_cost=state_cost, refund=refund))
    if frame.child is not None:
        report_entry(frame.child, tracer, before.name)
    elif before.name == "SELFDESTRUCT":
        if isinstance(tracer, CallTracer):
            giver, heir = frame.account.address, to_address(before.stack[-1])
            tracer.enter(
                Entry(kind=before.name, caller=giver, target=heir, data=b"", gas=0, value=balance)
            )
        tracer.record(Exit(depth=frame.depth + 1, output=b"", gas_used=0))


def _error(error: str, before: Step, instruction: Instruction) -> str:
    """As geth has it, which looks at an immediate only once the opcode itself is paid for."""
    if error == INVALID_OPCODE:
        return f"{error}: {opcode_name(before.opcode)}"
    if instruction.with_immediate is not None and error.startswith("stack underflow"):
        if len(before.stack) < instruction.pops:
            return stack_underflow(len(before.stack), instruction.pops)
        if before.gas < instruction.gas:
            return OUT_OF_GAS
    return error


def _observe(frame: Frame, program: Program, tracer: Tracer) -> Step:
    pc = frame.pc
    opcode = program.code[pc] if pc < len(program.code) else 0
    return Step(
        pc=pc,
        opcode=opcode,
        own_name=frame.machine.rules.own_names.get(opcode, ""),
        gas=frame.gas.left,
        gas_cost=0,
        reservoir=frame.gas.reservoir,
        stack=tuple(cell.value for cell in frame.cells[frame.base : frame.top]),
        memory_size=frame.memory_size,
        memory=frame.memory.read(0, frame.memory_size) if tracer.wants_memory else b"",
        return_data=frame.return_data,
        depth=frame.depth,
        refund=frame.machine.state.refund,
    )


def report_entry(frame: Frame, tracer: Tracer, kind: str) -> None:
    if not isinstance(tracer, CallTracer):
        return
    data = frame.data if frame.kind == CREATE else frame.read_input(0, frame.input_size)
    entry = Entry(
        kind=kind,
        caller=(frame.caller if frame.parent is None else frame.parent.account).address,
        target=frame.target.address,
        data=data if tracer.wants_memory else b"",
        gas=frame.gas.left,
        reservoir=frame.gas.reservoir,
        value=None if frame.kind == STATICCALL else frame.value,
    )
    tracer.enter(entry)


def report_exit(frame: Frame, tracer: Tracer) -> None:
    used = max(frame.gas.first_left - frame.gas.left, 0)
    tracer.record(Exit(depth=frame.depth, output=frame.output, gas_used=used, error=frame.error))
