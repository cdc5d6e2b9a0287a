"""A client program's side of the `Engine` protocol."""

import os

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import StateView
from ethfixtures.engines.client import state
from ethfixtures.engines.client.chain import final_state
from ethfixtures.engines.client.program import Program
from ethfixtures.engines.protocol import Engine, Execution
from ethfixtures.engines.standard import published
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.state.scheme import Scheme


class ClientEngine(Engine):
    """A program with geth's `statetest` and `blocktest` commands, such as its `evm`."""

    traces = True

    def __init__(self, program: str | os.PathLike[str], *, timeout: float = 3600) -> None:
        """`timeout` is how many seconds of silence are an error. A run has its own limit too."""
        self._program = Program(os.fspath(program), timeout)

    @property
    def name(self) -> str:
        return self._program.path

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        if published(fork) is None:
            return f"a client is told only a fork's name, and {fork.name} has rules of your own"
        return super().objection(fork, scheme)

    def execute(self, case: StateCase) -> Execution:
        return state.execute(self._program, case)

    def run_whole(self, test: BlockchainTest, tracer: Tracer | None) -> StateView:
        return final_state(self._program, test, tracer)

    def close(self) -> None:
        """End its processes now rather than with the interpreter. Further use starts new ones."""
        self._program.close()
