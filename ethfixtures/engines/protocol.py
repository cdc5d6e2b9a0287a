"""What the verifiers ask of an engine."""

from typing import Protocol

from attrs import frozen

from ethfixtures.engines.chains import ChainEngine
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.receipt import Log
from ethfixtures.wire.transaction import Transaction


class World(Protocol):
    """A state that an engine holds. It never changes: applying a transaction gives a new one."""

    @property
    def root(self) -> bytes: ...

    def accounts(self) -> Allocation: ...

    def holds(self, accounts: Allocation) -> bool:
        """Whether the state is exactly these accounts, zero slots aside."""

    def apply(
        self,
        transaction: Transaction,
        sender: bytes,
        block: BlockEnvironment,
        fork: Fork,
        tracer: Tracer | None,
    ) -> "Execution":
        """Validate and run a transaction from `sender`, then touch the coinbase.

        The signature has been dealt with, and may be blank. A rejection leaves this world as it is.
        """


@frozen(kw_only=True)
class Execution:
    """What became of one transaction."""

    world: World
    rejected: bool = False
    reasons: frozenset[Rejection] = frozenset()  # Every rule broken; empty if the engine can't say.
    logs: tuple[Log, ...] = ()
    gas_used: int = 0
    output: bytes = b""
    error: str = ""  # Why the transaction was rejected, or why its call reverted or halted.


@frozen(kw_only=True)
class Judgement:
    """What an encoded transaction is by itself. A rejected one has no hash, sender or gas."""

    rejected: bool = False
    reasons: frozenset[Rejection] = frozenset()  # As in `Execution`.
    error: str = ""
    hash: bytes | None = None
    sender: bytes | None = None
    intrinsic_gas: int | None = None  # Without the calldata floor of EIP-7623.


class Engine(ChainEngine, Protocol):
    """Something that applies transactions and imports blocks."""

    @property
    def name(self) -> str: ...

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        """Why the engine cannot run this fork under this storage variant, or None if it can."""

    def load(self, accounts: Allocation, scheme: Scheme) -> World: ...

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        """Decode, recover the signers and apply every rule that needs no state and no block."""
