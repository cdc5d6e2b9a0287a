"""EVM code written as nested calls: `op.SSTORE(0, op.ADD(1, 1))`."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Final, NamedTuple, TypeAlias

from attrs import frozen

from ethfixtures.drafts.values import Party, Word, word_of
from ethfixtures.forks.checks import suggestion
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import fork_named
from ethfixtures.forks.opcodes import BUILT_IN, Opcode
from ethfixtures.models.arguments import require

_PUSH0: Final = 0x5F
_TARGET_SIZE: Final = 3  # A label is pushed by PUSH2.
_INVALID: Final = Opcode(0xFE, "INVALID", 0, 0, 0)
_ALIASES: Final = {"PREVRANDAO": "DIFFICULTY", "SHA3": "KECCAK256"}


class _Mark(NamedTuple):
    label: str


_Piece: TypeAlias = bytes | _Mark | str | int
"""Finished bytes; a label's place; or a push of a label, or of the place this far from its own."""


@frozen(init=False, repr=False, eq=False)
class Code:
    """Parts in a row. `+` joins more, `*` repeats, and `bytes(code)` assembles."""

    pieces: tuple[_Piece, ...]
    mentions: tuple[Party, ...]
    """The accounts that it pushes."""

    def __init__(self, *parts: "Code | bytes") -> None:
        pieces: list[_Piece] = []
        mentions: list[Party] = []
        for part in parts:
            if isinstance(part, Code):
                pieces += part.pieces
                mentions += part.mentions
            else:
                require("code", part, bytes, "Code or bytes (a number needs `push`)")
                pieces.append(part)
        _hold(self, tuple(pieces), tuple(mentions))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Code) and self._joined() == other._joined()

    def __hash__(self) -> int:
        return len(self)

    def _joined(self) -> list[object]:
        runs = groupby(self.closed().pieces, key=lambda each: isinstance(each, bytes))
        return [b"".join(run) if is_plain else tuple(run) for is_plain, run in runs]  # type: ignore[arg-type]

    def __add__(self, other: "Code | bytes") -> "Code":
        return Code(self, other)

    def __radd__(self, other: bytes) -> "Code":
        return Code(other, self)

    def __mul__(self, count: int) -> "Code":
        return _code(self.closed().pieces * count, self.mentions)

    def __len__(self) -> int:
        return sum(map(_size, self.pieces))

    def __bytes__(self) -> bytes:
        output = bytearray()
        for piece in self.closed().pieces:
            if isinstance(piece, str):
                raise ValueError(f"the code has no label({piece!r})")
            if isinstance(piece, int):
                if len(output) + piece > 0xFFFF:
                    raise ValueError("a label must lie in the first 65,536 bytes of the code")
                output += b"\x61" + (len(output) + piece).to_bytes(2)
            elif isinstance(piece, bytes):
                output += piece
        return bytes(output)

    def __repr__(self) -> str:
        shown = (each.hex() if isinstance(each, bytes) else repr(each) for each in self.pieces)
        return f"Code({' '.join(shown)})"

    def closed(self) -> "Code":
        """With its labels made its own, so that other code, or a copy, can use the same names."""
        if not any(isinstance(each, _Mark) for each in self.pieces):
            return self
        places: dict[str, int] = {}
        for at, piece in self._placed():
            if isinstance(piece, _Mark):
                if piece.label in places:
                    raise ValueError(f"label({piece.label!r}) occurs twice; see Code.closed")
                places[piece.label] = at
        pieces = (
            places[piece] - at if isinstance(piece, str) and piece in places else piece
            for at, piece in self._placed()
            if not isinstance(piece, _Mark)
        )
        return _code(tuple(pieces), self.mentions)

    def _placed(self) -> Iterator[tuple[int, _Piece]]:
        at = 0
        for piece in self.pieces:
            yield at, piece
            at += _size(piece)


def _hold(code: Code, pieces: tuple[_Piece, ...], mentions: tuple[Party, ...]) -> None:
    object.__setattr__(code, "pieces", pieces)
    object.__setattr__(code, "mentions", mentions)


def _code(pieces: tuple[_Piece, ...], mentions: tuple[Party, ...] = ()) -> Code:
    code = object.__new__(Code)
    _hold(code, pieces, mentions)
    return code


def _size(piece: _Piece) -> int:
    return len(piece) if isinstance(piece, bytes) else 0 if type(piece) is _Mark else _TARGET_SIZE


def mentioning(data: bytes, mentions: tuple[Party, ...]) -> Code:
    return _code((data,), mentions)


def push(word: Word | str, size: int = 0) -> Code:
    """A push of `size` bytes, or else the shortest that every fork has. A string is a label."""
    if isinstance(word, str):
        return _code((word,))
    number = word_of(word)
    least = (number.bit_length() + 7) // 8 or 1
    if size and not least <= size <= 32:
        raise ValueError(f"{number:#x} cannot be pushed as {size} bytes")
    data = bytes([_PUSH0 + (size or least)]) + number.to_bytes(size or least)
    return _code((data,), (word,) if isinstance(word, Party) else ())


def label(name: str) -> Code:
    """A JUMPDEST, whose place the same string pushes as an operand: `op.JUMP("again")`."""
    return _code((_Mark(name), b"\x5b"))


Operand: TypeAlias = Code | Word | str


class Instruction(Code):
    """By itself it takes its operands from the stack. A call puts them there first."""

    opcode: Opcode

    def __init__(self, opcode: Opcode) -> None:
        _hold(self, (bytes([opcode.byte]),), ())
        object.__setattr__(self, "opcode", opcode)

    def __reduce__(self) -> tuple[object, ...]:
        return Instruction, (self.opcode,)

    def __call__(self, *operands: Operand) -> Code:
        """Operands go in the order of the specification, top first, after any immediate."""
        name, size, pops = self.opcode.name, self.opcode.immediate, self.opcode.pops
        tail = Code()
        if size:
            immediate = operands[0] if operands else None
            if not isinstance(immediate, Word) or word_of(immediate) >= 256**size:
                raise ValueError(f"{name} first takes an immediate that fits {size} bytes")
            mentions = (immediate,) if isinstance(immediate, Party) else ()
            tail, operands = mentioning(word_of(immediate).to_bytes(size), mentions), operands[1:]
        if len(operands) != pops and (operands or not size):
            raise TypeError(f"{name} takes {pops} operands, not {len(operands)}")
        pushes = (each if isinstance(each, Code) else push(each) for each in reversed(operands))
        return Code(*pushes, self, tail)


class Assembler:
    """The opcodes of a fork, yours included, as attributes. Without a fork, all built-in ones."""

    def __init__(self, fork: Fork | str | None = None) -> None:
        chosen = fork_named(fork) if isinstance(fork, str) else fork
        opcodes = BUILT_IN.values() if chosen is None else chosen.opcodes
        known = {each.name: Instruction(each) for each in (_INVALID, *opcodes)}
        aliases = {alias: known[name] for alias, name in _ALIASES.items() if name in known}
        self._known: Mapping[str, Instruction] = aliases | known
        self._owner = "there is" if chosen is None else f"{chosen.name} has"
        vars(self).update(self._known)

    def __getattr__(self, name: str) -> Instruction:
        if name.startswith("_"):
            raise AttributeError(name)
        raise AttributeError(f"{self._owner} no opcode {name}{suggestion(name, self._known)}")


op: Final = Assembler()


def deploying(code: Code | bytes, first: Code | bytes = b"") -> Code:
    """Initcode that runs `first` and then deploys `code`."""
    runtime = Code(code)
    size = len(runtime)
    start = _code((_Mark("runtime"),))
    loader = op.CODECOPY(0, "runtime", size) + op.RETURN(0, size) + start
    return Code(first, loader.closed(), mentioning(bytes(runtime), runtime.mentions))
