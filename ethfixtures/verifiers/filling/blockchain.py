"""Filling blockchain tests: we build the blocks, and another engine must then pass the test."""

from collections.abc import Sequence

from attrs import asdict, evolve

from ethfixtures.chain.building import build_block, child_header
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_block, genesis_database
from ethfixtures.chain.link import Link
from ethfixtures.chain.system import queues
from ethfixtures.chain.tree import BlockTree
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.builtin.chain import rejection
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Consensus
from ethfixtures.forks.mainnet import AMSTERDAM
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.blockchain import BlockchainTest, DecodedBlock, FixtureBlock
from ethfixtures.models.config import Config
from ethfixtures.models.decoded import DecodedWithdrawal
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.claims.headers import header_from, spell_out
from ethfixtures.verifiers.filling.spelling import (
    engine_label,
    exception_name,
    filled_config,
    filling_info,
    spelled_transaction,
)
from ethfixtures.verifiers.formats import chain as chains
from ethfixtures.verifiers.formats.state import DEFAULT_DIFFICULTY
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Status
from ethfixtures.wire.access_list import access_list_hash
from ethfixtures.wire.block import Block, decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

_IDLE_QUEUE = Account(nonce=1, code=b"\x00")
_FACTORY_ADDRESS = Address(bytes.fromhex("4e59b44847b379578588920ca78fbf26c0b4956c"))  # EIP-7997
# It answers a salt followed by initcode with the new address, and reverts if there is none.
_FACTORY = Account(
    nonce=1,
    code=bytes.fromhex(
        "60203603 80 6020 6000 37 600035 90 6000 34 f5 80 601a 57 6000 80 fd5b 6000 52 6014 600c f3"
    ),
)


def draft_chain(
    name: str,
    genesis: Header,
    pre: Allocation,
    blocks: Sequence[Block],
    config: Config | None = None,
) -> BlockchainTest:
    """An unfilled test, for no fork yet. Of each header, only the free fields count.

    A block names its parent, and an uncle its own, by the hash of that unfilled header.
    """
    return BlockchainTest(
        name,
        network="",
        genesis=spell_out(genesis),
        pre=pre,
        last_block_hash=Hash32(genesis.hash),
        config=config,
        blocks=tuple(
            FixtureBlock(rlp=encode_block(block), header=spell_out(block.header))
            for block in blocks
        ),
    )


def with_slot_number(draft: Header, number: int) -> Header:
    """RLP holds a header's fields by position, so those before the slot number get values too."""
    return genesis_block(draft.replace(slot_number=number), draft.state_root, AMSTERDAM).header


def fill_blockchain(test: BlockchainTest, network: str, options: Options) -> BlockchainTest:
    if network != test.network:
        test = _moved(test, network, options)
    schedule = schedule_for(network, test.config, options.forks)
    forks = [each.fork for each in schedule.activations]
    if any(fork.consensus is Consensus.WBFT for fork in forks):
        raise UnsupportedCaseError("WBFT blocks need the validators' keys, which no test holds")
    builder = _Builder(test, schedule)
    blocks = [builder.add(stated, f"blocks[{index}]") for index, stated in enumerate(test.blocks)]
    head = builder.tree.head
    filled = BlockchainTest(
        test.name,
        test.path,
        network=network,
        genesis=spell_out(builder.genesis.header),
        pre=test.pre,
        post_state=dict(sorted(builder.tree.state_of(head).accounts().items())),
        last_block_hash=Hash32(head.hash),
        config=evolve(filled_config(test.config, forks), network=network),
        genesis_rlp=encode_block(builder.genesis),
        blocks=tuple(blocks),
        seal_engine="NoProof",
        info=filling_info(test.info, BUILT_IN, test.format),
    )
    return filled if options.engine is BUILT_IN else _confirmed(filled, options)


def _confirmed(test: BlockchainTest, options: Options) -> BlockchainTest:
    (result,) = dispatch.results(test, [DEFAULT_SCHEME], options)
    if result.status is not Status.PASS:
        raise UnsupportedCaseError(
            f"{options.engine.name} does not confirm the blocks that were built: {result.reason}"
        )
    return evolve(test, info={**test.info, "confirmed-by": engine_label(options.engine)})


def _moved(test: BlockchainTest, network: str, options: Options) -> BlockchainTest:
    """With the config, accounts and genesis that another network needs."""
    config = test.config and evolve(test.config, chain={})
    schedule = schedule_for(network, config, options.forks)
    pre = dict(test.pre)
    last = schedule.activations[-1].fork
    for address in queues(last):  # Without them no block is valid.
        pre.setdefault(Address(address), _IDLE_QUEUE)
    if last.has_create2_factory:
        pre.setdefault(_FACTORY_ADDRESS, _FACTORY)
    is_mined = schedule.activations[0].fork.consensus is Consensus.ETHASH
    difficulty = max(test.genesis.difficulty, DEFAULT_DIFFICULTY) if is_mined else 0
    # The lowest base fee that geth's runner takes, as the transactions may be priced for none.
    genesis = evolve(test.genesis, difficulty=difficulty, base_fee=test.genesis.base_fee or 1)
    return evolve(test, config=config, pre=pre, genesis=genesis)


class _Builder:
    """The chain as it is rebuilt, and what became of each block under its old hash."""

    def __init__(self, test: BlockchainTest, schedule: Schedule) -> None:
        database = genesis_database(test.pre, DEFAULT_SCHEME)
        self._settings = ChainSettings(schedule)
        self.genesis = chains.derive_genesis(header_from(test.genesis), database.root, schedule)
        self.tree = BlockTree(self.genesis.header, database, self._settings)
        self._links: dict[bytes, Link] = {test.genesis.hash: self.tree.head}

    def add(self, stated: FixtureBlock, where: str) -> FixtureBlock:
        """An invalid block keeps its bytes for as long as its parent keeps its hash."""
        try:
            old = decode_block(stated.rlp)
        except DecodeError as error:
            return FixtureBlock(rlp=stated.rlp, exception=exception_name(error.reasons, str(error)))
        parent = self._links.get(old.header.parent_hash)
        should_fail = stated.header is None
        if parent is None or (should_fail and parent.hash == old.header.parent_hash):
            block = old
        else:
            draft = old.replace(uncles=tuple(map(self._uncle, old.uncles)))
            block = build_block(draft, parent, self.tree.state_of(parent), self._settings)
        encoded = encode_block(block)
        insertion = self.tree.insert(block, len(encoded), None)
        faults, listed = insertion.faults, insertion.access_list
        if should_fail and not faults and block is not old and not _blames_transaction(stated):
            raise UnsupportedCaseError(f"{where} is invalid in a way that rebuilding would mend")
        if parent is not None and not (faults and should_fail):
            # The children of a block that has become invalid go on from its parent.
            self._links[old.header.hash] = parent if faults else self.tree.links[block.header.hash]
        parts = _spelled_parts(block, self._settings.schedule.chain_id)
        if listed is not None and access_list_hash(listed) == block.header.block_access_list_hash:
            parts = evolve(parts, access_list=listed)
        if not faults:
            return FixtureBlock(rlp=encoded, **asdict(parts, recurse=False))
        refusal = rejection(faults)
        exception = exception_name(refusal.reasons, refusal.error)
        return FixtureBlock(rlp=encoded, exception=exception, decoded=parts)

    def _uncle(self, old: Header) -> Header:
        parent = self._links.get(old.parent_hash)
        if parent is None or parent.hash == old.parent_hash:
            return old
        return child_header(old, parent, self._settings)


def _blames_transaction(block: FixtureBlock) -> bool:
    return (block.exception or "").startswith("TransactionException.")


def _spelled_parts(block: Block, chain_id: int) -> DecodedBlock:
    withdrawals = tuple(
        DecodedWithdrawal(each.index, each.validator_index, each.address, each.amount)
        for each in block.withdrawals or ()
    )
    return DecodedBlock(
        header=spell_out(block.header),
        transactions=tuple(spelled_transaction(each, chain_id) for each in block.transactions),
        uncles=tuple(map(spell_out, block.uncles)),
        withdrawals=None if block.withdrawals is None else withdrawals,
        number=block.header.number,
    )
