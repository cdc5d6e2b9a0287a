"""Pieces of EVM code that can be joined in any order, with their jump targets intact."""

from typing import Final, TypeAlias

from ethfixtures.evm.tracing import opcode_name
from ethfixtures.forks.opcodes import BUILT_IN

Code: TypeAlias = tuple[bytes | int, ...]
"""Finished bytes, and numbers: each is a PUSH2 of the position that far from its own."""

_PUSH0: Final = 0x5F
_IMMEDIATES: Final = {each.byte: each.immediate for each in BUILT_IN.values()}
_TARGET_SIZE: Final = 3
_JUMP, _JUMPI, _JUMPDEST = b"\x56", b"\x57", b"\x5b"
_MSTORE, _POP = b"\x52", b"\x50"
_COUNT_DOWN = b"\x60\x01\x90\x03\x80"  # PUSH1 1, SWAP1, SUB, DUP1


def push(number: int, size: int = 0) -> Code:
    """A push of `size` bytes, or else the shortest that every fork has."""
    size = size or (number.bit_length() + 7) // 8 or 1
    return (bytes([_PUSH0 + size]) + (number % 256**size).to_bytes(size),)


def join(*parts: Code) -> Code:
    return tuple(piece for part in parts for piece in part)


def into_memory(data: bytes) -> Code:
    """Write data from offset 0 on, padded with zeros to whole words."""
    words = ((at, data[at : at + 32].ljust(32, b"\0")) for at in range(0, len(data), 32))
    return join(*((*push(int.from_bytes(word)), *push(at), _MSTORE) for at, word in words))


def unless(condition: Code, body: Code) -> Code:
    return (*condition, _TARGET_SIZE + 1 + _size(body), _JUMPI, *body, _JUMPDEST)


def skipping(body: Code) -> Code:
    return (_TARGET_SIZE + 1 + _size(body), _JUMP, *body, _JUMPDEST)


def repeated(count: int, body: Code) -> Code:
    """A loop whose counter waits on the stack, so the body must be balanced."""
    turn = (_JUMPDEST, *body, _COUNT_DOWN)
    return (*push(count), *turn, -_size(turn), _JUMPI, _POP)


def assemble(code: Code) -> bytes:
    output = bytearray()
    for piece in code:
        output += piece if isinstance(piece, bytes) else assemble(push(len(output) + piece, 2))
    return bytes(output)


def instructions(code: bytes) -> list[bytes]:
    """Each opcode, with its immediate."""
    parts, position = [], 0
    while position < len(code):
        parts.append(code[position : position + 1 + _IMMEDIATES.get(code[position], 0)])
        position += len(parts[-1])
    return parts


def disassemble(code: bytes) -> str:
    return " ".join(
        opcode_name(each[0]) + f" 0x{each[1:].hex()}" * (len(each) > 1)
        for each in instructions(code)
    )


def _size(code: Code) -> int:
    return sum(len(piece) if isinstance(piece, bytes) else _TARGET_SIZE for piece in code)
