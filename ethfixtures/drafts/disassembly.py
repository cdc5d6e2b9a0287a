"""Reading EVM code back."""

from ethfixtures.drafts.assembly import Code
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import fork_named
from ethfixtures.forks.opcodes import BUILT_IN, Opcode, stack_depths

_DEEP_STACK = ("DUPN", "SWAPN", "EXCHANGE")


def instructions(code: Code | bytes, fork: Fork | str | None = None) -> list[bytes]:
    """Each opcode, with its immediate."""
    raw, table = bytes(code), _table(fork)
    parts, position = [], 0
    while position < len(raw):
        size = _immediate_size(table.get(raw[position]), raw[position + 1 : position + 2])
        parts.append(raw[position : position + 1 + size])
        position += 1 + size
    return parts


def disassemble(code: Code | bytes, fork: Fork | str | None = None) -> str:
    """As `PUSH1 0x01 CLZ`. A byte that is no opcode of the fork is shown as `INVALID(0x1e)`."""
    table = _table(fork)
    return " ".join(
        (table[each[0]].name if each[0] in table else f"INVALID({each[0]:#04x})")
        + f" 0x{each[1:].hex()}" * (len(each) > 1)
        for each in instructions(code, fork)
    )


def _table(fork: Fork | str | None) -> dict[int, Opcode]:
    chosen = fork_named(fork) if isinstance(fork, str) else fork
    return {each.byte: each for each in (BUILT_IN.values() if chosen is None else chosen.opcodes)}


def _immediate_size(opcode: Opcode | None, following: bytes) -> int:
    """EIP-8024: an immediate that is refused, such as a JUMPDEST, stays an instruction."""
    if opcode is None:
        return 0
    is_deep = opcode.name in _DEEP_STACK and following
    return 0 if is_deep and not stack_depths(opcode.name, following[0]) else opcode.immediate
