"""Blockchain tests on py-evm's `Chain`, which validates blocks and chooses the head."""

import logging
from functools import lru_cache
from typing import Any

import rlp
from eth.chains.base import Chain
from eth.chains.mainnet import MainnetDAOValidatorVM
from eth.consensus.noproof import NoProofConsensus

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_block
from ethfixtures.engines.chains import Import, StateView
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.engines.pyevm.machines import described, is_refusal, machine
from ethfixtures.engines.pyevm.recursion import deep_recursion
from ethfixtures.engines.pyevm.storage import Store
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.schedule import MAINNET_DEPOSIT_CONTRACT
from ethfixtures.models.account import Allocation
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header, decode_header

# The first block of each fork on one branch. py-evm knows no other way to schedule forks.
Starts = tuple[tuple[int, str], ...]

_SILENT = logging.Logger("py-evm", logging.CRITICAL)  # It would warn of each block it rejects.


class PyEvmChain:
    def __init__(self, stated: Header, accounts: Allocation, settings: ChainSettings) -> None:
        schedule = settings.schedule
        if schedule.deposit_contract != MAINNET_DEPOSIT_CONTRACT:
            raise UnsupportedCaseError("py-evm knows only mainnet's deposit contract")
        if stated.number or any(stated.parent_hash):
            raise UnsupportedCaseError("py-evm's genesis must be block 0, with no parent")
        self._settings, self._store = settings, Store()
        self.genesis_root = self._store.fill(accounts)
        fork = schedule.fork_at(0, stated.timestamp)
        genesis = genesis_block(stated, self.genesis_root, fork)
        starts = ((0, fork.name),)
        header = rlp.decode(encode_block(genesis), machine(fork.name).get_block_class()).header
        self._chain = self._chain_class(starts).from_genesis_header(self._store, header)
        self._branches: dict[bytes, tuple[Starts, int]] = {header.hash: (starts, stated.difficulty)}

    @property
    def head(self) -> bytes:
        return bytes(self._chain.get_canonical_head().hash)

    @deep_recursion()
    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        starts, parent_total = self._branch_of(encoded)
        try:
            block = rlp.decode(encoded, machine(starts[-1][1]).get_block_class())
            self._chain_class(starts)(self._store).import_block(block)
        except Exception as error:
            if not is_refusal(error):
                raise
            return Import(rejected=True, error=described(error))
        self._branches[block.hash] = starts, parent_total + block.header.difficulty
        return Import()

    def header(self, block_hash: bytes) -> Header | None:
        if not self._chain.chaindb.header_exists(block_hash):
            return None
        return decode_header(rlp.encode(self._chain.get_block_header_by_hash(block_hash)))

    def head_state(self) -> StateView:
        return self._store.world(bytes(self._chain.get_canonical_head().state_root))

    def _branch_of(self, encoded: bytes) -> tuple[Starts, int]:
        """The forks up to this block, and its parent's total difficulty."""
        try:
            header = decode_block(encoded).header
        except DecodeError:
            return self._branches[self.head]
        starts, total = self._branches.get(header.parent_hash) or self._branches[self.head]
        fork = self._settings.schedule.fork_at(header.number, header.timestamp, total).name
        is_new = fork != starts[-1][1] and header.number > starts[-1][0]
        return (*starts, (header.number, fork)) if is_new else starts, total

    def _chain_class(self, starts: Starts) -> Any:
        settings, schedule = self._settings, self._settings.schedule
        return _chain_class(starts, schedule.chain_id, schedule.dao_block, settings.checks_work)


@lru_cache(maxsize=64)
def _chain_class(starts: Starts, chain_id: int, dao_block: int | None, checks_work: bool) -> Any:
    def configured(fork: str) -> Any:
        vm = machine(fork)
        if dao_block is not None and fork == "Homestead":
            vm = MainnetDAOValidatorVM.configure(
                _state_class=vm.get_state_class(),
                support_dao_fork=True,
                _dao_fork_block_number=dao_block,
            )
        return vm if checks_work else vm.configure(consensus_class=NoProofConsensus)

    machines = tuple((number, configured(fork)) for number, fork in starts)
    return Chain.configure(vm_configuration=machines, chain_id=chain_id, logger=_SILENT)
