"""Running a case through its verifier, and keeping what its result leaves out."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from attrs import evolve

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain, Import, StateView
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.engines.protocol import Engine, Execution
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.dispatch import runner
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Result
from ethfixtures.wire.header import Header

if TYPE_CHECKING:
    from ethfixtures.models.blockchain import BlockchainTest


class Witness(Engine):
    """Stands between a verifier and its engine for one case."""

    def __init__(self, options: Options, tracers: Mapping[bytes, Tracer] | None = None) -> None:
        """`tracers` are for single blocks, by their RLP."""
        self._options = options
        self._engine = options.engine
        self._whole_state: StateView | None = None
        self.tracers = dict(tracers or {})
        self.case: StateCase | None = None
        self.execution: Execution | None = None
        self.chain: Chain | None = None
        self.imports: dict[bytes, Import] = {}

    def watch(self, fixture: BaseFixture, case: Case, scheme: Scheme | None = None) -> Result:
        return runner(fixture, evolve(self._options, engine=self))(case, scheme)

    def final_state(self) -> StateView | None:
        if self.execution is not None:
            return self.execution.world
        return self._whole_state if self.chain is None else self.chain.head_state()

    @property
    def name(self) -> str:
        return self._engine.name

    def runs(self, format_name: str) -> bool:
        return self._engine.runs(format_name)

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        return self._engine.objection(fork, scheme)

    def load(self, accounts: Allocation, scheme: Scheme) -> Callable[[StateCase], Execution]:
        def execute(case: StateCase) -> Execution:
            self.case, self.execution = case, self._engine.load(accounts, scheme)(case)
            return self.execution

        return execute

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: ChainSettings, scheme: Scheme
    ) -> Chain:
        self.chain = self._engine.open_chain(genesis, accounts, settings, scheme)
        return _WatchedChain(self.chain, self)

    def run_whole(self, test: "BlockchainTest", tracer: Tracer | None) -> StateView | None:
        state = self._whole_state = self._engine.run_whole(test, tracer)
        if state is not None and self.tracers:
            raise UnsupportedCaseError(f"{self.name} traces a whole test, not a block of it")
        return state


class _WatchedChain:
    def __init__(self, chain: Chain, witness: Witness) -> None:
        self._chain = chain
        self._witness = witness

    @property
    def genesis_root(self) -> bytes:
        return self._chain.genesis_root

    @property
    def head(self) -> bytes:
        return self._chain.head

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        outcome = self._chain.import_block(encoded, self._witness.tracers.pop(encoded, tracer))
        self._witness.imports.setdefault(encoded, outcome)
        return outcome

    def header(self, block_hash: bytes) -> Header | None:
        return self._chain.header(block_hash)

    def head_state(self) -> StateView:
        return self._chain.head_state()
