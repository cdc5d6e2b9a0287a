"""Blockchain tests: import each block from its RLP, and check every claim on the way."""

from collections.abc import Callable, Iterator

from attrs import evolve

from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.consensus.work import missing_extra
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Import
from ethfixtures.engines.errors import ChainFailedError
from ethfixtures.engines.passed_chain import PassedChain
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.rejections import blames_signature
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers.claims.blocks import compare_block, compare_undecodable
from ethfixtures.verifiers.claims.headers import header_from
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.formats import chain as chains
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case, Mismatch, Status, Verdict
from ethfixtures.wire.block import Block, decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

_UNNAMED = "a rejection"  # Free text, so any reason meets it.


def cases(test: BlockchainTest) -> tuple[Case, ...]:
    return (Case(test.network),)


def checker(test: BlockchainTest, options: Options) -> Callable[[Case, Scheme], Verdict]:
    return lambda case, scheme: verify_blockchain(test, scheme, options)


def verify_blockchain(
    test: BlockchainTest, scheme: Scheme = DEFAULT_SCHEME, options: Options = DEFAULT_OPTIONS
) -> Verdict:
    """Stops at a wrong genesis or at a valid block's rejection, since the rest rests on those."""
    schedule = chains.schedule_of(test.network, test.config, options)
    if refusal := _seal_objection(test.seal_engine) or chains.objection(schedule, scheme, options):
        return refusal
    settings = ChainSettings(schedule, checks_work=test.seal_engine == "Ethash")
    stated = header_from(test.genesis)
    consensus = consensus_engine(schedule.fork_at(stated.number, stated.timestamp), settings)
    accounts = consensus.genesis_accounts(test.pre)
    configured = evolve(test, config=test.config or options.config)
    try:
        final_state = options.engine.run_whole(configured, options.tracer)
    except ChainFailedError as failure:
        return Verdict(mismatches=(Mismatch("blocktest", "a pass", str(failure)),))
    if final_state is None:
        chain = options.engine.open_chain(stated, accounts, settings, scheme)
    else:
        chain = PassedChain(test, stated, accounts, settings, final_state)
    inputs = stated.replace(extra_data=consensus.genesis_extra_data(stated.extra_data))
    genesis = chains.derive_genesis(inputs, chain.genesis_root, schedule)
    if mismatches := list(chains.compare_genesis(test.genesis, genesis.header, settings)):
        return Verdict(mismatches=tuple(mismatches), state_root=chain.genesis_root)
    mismatches += chains.compare_network(test.network, test.config)
    if test.genesis_rlp is not None:
        mismatches += compare("genesisRLP", test.genesis_rlp, encode_block(genesis))

    sent: dict[bytes, Header] = {}
    rejections = 0
    for index, claimed in enumerate(test.blocks):
        where = f"blocks[{index}]"
        result = chain.import_block(claimed.rlp, options.tracer)
        block = result.block or decoded_block(claimed.rlp)
        mismatches += _compare_fate(where, claimed, test.network, result, options)
        mismatches += _compare_contents(where, claimed, block, result, settings)
        if result.rejected != (claimed.header is None):
            return Verdict(mismatches=tuple(mismatches), state_root=chain.head_state().root)
        rejections += result.rejected
        if block is not None and not result.rejected:
            mismatches += _compare_label(where, claimed.number, block.header.number, rejections)
            sent[block_hash(block.header, settings)] = block.header

    state = chain.head_state()
    mismatches += chains.compare_end(
        chain, state, test.last_block_hash, test.post_state, test.post_state_hash
    )
    mismatches += chains.compare_ancestry(chain, test.genesis.hash, sent)
    return Verdict(mismatches=tuple(mismatches), state_root=state.root)


def _seal_objection(seal_engine: str | None) -> Verdict | None:
    if seal_engine in (None, "NoProof", "WBFT"):  # WBFT's seals are checked whatever this says.
        return None
    reason = missing_extra() if seal_engine == "Ethash" else f"unknown sealEngine {seal_engine!r}"
    return Verdict(status=Status.UNSUPPORTED, reason=reason) if reason else None


def decoded_block(raw: bytes) -> Block | None:
    try:
        return decode_block(raw)
    except DecodeError:
        return None


def _compare_fate(
    where: str, claimed: FixtureBlock, network: str, result: Import, options: Options
) -> list[Mismatch]:
    claim = f"{where}.expectException"
    if claimed.header is None:
        expected = claimed.expected_exception(network) or _UNNAMED
        return chains.compare_fate(claim, expected, result, options)
    if claimed.exception and not result.rejected:
        return chains.compare_fate(claim, claimed.exception, result, options)
    return chains.compare_fate(where, None, result, options) if result.rejected else []


def _compare_label(
    where: str, label: int | None, number: int, rejections: int
) -> tuple[Mismatch, ...]:
    """`blocknumber` is the filler's own count, in which retesteth includes some rejected blocks."""
    if label is None or number <= label <= number + rejections:
        return ()
    return (Mismatch(f"{where}.blocknumber", str(label), str(number)),)


def _compare_contents(
    where: str, claimed: FixtureBlock, block: Block | None, result: Import, settings: ChainSettings
) -> Iterator[Mismatch]:
    if block is not None and blames_signature(claimed.exception):
        result = evolve(result, senders=(None,) * len(block.transactions))
    for place, parts in ((where, claimed), (f"{where}.rlp_decoded", claimed.decoded)):
        if parts is None:
            continue
        if block is None:
            yield from compare_undecodable(place, parts, claimed.rlp)
            continue
        yield from compare_block(place, parts, block, result, settings)
    if block is None and not result.rejected:
        yield Mismatch(f"{where}.rlp", "a block", "bytes that do not decode, yet were accepted")
