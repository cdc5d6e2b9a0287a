"""Proof of work: difficulty, seals, uncles and rewards."""

from collections.abc import Iterator, Mapping

from ethfixtures.chain.consensus.difficulty import next_difficulty
from ethfixtures.chain.consensus.protocol import ConsensusEngine
from ethfixtures.chain.consensus.work import work_faults
from ethfixtures.chain.dao import marker_faults
from ethfixtures.chain.faults import Fault, fault
from ethfixtures.chain.header import (
    bound_faults,
    extra_data_faults,
    format_faults,
    succession_faults,
)
from ethfixtures.chain.link import Link
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.journal import State
from ethfixtures.wire.block import Block
from ethfixtures.wire.hashing import EMPTY_LIST_HASH
from ethfixtures.wire.header import Header

_MAX_UNCLES = 2
_GENERATIONS = 7  # How far back an uncle's parent may lie.


class Ethash(ConsensusEngine):
    def difficulty(self, parent: Header, timestamp: int, fork: Fork) -> int:
        has_uncles = parent.uncles_hash != EMPTY_LIST_HASH
        elapsed = timestamp - parent.timestamp
        return next_difficulty(fork, parent.number + 1, elapsed, parent.difficulty, has_uncles)

    def random(self, header: Header) -> None:
        return None

    def faults(
        self, block: Block, parent: Link, fork: Fork, state: State, known: Mapping[bytes, Link]
    ) -> list[Fault]:
        faults = self._mining_faults(block.header, parent.header)
        if block.uncles:
            faults += self._uncle_faults(block.uncles, parent, known)
        return faults

    def finalize(self, state: State, block: Block, parent: Link, fork: Fork) -> list[Fault]:
        header = block.header
        uncles = [(uncle.coinbase, header.number - uncle.number) for uncle in block.uncles]
        pay_miners(state, header.coinbase, uncles, fork.block_reward)
        return []

    def _mining_faults(self, header: Header, parent: Header) -> list[Fault]:
        faults = extra_data_faults(header) + marker_faults(header, self.settings.schedule.dao_block)
        if header.difficulty == 0:
            reason = Rejection.IMPORT_IMPOSSIBLE_PARIS_WRONG_POS
            faults.append(fault("the block is not mined, before the Merge", reason))
        # A wrong number could ask for the cache of any epoch, which takes seconds to build.
        if self.settings.checks_work and header.number == parent.number + 1:
            faults += work_faults(header)
        return faults

    def _uncle_faults(
        self, uncles: tuple[Header, ...], parent: Link, known: Mapping[bytes, Link]
    ) -> Iterator[Fault]:
        if len(uncles) > _MAX_UNCLES:
            yield fault(f"the block has {len(uncles)} uncles", Rejection.TOO_MANY_UNCLES)
        ancestors = parent.lineage(_GENERATIONS)
        siblings: set[bytes] = set()
        for index, uncle in enumerate(uncles):
            its_parent = known.get(uncle.parent_hash)
            faults = list(_kinship_faults(uncle, its_parent, ancestors, siblings))
            if its_parent is not None:
                faults += self._uncle_header_faults(uncle, its_parent)
            yield from (each._replace(detail=f"uncle {index}: {each.detail}") for each in faults)
            siblings.add(uncle.hash)

    def _uncle_header_faults(self, uncle: Header, parent: Link) -> list[Fault]:
        schedule = self.settings.schedule
        fork = schedule.fork_at(uncle.number, uncle.timestamp, parent.total_difficulty)
        return [
            *format_faults(uncle, fork),
            *bound_faults(uncle, fork),
            *succession_faults(uncle, parent.header, fork, self),
            *self._mining_faults(uncle, parent.header),
        ]


def pay_miners(state: State, coinbase: bytes, uncles: list[tuple[bytes, int]], reward: int) -> None:
    """Each uncle is its miner, and how many blocks older it is."""
    for miner, age in uncles:
        eighths = min(max(8 - age, 0), 8)  # It may be invalid.
        state.credit(state.account(miner), reward * eighths // 8)
    state.credit(state.account(coinbase), reward + reward // 32 * len(uncles))


def _kinship_faults(
    uncle: Header, its_parent: Link | None, ancestors: list[Link], siblings: set[bytes]
) -> Iterator[Fault]:
    if uncle.hash in siblings:
        yield fault("it is listed twice", Rejection.UNCLE_IS_BROTHER)
    if any(uncle.hash == each.hash for link in ancestors for each in link.uncles):
        yield fault("an earlier block has included it", Rejection.UNCLE_IN_CHAIN)
    if any(uncle.hash == link.hash for link in ancestors):
        yield fault("it is an ancestor of the block", Rejection.UNCLE_IS_ANCESTOR)
    misplaced = Rejection.UNCLE_PARENT_INCORRECT
    if its_parent is None:
        yield fault("its parent is unknown", Rejection.UNCLE_UNKNOWN_PARENT, misplaced)
    elif its_parent.hash not in [link.hash for link in ancestors[1:]]:
        yield fault(f"its parent is not 2 to {_GENERATIONS} blocks above this one", misplaced)
