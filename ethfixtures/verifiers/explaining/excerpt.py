"""The part of a trace that matters, gathered in bounded time and memory."""

from collections import deque
from collections.abc import Container
from typing import Final

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.tracing import Exit, Step

BEFORE: Final = 12
AFTER: Final = 4
"""How many events are kept on each side of the point that matters."""

MOST_WORK: Final = 10_000_000
"""What one trace may cost: 200,000 steps with an empty stack."""

_SSTORE: Final = 0x55


def work_of(step: Step) -> int:
    return 50 + len(step.stack) + len(step.memory) // 8


class Excerpt:
    """A tracer that keeps the events around the last write to one of the slots, or else the end."""

    wants_memory = False

    def __init__(self, slots: Container[int]) -> None:
        self._slots = slots
        self._recent: deque[Step | Exit] = deque(maxlen=BEFORE + 1 + AFTER)
        self._kept: tuple[tuple[Step | Exit, ...], int] | None = None
        self._written: int | None = None
        self._due = 0  # Events that are still to come after the write.
        self._steps = self._seen = 0
        self._room = MOST_WORK

    def record(self, event: Step | Exit) -> None:
        if isinstance(event, Step):
            self._room -= work_of(event)
            if self._room < 0:
                raise LimitExceededError("the trace is too long")  # This ends the replay.
            self._steps += 1
            if event.opcode == _SSTORE and event.stack and event.stack[-1] in self._slots:
                self._written, self._due = event.stack[-1], AFTER + 1
        self._seen += 1
        self._recent.append(event)
        if self._due:
            self._due -= 1
            self._kept = tuple(self._recent), self._steps

    def taken(self) -> tuple[tuple[Step | Exit, ...], int, str]:
        """The events, the number of their first step, and if they are not all, which they are."""
        if self._seen == len(self._recent):
            return tuple(self._recent), 0, ""
        events, end = self._kept or (tuple(self._recent), self._steps)
        first = end - sum(isinstance(each, Step) for each in events)
        total = f"the first {self._steps:,}" if self._room < 0 else f"{self._steps:,}"
        place = (
            "at the end"
            if self._written is None
            else f"around the last write to {self._written:#x}"
        )
        return events, first, f"of {total} steps, the trace shows those {place}"
