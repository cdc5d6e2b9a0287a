"""Traces as the JSON lines that geth prints, and the tracers that gather them."""

import json
from collections.abc import Callable

from attrs import field, frozen

from ethfixtures.evm.tracing import CallTracer, Entry, Exit, Step

# Go's encoder escapes these, for HTML's sake.
_GO_ESCAPES = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


@frozen(kw_only=True)
class TraceFormat:
    """What a line shows. The defaults are geth's."""

    stack: bool = True
    memory: bool = False
    return_data: bool = False


DEFAULT_FORMAT = TraceFormat()


def trace_line(event: Step | Exit, shown: TraceFormat = DEFAULT_FORMAT) -> str:
    """One JSON object, equal to geth's byte for byte, without a line break."""
    error = f',"error":{json.dumps(event.error).translate(_GO_ESCAPES)}' if event.error else ""
    if isinstance(event, Exit):
        return f'{{"output":"{event.output.hex()}","gasUsed":"{event.gas_used:#x}"{error}}}'
    words = '","'.join(map(hex, event.stack))
    stack = "null" if not shown.stack else f'["{words}"]' if words else "[]"
    memory = _member("memory", event.memory) if shown.memory else ""
    returned = _member("returnData", event.return_data) if shown.return_data else ""
    state_cost = f',"stateGasCost":{event.state_gas_cost}' if event.state_gas_cost else ""
    reservoir = _reservoir(event.reservoir)
    return (
        f'{{"pc":{event.pc},"op":{event.opcode},"gas":"{event.gas:#x}",'
        f'"gasCost":"{event.gas_cost:#x}"{state_cost}{reservoir}{memory},"memSize":{event.memory_size},'
        f'"stack":{stack}{returned},"depth":{event.depth},"refund":{event.refund},'
        f'"opName":"{event.name}"{error}}}'
    )


def _reservoir(gas: int) -> str:
    return f',"stateGasReservoir":"{gas:#x}"' if gas else ""


def _member(key: str, data: bytes) -> str:
    return f',"{key}":"0x{data.hex()}"' if data else ""


@frozen
class TraceCollector:
    """A tracer that keeps every event, in `events`."""

    wants_memory: bool = False
    events: list[Step | Exit] = field(factory=list, init=False)

    def record(self, event: Step | Exit) -> None:
        self.events.append(event)


@frozen
class TraceWriter:
    """A tracer that keeps nothing: it gives `write` each line, with its line break."""

    write: Callable[[str], object]
    shown: TraceFormat = DEFAULT_FORMAT

    @property
    def wants_memory(self) -> bool:
        return self.shown.memory

    def record(self, event: Step | Exit) -> None:
        self.write(trace_line(event, self.shown) + "\n")


class CallTraceWriter(TraceWriter, CallTracer):
    """It also writes a line where each frame starts, as geth's `--trace.callframes` does."""

    def enter(self, entry: Entry) -> None:
        value = "null" if entry.value is None else f'"{entry.value:#x}"'
        self.write(
            f'{{"from":"0x{entry.caller.hex()}","to":"0x{entry.target.hex()}"'
            f'{_member("input", entry.data)},"gas":"{entry.gas:#x}","value":{value}'
            f'{_reservoir(entry.reservoir)},"type":"{entry.kind}"}}\n'
        )
