"""Proof of stake (EIP-3675): the beacon chain decides, and the fields of mining stay empty."""

from collections.abc import Mapping

from ethfixtures.chain.consensus.protocol import ConsensusEngine
from ethfixtures.chain.faults import Fault, fault
from ethfixtures.chain.header import extra_data_faults
from ethfixtures.chain.link import Link
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.journal import State
from ethfixtures.wire.block import Block
from ethfixtures.wire.hashing import EMPTY_LIST_HASH
from ethfixtures.wire.header import Header

_MINED = Rejection.IMPORT_IMPOSSIBLE_LONDON_OVER_PARIS


class Beacon(ConsensusEngine):
    def difficulty(self, parent: Header, timestamp: int, fork: Fork) -> int:
        return 0

    def faults(
        self, block: Block, parent: Link, fork: Fork, state: State, known: Mapping[bytes, Link]
    ) -> list[Fault]:
        header = block.header
        faults = extra_data_faults(header)
        if header.difficulty:
            reasons = (
                Rejection.IMPORT_IMPOSSIBLE_DIFFICULTY_OVER_PARIS,
                Rejection.IMPORT_IMPOSSIBLE_PARIS_WRONG_POW,
            )
            faults.append(fault("the block is mined, after the Merge", _MINED, *reasons))
        if any(header.nonce):
            faults.append(fault("nonce is not zero", _MINED, Rejection.INVALID_SEAL))
        if block.uncles or header.uncles_hash != EMPTY_LIST_HASH:
            reason = Rejection.IMPORT_IMPOSSIBLE_UNCLES_OVER_PARIS
            faults.append(fault("the block has uncles, after the Merge", _MINED, reason))
        return faults

    def prefers(self, candidate: Link, head: Link) -> bool:
        """A fixture stands in for the beacon chain, and follows each block that it sends."""
        return True
