"""Running a blockchain test on a node, and reading from its log what became of each block."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ethfixtures.chain.consensus.wbft.extra import block_hash
from ethfixtures.engines.chains import Import, StateView
from ethfixtures.engines.client.node.commands import DataFolder, Imported, Log
from ethfixtures.engines.client.node.genesis import Start, start_of
from ethfixtures.engines.client.process import unhexed
from ethfixtures.engines.client.program import Program
from ethfixtures.engines.client.wording import Wording
from ethfixtures.engines.errors import ChainFailedError, ClientError, UnsupportedCaseError
from ethfixtures.engines.protocol import RootedWorld
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models import document
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.converter import structure
from ethfixtures.models.genesis_file import GenesisFile
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.block import decode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

_STARTS_KEPT = 16
_DIFFERENCES_SHOWN = 3
_AT_FAULT = re.compile(r"could not apply tx (\d+)")


class Node:
    """What `init` wrote is kept for the next test with the same genesis, and copied for each."""

    def __init__(self, program: Program, wording: Wording) -> None:
        self._program, self._wording = program, wording
        self._starts: dict[tuple[Start, str], dict[str, bytes]] = {}

    def run(
        self,
        test: BlockchainTest,
        genesis: Header,
        accounts: Allocation,
        schedule: Schedule,
        scheme: Scheme,
    ) -> "NodeChain":
        start = start_of(test, genesis, accounts, schedule)
        with TemporaryDirectory(prefix="ethfixtures-") as name:
            folder = DataFolder(self._program, Path(name), scheme)
            key = start, scheme.partition("/")[0]
            if (files := self._starts.get(key)) is not None:
                folder.restore(files)
            elif (made := folder.init(start)) != start.hash:
                raise ChainFailedError(_other_genesis(made, accounts, folder))
            else:
                kept = list(self._starts.items())[1 - _STARTS_KEPT :]
                self._starts = dict([*kept, (key, folder.files())])
            imported = folder.import_blocks([each.rlp for each in test.blocks])
            if folder.has_snapshot and not imported.crash and (fault := folder.snapshot_fault()):
                raise ChainFailedError(f"the node's snapshot is not the state of its head: {fault}")
        return NodeChain(genesis, test.last_block_hash, imported, self._wording)


class NodeChain:
    """An import that has happened, told block by block."""

    def __init__(
        self, genesis: Header, wanted: bytes, imported: Imported, wording: Wording
    ) -> None:
        self.genesis_root = genesis.state_root  # The node's hash has vouched for it.
        self._head, self._wanted = block_hash(genesis), wanted
        self._headers = {self._head: genesis}
        self._roots = {self._head: genesis.state_root}
        self._logs, self._crash, self._wording = list(imported.logs), imported.crash, wording

    @property
    def head(self) -> bytes:
        """Between blocks of one height the node tosses a coin, so the test's choice is as good."""
        rival, head = self._headers.get(self._wanted), self._headers.get(self._head)
        return self._wanted if rival and head and rival.number == head.number else self._head

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        if self._crash is not None and len(self._logs) <= 1:
            raise self._crash
        log = self._logs.pop(0)
        if (refusal := log.last("Import error")) is not None:
            return self._rejection(refusal.err)
        try:
            block = decode_block(encoded)
        except DecodeError:
            return Import()
        canonical = log.last("Inserted new block")
        if (inserted := canonical or log.last("Inserted forked block")) is None:
            self._require_known(block.header, log)
            return Import(block=block)
        found = unhexed(inserted.hash)
        self._headers[found], self._roots[found] = block.header, unhexed(inserted.root)
        self._head = found if canonical else self._head
        return Import(block=block)

    def header(self, block_hash: bytes) -> Header | None:
        return self._headers.get(block_hash)

    def head_state(self) -> StateView:
        """The node has held the root of the state that it computed against the header's."""
        if self._crash is not None and not self._logs:
            raise self._crash
        return RootedWorld(self._roots[self.head], _no_accounts)

    def _rejection(self, text: str) -> Import:
        if "future block" in text:
            raise UnsupportedCaseError("the node refuses a block that is ahead of its clock")
        index = _AT_FAULT.search(text)
        return Import(
            rejected=True,
            reasons=self._wording.rules_in_block(text),
            error=text,
            transaction=index and int(index[1]),
        )

    def _require_known(self, header: Header, log: Log) -> None:
        """A block that the node has neither taken nor refused must be one that it has."""
        if self._headers.get(block_hash(header)) == header:
            return
        if log.last("Skipping batch as all blocks present"):
            raise UnsupportedCaseError("the node passes over a block if it has one of that hash")
        if not header.number or log.last("Future block, postponing import"):
            raise UnsupportedCaseError("the node passes over a block 0, or one ahead of its clock")
        raise ClientError(f"the node's log tells nothing of block {header.number}")


def _no_accounts() -> Allocation:
    raise ClientError("a node does not show its accounts")


def _other_genesis(made: bytes, accounts: Allocation, folder: DataFolder) -> str:
    said = f"the node makes another genesis of this config and pre, 0x{made.hex()}"
    try:
        found = structure(GenesisFile, document.read_whole(folder.dump_genesis()))[0].alloc
    except ValueError:
        return said
    shown = "; ".join(islice(_differences(accounts, found), _DIFFERENCES_SHOWN))
    return f"{said}: {shown or 'its accounts are the same, and its header is not'}"


def _differences(ours: Allocation, theirs: Allocation) -> Iterator[str]:
    for address in sorted(ours.keys() | theirs.keys()):
        mine, its = ours.get(address, Account()), theirs.get(address, Account())
        who = f"0x{address.hex()} has"
        if mine.code != its.code:
            yield f"{who} other code (was the test filled with this node's contracts?)"
        for name in ("nonce", "balance", "extra"):
            if getattr(mine, name) != getattr(its, name):
                yield f"{who} the {name} {getattr(its, name):#x}, not {getattr(mine, name):#x}"
        for slot in sorted(mine.storage.keys() | its.storage.keys()):
            if (word := its.storage.get(slot, 0)) != (meant := mine.storage.get(slot, 0)):
                yield f"{who} {word:#x} in slot {slot:#x}, not {meant:#x}"
