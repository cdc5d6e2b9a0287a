"""What the verifiers of chains ask of an engine."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from attrs import frozen

from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.account import Allocation
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.value import Plain
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Receipt

if TYPE_CHECKING:
    from ethfixtures.models.access_list import BlockAccessList


class StateView(Protocol):
    """A state that can be read."""

    @property
    def root(self) -> bytes: ...

    def accounts(self) -> Allocation: ...

    def holds(self, accounts: Allocation) -> bool:
        """Whether the state is exactly these accounts, zero slots aside."""


@frozen(kw_only=True)
class Import(Plain):
    """What became of one block. An engine need say no more than whether it was rejected."""

    rejected: bool = False
    reasons: frozenset[Rejection] = frozenset()  # Every rule broken; empty if the engine can't say.
    error: str = ""
    transaction: int | None = None  # The index of the first transaction at fault.
    # Up to any invalid transaction. Without them, only their root is checked.
    receipts: tuple[Receipt, ...] | None = None
    access_list: "BlockAccessList | None" = None  # As execution made it. Else its hash is checked.
    eip7610: bool | None = None  # As in `Execution`, for this block or an earlier one.
    # What the engine read from the RLP. The verifier works out whichever is left out.
    block: Block | None = None
    senders: tuple[bytes | None, ...] | None = None


class WholeRun(NamedTuple):
    """A test that an engine has passed: each block met its fate, and the head is right."""

    state: StateView
    refusals: Mapping[int, Import]  # Of the blocks whose rejection it gave words for, by position.


class Chain(Protocol):
    """The blocks that an engine has accepted so far."""

    @property
    def genesis_root(self) -> bytes:
        """The root that the engine computed for the accounts that it started from."""

    @property
    def head(self) -> bytes:
        """The hash of the best block."""

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        """Validate a block's RLP on any known parent. A rejection leaves the chain as it was."""

    def header(self, block_hash: bytes) -> Header | None: ...

    def head_state(self) -> StateView:
        """The state after the best block, good until the next import."""
