"""The chain of an engine that ran a blockchain test whole, and passed it."""

from collections.abc import Iterator
from contextlib import suppress

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Import, StateView, WholeRun
from ethfixtures.engines.protocol import world_of
from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.account import Allocation
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.wire.block import decode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header


class PassedChain:
    """What the pass vouches for: each block's fate, the head, and the head's state root.

    The verifier goes through it as through any chain, and so checks what clients leave out.
    """

    def __init__(
        self,
        test: BlockchainTest,
        genesis: Header,
        accounts: Allocation,
        settings: ChainSettings,
        whole: WholeRun,
    ) -> None:
        self.genesis_root = world_of(accounts).root
        self.head: bytes = test.last_block_hash
        self._blocks: Iterator[tuple[int, FixtureBlock]] = enumerate(test.blocks)
        self._headers = {block_hash(genesis, settings): genesis}
        self._settings, self._whole = settings, whole

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        position, claimed = next(self._blocks)
        if claimed.header is None:
            return self._whole.refusals.get(position) or Import(rejected=True)
        with suppress(DecodeError):  # The verifier reports that.
            block = decode_block(encoded)
            self._headers[block_hash(block.header, self._settings)] = block.header
            return Import(block=block)
        return Import()

    def header(self, block_hash: bytes) -> Header | None:
        return self._headers.get(block_hash)

    def head_state(self) -> StateView:
        return self._whole.state
