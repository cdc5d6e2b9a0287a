"""py-evm's side of the `Engine` protocol."""

from collections.abc import Callable
from importlib import import_module
from typing import Self

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.engines.protocol import Engine, Execution, Judgement
from ethfixtures.engines.pyevm.recursion import deep_recursion
from ethfixtures.engines.standard import published
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.header import Header


class PyEvmEngine(Engine):
    name = "py-evm"

    def __init__(self) -> None:
        """Importing takes a second, which no case should be timed for."""
        try:
            with deep_recursion():
                import_module("eth.vm.forks")
        except ImportError as error:
            raise UnknownEngineError(
                f"the py-evm engine needs its extra: pip install 'ethfixtures[py-evm]' ({error})"
            ) from None

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        from ethfixtures.engines.pyevm.machines import MACHINES

        if fork.name not in MACHINES:
            return f"py-evm has no fork {fork.name}"
        standard = published(fork)
        if standard is None or standard.blobs != fork.blobs:
            return f"py-evm cannot alter the rules of {fork.name}"
        return super().objection(fork, scheme)

    def load(self, accounts: Allocation, scheme: Scheme) -> Callable[[StateCase], Execution]:
        from ethfixtures.engines.pyevm.transactions import executor

        return executor(accounts)

    def stage_call(self, case: StateCase) -> Callable[[], object]:
        from ethfixtures.engines.pyevm.transactions import staged_call

        return staged_call(case)

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: ChainSettings, scheme: Scheme
    ) -> Chain:
        from ethfixtures.engines.pyevm.chain import PyEvmChain

        return PyEvmChain(genesis, accounts, settings)

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        from ethfixtures.engines.pyevm.transactions import judge_transaction

        return judge_transaction(raw, fork)
