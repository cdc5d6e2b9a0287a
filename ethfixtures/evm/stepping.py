"""Running one instruction at a time, for a tracer."""

from attrs import evolve

from ethfixtures.evm.frame import CREATE, Frame
from ethfixtures.evm.halts import INVALID_OPCODE, FaultError, HaltError
from ethfixtures.evm.interpreter import run
from ethfixtures.evm.program import Program
from ethfixtures.evm.tracing import Exit, Step, Tracer, opcode_name

_SELFDESTRUCT = 0xFF


def step(frame: Frame, program: Program, tracer: Tracer) -> None:
    """The program must have been decoded with one instruction to a block."""
    before = _observe(frame, program, frame.pc, tracer)
    fixed_cost = program.block_at(frame.pc).gas
    halt: HaltError | None = None
    try:
        run(frame, program, 1)
    except HaltError as raised:
        halt = raised

    cost = max(before.gas - frame.gas, fixed_cost) % 2**64  # geth adds in 64 bits.
    if frame.child is not None and frame.child.kind == CREATE:
        cost -= frame.child.gas
    # geth prints the refund after pricing, so SSTORE's step already shows its own.
    priced = evolve(before, gas_cost=cost, refund=frame.machine.state.refund)
    error = frame.error if halt is None else str(halt)
    if error == INVALID_OPCODE:
        error = f"{error}: {opcode_name(before.opcode)}"
    if halt is None or isinstance(halt, FaultError):
        tracer.record(priced)
        if error:
            after = _observe(frame, program, before.pc, tracer)
            tracer.record(
                evolve(after, gas=before.gas, gas_cost=cost, return_data=b"", error=error)
            )
        elif before.opcode == _SELFDESTRUCT:
            tracer.record(Exit(depth=frame.depth + 1, output=b"", gas_used=0))
    else:
        tracer.record(evolve(priced, error=error))
    if halt is not None:
        frame.halt(error)


def _observe(frame: Frame, program: Program, pc: int, tracer: Tracer) -> Step:
    return Step(
        pc=pc,
        opcode=program.code[pc] if pc < len(program.code) else 0,
        gas=frame.gas,
        gas_cost=0,
        stack=tuple(cell.value for cell in frame.cells[frame.base : frame.top]),
        memory_size=frame.memory_size,
        memory=frame.memory.read(0, frame.memory_size) if tracer.wants_memory else b"",
        return_data=frame.return_data,
        depth=frame.depth,
        refund=frame.machine.state.refund,
    )


def report_exit(frame: Frame, tracer: Tracer) -> None:
    used = frame.initial_gas - frame.gas
    tracer.record(Exit(depth=frame.depth, output=frame.output, gas_used=used, error=frame.error))
