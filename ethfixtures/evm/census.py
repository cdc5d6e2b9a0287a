"""Noting what a case reaches, a block at a time. A fork that carries a census is run this way."""

# Compiled by mypyc.

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from ethfixtures.evm.frame import Frame
from ethfixtures.evm.halts import GAS_OVERFLOW, OUT_OF_GAS, WRITE_PROTECTION, HaltError
from ethfixtures.evm.interpreter import run
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.precompiles import routines
from ethfixtures.evm.program import PROGRAMS, Program
from ethfixtures.forks.precompiles import BUILT_IN, Precompile

if TYPE_CHECKING:
    from mypy_extensions import i64

# How an opcode or a precompile ended, as bits.
SUCCESS: Final = 1
NO_GAS: Final = 2
BAD_STACK: Final = 4
STATIC: Final = 8
REFUSED: Final = 16  # Its operands or its input.

UNLIMITED: Final = 2**60
_BLOCKS_BETWEEN_SIGNALS: Final = 4096
_GAS_PER_BLOCK: Final = 10  # About what a precompile does in the time of a block.


@final
class Census:
    def __init__(self) -> None:
        self.opcodes = bytearray(256)  # The endings of each byte.
        self.precompiles: dict[int, int] = {}  # The same, by address.
        self.spared: set[bytes] = set()  # Accounts that were warm for being always so.
        self.transaction_types: set[int] = set()
        self.work = 0  # In blocks. Unlike time, it is the same in each run.
        self._most_work = UNLIMITED
        self._case = object()

    def begin(self, most_work: int) -> None:
        """Forget the last case."""
        self.opcodes, self.precompiles = bytearray(256), {}
        self.spared, self.transaction_types = set(), set()
        self.work, self._most_work, self._case = 0, most_work, object()

    def advance(self, frame: Frame, program: Program) -> None:
        """Run on until the frame ends or calls.

        The program's blocks are cut so that, once one is entered, only its last opcode can halt.
        """
        ceiling = frame.base + frame.machine.rules.max_stack_height
        blocks: i64 = 0
        while blocks < _BLOCKS_BETWEEN_SIGNALS and frame.program is not None:
            blocks += 1
            block, top = program.block_at(frame.pc), frame.top
            has_stack = top - block.needs >= frame.base and top + block.grows <= ceiling
            if not has_stack or block.gas > frame.gas.left:
                self._step_to_halt(frame, program.code)
                break
            try:
                run(frame, program, 1)
            except HaltError as halt:
                self._note(block.opcodes[:-1], SUCCESS)
                self._halt(frame, block.opcodes[-1:], str(halt))
                break
            if block.counted_in is not self._case:
                block.counted_in = self._case
                self._note(block.opcodes, SUCCESS)
            if frame.child is not None:
                break
        self._spend(int(blocks))

    def before_precompile(self, frame: Frame, precompile: Precompile) -> None:
        """Its work goes by the usual price, as the fork's may be nothing."""
        data = frame.read_input(0, frame.input_size)
        if precompile.run is None and routines.price(precompile, data) <= frame.gas.left:
            self._spend(routines.price(BUILT_IN[precompile.name], data) // _GAS_PER_BLOCK)

    def after_precompile(self, frame: Frame, precompile: Precompile) -> None:
        ending = _ending(frame.error) if frame.error else SUCCESS
        self.precompiles[precompile.address] = self.precompiles.get(precompile.address, 0) | ending

    def _step_to_halt(self, frame: Frame, code: bytes) -> None:
        """For a block that cannot be entered: find the opcode at fault."""
        program = PROGRAMS.get(code, frame.machine.rules.stepping_table)
        while frame.program is not None:
            opcode = code[frame.pc : frame.pc + 1] or b"\0"
            try:
                run(frame, program, 1)
            except HaltError as halt:
                self._halt(frame, opcode, str(halt))
            else:
                self._note(opcode, SUCCESS)

    def _halt(self, frame: Frame, opcode: bytes, error: str) -> None:
        self._note(opcode, _ending(error))
        frame.halt(error)

    def _note(self, opcodes: bytes, ending: int) -> None:
        endings = self.opcodes
        for byte in opcodes:
            endings[byte] |= ending

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > self._most_work:
            raise LimitExceededError("it runs far longer than under the true rule")


def _ending(error: str) -> int:
    if error.endswith(WRITE_PROTECTION):
        return STATIC
    if error.startswith(OUT_OF_GAS) or error == GAS_OVERFLOW:
        return NO_GAS
    return BAD_STACK if error.startswith("stack ") else REFUSED
