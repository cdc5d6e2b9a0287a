"""What a step tracer is told. Without a tracer, none of it is gathered."""

from abc import ABC, abstractmethod
from typing import Protocol

from attrs import frozen

from ethfixtures.forks.opcodes import BUILT_IN
from ethfixtures.models.value import Value

# geth names a byte alike under every fork, and has names for some that no fork has taken up.
_NAMES = {
    **dict(enumerate(["DATALOAD", "DATALOADN", "DATASIZE", "DATACOPY"], 0xD0)),
    **dict(enumerate(["RJUMP", "RJUMPI", "RJUMPV", "CALLF", "RETF", "JUMPF"], 0xE0)),
    0xEC: "EOFCREATE",
    0xEE: "RETURNCONTRACT",
    **dict(enumerate(["RETURNDATALOAD", "EXTCALL", "EXTDELEGATECALL"], 0xF7)),
    0xFB: "EXTSTATICCALL",
    0xFE: "INVALID",
    **{opcode.byte: opcode.name for opcode in BUILT_IN.values()},
}


def opcode_name(byte: int) -> str:
    return _NAMES.get(byte) or f"opcode {byte:#x} not defined"


@frozen(kw_only=True)
class Step(Value):
    """The machine just before one instruction.

    An instruction that halts has `error`, and as in geth no cost.
    """

    pc: int
    opcode: int
    own_name: str = ""  # Of an opcode that its fork has added or moved.
    gas: int
    gas_cost: int  # With memory growth, and the gas that a call forwards.
    reservoir: int = 0  # EIP-8037: the state gas in hand, beside `gas`.
    state_gas_cost: int = 0  # Below zero where state gas comes back.
    stack: tuple[int, ...]  # Bottom first.
    memory_size: int
    memory: bytes  # Empty unless the tracer wants it.
    return_data: bytes
    depth: int  # From 1.
    refund: int
    error: str = ""

    @property
    def name(self) -> str:
        return self.own_name or opcode_name(self.opcode)


@frozen(kw_only=True)
class Entry(Value):
    """The start of a call, a creation or a self-destruct. Only a `CallTracer` is told."""

    kind: str  # The opcode's name.
    caller: bytes
    target: bytes
    data: bytes  # Empty unless the tracer wants memory.
    gas: int
    reservoir: int = 0
    value: int | None  # None in a STATICCALL.


@frozen(kw_only=True)
class Exit(Value):
    """The end of a call, a creation or a self-destruct."""

    depth: int  # 1 for the transaction's own frame.
    output: bytes
    gas_used: int
    error: str = ""


class Tracer(Protocol):
    @property
    def wants_memory(self) -> bool: ...

    def record(self, event: Step | Exit) -> None: ...


class CallTracer(ABC):
    """A base for a tracer that is also told where each frame starts."""

    @abstractmethod
    def enter(self, entry: Entry) -> None: ...
