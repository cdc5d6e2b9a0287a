"""The stock phrases of generated programs, given their operands."""

from collections.abc import Iterable
from functools import reduce
from typing import Final

from ethfixtures.drafts.assembly import Code, label, op, push
from ethfixtures.forks import opcodes
from ethfixtures.forks.opcodes import Opcode

# Asking for more gas than there is halts the caller before EIP-150.
HALF_THE_GAS: Final = op.DIV(op.GAS, 2)
# All that tells one kind of call from another, in one word.
CONTEXT: Final = op.XOR(
    op.XOR(op.MUL(op.CALLER, 3), op.ADDRESS), op.XOR(op.MUL(op.CALLVALUE, op.ORIGIN), op.GAS)
)


def applied(opcode: Opcode, operands: Iterable[Code]) -> Code:
    return Code(*reversed(list(operands)), bytes([opcode.byte]))


def stored(slot: int) -> Code:
    """Write the top of the stack."""
    return push(slot) + op.SSTORE


def into_memory(data: bytes) -> Code:
    """Write data from offset 0 on, padded with zeros to whole words."""
    starts = range(0, len(data), 32)
    return Code(*(op.MSTORE(at, data[at : at + 32].ljust(32, b"\0")) for at in starts))


def unless(condition: Code, body: Code) -> Code:
    return Code(op.JUMPI("end", condition), body, label("end")).closed()


def skipping(body: Code) -> Code:
    return Code(op.JUMP("end"), body, label("end")).closed()


def repeated(count: int, body: Code) -> Code:
    """A loop whose counter waits on the stack, so the body must be balanced."""
    count_down = Code(push(1), op.SWAP1, op.SUB, op.DUP1)
    return Code(push(count), label("turn"), body, op.JUMPI("turn", count_down), op.POP).closed()


def dropping(count: int, code: Code) -> Code:
    return code + op.POP * count


def deep_shuffle(opcode: Opcode, immediate: int, shortfall: int) -> Code:
    """DUPN, SWAPN or EXCHANGE on distinct numbers, with both items that it works on recorded."""
    near, far = opcodes.stack_depths(opcode.name, immediate) or (1, 2)
    height = far + opcode.pushes - opcode.pops
    numbers = map(push, range(1, far + 1 - shortfall))
    return Code(
        dropping(near - 1, applied(opcode, numbers) + bytes([immediate])),
        dropping(height - near - 1, stored(0)),
        stored(1),
    )


def census(addresses: Iterable[bytes]) -> Code:
    """The sum of their balances. Its price shows which of them were warm (EIP-2929)."""
    balances = (op.BALANCE(int.from_bytes(each)) for each in dict.fromkeys(addresses))
    return reduce(op.ADD, balances)


def rewrites(slot: Code, values: Iterable[Code]) -> Code:
    """What a write costs and refunds depends on the writes before it (EIP-2200)."""
    return Code(*(op.SSTORE(slot, value) for value in values))


def returning(code: bytes) -> Code:
    return Code(into_memory(code), op.RETURN(0, len(code)))


def visit(opcode: Opcode, gas: Code, address: Code, value: Code) -> Code:
    return _call(opcode, gas, address, value, 32, 32)


def _call(opcode: Opcode, gas: Code, address: Code, value: Code, sent: int, kept: int) -> Code:
    """Input and output both lie at the start of memory."""
    values = [value] if opcode.pops == 7 else []
    spans = map(push, (0, sent, 0, kept))
    return applied(opcode, [gas, address, *values, *spans])


def native_call(address: int, data: bytes, opcode: Opcode, slot: Code) -> Code:
    """Record the success, added to the hash of the memory that the output overwrites."""
    call = _call(opcode, HALF_THE_GAS, push(address), push(0), len(data), 256)
    outcome = op.ADD(op.KECCAK256(0, 256), call)
    return Code(into_memory(data), op.SSTORE(slot, outcome))


def creation(opcode: Opcode, initcode: bytes, value: Code, slot: Code, calls: int) -> Code:
    """Record the new address, and call it. CREATE2's salt is zero, so that repeats collide."""
    operands = [value, push(0), push(len(initcode)), push(0)][: opcode.pops]
    call = op.CALL(HALF_THE_GAS, op.SLOAD(slot), 0, 0, 0, 0, 32)
    record = op.SSTORE(slot, applied(opcode, operands))
    return Code(into_memory(initcode), record, *[dropping(1, call)] * calls)
