"""From a verified case to the work that a benchmark times, and the gas that this work takes."""

from collections.abc import Callable
from functools import partial

from attrs import evolve, frozen

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_database
from ethfixtures.engines.builtin import BuiltInEngine, call_frame
from ethfixtures.engines.builtin.chain import BuiltInChain
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain, Import
from ethfixtures.engines.protocol import Engine, Execution
from ethfixtures.evm.messages import execute
from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.suite.bench.timing import Stage
from ethfixtures.verifiers.dispatch import runner
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Status, Verdict
from ethfixtures.wire.header import Header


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
    recorder = _Recorder()
    runner(fixture, evolve(options, engine=recorder))(case, DEFAULT_SCHEME)
    engine = options.engine
    if recorder.case is not None:
        return _call(engine, recorder.case)
    chain = recorder.chain
    if chain is None or not chain.blocks:
        return Verdict(status=Status.SKIP, reason="it executes no transaction and no block")
    if type(engine).open_chain is Engine.open_chain:
        whole = partial(runner(fixture, options), case, DEFAULT_SCHEME)
        return Work("test", lambda: whole, chain.gas)
    return Work("blocks", partial(chain.stage, engine), chain.gas)


def _call(engine: Engine, case: StateCase) -> Work | Verdict:
    frame = call_frame(case)
    if not execute(frame):
        return Verdict(status=Status.FAIL, reason=f"the call does not succeed: {frame.error}")
    gas = frame.initial_gas - frame.gas
    whole = partial(engine.load(case.pre, DEFAULT_SCHEME), case)
    timed = "call" if engine.stage_call(case) else "transaction"
    return Work(timed, lambda: engine.stage_call(case) or whole, gas, frame.machine.state.refund)


class _RecordedChain(BuiltInChain):
    def __init__(self, genesis: Header, accounts: Allocation, settings: ChainSettings) -> None:
        super().__init__(genesis, genesis_database(accounts, DEFAULT_SCHEME), settings)
        self._start = genesis, accounts, settings
        self.blocks: list[bytes] = []
        self.gas = 0

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        result = super().import_block(encoded, tracer)
        if result.block is not None and not result.rejected:
            self.blocks.append(encoded)
            self.gas += result.block.header.gas_used
        return result

    def stage(self, engine: Engine) -> Callable[[], object]:
        chain = engine.open_chain(*self._start, DEFAULT_SCHEME)
        return lambda: [chain.import_block(encoded, None) for encoded in self.blocks]


class _Recorder(BuiltInEngine):
    """Notes the transaction or the blocks that it accepts."""

    case: StateCase | None = None
    chain: _RecordedChain | None = None

    def load(self, accounts: Allocation, scheme: Scheme) -> Callable[[StateCase], Execution]:
        run = super().load(accounts, scheme)

        def record(case: StateCase) -> Execution:
            execution = run(case)
            self.case = None if execution.rejected else case
            return execution

        return record

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: ChainSettings, scheme: Scheme
    ) -> Chain:
        self.chain = _RecordedChain(genesis, accounts, settings)
        return self.chain
