"""What blockchain tests and engine tests share: the genesis, each block's fate, and the end."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from attrs import evolve

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.probe import tracer_of_block
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Chain, Import, StateView
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.decoded import DecodedHeader
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims.fork_name import require_scheduled
from ethfixtures.verifiers.claims.headers import compare_header
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_given,
    compare_rejection,
    compare_state,
    show,
)
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun, Mismatch, Refused
from ethfixtures.wire.block import Block, decode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

if TYPE_CHECKING:
    from ethfixtures.models.engine import EngineTest


def cases(test: "BlockchainTest | EngineTest") -> tuple[Case, ...]:
    return (Case(test.network),)


def schedule_of(test: "BlockchainTest | EngineTest", options: Options) -> Schedule:
    schedule = schedule_for(test.network, test.config or options.config, options.forks)
    if test.config is not None and test.config.chain:
        require_scheduled(test.network, schedule, options.forks, *_extent(test))
    return options.under_lens(pinned(schedule, options))


def pinned(schedule: Schedule, options: Options) -> Schedule:
    """The schedule under the rule of `options.eip7610`."""
    if options.eip7610 is None:
        return schedule
    forks = (evolve(each, fork=options.pinned(each.fork)) for each in schedule.activations)
    return evolve(schedule, activations=tuple(forks))


def _extent(test: "BlockchainTest | EngineTest") -> tuple[int, int]:
    """The greatest number and timestamp of its blocks, valid or not."""
    moments = [(test.genesis.number, test.genesis.timestamp) if test.genesis else (0, 0)]
    if isinstance(test, BlockchainTest):
        for each in test.blocks:
            with suppress(DecodeError):
                header = each.header or decode_block(each.rlp).header
                moments.append((header.number, header.timestamp))
    else:
        payloads = (call.params.payload for call in test.payloads)
        moments += ((each.number, each.timestamp) for each in payloads)
    numbers, timestamps = zip(*moments, strict=True)
    return max(numbers), max(timestamps)


def require_forks(schedule: Schedule, scheme: Scheme, options: Options) -> None:
    for each in schedule.activations:
        options.require_fork(each.fork, scheme)


def derive_genesis(inputs: Header, state_root: bytes, schedule: Schedule) -> Block:
    return genesis_block(inputs, state_root, schedule.fork_at(inputs.number, inputs.timestamp))


def check_genesis(run: ChainRun, claimed: DecodedHeader, inputs: Header) -> Block:
    """Hold the claimed header against the block that these inputs and the engine's root give."""
    genesis = derive_genesis(inputs, run.chain.genesis_root, run.settings.schedule)
    found_hash = block_hash(genesis.header, run.settings)
    run.mismatches += compare_header("genesisBlockHeader", claimed, genesis.header, found_hash)
    return genesis


def import_block(run: ChainRun, position: int, encoded: bytes, options: Options) -> Import:
    outcome = run.chain.import_block(encoded, tracer_of_block(position, options.tracer))
    if run.block is None:  # Only one is kept, as a long chain's receipts would fill memory.
        run.last_import = position, outcome
    if outcome.eip7610 is not None:
        run.eip7610 = outcome.eip7610
    if not outcome.rejected:
        run.accepted[position] = encoded
    else:
        header = None if outcome.block is None else outcome.block.header
        run.refused.setdefault(position, Refused(header, outcome.reasons, outcome.error))
    return outcome


def compare_fate(
    claim: str, expected: str | None, result: Import, options: Options
) -> list[Mismatch]:
    """Hold an expected exception against an import. What was found says where the fault lies."""
    rejected, reasons, lenient = result.rejected, result.reasons, options.any_reason
    if options.lens is not None:
        options.lens.note_rejection(reasons)
    return [
        *compare_rejection(
            claim, expected, rejected, reasons, any_reason=lenient, error=result.error
        )
    ]


def compare_ancestry(chain: Chain, genesis: bytes, sent: Mapping[bytes, Header]) -> list[Mismatch]:
    """Walk back from the head: each stored header must be the one that was sent."""
    remaining = dict(sent)
    position = chain.head
    while position != genesis:
        header, stored = remaining.pop(position, None), chain.header(position)
        if header is None or stored is None or (stored is not header and stored != header):
            found = "no header" if stored is None else "another header"
            return [Mismatch(f"ancestry[{show(position)}]", "a block of the fixture", found)]
        position = header.parent_hash
    return []


def check_end(run: ChainRun, test: "BlockchainTest | EngineTest") -> StateView:
    """Check the head and its state, and give that state."""
    chain, state = run.chain, run.chain.head_state()
    run.mismatches += compare("lastblockhash", test.last_block_hash, chain.head)
    if (head := chain.header(chain.head)) is not None:
        run.mismatches += compare("stateRoot of the head", head.state_root, state.root)
    run.mismatches += compare_given("postStateHash", test.post_state_hash, state.root)
    add_accounts(run, compare_state("postState", test.post_state, state))
    return state


def add_accounts(run: ChainRun, differing: list[Mismatch]) -> None:
    run.mismatches += differing
    run.accounts_differ |= bool(differing)
