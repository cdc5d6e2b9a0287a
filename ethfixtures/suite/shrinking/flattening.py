"""Rewriting what a frame did as statements with constant operands, any of which can be dropped.

Compiled code rarely survives the loss of an instruction. Its trace has no jumps and no data flow.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ethfixtures.evm.tracing import Step, opcode_name
from ethfixtures.forks.fork import Fork
from ethfixtures.suite.causes.parting import CALLS, CREATIONS
from ethfixtures.suite.shrinking.code import pushed

_MSTORE, _SSTORE, _RETURNDATASIZE = b"\x52", b"\x55", b"\x3d"
_OWN_COPIES = ("CODECOPY", "CALLDATACOPY")  # What these read is about to change.
# Whatever else an instruction does, a later one has as an operand.
_LASTING = frozenset(
    (
        *CALLS,
        *CREATIONS,
        *(f"LOG{count}" for count in range(5)),
        *("BALANCE", "EXTCODESIZE", "EXTCODECOPY", "EXTCODEHASH", "RETURNDATACOPY"),
        *("SLOAD", "SSTORE", "TSTORE", "MSTORE", "MSTORE8", "MCOPY"),
        *("RETURN", "REVERT", "SELFDESTRUCT"),
    )
)
_MOST_STATEMENTS = 500


class Frame(NamedTuple):
    numbers: list[int]  # Of its own steps.
    root: "Frame | None"  # The transaction's own frame, unless this is that.


def frames_of(steps: Sequence[Step], starts: set[int]) -> list[Frame]:
    frames: list[Frame] = []
    running: list[Frame] = []
    for number, step in enumerate(steps):
        del running[0 if number in starts else step.depth :]
        if len(running) < step.depth:
            frames.append(Frame([], running[0] if running else None))
            running.append(frames[-1])
        running[-1].numbers.append(number)
    return frames


def is_run_by(code: bytes, frame: Frame, steps: Sequence[Step]) -> bool:
    ran = (steps[number] for number in frame.numbers)
    return bool(code) and all(
        (code[step.pc : step.pc + 1] or b"\0")[0] == step.opcode for step in ran
    )


def statements(
    frame: Frame, steps: Sequence[Step], culprit: int | None, fork: Fork, *, observed: bool
) -> list[bytes]:
    """If `observed`, what calls and the culprit give is stored, where a root will show it."""
    opcodes = {each.byte: each for each in fork.opcodes}
    has_push0 = any(each.name == "PUSH0" for each in fork.opcodes)
    found: list[bytes] = []

    def push(*words: int) -> bytes:
        return b"".join(pushed(word, has_push0) for word in words)

    for number, following in zip(frame.numbers, [*frame.numbers[1:], None], strict=True):
        step, name = steps[number], opcode_name(steps[number].opcode)
        opcode = opcodes.get(step.opcode)
        if opcode is None or (step.error and name not in _LASTING and number != culprit):
            found.append(b"\xfe" if opcode else bytes([step.opcode]))
        elif name in _LASTING or number == culprit:
            operands = step.stack[max(len(step.stack) - opcode.pops, 0) :]
            statement = push(*operands) + bytes([step.opcode]) + bytes(opcode.immediate)
            is_telling = observed and (number == culprit or name in (*CALLS, *CREATIONS))
            if is_telling and opcode.pushes:
                statement += push(len(found)) + _SSTORE
            found.append(statement)
            if observed and number == culprit and name in CALLS:
                found.append(_RETURNDATASIZE + push(len(found)) + _SSTORE)
        elif name in _OWN_COPIES and following is not None:
            written = _written(step.memory, steps[following].memory)
            found += (push(word, offset) + _MSTORE for offset, word in written)
        if len(found) > _MOST_STATEMENTS and number == culprit:
            break
    return found[-_MOST_STATEMENTS:]


def _written(before: bytes, after: bytes) -> Iterator[tuple[int, int]]:
    for offset in range(0, len(after), 32):
        old, new = (int.from_bytes(each[offset : offset + 32]) for each in (before, after))
        if old != new:
            yield offset, new
