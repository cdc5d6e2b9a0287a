"""Shrinking one piece of code, an instruction at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from ethfixtures.drafts.disassembly import instructions
from ethfixtures.suite.shrinking.search import reduced

_PUSH0, _PUSH32 = 0x5F, 0x7F
_JUMPS = (b"\x56", b"\x57")
_NOT, _GAS = b"\x19", b"\x5a"
_LONGEST_COMBED = 60  # Instructions. Longer code is only halved.
_LONGEST_RUN = 9  # A call, with its operands and the POP after it.

_Placed = tuple[int, bytes]
"""An instruction, after the position that it had."""


def pushed(word: int, has_push0: bool) -> bytes:
    """The shortest code that gives the word."""
    if word >> 255 and (word ^ (2**256 - 1)).bit_length() <= 240:
        return pushed(word ^ (2**256 - 1), has_push0) + _NOT
    size = max((word.bit_length() + 7) // 8, not has_push0)
    return bytes([_PUSH0 + size]) + word.to_bytes(size)


def word_of(instruction: bytes) -> int | None:
    is_push = _PUSH0 <= instruction[0] <= _PUSH32
    return int.from_bytes(instruction[1:]) if is_push else None


def placed(code: bytes) -> list[_Placed]:
    parts = instructions(code)
    return list(zip(accumulate(map(len, parts), initial=0), parts, strict=False))


def assembled(parts: Sequence[_Placed]) -> bytes:
    """A jump to a pushed position follows its target."""
    starts = accumulate((len(each) for _, each in parts), initial=0)
    moves = {old: new for (old, _), new in zip(parts, starts, strict=False)}
    code = [each for _, each in parts]
    for at, each in enumerate(code[:-1]):
        if code[at + 1] in _JUMPS and (target := word_of(each)) in moves:
            size = len(each) - 1
            code[at] = each[:1] + (moves[target] % 256**size).to_bytes(size)
    return b"".join(code)


def shrink_code(code: bytes, holds: Callable[[bytes], bool], has_push0: bool) -> None:
    parts = reduced(placed(code), lambda rest: holds(assembled(rest)))
    for length in range(_LONGEST_RUN, 1, -1) if len(parts) <= _LONGEST_COMBED else ():
        for start in reversed(range(len(parts) - length + 1)):
            rest = parts[:start] + parts[start + length :]
            if start + length <= len(parts) and holds(assembled(rest)):
                parts = rest
    for at, (position, instruction) in enumerate(parts):
        for simpler in _simpler(instruction, has_push0):
            if holds(assembled(changed := [*parts[:at], (position, simpler), *parts[at + 1 :]])):
                parts = changed
                break


def _simpler(instruction: bytes, has_push0: bool) -> Iterator[bytes]:
    if (word := word_of(instruction)) is None:
        return
    words = (0, 1, 32, 255, 2**256 - 1, 2**16 - 1, word)
    for each in sorted(dict.fromkeys((*(pushed(it, has_push0) for it in words), _GAS)), key=len):
        if len(each) < len(instruction):
            yield each
