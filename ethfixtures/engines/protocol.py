"""What the verifiers ask of an engine."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar

from attrs import asdict, evolve, field, frozen

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain, StateView, WholeRun
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.arguments import require
from ethfixtures.models.primitives import Hash32, HexBytes
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.value import Plain, Value
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Log, logs_hash

if TYPE_CHECKING:
    from ethfixtures.chain.consensus.protocol import ChainSettings
    from ethfixtures.chain.executor import BlockExecutor
    from ethfixtures.models.blockchain import BlockchainTest
    from ethfixtures.models.engine import EngineTest

T = TypeVar("T")


def world_of(accounts: Allocation) -> StateView:
    """The state of exactly these accounts, for an engine that has no trie."""
    require("accounts", accounts, Mapping, "a mapping from addresses to Account")
    for address, account in accounts.items():
        require("an address", address, bytes, "20 bytes")
        require("an account", account, Account, "an Account")
        if len(address) != 20:
            raise ValueError(f"an address must be 20 bytes, not {len(address)}")
    return open_database(accounts, DEFAULT_SCHEME)


@frozen
class RootedWorld(Plain):
    """A root that an engine computed, with accounts that are fetched only when asked for."""

    root: bytes = field(converter=HexBytes)
    accounts: Callable[[], Allocation]

    def holds(self, accounts: Allocation) -> bool:
        return world_of(accounts).root == self.root


@frozen(kw_only=True)
class Execution(Value):
    """What became of one transaction."""

    # After it; after a rejection, the state before it.
    world: StateView = field(eq=attrgetter("root"), repr=False)
    rejected: bool = False
    reasons: frozenset[Rejection] = frozenset()  # Every rule broken; empty if the engine can't say.
    logs: tuple[Log, ...] = ()
    gas_used: int = 0
    output: bytes = b""
    error: str = ""  # Why the transaction was rejected, or why its call reverted or halted.
    # From an engine that tells only this, and so leaves out logs, gas, output and a call's error.
    bare_logs_hash: bytes | None = None
    eip7610: bool | None = None  # If it reached a creation over bare storage: whether it collided.

    @property
    def logs_hash(self) -> bytes:
        return Hash32(self.bare_logs_hash or logs_hash(self.logs))

    def __reduce__(self) -> tuple[object, ...]:
        """A copy has the root and the accounts, without the engine's own storage."""
        world = RootedWorld(self.world.root, partial(dict, self.world.accounts()))
        return partial(Execution, **asdict(evolve(self, world=world), recurse=False)), ()


@frozen(kw_only=True)
class Judgement(Value):
    """What an encoded transaction is by itself. A rejected one has no hash, sender or gas."""

    rejected: bool = False
    reasons: frozenset[Rejection] = frozenset()  # As in `Execution`.
    error: str = ""
    hash: bytes | None = None
    sender: bytes | None = None
    intrinsic_gas: int | None = None  # Without the calldata floor of EIP-7623.


_METHODS = {
    "state": ("execute", "load"),
    "blockchain": ("open_chain", "run_whole"),
    "transaction": ("judge_transaction",),
}


class Engine:
    """Something that applies transactions or imports blocks. Override what yours can do.

    A format whose method is not overridden is `unsupported`, as is a case for which a method
    raises `UnsupportedCaseError`. Any other exception is an `error`, never a rejection.
    """

    traces = False  # Whether it tells a tracer of its steps.
    # What `diff` leaves out, as it means other things by them than geth: fields, or `STOP` steps.
    loose_trace_fields: frozenset[str] = frozenset()
    takes_any_fork = False  # Whether to hand it forks that we do not know, by their names.
    words_reasons = False  # Whether a rejection without `reasons` is one whose text is not mapped.

    @property
    def name(self) -> str:
        """What `--engine` takes to mean this engine."""
        return f"{type(self).__module__}:{type(self).__qualname__}"

    @property
    def version(self) -> str:
        """For reports. Empty if it is not known."""
        return ""

    def runs(self, format_name: str) -> bool:
        methods = _METHODS.get(format_name, ())
        return any(getattr(type(self), each) is not getattr(Engine, each) for each in methods)

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        """Why the engine cannot run this fork under this storage variant, or None if it can."""
        return None if scheme == DEFAULT_SCHEME else f"{self.name} has no {scheme} storage"

    def execute(self, case: StateCase) -> Execution:
        """Validate and run a state test's transaction. Even a zero fee touches the coinbase."""
        raise NotImplementedError

    def load(self, accounts: Allocation, scheme: Scheme) -> Callable[[StateCase], Execution]:
        """What executes the cases that start from these accounts, for an engine to prepare once."""
        return self.execute

    def stage_call(self, case: StateCase) -> Callable[[], object] | None:
        """For benchmarks: a function that makes the case's top-level call once.

        The call has the whole gas limit, and all else is done beforehand. With None, all of
        `execute` is timed.
        """
        return None

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: "ChainSettings", scheme: Scheme
    ) -> Chain:
        """A chain that starts from these accounts, to import a blockchain test's blocks into."""
        raise NotImplementedError

    def open_test(
        self,
        test: "BlockchainTest",
        genesis: Header,
        accounts: Allocation,
        settings: "ChainSettings",
        scheme: Scheme,
    ) -> Chain:
        """`open_chain`, for one that needs all blocks at once. May raise `ChainFailedError`."""
        return self.open_chain(genesis, accounts, settings, scheme)

    def run_whole(
        self, test: "BlockchainTest | EngineTest", tracer: Tracer | None
    ) -> WholeRun | None:
        """In place of `open_chain`: what a pass has shown, or else `ChainFailedError`."""
        return None

    def block_executor(self) -> "BlockExecutor | None":
        """What executes one block whose header is yet to be made, so that it can fill chains."""
        return None

    def ahead(
        self, items: Iterable[T], rehearse: Callable[[T], object], timeout: float
    ) -> Iterator[T]:
        """The same items, from an engine that may read on to start on their cases early.

        `rehearse` runs an item's case, and is cut short where that reaches the engine.
        """
        return iter(items)

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        """Decode, recover the signers and apply every rule that needs no state and no block."""
        raise NotImplementedError
