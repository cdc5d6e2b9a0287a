"""What a consensus engine decides about a block."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from attrs import frozen

from ethfixtures.chain.executor import BlockExecutor
from ethfixtures.chain.faults import Fault
from ethfixtures.chain.fees import next_base_fee
from ethfixtures.chain.link import Link
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Allocation
from ethfixtures.state.journal import State
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header


class CannotProposeError(Exception):
    """The block that a test asks for cannot be made, such as for want of a key."""


@frozen
class ChainSettings:
    """What holds for a whole chain."""

    schedule: Schedule
    checks_work: bool = False  # Whether Ethash seals are real.
    executor: BlockExecutor | None = None  # In place of our own execution.


class ConsensusEngine(ABC):
    """One way to agree on blocks. It keeps no state; the defaults are what most engines share."""

    def __init__(self, settings: ChainSettings) -> None:
        self.settings = settings

    @abstractmethod
    def difficulty(self, parent: Header, timestamp: int, fork: Fork) -> int: ...

    @abstractmethod
    def faults(
        self, block: Block, parent: Link, fork: Fork, state: State, known: Mapping[bytes, Link]
    ) -> list[Fault]:
        """The engine's own rules for extra data, seals and uncles. `state` is the parent's."""

    def finalize(self, state: State, block: Block, parent: Link, fork: Fork) -> list[Fault]:
        """Pay what is due after the transactions, and check what depends on the result."""
        return []

    def prepare(self, header: Header, parent: Link, state: State, choices: object) -> Header:
        """For a proposer: the header with what execution reads. `state` is the parent's."""
        return header

    def conclude(self, header: Header, parent: Link, state: State) -> Header:
        """For a proposer: the header with what depends on the state after the block."""
        return header

    def seal(self, block: Block, parent: Link, choices: object) -> Block:
        """For a proposer: the executed block, signed. `choices` are a draft's, or else None."""
        return block

    def genesis_accounts(self, accounts: Allocation) -> Allocation:
        """The first state, with whatever the chain config adds to it."""
        return accounts

    def genesis_extra_data(self, stated: bytes) -> bytes:
        """What the chain config makes the first header's extra data, if it has a say."""
        return stated

    def block_hash(self, header: Header) -> bytes:
        return header.hash

    def block_period(self, header: Header) -> int:
        """The fewest seconds that must lie between this block and its parent."""
        return 1

    def base_fee(self, parent: Header, fork: Fork) -> int:
        return next_base_fee(parent)

    def random(self, header: Header) -> int | None:
        """What opcode 0x44 gives in place of the difficulty (EIP-4399)."""
        return int.from_bytes(header.mix_hash, "big")

    def required_tip(self, header: Header) -> int | None:
        """A tip that the header sets for its transactions."""
        return None

    def prefers(self, candidate: Link, head: Link) -> bool:
        """Fork choice: more total difficulty, then fewer blocks. A tie keeps the head."""
        if candidate.total_difficulty == head.total_difficulty:
            return candidate.header.number < head.header.number
        return candidate.total_difficulty > head.total_difficulty
