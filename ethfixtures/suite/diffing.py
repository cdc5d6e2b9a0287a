"""One case on two engines, and where they part."""

from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import blake2b
from itertools import count
from tempfile import TemporaryFile
from typing import IO

from attrs import define, evolve, field, frozen

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import NoAccountsError
from ethfixtures.engines.protocol import Engine, Execution
from ethfixtures.engines.registry import engine_named
from ethfixtures.evm.tracing import Exit, Step, Tracer
from ethfixtures.forks.names import GivenForks
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.state import StateTest, Subtest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers import bare_storage, dispatch
from ethfixtures.verifiers.claims.values import compare, compare_accounts
from ethfixtures.verifiers.formats import state
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Result, Status

FIELDS: dict[str, Callable[[Step], object]] = {
    "depth": lambda step: step.depth,
    "pc": lambda step: step.pc,
    "op": lambda step: step.opcode,
    "gas": lambda step: step.gas,
    # What an instruction that fails would have cost, and the words for why, are no consensus.
    "gasCost": lambda step: None if step.error else step.gas_cost,
    "stateGasCost": lambda step: step.state_gas_cost,
    "stateGasReservoir": lambda step: step.reservoir,
    "error": lambda step: bool(step.error),
    "stack": lambda step: step.stack,
    "memSize": lambda step: step.memory_size,
    "memory": lambda step: step.memory,
    "returnData": lambda step: step.return_data,
    "refund": lambda step: step.refund,
}
"""What is compared of a step, under the names of a trace line."""

_DIGEST_SIZE = 16


class CannotCompareError(RuntimeError):
    """One of the engines gave no outcome for the case."""


@frozen(kw_only=True)
class Parting:
    """The first step at which two traces differ. A side is None where its trace has ended."""

    index: int  # From 0.
    before: tuple[Step, ...]
    left: Step | None
    right: Step | None
    fields: tuple[str, ...]


@frozen(kw_only=True)
class Difference:
    """It is false where the engines agree."""

    parting: Parting | None
    mismatches: tuple[Mismatch, ...]  # Of the outcomes: `expected` is left's, `found` is right's.
    steps: int | None  # How many agreed; None if an engine has no tracer.

    def __bool__(self) -> bool:
        return bool(self.parting or self.mismatches)


def diff(
    fixture: BaseFixture,
    case: Subtest | Case | None = None,
    *,
    left: Engine | str = BUILT_IN,
    right: Engine | str,
    context: int = 5,
    memory: bool = False,
    ignore: Collection[str] = (),
    forks: GivenForks = (),
    eip7610: bool | None = None,
    config: Config | None = None,
) -> Difference:
    """Run a case on both engines. `case` may be left out where the fixture has only one.

    `context` steps before the parting are kept. Memory is compared only if asked for, and the
    fields in `ignore` never. Raises `CannotCompareError` if either engine gives no outcome.
    """
    require("fixture", fixture, BaseFixture, "one test from `load`")
    require("case", case, Subtest | Case | None, 'a Subtest, such as Subtest("Osaka", 0)')
    ignore = [ignore] if isinstance(ignore, str) else ignore
    if context < 0:
        raise ValueError(f"context is a count of steps, and cannot be {context}")
    if unknown := set(ignore) - set(FIELDS):
        raise ValueError(f"a step has no {min(unknown)!r}; its fields are {', '.join(FIELDS)}")
    chosen = _chosen(fixture, case)
    engines = engine_named(left), engine_named(right)
    options = Options(forks=forks, eip7610=eip7610, config=config)
    if isinstance(fixture, StateTest):
        with suppress(Exception):  # Whatever keeps the case from running is told below.
            options = bare_storage.settled(fixture, chosen, options)

    def run(side: int, tracer: Tracer | None) -> Execution | Result:
        return _outcome(fixture, chosen, evolve(options, engine=engines[side], tracer=tracer))

    if not all(engine.traces for engine in engines):
        return Difference(parting=None, mismatches=_compare(run(0, None), run(1, None)), steps=None)

    # A trace can fill gigabytes, so only a digest of each of left's steps is kept, in a file.
    # Left runs a second time, as far as the step that is wanted.
    ignore = {*ignore, *engines[0].loose_trace_fields, *engines[1].loose_trace_fields}
    view = _View(
        {name: read for name, read in FIELDS.items() if name not in ignore},
        memory,
        "STOP" not in ignore,
    )
    with TemporaryFile() as digests:
        first = run(0, view.tracer(lambda step: digests.write(view.digest(step))))
        digests.seek(0)
        follower = _Follower(view, digests, deque(maxlen=context))
        mismatches = _compare(first, run(1, view.tracer(follower.follow)))
        if follower.stray is None and not digests.read(1):
            return Difference(parting=None, mismatches=mismatches, steps=follower.agreed)
    ours, theirs = _step_at(follower.agreed, view, lambda tracer: run(0, tracer)), follower.stray
    parting = Parting(
        index=follower.agreed,
        before=tuple(follower.recent),
        left=ours,
        right=theirs,
        fields=view.differing(ours, theirs) if ours and theirs else (),
    )
    return Difference(parting=parting, mismatches=mismatches, steps=follower.agreed)


def _chosen(fixture: BaseFixture, case: Subtest | Case | None) -> Case:
    cases = dispatch.cases(fixture)
    if case is None and len(cases) == 1:
        return cases[0]
    if case is None or (chosen := Case(case.fork, case.index)) not in cases:
        raise ValueError(f"name one of the {len(cases)} cases of {fixture.name}")
    return chosen


def _outcome(fixture: BaseFixture, case: Case, options: Options) -> Execution | Result:
    engine = options.engine
    if isinstance(fixture, StateTest) and engine.runs(fixture.format):
        try:
            return state.checker(fixture, options).execute_case(case, DEFAULT_SCHEME)
        except Exception as error:
            verdict = dispatch.verdict_of(error)
            reason = f"{engine.name}: {verdict.status}: {verdict.reason}"
            raise CannotCompareError(reason) from error
    result = dispatch.runner(fixture, options)(case, DEFAULT_SCHEME)
    if result.status not in (Status.PASS, Status.FAIL):
        raise CannotCompareError(f"{engine.name}: {result.status}: {result.reason}")
    return result


def _compare(left: Execution | Result, right: Execution | Result) -> tuple[Mismatch, ...]:
    if isinstance(left, Result) and isinstance(right, Result):
        if left.mismatches != right.mismatches:
            return (Mismatch("verdict", *(each.reason or each.status for each in (left, right))),)
        roots = left.state_root, right.state_root
        return compare("stateRoot", *roots) if all(roots) else ()
    assert isinstance(left, Execution) and isinstance(right, Execution)
    found: list[Mismatch] = []
    if left.rejected != right.rejected:
        found.append(Mismatch("transaction", _fate(left), _fate(right)))
    found += compare("stateRoot", left.world.root, right.world.root)
    found += compare("logs", left.logs_hash, right.logs_hash)
    if left.world.root != right.world.root:
        with suppress(NoAccountsError):
            found += compare_accounts("state", left.world.accounts(), right.world.accounts())
    return tuple(found)


def _fate(execution: Execution) -> str:
    why = "|".join(sorted(execution.reasons)) or execution.error
    return f"rejected ({why})" if execution.rejected else "accepted"


@frozen
class _StepTracer:
    """Ends of frames are left out, since clients differ in which they print."""

    take: Callable[[Step], object]
    wants_memory: bool
    has_stops: bool

    def record(self, event: Step | Exit) -> None:
        if isinstance(event, Step) and (event.opcode or self.has_stops):
            self.take(event)


@frozen
class _View:
    """What is compared of a step."""

    fields: dict[str, Callable[[Step], object]]
    memory: bool
    has_stops: bool

    def tracer(self, take: Callable[[Step], object]) -> Tracer:
        return _StepTracer(take, self.memory, self.has_stops)

    def digest(self, step: Step) -> bytes:
        text = repr([read(step) for read in self.fields.values()])
        return blake2b(text.encode(), digest_size=_DIGEST_SIZE).digest()

    def differing(self, left: Step, right: Step) -> tuple[str, ...]:
        return tuple(name for name, read in self.fields.items() if read(left) != read(right))


@define
class _Follower:
    view: _View
    digests: IO[bytes]
    recent: deque[Step]
    agreed: int = field(default=0, init=False)
    stray: Step | None = field(default=None, init=False)

    def follow(self, step: Step) -> None:
        if self.stray is not None:
            return
        if self.digests.read(_DIGEST_SIZE) == self.view.digest(step):
            self.recent.append(step)
            self.agreed += 1
        else:
            self.stray = step


class _Reached(BaseException):
    """Not an Exception, which would be taken for the engine's crash."""


def _step_at(index: int, view: _View, run: Callable[[Tracer], object]) -> Step | None:
    positions = count()
    found: list[Step] = []

    def take(step: Step) -> None:
        if next(positions) == index:
            found.append(step)
            raise _Reached

    with suppress(_Reached):
        run(view.tracer(take))
    return found[0] if found else None
