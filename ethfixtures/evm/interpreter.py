"""The interpreter's loop: stack, arithmetic, memory words, context, jumps. Handlers do the rest."""

# Compiled by mypyc.

from __future__ import annotations

from typing import TYPE_CHECKING

from ethfixtures.evm import actions, words
from ethfixtures.evm.frame import Cell, Frame, memory_end
from ethfixtures.evm.halts import HaltError, stack_underflow
from ethfixtures.evm.instructions import context
from ethfixtures.evm.program import Block, Program

if TYPE_CHECKING:
    from mypy_extensions import i64


def run(frame: Frame, program: Program, blocks: i64) -> None:
    """Run until the frame ends or calls, or for at most this many blocks. A halt is raised."""
    cells, gas = frame.cells, frame.gas
    ceiling = frame.base + frame.machine.rules.max_stack_height
    pc = frame.pc
    block = program.block_at(pc)
    while True:
        top = frame.top
        if top - block.needs < frame.base or top + block.grows > ceiling:
            raise HaltError(_stack_error(frame, block, ceiling))
        while top + block.grows > len(cells):
            cells.append(Cell())
        gas.charge(block.gas)

        top = _compute(frame, block, cells, top)

        pc = block.end
        jumps = block.ending == actions.JUMP
        if jumps:
            frame.top = top - 1
            pc = cells[top - 1].value
        elif block.ending == actions.JUMPI:
            destination = block.destination
            if destination == -1:
                top -= 1
                destination = cells[top].value
            frame.top = top - 1
            jumps = cells[top - 1].value != 0
            if jumps:
                pc = destination
        else:
            frame.top = top
            if block.handler is not None:
                block.handler(frame)
                if frame.program is None or frame.child is not None:
                    break
        block = program.jump(pc) if jumps else program.block_at(pc)
        blocks -= 1
        if blocks == 0:
            break
    frame.pc = pc


def _stack_error(frame: Frame, block: Block, ceiling: i64) -> str:
    height = frame.top - frame.base
    if height < block.needs:
        return stack_underflow(int(height), int(block.needs))
    return f"stack limit reached {height} ({ceiling - frame.base - block.grows})"


def _compute(frame: Frame, block: Block, cells: list[Cell], top: i64) -> i64:
    """Do a block's operations on the stack that ends below `top`, and return its new end."""
    for operation in block.operations:
        action = operation.action
        if action == actions.POP:
            top -= 1
            continue

        if action == actions.GET:
            cells[top].value = context.get(frame, operation.depth)
            top += 1
            continue
        a = cells[top - operation.source].value if operation.source else operation.constant
        top -= operation.popped
        if action == actions.PUSH:
            cells[top].value = a
            top += 1
            continue
        if action == actions.GAS:  # The rest of the block is paid for, but has not yet run.
            cells[top].value = frame.gas.left + block.gas - a
            top += 1
            continue
        if action == actions.SWAP:
            other = cells[top + 1 - operation.depth]
            cells[top].value = other.value
            other.value = a
            top += 1
            continue
        if action == actions.REPLACE:
            cells[top + 1 - operation.depth].value = a
            continue

        if operation.depth == 1:
            if action == actions.ISZERO:
                result = 1 if a == 0 else 0
            elif action == actions.MLOAD:
                _reach_word(frame, a)
                result = frame.memory.load(a)
            elif action == actions.NOT:
                result = words.MASK - a
            elif action == actions.CALLDATALOAD:
                result = context.call_data_load(frame, a)
            elif action == actions.BLOBHASH:
                result = context.blob_hash(frame, a)
            elif action == actions.BLOCKHASH:
                result = context.block_hash(frame, a)
            else:  # CLZ
                result = 256 - a.bit_length()
            cells[top].value = result
            top += 1
            continue

        b = cells[top - 1].value
        if action == actions.ADD:
            result = words.wrap(a + b)
        elif action == actions.AND:
            result = a & b
        elif action == actions.MSTORE:
            _reach_word(frame, a)
            frame.memory.store(a, b)
            top -= 1
            continue
        elif action == actions.SUB:
            result = words.unsigned(a - b)
        elif action == actions.MUL:
            result = words.wrap(a * b)
        elif action == actions.LT:
            result = 1 if a < b else 0
        elif action == actions.GT:
            result = 1 if a > b else 0
        elif action == actions.EQ:
            result = 1 if a == b else 0
        elif action == actions.OR:
            result = a | b
        elif action == actions.XOR:
            result = a ^ b
        elif action == actions.SHL:
            result = words.shift_left(a, b)
        elif action == actions.SHR:
            result = words.shift_right(a, b)
        elif action == actions.DIV:
            result = a // b if b else 0
        elif action == actions.MOD:
            result = a % b if b else 0
        elif action == actions.SLT:
            result = 1 if words.signed(a) < words.signed(b) else 0
        elif action == actions.SGT:
            result = 1 if words.signed(a) > words.signed(b) else 0
        elif action == actions.SDIV:
            result = words.signed_divide(a, b)
        elif action == actions.SMOD:
            result = words.signed_modulo(a, b)
        elif action == actions.SAR:
            result = words.shift_right_signed(a, b)
        elif action == actions.BYTE:
            result = words.byte_at(a, b)
        elif action == actions.SIGNEXTEND:
            result = words.sign_extend(a, b)
        elif action == actions.EXCHANGE:
            other = cells[top - operation.depth]
            cells[top - operation.source].value = other.value
            other.value = a
            continue
        else:
            top -= 1
            modulus = cells[top - 1].value
            if modulus == 0:
                result = 0
            elif action == actions.ADDMOD:
                result = words.reduce_sum(a + b, modulus)
            else:  # MULMOD
                result = a * b % modulus
        cells[top - 1].value = result
    return top


def _reach_word(frame: Frame, offset: int) -> None:
    if offset + 32 > frame.memory_size:
        frame.charge_with_memory(memory_end(offset, 32), 0)
