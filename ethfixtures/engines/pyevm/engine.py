"""py-evm's side of the `Engine` protocol."""

from collections.abc import Callable
from importlib import metadata

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain
from ethfixtures.engines.protocol import Engine, Execution, Judgement
from ethfixtures.engines.pyevm.chain import PyEvmChain
from ethfixtures.engines.pyevm.machines import MACHINES
from ethfixtures.engines.pyevm.transactions import executor, judge_transaction, staged_call
from ethfixtures.engines.registry import engine_named
from ethfixtures.engines.standard import published
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.header import Header


class PyEvmEngine(Engine):
    name = "py-evm"

    def __reduce__(self) -> tuple[object, ...]:
        return engine_named, (self.name,)

    @property
    def version(self) -> str:
        return metadata.version("py-evm")

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        if fork.name not in MACHINES:
            return f"py-evm has no fork {fork.name}"
        standard = published(fork)
        if standard is None or standard.blobs != fork.blobs:
            return f"py-evm cannot alter the rules of {fork.name}"
        return super().objection(fork, scheme)

    def load(self, accounts: Allocation, scheme: Scheme) -> Callable[[StateCase], Execution]:
        return executor(accounts)

    def stage_call(self, case: StateCase) -> Callable[[], object]:
        return staged_call(case)

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: ChainSettings, scheme: Scheme
    ) -> Chain:
        return PyEvmChain(genesis, accounts, settings)

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        return judge_transaction(raw, fork)
