"""Verifying one case again, and then running single blocks of it to look inside them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from ethfixtures.chain.payload import payload_block
from ethfixtures.chain.probe import Probe
from ethfixtures.engines.builtin.chain import BuiltInChain
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.dispatch import checker
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun, Result, Verdict
from ethfixtures.wire.block import encode_block


def encoded_blocks(fixture: BaseFixture) -> Sequence[bytes]:
    """The RLP of each block or payload."""
    if isinstance(fixture, EngineTest):
        return [encode_block(payload_block(call.params)) for call in fixture.payloads]
    return [block.rlp for block in fixture.blocks] if isinstance(fixture, BlockchainTest) else []


class Replay:
    """The built-in engine's chain keeps the state after every block, so any can be run alone."""

    def __init__(self, fixture: BaseFixture, result: Result, options: Options) -> None:
        self.fixture, self.options, self._result = fixture, options, result
        self.blocks = encoded_blocks(fixture)

    @cached_property
    def verdict(self) -> Verdict:
        return self._verify(None)

    def _verify(self, tracer: Tracer | None) -> Verdict:
        result, check = self._result, checker(self.fixture, evolve(self.options, tracer=tracer))
        scheme = Scheme(result.scheme) if result.scheme else None
        return check(Case(result.fork, result.index), scheme)

    def _import(self, block: int, probe: Probe) -> bool:
        """Run one block again, if that can be done without the rest."""
        run = self.verdict.run
        if not (isinstance(run, ChainRun) and isinstance(run.chain, BuiltInChain)):
            return False
        if block in run.accepted or run.outcome_of(block):
            with suppress(LimitExceededError):
                run.chain.import_block(self.blocks[block], probe)
        return True

    def trace(self, block: int | None, transaction: int | None, tracer: Tracer) -> None:
        if block is None:
            self._verify(tracer)
        elif not self._import(block, probe := Probe(transaction, tracer, block=block)):
            self._verify(probe)

    def watch(self, block: int, look: Callable[[int, State], object]) -> None:
        """Show `look` the state between the block's transactions. Only the built-in engine can."""
        self._import(block, Probe(look=look))

    def states(self, block: int, *positions: int) -> list[Allocation]:
        """The whole state at those of these positions that the block reaches."""
        taken: list[Allocation] = []

        def look(position: int, state: State) -> None:
            if position in positions:
                state.commit()
                taken.append(state.database.accounts())

        self.watch(block, look)
        return taken
