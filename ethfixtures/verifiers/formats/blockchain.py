"""Blockchain tests: import each block from its RLP, and check every claim on the way."""

import re

from attrs import evolve

from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.consensus.work import missing_extra
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Import
from ethfixtures.engines.errors import ChainFailedError, UnsupportedCaseError
from ethfixtures.engines.passed_chain import PassedChain
from ethfixtures.engines.standard import StandIn, has_new_fields
from ethfixtures.forks.names import canonical_name
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.rejections import blames_signature
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims.blocks import (
    can_check_receipts,
    compare_block,
    compare_listed,
    compare_undecodable,
)
from ethfixtures.verifiers.claims.fork_name import compare_network
from ethfixtures.verifiers.claims.headers import header_from
from ethfixtures.verifiers.claims.sequence import check_sequence
from ethfixtures.verifiers.claims.values import compare, uncompared
from ethfixtures.verifiers.formats import Check
from ethfixtures.verifiers.formats import chain as chains
from ethfixtures.verifiers.formats.second_opinion import SecondOpinion
from ethfixtures.verifiers.formats.stand_ins import shape_of_header, with_stand_ins
from ethfixtures.verifiers.formats.whole import judge_without_rules, run_whole
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import ChainRun, Mismatch, Verdict
from ethfixtures.wire.block import Block, decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

_UNNAMED = "a rejection"  # Free text, so any reason meets it.


cases = chains.cases


def checker(test: BlockchainTest, options: Options) -> Check:
    if options.engine.takes_any_fork:
        headers = [test.genesis, *(block.header for block in test.blocks if block.header)]
        shapes = map(shape_of_header, (headers[0], headers[-1]))
        options = with_stand_ins(options, test.network, test.config, *shapes)
    return lambda case, scheme: _verify(test, scheme, options)


def _verify(test: BlockchainTest, scheme: Scheme, options: Options) -> Verdict:
    """Stops at a wrong genesis or at a valid block's rejection, since the rest rests on those."""
    schedule = chains.schedule_of(test, options)
    _require_seal(test.seal_engine)
    chains.require_forks(schedule, scheme, options)
    settings = ChainSettings(schedule, checks_work=test.seal_engine == "Ethash")
    stated = header_from(test.genesis)
    consensus = consensus_engine(schedule.fork_at(stated.number, stated.timestamp), settings)
    accounts = consensus.genesis_accounts(test.pre)
    whole = run_whole(test, options)
    if isinstance(whole, Verdict):
        return whole
    if whole is None:
        try:
            chain = options.engine.open_test(test, stated, accounts, settings, scheme)
        except ChainFailedError as failure:
            return Verdict(mismatches=(Mismatch("blocktest", "a pass", str(failure)),))
    elif has_new_fields(test) and any(isinstance(at.fork, StandIn) for at in schedule.activations):
        return judge_without_rules(test, whole, options)
    else:
        chain = PassedChain(test, stated, accounts, settings, whole)
    run = ChainRun(chain, stated, accounts, settings)
    inputs = stated.replace(extra_data=consensus.genesis_extra_data(stated.extra_data))
    genesis = chains.check_genesis(run, test.genesis, inputs)
    if run.mismatches:
        return run.verdict(chain.genesis_root)
    run.mismatches += compare_network([test.network], test.config)
    if test.genesis_rlp is not None:
        run.mismatches += compare("genesisRLP", test.genesis_rlp, encode_block(genesis))

    sent: dict[bytes, Header] = {}
    rejections = 0
    opinion = SecondOpinion(stated, accounts, settings) if options.engine.words_reasons else None
    for index, claimed in enumerate(test.blocks):
        where = f"blocks[{index}]"
        result = chains.import_block(run, index, claimed.rlp, options)
        if opinion is not None:
            named = claimed.exception or "|".join(claimed.fork_exceptions.values())
            result = opinion.with_access_list(claimed, opinion.on(claimed.rlp, result, named))
        block = result.block or decoded_block(claimed.rlp)
        run.blame(_compare_fate(run, where, claimed, test.network, result, options), index)
        _check_contents(run, index, where, claimed, block, result)
        if claimed.transaction_sequence is not None:
            check_sequence(run, index, claimed, block, result, options.any_reason)
        if result.rejected != (claimed.header is None):
            return run.verdict(chain.head_state().root)
        rejections += result.rejected
        if block is not None and not result.rejected:
            run.blame(_compare_label(where, claimed.number, block.header.number, rejections), index)
            sent[block_hash(block.header, settings)] = block.header

    state = chains.check_end(run, test)
    run.mismatches += chains.compare_ancestry(chain, test.genesis.hash, sent)
    return run.verdict(state.root)


def _require_seal(seal_engine: str | None) -> None:
    if seal_engine in (None, "", "NoProof", "WBFT"):  # WBFT's seals are checked whatever it says.
        return
    reason = missing_extra() if seal_engine == "Ethash" else f"unknown sealEngine {seal_engine!r}"
    if reason:
        raise UnsupportedCaseError(reason)


def decoded_block(raw: bytes) -> Block | None:
    try:
        return decode_block(raw)
    except DecodeError:
        return None


def _compare_fate(
    run: ChainRun, where: str, claimed: FixtureBlock, network: str, result: Import, options: Options
) -> list[Mismatch]:
    """Every exception that is named for this network must hold, in whichever dialect."""
    named = {"expectException": claimed.exception}
    for key, text in claimed.fork_exceptions.items():
        fork = canonical_name(key.removeprefix("expectException"))
        if fork.lower() in ("all", canonical_name(network).lower()):
            named[key] = text
        elif fork in re.split("To|At", network):  # Which of its blocks would it mean?
            run.unchecked.append(f"{where}.{key}")
    if result.rejected and claimed.header is not None:
        return chains.compare_fate(where, None, result, options)
    if claimed.header is None and not any(named.values()):
        return chains.compare_fate(f"{where}.expectException", _UNNAMED, result, options)
    mismatches = []
    for key, expected in named.items():
        if expected:
            mismatches += chains.compare_fate(f"{where}.{key}", expected, result, options)
            run.unchecked += uncompared(f"{where}.{key}", expected, result, options)
    return mismatches


def _compare_label(
    where: str, label: int | None, number: int, rejections: int
) -> tuple[Mismatch, ...]:
    """`blocknumber` is the filler's own count, in which retesteth includes some rejected blocks."""
    if label is None or number <= label <= number + rejections:
        return ()
    return (Mismatch(f"{where}.blocknumber", str(label), str(number)),)


def _check_contents(
    run: ChainRun,
    index: int,
    where: str,
    claimed: FixtureBlock,
    block: Block | None,
    result: Import,
) -> None:
    if block is not None and blames_signature(claimed.exception):
        result = evolve(result, senders=(None,) * len(block.transactions))
    for place, parts in ((where, claimed), (f"{where}.rlp_decoded", claimed.decoded)):
        if parts is not None and parts.receipts and not can_check_receipts(parts.receipts, result):
            run.unchecked.append(f"{place}.receipts")
        if parts is not None and block is None:
            run.blame(compare_undecodable(place, parts, claimed.rlp), index)
        elif parts is not None and block is not None:
            for found, culprit in compare_block(place, parts, block, result, run.settings):
                run.blame(found, index, culprit)
        if parts is not None:
            for found, culprit in compare_listed(place, parts, block, result, bool(claimed.header)):
                run.blame(found, index, culprit)
    if block is None and not result.rejected:
        found = [Mismatch(f"{where}.rlp", "a block", "bytes that do not decode, yet were accepted")]
        run.blame(found, index)
