"""Leaving a block's execution to something else, such as a client's `t8n`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ethfixtures.chain.faults import Fault
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.state.database import Database
from ethfixtures.wire.block import Block
from ethfixtures.wire.receipt import Receipt


class Executed(NamedTuple):
    """With any fault there are only the receipts before it, and the database is as it was."""

    faults: Sequence[Fault] = ()
    receipts: Sequence[Receipt] = ()
    gas_used: int = 0
    requests: Sequence[bytes] = ()
    access_list: BlockAccessList | None = None


BlockExecutor = Callable[
    [Database, Block, BlockEnvironment, Fork, Schedule, Tracer | None], Executed
]
"""Judges the transactions, signatures included, runs all of the block, and commits its state."""
