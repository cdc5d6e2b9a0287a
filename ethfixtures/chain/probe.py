"""Looking into a block while it is executed."""

from collections.abc import Callable
from typing import Final

from attrs import define, field

from ethfixtures.evm.tracing import Exit, Step, Tracer
from ethfixtures.state.journal import State

FINISHED: Final = -1
"""The position of the state that the whole block leaves, with withdrawals and rewards."""


@define
class Probe:
    """A tracer that passes on the events of one transaction of a block.

    The built-in engine knows it: the other transactions then run untraced, at full speed, and
    `look` is shown the state at each position, which is the count of transactions done.
    """

    transaction: int | None = None
    tracer: Tracer | None = None
    look: Callable[[int, State], object] = lambda position, state: None
    _ended: int = field(default=0, init=False)

    @property
    def wants_memory(self) -> bool:
        return self.tracer is not None and self.tracer.wants_memory

    def record(self, event: Step | Exit) -> None:
        if self.tracer is not None and self._ended == self.transaction:
            self.tracer.record(event)
        self._ended += isinstance(event, Exit) and event.depth == 1


def tracer_at(position: int, state: State, tracer: Tracer) -> Tracer | None:
    """Tell a probe how far the block is, and give the tracer for the transaction that is next."""
    if not isinstance(tracer, Probe):
        return tracer
    tracer.look(position, state)
    return tracer.tracer if position == tracer.transaction else None
