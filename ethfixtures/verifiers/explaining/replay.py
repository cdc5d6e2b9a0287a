"""Running one case again, to look into one transaction of it."""

from collections.abc import Sequence
from functools import cached_property

from attrs import evolve

from ethfixtures.chain.payload import payload_block
from ethfixtures.chain.probe import Probe
from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.state.changes import Change
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.explaining.witness import Witness
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Result
from ethfixtures.wire.block import encode_block


class Replay:
    def __init__(
        self, fixture: BaseFixture, case: Case, scheme: Scheme | None, options: Options
    ) -> None:
        self.fixture = fixture
        self.options = evolve(options, tracer=None)
        self._case = case
        self._scheme = scheme

    @cached_property
    def blocks(self) -> Sequence[bytes]:
        """The RLP of each block or payload."""
        if isinstance(self.fixture, EngineTest):
            return [encode_block(payload_block(call.params)) for call in self.fixture.payloads]
        if isinstance(self.fixture, BlockchainTest):
            return [block.rlp for block in self.fixture.blocks]
        return []

    def run(self, tracer: Tracer | None = None, block: int | None = None) -> tuple[Result, Witness]:
        """Trace the block at this position, or else everything."""
        if block is None or tracer is None:
            witness = Witness(evolve(self.options, tracer=tracer))
        else:
            witness = Witness(self.options, {self.blocks[block]: tracer})
        return witness.watch(self.fixture, self._case, self._scheme), witness


class Snapshots:
    """For a probe: keeps the whole state at some positions of a block."""

    def __init__(self, *positions: int) -> None:
        self._positions = positions
        self.taken: dict[int, Allocation] = {}

    def __call__(self, position: int, state: State) -> None:
        if position in self._positions:
            state.commit()
            self.taken[position] = state.database.accounts()


def writers(replay: Replay, block: int, values: Sequence[Change]) -> list[int]:
    """The transactions of a block that change any of these values. Only the built-in can tell."""
    changed: list[int] = []
    last: list[object] = []

    def look(position: int, state: State) -> None:
        now = [_read(state, value) for value in values]
        if position > 0 and now != last:
            changed.append(position - 1)
        last[:] = now

    replay.run(Probe(look=look), block)
    return changed


def _read(state: State, value: Change) -> object:
    account = state.account(value.address)
    if value.slot is not None:
        return state.load(account, value.slot)
    return state.code(account) if value.field == "code" else getattr(account, value.field)
