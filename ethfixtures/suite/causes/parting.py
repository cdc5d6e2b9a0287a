"""The first step at which an engine leaves the reference's trace, and the instruction to blame.

Unlike `diff`, this gives up on a long trace, since a run does it for every failure.
"""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from ethfixtures.evm.halts import OUT_OF_GAS
from ethfixtures.evm.tracing import Exit, Step, Tracer, opcode_name
from ethfixtures.forks.fork import Fork
from ethfixtures.suite.diffing import FIELDS
from ethfixtures.verifiers.explaining.excerpt import AFTER, BEFORE, MOST_WORK, work_of

Traced = Callable[[Tracer], object]
"""Runs the case under a tracer."""

_FIRST_LOOK = MOST_WORK // 64  # Most faults show early, even in a long case.
_PATIENCE = 5000  # Steps that are waited out, since a client that is cut off must start anew.

CALLS = ("CALL", "CALLCODE", "DELEGATECALL", "STATICCALL")
CREATIONS = ("CREATE", "CREATE2")
# What a step has from the instruction before it. The first that differs tells most.
_INHERITED = ("depth", "pc", "op", "stack", "returnData", "memSize", "gas", "stateGasReservoir")


class _Enough(BaseException):
    """Not an Exception, which would be taken for the engine's crash."""


class Recording:
    """The reference's steps, as far as a bound on their cost."""

    def __init__(self, run: Traced, room: int = MOST_WORK, *, wants_memory: bool = False) -> None:
        self.wants_memory = wants_memory
        self.steps: list[Step] = []
        self.starts = {0}  # Where each transaction begins.
        self._room = room
        with suppress(_Enough):
            run(self)
        self.is_whole = self._room >= 0

    def record(self, event: Step | Exit) -> None:
        if isinstance(event, Step):
            self._room -= work_of(event)
            if self._room < 0:
                raise _Enough
            self.steps.append(event)
        elif event.depth == 1:
            self.starts.add(len(self.steps))


class Parting(NamedTuple):
    reference: Recording
    at: int  # How many steps agree.
    strays: Sequence[Step]  # The engine's next steps. There are none if its trace has ended.
    fields: Sequence[str]

    @property
    def due(self) -> Step | None:
        return self.reference.steps[self.at] if self.at < len(self.reference.steps) else None

    @property
    def before(self) -> Sequence[Step]:
        return self.reference.steps[max(self.at - BEFORE, 0) : self.at]

    @property
    def culprit(self) -> int | None:
        """The number of the step to blame. None where a transaction starts differently."""
        steps, due = self.reference.steps, self.due
        if due and self.fields and set(self.fields).isdisjoint(_INHERITED):
            is_refunding = opcode_name(due.opcode) in ("SSTORE", "SELFDESTRUCT")
            if self.fields != ["refund"] or is_refunding:
                return self.at
        if self.at in self.reference.starts:
            return None
        at = self.at - 1
        if due and self.fields and "depth" not in self.fields:
            while at and steps[at].depth > due.depth:  # A frame has ended: blame what opened it.
                at -= 1
        return at


class _Follower:
    wants_memory = False

    def __init__(self, reference: Recording, fields: Collection[str]) -> None:
        self._reference, self._fields = reference, fields
        self._agreed = self._waited = 0
        self._strays: list[Step] = []
        self._differing: list[str] = []

    def record(self, event: Step | Exit) -> None:
        if not isinstance(event, Step):  # Clients differ in which ends of frames they print.
            return
        steps = self._reference.steps
        if not self._strays:
            if self._agreed < len(steps):
                due = steps[self._agreed]
                self._differing = [
                    name for name in self._fields if FIELDS[name](due) != FIELDS[name](event)
                ]
                if not self._differing:
                    self._agreed += 1
                    return
            elif not self._reference.is_whole:
                raise _Enough
        if len(self._strays) <= AFTER:
            self._strays.append(event)
        self._waited += 1
        if self._waited > _PATIENCE:
            raise _Enough

    def parting(self) -> Parting | None:
        if not self._strays and self._agreed == len(self._reference.steps):
            return None
        return Parting(self._reference, self._agreed, self._strays, self._differing)


def find_parting(
    reference: Traced, engine: Traced, ignored: Collection[str]
) -> tuple[Parting | None, Recording]:
    """None if the engine keeps to all of the recording."""
    for room in (_FIRST_LOOK, MOST_WORK):
        recording = Recording(reference, room)
        follower = _Follower(recording, [name for name in FIELDS if name not in ignored])
        with suppress(_Enough):
            engine(follower)
        if (parting := follower.parting()) or recording.is_whole:
            break
    return parting, recording


def worded(parting: Parting, fork: Fork) -> tuple[str, str]:
    """The cause, and the opcode that is blamed."""
    field = next((name for name in _INHERITED if name in parting.fields), "")
    if (culprit := parting.culprit) is None:
        if not parting.strays:
            return "no code runs where some should", ""
        if parting.due is None:
            return "code runs where none should", ""
        return f"{field or parting.fields[0]} differs at a transaction's first step", ""
    step = parting.reference.steps[culprit]
    names = (each.name for each in fork.opcodes if each.byte == step.opcode)
    opcode = next(names, opcode_name(step.opcode))
    family = _family(opcode)
    if culprit == parting.at:
        errors = step.error + parting.strays[0].error
        # An instruction that costs more is the same fault whether or not the gas runs out.
        is_halt = "error" in parting.fields and errors != OUT_OF_GAS
        field = "error" if is_halt else "gasCost" if errors else parting.fields[0]
        return f"{field} differs at {family}", opcode
    if precompile := precompile_called(step, fork):
        return f"a call to the precompile {precompile} ends differently", opcode
    return f"{field or next(iter(parting.fields), 'depth')} differs after {family}", opcode


def _family(opcode: str) -> str:
    """Opcodes that engines implement as one."""
    if opcode in CALLS:
        return "a call"
    if opcode in CREATIONS:
        return "a creation"
    return re.sub(r"^(PUSH|DUP|SWAP|LOG)(?:[1-9]\d*|(?<=LOG)0)$", r"\1n", opcode)


def precompile_called(step: Step, fork: Fork) -> str:
    is_call = opcode_name(step.opcode) in CALLS and not step.error
    return precompile_at(step.stack[-2] % 2**160, fork) if is_call else ""


def precompile_at(address: int, fork: Fork) -> str:
    """Its name, whichever EIP prices it."""
    names = (each.name for each in fork.precompiles if each.address == address)
    return re.sub(r"_eip\d+$", "", next(names, ""))
