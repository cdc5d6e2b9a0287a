"""Reading a client's trace lines (EIP-3155)."""

from attrs import evolve
from msgspec import Struct

from ethfixtures.engines.client.process import decoded, unhexed
from ethfixtures.evm.halts import REVERTED
from ethfixtures.evm.tracing import Exit, Step, Tracer
from ethfixtures.forks.opcodes import BUILT_IN

_CALLS = frozenset(
    BUILT_IN[name].byte
    for name in (
        "CALL",
        "CALLCODE",
        "DELEGATECALL",
        "STATICCALL",
        "CREATE",
        "CREATE2",
        "SELFDESTRUCT",
    )
)
"""The opcodes after which a client prints an exit line one level down."""


class _TraceLine(Struct, rename="camel"):
    pc: int | None = None
    op: int = 0
    gas: int | str = 0
    gas_cost: int | str = 0
    state_gas_cost: int | str = 0
    state_gas_reservoir: int | str = 0
    memory: str | None = None
    mem_size: int | str = 0
    stack: list[str] | None = None
    return_data: str = ""
    depth: int = 1
    refund: int | str = 0
    output: str = ""
    gas_used: int | str | None = None
    error: str | None = None


class TraceReader:
    """Passes a client's trace lines on to a tracer. Its other lines are logging."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._depth = 0  # Of the frame that is running; an exit line does not say.
        self._calling = False
        self._held: Step | None = None  # Until the next line shows whether it failed.

    def end(self) -> None:
        """Not every client follows its last step with a summary."""
        self(b"")

    def __call__(self, text: bytes) -> None:
        line = decoded(text, _TraceLine) if text.startswith(b"{") else _TraceLine()
        held, self._held = self._held, None
        if held is not None and line.error and (held.pc, held.depth) == (line.pc, line.depth):
            # go-stablenet and older geth tell of an instruction that fails a second time.
            self._calling = False
            is_halt = line.error != REVERTED
            self._tracer.record(evolve(held, gas_cost=0, error=line.error) if is_halt else held)
            return
        if held is not None:
            self._tracer.record(held)
        if line.pc is not None:
            self._depth, self._calling = line.depth, line.op in _CALLS and not line.error
            self._held = _step(line, line.pc)
        elif line.gas_used is not None:
            # A call that ends with no step between ran no code.
            depth = max(self._depth + self._calling, 1)
            self._depth, self._calling = depth - 1, False
            used, error = _number(line.gas_used), line.error or ""
            self._tracer.record(
                Exit(depth=depth, output=unhexed(line.output), gas_used=used, error=error)
            )


def _step(line: _TraceLine, pc: int) -> Step:
    return Step(
        pc=pc,
        opcode=line.op,
        gas=_number(line.gas),
        gas_cost=_number(line.gas_cost),
        reservoir=_number(line.state_gas_reservoir),
        state_gas_cost=_number(line.state_gas_cost),
        stack=tuple([int(item, 16) for item in line.stack or ()]),
        memory_size=_number(line.mem_size),
        memory=unhexed(line.memory or ""),
        return_data=unhexed(line.return_data),
        depth=line.depth,
        refund=_number(line.refund),
        error="" if line.error == "Revert" else line.error or "",  # EELS marks a REVERT so.
    )


def _number(value: int | str) -> int:
    return value if isinstance(value, int) else int(value, 0)
