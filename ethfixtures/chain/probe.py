"""Looking into a block while it is executed."""

from collections.abc import Callable, Iterable
from typing import Final

from attrs import define, field

from ethfixtures.chain.faults import Fault
from ethfixtures.evm.tracing import Exit, Step, Tracer
from ethfixtures.state.journal import State

FINISHED: Final = -1
"""The position of the state that the whole block leaves, with withdrawals and rewards."""


@define
class Probe:
    """A tracer that passes on the events of one transaction of a block, or else of all.

    The built-in engine knows it: the other transactions then run untraced, at full speed, and
    `look` is shown the state at each position, which is the count of transactions done.
    """

    transaction: int | None = None
    tracer: Tracer | None = None
    look: Callable[[int, State], object] = lambda position, state: None
    block: int | None = None  # Its position in the fixture. With None, every block is probed.
    reached: bool = field(default=False, init=False)  # Whether that block came to an engine.
    _ended: int = field(default=0, init=False)

    @property
    def wants_memory(self) -> bool:
        return self.tracer is not None and self.tracer.wants_memory

    def record(self, event: Step | Exit) -> None:
        if self.tracer is not None and self.transaction in (None, self._ended):
            self.tracer.record(event)
        self._ended += isinstance(event, Exit) and event.depth == 1


def tracer_of_block(position: int | None, tracer: Tracer | None) -> Tracer | None:
    """The tracer for the block at this position, or with None for a chain that is run whole."""
    if not isinstance(tracer, Probe) or tracer.block is None:
        return tracer
    if tracer.block != position:
        return None
    tracer.reached = True
    return tracer


def tracer_despite(faults: Iterable[Fault], tracer: Tracer) -> Tracer | None:
    """A block that is already invalid runs only to find more faults. geth would not trace it."""
    is_doomed = any(each.transaction is None for each in faults)
    return None if is_doomed and not isinstance(tracer, Probe) else tracer


def tracer_at(position: int, state: State, tracer: Tracer) -> Tracer | None:
    """Tell a probe how far the block is, and give the tracer for the transaction that is next."""
    if not isinstance(tracer, Probe):
        return tracer
    tracer.look(position, state)
    return tracer.tracer if tracer.transaction in (None, position) else None
