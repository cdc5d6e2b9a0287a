"""Filling chains from other tests: from an earlier chain's blocks, or from a state test's case."""

from collections.abc import Iterator, Sequence
from functools import cache

from attrs import evolve

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.link import Link
from ethfixtures.chain.system import queues
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import GAS_PER_BLOB, Consensus, Fork
from ethfixtures.forks.mainnet import AMSTERDAM
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.config import Config
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.state import Environment, Indexes, StateTest
from ethfixtures.verifiers.claims.headers import header_from, spell_out
from ethfixtures.verifiers.filling.builder import ChainBuilder, is_wbft
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.filling.filled import REJECTED_BLOCK, Filled, Variant
from ethfixtures.verifiers.filling.intent import Intents, read_intents, require_known_forks
from ethfixtures.verifiers.filling.payloads import blocks_of, is_wrong_as_a_call
from ethfixtures.verifiers.filling.state import intents_of_case, signed_bytes
from ethfixtures.verifiers.formats.state import DEFAULT_DIFFICULTY
from ethfixtures.verifiers.options import Options
from ethfixtures.wire.block import Block, decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header
from ethfixtures.wire.transaction_decoding import decode_transaction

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


def with_system_contracts(pre: Allocation, schedule: Schedule) -> Allocation:
    """With stand-ins for the missing contracts without which no block is valid."""
    last = schedule.activations[-1].fork
    needed = dict.fromkeys(map(Address, queues(last)), _IDLE_QUEUE)
    if last.has_create2_factory:
        needed[_FACTORY_ADDRESS] = _FACTORY
    return {**pre, **{address: each for address, each in needed.items() if address not in pre}}


def genesis_difficulty(schedule: Schedule, wish: int) -> int:
    is_mined = schedule.activations[0].fork.consensus is Consensus.ETHASH
    return max(wish, DEFAULT_DIFFICULTY) if is_mined else int(is_wbft(schedule))


def genesis_base_fee(schedule: Schedule, wish: int) -> int:
    """A StableNet node takes no wish."""
    terms = schedule.activations[0].fork.stablenet
    return terms.min_base_fee if terms and is_wbft(schedule) else wish


def base_fee_before(base_fee: int) -> int:
    """That of a genesis whose child has this one. geth's runner takes none below 1."""
    return max((base_fee * 8 - 1) // 7, 1)  # A genesis uses no gas, so its child pays 7/8.


def refill_chain(
    source: BlockchainTest | EngineTest, name: str, network: str, format_name: str, options: Options
) -> Filled:
    test = blocks_of(source, options) if isinstance(source, EngineTest) else source
    intents = read_intents(test.info)
    require_known_forks(intents, [network, test.network, *(each.name for each in options.forks)])
    genesis, pre, config = header_from(test.genesis), test.pre, test.config
    if network != test.network:
        kept = ("anzeon", "transitions") * is_wbft(schedule_for(network, None, options.forks))
        config = config and evolve(
            config, chain={key: config.chain[key] for key in kept if key in config.chain}
        )
        schedule = schedule_for(network, config, options.forks)
        pre = with_system_contracts(pre, schedule)
        genesis = genesis.replace(
            difficulty=genesis_difficulty(schedule, genesis.difficulty),
            # The lowest that geth's runner takes, as the transactions may be priced for none.
            base_fee_per_gas=genesis_base_fee(schedule, genesis.base_fee_per_gas or 1),
        )
    builder = ChainBuilder(network, genesis, pre, config, intents, options)
    links: dict[bytes, Link] = {test.genesis.hash: builder.root}  # By each block's old hash.
    for index, stated in enumerate(test.blocks):
        _resend(builder, stated, links, f"blocks[{index}]", network != test.network)
    fates = builder.fates()
    for index, call in enumerate(source.payloads if isinstance(source, EngineTest) else ()):
        is_mended = test.blocks[index].header is None and fates[index] != REJECTED_BLOCK
        if is_mended and is_wrong_as_a_call(call):
            raise FillError(f"engineNewPayloads[{index}] is wrong as a call, and not as a block")
    filled = builder.finish(format_name, name, test.path, test.info)
    return Filled(filled, {Variant(network): fates})


def _resend(
    builder: ChainBuilder, stated: FixtureBlock, links: dict[bytes, Link], at: str, is_moved: bool
) -> None:
    """An invalid block keeps its bytes for as long as its parent keeps its hash.

    Under other rules the transaction that it blames may be valid, so then it is built anew.
    """
    try:
        old = decode_block(stated.rlp)
    except DecodeError:
        builder.send(stated.rlp)
        return
    parent = links.get(old.header.parent_hash)
    should_fail = stated.header is None
    blames_transaction = "TransactionException." in (stated.exception or "")
    is_kept = should_fail and not (blames_transaction and is_moved)
    if parent is None or (is_kept and parent.hash == old.header.parent_hash):
        link = builder.send(stated.rlp)
    else:
        uncles = tuple(_uncle(builder, each, links) for each in old.uncles)
        link = builder.send(_rebuilt(builder, old.replace(uncles=uncles), parent))
        if should_fail and link is not None and not blames_transaction:
            raise FillError(f"{at} is invalid in a way that rebuilding would mend")
    if parent is not None and not (link is None and should_fail):
        # The children of a block that has become invalid go on from its parent.
        links[stated.header.hash if stated.header else old.header.hash] = link or parent


def _uncle(builder: ChainBuilder, old: Header, links: dict[bytes, Link]) -> Header:
    parent = links.get(old.parent_hash)
    return old if parent is None or parent.hash == old.parent_hash else builder.propose(old, parent)


def _rebuilt(builder: ChainBuilder, draft: Block, parent: Link) -> bytes:
    """Uncles and withdrawals are left out where the fork has none."""
    header = builder.propose(draft.header, parent)
    fork = builder.rules(header, parent)[0]
    block = Block(
        header=header,
        transactions=draft.transactions,
        raw_transactions=draft.raw_transactions,
        uncles=draft.uncles if fork.consensus is Consensus.ETHASH else (),
        withdrawals=(draft.withdrawals or ()) if fork.has_withdrawals else None,
    )
    return encode_block(builder.seal(block, parent))


def chains_of_cases(
    test: StateTest, intents: Intents, format_name: str, options: Options, is_native: bool
) -> Iterator[Filled]:
    """A chain of one block, number 1, for each case of a state test that has been signed.

    `is_native` tells that the test was written for StableNet.
    """
    env = test.env

    @cache
    def meant_in_block(indexes: Indexes) -> Intents:
        chosen = intents_of_case(intents, indexes)
        return intents and tuple(evolve(it, indexes=None, block=0, transaction=0) for it in chosen)

    for network, cases in test.post.items():
        schedule = schedule_for(network, test.config, options.forks)
        pre = with_system_contracts(test.pre, schedule)
        choices = Header(
            coinbase=env.coinbase,
            gas_limit=env.gas_limit,
            timestamp=max(env.timestamp, 1),
            mix_hash=(env.random or 0).to_bytes(32),
            slot_number=env.slot_number,
        )
        genesis = Header(
            gas_limit=env.gas_limit,
            difficulty=genesis_difficulty(schedule, 0),
            base_fee_per_gas=base_fee_before(env.base_fee or 0),
            excess_blob_gas=_excess_before(env, schedule.fork_at(1, choices.timestamp)),
        )
        for index, case in enumerate(cases):
            raw = signed_bytes(case)
            try:
                body = (decode_transaction(raw),)
            except DecodeError as error:
                raise FillError(f"no block can hold the transaction: {error}") from None
            meant = meant_in_block(case.indexes)
            draft = Block(header=choices, transactions=body, raw_transactions=(raw,))
            config = test.config
            if is_wbft(schedule):
                from ethfixtures.verifiers.filling.repricing import LATEST_TIMESTAMP, wbft_setting

                fork = schedule.fork_at(1, choices.timestamp)
                genesis, pre, config, tx = wbft_setting(test, body[0], fork, is_native)
                timestamp = min(choices.timestamp, LATEST_TIMESTAMP)
                header = choices.replace(timestamp=timestamp, gas_limit=genesis.gas_limit)
                draft = Block(header=header, transactions=(tx,))
            builder = ChainBuilder(network, genesis, pre, config, meant, options)
            builder.send(_rebuilt(builder, draft, builder.root))
            name = f"{test.name}_{network}_{index}"
            filled = builder.finish(format_name, name, "", test.info)
            yield Filled(filled, {Variant(network, None, case.indexes): builder.fates()})


def _excess_before(env: Environment, fork: Fork) -> int:
    """A genesis has no blobs, so its child's excess is less by the target."""
    if not env.excess_blob_gas or fork.blobs is None:
        return 0
    return env.excess_blob_gas + fork.blobs.target * GAS_PER_BLOB
