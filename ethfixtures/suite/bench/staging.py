"""From a verified case to the work that a benchmark times, and the gas that this work takes."""

from collections.abc import Callable
from functools import partial

from attrs import evolve, frozen

from ethfixtures.engines.builtin import BUILT_IN, call_frame
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.protocol import Engine
from ethfixtures.evm.messages import execute
from ethfixtures.models.base import BaseFixture
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.suite.bench.timing import Stage
from ethfixtures.verifiers.dispatch import checker, runner
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun, StateRun, Status, Verdict
from ethfixtures.wire.block import decode_block


@frozen
class Work:
    timed: str
    stage: Stage
    gas: int
    refund: int = 0


def work_of(fixture: BaseFixture, case: Case, options: Options) -> Work | Verdict:
    """A verdict says why there is nothing to time.

    The built-in engine runs the case once more, to learn its inputs and to count its gas.
    """
    run = checker(fixture, evolve(options, engine=BUILT_IN))(case, DEFAULT_SCHEME).run
    engine = options.engine
    if isinstance(run, StateRun) and not run.execution.rejected:
        return _call(engine, run.case)
    if not isinstance(run, ChainRun) or not run.accepted:
        return Verdict(status=Status.SKIP, reason="it executes no transaction and no block")
    gas = sum(decode_block(encoded).header.gas_used for encoded in run.accepted.values())
    if type(engine).open_chain is Engine.open_chain:
        whole = partial(runner(fixture, options), case, DEFAULT_SCHEME)
        return Work("test", lambda: whole, gas)
    return Work("blocks", partial(_imports, engine, run), gas)


def _call(engine: Engine, case: StateCase) -> Work | Verdict:
    frame = call_frame(case)
    if not execute(frame):
        return Verdict(status=Status.FAIL, reason=f"the call does not succeed: {frame.error}")
    gas = frame.gas.first_left + frame.gas.first_reservoir - frame.gas.left - frame.gas.reservoir
    whole = partial(engine.load(case.pre, DEFAULT_SCHEME), case)
    timed = "call" if engine.stage_call(case) else "transaction"
    return Work(timed, lambda: engine.stage_call(case) or whole, gas, frame.machine.state.refund)


def _imports(engine: Engine, run: ChainRun) -> Callable[[], object]:
    chain = engine.open_chain(run.genesis, run.accounts, run.settings, DEFAULT_SCHEME)
    return lambda: [chain.import_block(encoded, None) for encoded in run.accepted.values()]
