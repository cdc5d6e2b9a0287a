"""The tree of accepted blocks: importing into it, and choosing its head."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.chain.block import execute_block, outcome_faults
from ethfixtures.chain.body import body_faults, identify_senders
from ethfixtures.chain.coinbase import coinbase_cause
from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.faults import Fault, fault
from ethfixtures.chain.header import (
    bound_faults,
    format_faults,
    misplaced_fields,
    succession_faults,
)
from ethfixtures.chain.link import Link
from ethfixtures.chain.probe import tracer_despite
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.database import Database
from ethfixtures.state.journal import State
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Receipt


@final
class Insertion:
    """What became of a block. It was accepted if it has no faults."""

    def __init__(self, senders: tuple[bytes | None, ...], faults: list[Fault]) -> None:
        self.senders: Final = senders
        self.faults: Final = faults
        self.receipts: list[Receipt] | None = None  # Of those that ran, if execution began.
        self.access_list: BlockAccessList | None = None
        self.requests: list[bytes] = []
        self.eip7610: bool | None = None


@final
class BlockTree:
    """Every accepted block, over databases that move to whichever state is needed."""

    def __init__(self, genesis: Header, database: Database, settings: ChainSettings) -> None:
        self._settings: Final = settings
        self.head = Link(block_hash(genesis, settings), genesis, (), None, database.mark())
        self.links: Final = {self.head.hash: self.head}
        self._positions: Final = {database: self.head}  # Whose state each holds, if anyone's.

    def state_of(self, link: Link) -> Database:
        """A database, at this block until the tree is next used."""
        database = link.state.database
        if self._positions.get(database) is not link:
            database.restore(link.state)
            self._positions[database] = link
        return database

    def insert(self, block: Block, size: int, tracer: Tracer | None) -> Insertion:
        """Judge a block whose RLP has `size` bytes. A rejected one leaves the tree as it was."""
        header = block.header
        schedule = self._settings.schedule
        parent = self.links.get(header.parent_hash)
        total_difficulty = (self.head if parent is None else parent).total_difficulty
        fork = schedule.fork_at(header.number, header.timestamp, total_difficulty)
        insertion = judge_alone(block, size, fork, schedule.chain_id)
        if self._settings.executor is not None:  # It must find these itself.
            insertion.faults[:] = [each for each in insertion.faults if each.transaction is None]
        if parent is None:
            insertion.faults.append(_orphan(header))
        else:
            self._extend(parent, block, fork, tracer, insertion)
        return insertion

    def _extend(
        self, parent: Link, block: Block, fork: Fork, tracer: Tracer | None, insertion: Insertion
    ) -> None:
        header, faults = block.header, insertion.faults
        consensus = consensus_engine(fork, self._settings)
        database = self.state_of(parent).to_build_on()
        state = State(database, fork.has_block_access_list)
        faults += succession_faults(header, parent.header, fork, consensus)
        faults += consensus.faults(block, parent, fork, state, self.links)
        if faults and any(wanted for _, wanted in misplaced_fields(header, fork)):
            return  # Execution would lack one of its inputs.
        self._positions.pop(database, None)
        schedule = self._settings.schedule
        if tracer is not None:
            tracer = tracer_despite(faults, tracer)
        outcome = execute_block(
            state, block, insertion.senders, parent, fork, schedule, consensus, tracer
        )
        faults += outcome.faults
        insertion.requests = outcome.requests
        insertion.receipts = outcome.receipts
        insertion.eip7610 = database.creation_collided
        insertion.access_list = outcome.access_list
        if outcome.state_root is not None:
            faults += outcome_faults(header, outcome, fork)
            if outcome.state_root != header.state_root:
                cause = coinbase_cause(database, header.coinbase, header.state_root)
                faults += [fault(cause, Rejection.INVALID_STATE_ROOT)] if cause else []
        if not faults:
            version = database.mark()
            self._accept(Link(consensus.block_hash(header), header, block.uncles, parent, version))

    def _accept(self, link: Link) -> None:
        self.links[link.hash] = self._positions[link.state.database] = link
        # The engine of the block's children decides, so a terminal block always becomes the head.
        header = link.header
        fork = self._settings.schedule.fork_at(
            header.number + 1, header.timestamp, link.total_difficulty
        )
        if consensus_engine(fork, self._settings).prefers(link, self.head):
            self.head = link


def judge_alone(block: Block, size: int, fork: Fork, chain_id: int) -> Insertion:
    """What can be said of a block without its parent."""
    senders, signature_faults = identify_senders(block, fork, chain_id)
    faults = format_faults(block.header, fork) + bound_faults(block.header, fork)
    return Insertion(senders, faults + body_faults(block, size, fork) + signature_faults)


def block_hash(header: Header, settings: ChainSettings) -> bytes:
    """The hash by which this chain knows the header."""
    fork = settings.schedule.fork_at(header.number, header.timestamp)
    return consensus_engine(fork, settings).block_hash(header)


def _orphan(header: Header) -> Fault:
    detail = f"the parent 0x{header.parent_hash.hex()} is unknown"
    if any(header.parent_hash):
        return fault(detail, Rejection.UNKNOWN_PARENT)
    return fault(detail, Rejection.UNKNOWN_PARENT, Rejection.UNKNOWN_PARENT_ZERO)
