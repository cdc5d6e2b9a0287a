"""Bytecode as basic blocks, decoded when first reached.

A block's fixed gas and stack needs are checked once, on entry. That can only bring a halt forward,
which nobody can observe: whatever reads the state, or needs the exact gas, ends its block.
"""

# Compiled by mypyc.

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

from ethfixtures.evm import actions
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.halts import HaltError
from ethfixtures.evm.words import padded_slice, to_word

if TYPE_CHECKING:
    from mypy_extensions import i64

Handler = Callable[[Frame], None]

_PUSH1: Final = 0x60
_PUSH32: Final = 0x7F
_JUMPDEST: Final = 0x5B
_JOINED_LENGTH: Final = 32  # A shorter block goes on through a JUMPDEST or a constant JUMP.
_CACHE_BYTES: Final = 32 * 2**20
_BLOCK_BYTES: Final = 400  # About what a block weighs, and each of its operations.
_OPERATION_BYTES: Final = 40


@final
class Operation:
    """One action of the interpreter's loop, and where its first operand comes from.

    That is the top of the stack, popped. But where a PUSH or DUP would only put it there, the two
    are one operation, whose operand is the `constant` or a copy from `source` words down.
    """

    def __init__(
        self, action: i64, depth: i64, source: i64 = 1, popped: i64 = 1, constant: int = 0
    ) -> None:
        self.action: Final = action
        self.depth: Final = depth  # How many words the action reaches, the first operand included.
        self.source: Final = source  # 0 for the constant.
        self.popped: Final = popped
        self.constant: Final = constant


@final
class Instruction:
    """What one byte means under a fork: an operation of the loop, or else a handler.

    Where the bytes after it have a say, `with_immediate` gives the instruction for their value.
    """

    def __init__(
        self, gas: int, pops: i64, pushes: i64, operation: Operation, handler: Handler | None
    ) -> None:
        self.gas: Final = gas
        self.pops: Final = pops
        self.pushes: Final = pushes
        self.operation: Final = operation
        self.handler: Final = handler
        self.immediate: i64 = 0  # How many bytes.
        self.with_immediate: Callable[[int], Instruction] | None = None


@final
class Block:
    def __init__(self, is_destination: bool) -> None:
        self.is_destination: Final = is_destination
        self.gas = 0
        self.needs: i64 = 0  # Words that must be on the stack.
        self.grows: i64 = 0  # The most that the stack rises.
        self.operations: Final[list[Operation]] = []
        self.ending: i64 = actions.NOTHING  # JUMP, JUMPI or HANDLER, after the operations.
        self.destination = -1  # Where a JUMPI goes, if that is a constant and so not pushed.
        self.handler: Handler | None = None
        self.end = 0  # The next instruction's position.
        self.opcodes = b""  # Only for a census, like the case that has last counted them.
        self.counted_in: object = None


@final
class InstructionTable:
    def __init__(self, instructions: list[Instruction], stepping: bool, counting: bool) -> None:
        self.instructions: Final = instructions  # By byte.
        self.stepping: Final = stepping  # For tracing: each instruction is a block.
        self.counting: Final = counting  # For a census: MLOAD and MSTORE, which can halt, end one.


@final
class Program:
    def __init__(self, code: bytes, table: InstructionTable) -> None:
        self.code: Final = code
        self._table: Final = table
        # By position. A PUSH at the very end can step 33 bytes past it.
        self._blocks: Final[list[Block | None]] = [None] * (len(code) + 34)
        self._destinations: bytearray | None = None

    def block_at(self, pc: int) -> Block:
        block = self._blocks[pc]
        return self._decode(pc) if block is None else block

    def jump(self, pc: int) -> Block:
        if pc < len(self.code):
            block = self._blocks[pc]
            if block is None:
                if self._is_destination(pc):
                    return self._decode(pc)
            elif block.is_destination:
                return block
        raise HaltError("invalid jump destination")

    def _is_destination(self, pc: int) -> bool:
        destinations = self._destinations
        if destinations is None:
            destinations = self._destinations = _find_destinations(self.code)
        return destinations[pc] == 1

    def _leads_on(self, block: Block) -> bool:
        """Whether the block has just pushed a constant that is a jump destination."""
        if not block.operations:
            return False
        last = block.operations[-1]
        is_constant = last.action == actions.PUSH and last.source == 0
        return (
            is_constant and last.constant < len(self.code) and self._is_destination(last.constant)
        )

    def _decode(self, start: int) -> Block:
        code, table = self.code, self._table
        block = Block(start < len(code) and code[start] == _JUMPDEST)
        height: i64 = 0
        pc = start
        length: i64 = 0
        opcodes: list[int] | None = [] if table.counting else None
        while True:
            length += 1
            byte = code[pc] if pc < len(code) else 0
            if opcodes is not None:
                opcodes.append(byte)
            instruction = table.instructions[byte]
            size = int(instruction.immediate)
            if instruction.with_immediate is not None:
                instruction = instruction.with_immediate(_immediate(code, pc + 1, size))
            block.gas += instruction.gas
            block.needs = max(block.needs, instruction.pops - height)
            height += instruction.pushes - instruction.pops
            block.grows = max(block.grows, height)
            operation = instruction.operation
            action = operation.action
            pc += 1 + size
            if action == actions.IMMEDIATE:
                block.operations.append(_push(_immediate(code, pc - size, size)))
            elif action == actions.PC:
                block.operations.append(_push(pc - 1))
            elif action == actions.GAS:
                block.operations.append(Operation(actions.GAS, 0, 0, 0, block.gas))
            elif action == actions.JUMP and length < _JOINED_LENGTH and self._leads_on(block):
                pc = block.operations.pop().constant
            elif action == actions.JUMPI and self._leads_on(block):
                block.ending = action
                block.destination = block.operations.pop().constant
                break
            elif action in (actions.JUMP, actions.JUMPI, actions.HANDLER):
                block.ending = action
                block.handler = instruction.handler
                break
            elif action != actions.NOTHING:
                _append(block.operations, operation)
            is_long = length >= _JOINED_LENGTH
            if table.stepping or (is_long and pc < len(code) and code[pc] == _JUMPDEST):
                break
            if opcodes is not None and action in (actions.MLOAD, actions.MSTORE):
                break
        if opcodes is not None:
            block.opcodes = bytes(opcodes)
        block.end = pc
        self._blocks[start] = block
        PROGRAMS.weight += _BLOCK_BYTES + _OPERATION_BYTES * len(block.operations)
        return block


@final
class ProgramCache:
    """The programs decoded so far, under any table. It starts afresh when it gets heavy."""

    def __init__(self) -> None:
        self.weight = 0
        self._programs: dict[InstructionTable, dict[bytes, Program]] = {}

    def get(self, code: bytes, table: InstructionTable) -> Program:
        if self.weight > _CACHE_BYTES:
            self.weight = 0
            self._programs = {}
        programs = self._programs.get(table)
        if programs is None:
            programs = self._programs[table] = {}
        program = programs.get(code)
        if program is None:
            self.weight += 10 * len(code) + _BLOCK_BYTES
            program = programs[code] = Program(code, table)
        return program


PROGRAMS: Final = ProgramCache()
_SMALL_PUSHES: Final = [Operation(actions.PUSH, 0, 0, 0, value) for value in range(256)]


def _push(value: int) -> Operation:
    if value.bit_length() <= 8:
        return _SMALL_PUSHES[value]
    return Operation(actions.PUSH, 0, 0, 0, value)


def _append(operations: list[Operation], new: Operation) -> None:
    """Add an operation, joined to the one before it where one step can do both."""
    if operations:
        last = operations[-1]
        if last.action == actions.SWAP and new.action == actions.POP:
            joined = Operation(actions.REPLACE, last.depth, last.source, last.popped, last.constant)
            operations[-1] = joined
            return
        if new.action == actions.POP and last.action in (actions.PUSH, actions.GET, actions.GAS):
            operations.pop()
            return
        if last.action == actions.PUSH and new.popped:
            operations[-1] = Operation(new.action, new.depth, last.source, 0, last.constant)
            return
    operations.append(new)


def _immediate(code: bytes, start: int, size: int) -> int:
    if size > 4 or start + size > len(code):
        return to_word(padded_slice(code, start, size))
    value = 0
    for position in range(start, start + size):
        value = value << 8 | code[position]
    return value


def _find_destinations(code: bytes) -> bytearray:
    destinations = bytearray(len(code))
    pc: i64 = 0
    while pc < len(code):
        byte: i64 = code[pc]
        if byte == _JUMPDEST:
            destinations[pc] = 1
        elif _PUSH1 <= byte <= _PUSH32:
            pc += byte - _PUSH1 + 1
        pc += 1
    return destinations
