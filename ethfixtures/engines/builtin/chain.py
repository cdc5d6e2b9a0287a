"""The built-in engine's way of importing blocks."""

from collections.abc import Sequence

from attrs import evolve

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.faults import Fault
from ethfixtures.chain.tree import BlockTree
from ethfixtures.engines.chains import Import, StateView
from ethfixtures.evm.tracing import Tracer
from ethfixtures.state.database import Database
from ethfixtures.wire.block import decode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

_FAULTS_TOLD = 8
_NOTHING = Import()


class BuiltInChain:
    def __init__(self, genesis: Header, database: Database, settings: ChainSettings) -> None:
        self.genesis_root = database.root
        self._tree = BlockTree(genesis, database, settings)

    @property
    def head(self) -> bytes:
        return self._tree.head.hash

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        try:
            block = decode_block(encoded)
        except DecodeError as error:
            return rejection([Fault(error.reasons, str(error))])
        insertion = self._tree.insert(block, len(encoded), tracer)
        receipts = None if insertion.receipts is None else tuple(insertion.receipts)
        found = Import(
            receipts=receipts,
            access_list=insertion.access_list,
            eip7610=insertion.eip7610,
            block=block,
            senders=insertion.senders,
        )
        return rejection(insertion.faults, found) if insertion.faults else found

    def header(self, block_hash: bytes) -> Header | None:
        link = self._tree.links.get(block_hash)
        return None if link is None else link.header

    def head_state(self) -> StateView:
        database = self._tree.state_of(self._tree.head)
        database.check_snapshot()
        return database


def rejection(faults: Sequence[Fault], found: Import = _NOTHING) -> Import:
    culprits = (each.transaction for each in faults if each.transaction is not None)
    details = list(dict.fromkeys(map(str, faults)))
    if len(details) > _FAULTS_TOLD:
        details[_FAULTS_TOLD:] = ["..."]
    return evolve(
        found,
        rejected=True,
        reasons=frozenset(reason for each in faults for reason in each.reasons),
        error="; ".join(details),
        transaction=min(culprits, default=None),
    )
