"""The stock phrases of generated programs, given their operands."""

from collections.abc import Iterable
from functools import partial, reduce
from typing import Final

from ethfixtures.forks import opcodes
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.strategies.assembly import Code, into_memory, join, push

_BYTES: Final = {each.name: bytes([each.byte]) for each in opcodes.FRONTIER}


def op(name: str, *operands: Code | int) -> Code:
    """One of Frontier's opcodes on these operands, the first on top."""
    return applied(
        _BYTES[name], (push(each) if isinstance(each, int) else each for each in operands)
    )


def applied(opcode: bytes, operands: Iterable[Code]) -> Code:
    return (*join(*reversed(list(operands))), opcode)


# Asking for more gas than there is halts the caller before EIP-150.
HALF_THE_GAS: Final = op("DIV", op("GAS"), 2)
# All that tells one kind of call from another, in one word.
CONTEXT: Final = op(
    "XOR",
    op("XOR", op("MUL", op("CALLER"), 3), op("ADDRESS")),
    op("XOR", op("MUL", op("CALLVALUE"), op("ORIGIN")), op("GAS")),
)


def dropping(count: int, code: Code) -> Code:
    return (*code, _BYTES["POP"] * count)


def deep_shuffle(opcode: Opcode, immediate: int, shortfall: int) -> Code:
    """DUPN, SWAPN or EXCHANGE on distinct numbers, with both items that it works on recorded."""
    near, far = opcodes.stack_depths(opcode.name, immediate) or (1, 2)
    height = far + opcode.pushes - opcode.pops
    numbers = map(push, range(1, far + 1 - shortfall))
    return join(
        dropping(near - 1, applied(bytes([opcode.byte, immediate]), numbers)),
        dropping(height - near - 1, op("SSTORE", 0)),
        op("SSTORE", 1),
    )


def census(addresses: Iterable[bytes]) -> Code:
    """The sum of their balances. Its price shows which of them were warm (EIP-2929)."""
    balances = (op("BALANCE", int.from_bytes(each)) for each in dict.fromkeys(addresses))
    return reduce(partial(op, "ADD"), balances)


def rewrites(slot: Code, values: Iterable[Code]) -> Code:
    """What a write costs and refunds depends on the writes before it (EIP-2200)."""
    return join(*(op("SSTORE", slot, value) for value in values))


def returning(code: bytes) -> Code:
    return join(into_memory(code), op("RETURN", 0, len(code)))


def visit(opcode: Opcode, gas: Code, address: Code, value: Code) -> Code:
    return _call(opcode, gas, address, value, 32, 32)


def _call(opcode: Opcode, gas: Code, address: Code, value: Code, sent: int, kept: int) -> Code:
    """Input and output both lie at the start of memory."""
    values = [value] if opcode.pops == 7 else []
    spans = map(push, (0, sent, 0, kept))
    return applied(bytes([opcode.byte]), [gas, address, *values, *spans])


def native_call(address: int, data: bytes, opcode: Opcode, slot: Code) -> Code:
    """Record the success, added to the hash of the memory that the output overwrites."""
    call = _call(opcode, HALF_THE_GAS, push(address), push(0), len(data), 256)
    outcome = op("ADD", op("KECCAK256", 0, 256), call)
    return join(into_memory(data), op("SSTORE", slot, outcome))


def creation(opcode: Opcode, initcode: bytes, value: Code, slot: Code, calls: int) -> Code:
    """Record the new address, and call it. CREATE2's salt is zero, so that repeats collide."""
    operands = [value, push(0), push(len(initcode)), push(0)][: opcode.pops]
    call = op("CALL", HALF_THE_GAS, op("SLOAD", slot), 0, 0, 0, 0, 32)
    record = op("SSTORE", slot, applied(bytes([opcode.byte]), operands))
    return join(into_memory(initcode), record, *[dropping(1, call)] * calls)
