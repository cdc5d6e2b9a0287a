"""Counting the opcodes that run, far quicker than a tracer could."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.evm.frame import Frame
from ethfixtures.evm.halts import HaltError
from ethfixtures.evm.interpreter import run
from ethfixtures.evm.program import Program
from ethfixtures.evm.stepping import step
from ethfixtures.evm.tracing import Exit, Step, Tracer

_STEPS_BETWEEN_SIGNALS: Final = 4096


@final
class OpcodeCounter:
    """It takes a tracer's place, and holds any real one. The machine makes no events for it."""

    def __init__(self, counts: list[int], tracer: Tracer | None = None) -> None:
        self.counts: Final = counts  # By byte.
        self.tracer: Final = tracer

    @property
    def wants_memory(self) -> bool:
        return False

    def record(self, event: Step | Exit) -> None:
        raise NotImplementedError("only the built-in machine counts opcodes")

    def advance(self, frame: Frame, program: Program) -> None:
        """Run on until the frame ends or calls. Each instruction is a block of the program."""
        code, tracer = program.code, self.tracer
        for _ in range(_STEPS_BETWEEN_SIGNALS):
            self.counts[code[frame.pc] if frame.pc < len(code) else 0] += 1
            if tracer is not None:
                step(frame, program, tracer)
                return
            try:
                run(frame, program, 1)
            except HaltError as halt:
                frame.halt(str(halt))
            if frame.program is None or frame.child is not None:
                return
