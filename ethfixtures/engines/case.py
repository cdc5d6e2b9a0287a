"""One case of a state test, as an engine is given it."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.models.config import Config
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.state import Expectation, StateTest
from ethfixtures.wire.transaction import Transaction


@final
class StateCase:
    """`transaction` is read from `encoded`; without those, it is the fixture's fields, unsigned."""

    def __init__(
        self,
        test: StateTest,
        expectation: Expectation,
        fork: Fork,
        block: BlockEnvironment,
        transaction: Transaction,
        sender: Address | None,
        undecodable: frozenset[Rejection],
        config: Config | None,
        tracer: Tracer | None,
    ) -> None:
        self.test: Final = test
        self.expectation: Final = expectation
        self.fork: Final = fork
        self.block: Final = block
        self.transaction: Final = transaction
        self.sender: Final = sender  # None if the signature gives none.
        self.undecodable: Final = undecodable  # Why `encoded` does not decode, if it does not.
        self.config: Final = config  # Already applied to `fork` and `block`.
        self.tracer: Final = tracer

    @property
    def pre(self) -> Allocation:
        return self.test.pre

    @property
    def encoded(self) -> bytes | None:
        return self.expectation.transaction_bytes
